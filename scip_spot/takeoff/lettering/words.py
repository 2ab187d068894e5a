"""Reading the lines round a match, and keeping those that are truly words."""

import math
import re
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scip_spot.drawings.ocr import Ink, with_margin
from scip_spot.drawings.ocr_models import Reading, recognise
from scip_spot.takeoff.lettering.lines import Line

# Among thousands of characters, any scrap of a drawing looks like one.
ALPHABET = string.ascii_letters + string.digits + " -+/.,:'\"#()&=°ØøÄÖÜäöüÅåÉéÑñÇç"
SHAPES = "IilJjLTOo0QDXxVvYyUuCc17Hnrt"  # what corners, ticks, arcs and rings are read as
_SURE = 0.9


class Word(NamedTuple):
    """A line as it was read. One that `needs_support` may be a scrap of the drawing, unless other matches have it."""

    line: Line
    words: str
    sureness: float
    needs_support: bool


def words_of(lines: Sequence[Line]) -> list[Word]:
    """No two share ink."""
    read = [_word(line) for line in lines if line.known_by != "network"]
    sure = [word for word in read if word.sureness >= _SURE and word.line.known_by == "free"]
    for line in lines:
        if line.known_by == "network" and not any(_is_same(line, word.line) for word in sure):
            read.append(_word(line))
    read = list(filter(_is_legible, read))
    read = [word for word in read if not (_bridges(word, sure) or _repeats(word, read))]
    kept: list[Word] = []
    for word in sorted((_completed(word, read) for word in read), key=_worth, reverse=True):
        if not any(overlap(word.line.window, other.line.window) > 0.3 for other in kept):
            kept.append(word)
    return kept


def reading_of(ink: Ink) -> Reading:
    line = with_margin(ink)
    return _remembered(line.tobytes(), line.shape)


def overlap(a: Sequence[float], b: Sequence[float]) -> float:
    """The share of the smaller box that is in the other."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / max(min((a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])), 1e-9)


@lru_cache(512)
def _remembered(pixels: bytes, shape: tuple[int, ...]) -> Reading:
    """Neighbours see the same lines."""
    return recognise([np.frombuffer(pixels, np.uint8).reshape(shape)], ALPHABET)[0]


def _word(line: Line) -> Word:
    words, sureness = reading_of(line.ink)
    if (
        line.angle == -90
        and sureness < _SURE
        and len(words) > 1
        and (other := reading_of(np.rot90(line.ink, 2))).sureness > sureness
    ):
        line, (words, sureness) = line._replace(angle=90), other
    words = re.sub(r" ?- ?", "-", words).strip(" .,:-/=")
    letters = [each for each in words if each.isalnum()]
    is_shape = all(each in SHAPES for each in letters) and (len(set(letters)) == 1 or line.known_by != "free")
    is_weak = len(letters) == 1 and line.known_by != "free"
    return Word(line, words, sureness, is_shape or is_weak or sureness < 0.8)


def _completed(word: Word, others: Sequence[Word]) -> Word:
    """With any letters at its ends that other ink touches, and that the network therefore saw and its pieces lack."""
    if word.line.known_by == "network":
        return word
    for other in others:
        is_longer = word.words in other.words and len(word.words) < len(other.words) and " " not in other.words
        is_alike = other.line.known_by == "network" and other.line.angle == word.line.angle == 0
        if is_longer and is_alike and other.sureness > 0.95 and overlap(word.line.window, other.line.window) > 0.8:
            window = other.line.window[0], word.line.window[1], other.line.window[2], word.line.window[3]
            line = word.line._replace(window=window, known_by="network")
            return other._replace(line=line)
    return word


def _repeats(word: Word, others: Sequence[Word]) -> bool:
    """Whether the network has only seen again what pieces show, with a better outline."""
    return word.line.known_by == "network" and any(
        other.line.known_by != "network"
        and other.words == word.words
        and other.sureness > word.sureness - 0.05
        and overlap(word.line.window, other.line.window) > 0.8
        for other in others
    )


def _bridges(word: Word, sure: Sequence[Word]) -> bool:
    """Whether the network has run together words that stand apart."""
    spanned = [other.words for other in sure if overlap(word.line.window, other.line.window) > 0.8]
    # Read downwards, upright letters one over another make a word too.
    is_column = word.line.angle == 90 and word.line.known_by == "network"
    return len(spanned) > 1 and (is_column or sorted(spanned) == sorted(word.words.split()))


def _is_same(a: Line, b: Line) -> bool:
    return max(abs(p - q) for p, q in zip(a.window, b.window, strict=True)) < 0.35 * b.height


def _is_legible(word: Word) -> bool:
    letters = sum(map(str.isalnum, word.words))
    if word.line.angle:
        return letters >= 2 and word.sureness >= 0.8
    x0, _, x1, _ = word.line.window
    # The network skips what it cannot read.
    return letters > 0 and word.sureness >= 0.5 and x1 - x0 < (len(word.words) + 0.7) * word.line.height


def _worth(word: Word) -> float:
    """A whole word is worth more than a part of it, and upright text more than the same ink read on its side."""
    letters = sum(map(str.isalnum, word.words))
    trust = {"free": 1.0, "cut": 0.85, "network": 0.87}[word.line.known_by] * (0.85 if word.line.angle else 1)
    return trust * word.sureness * (1 + 0.5 * math.log(letters))
