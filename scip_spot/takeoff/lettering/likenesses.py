"""Finding a symbol's usual word where other ink runs over it, by its picture from a match where it stands clear."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scip_spot.drawings.ocr import Ink, Window
from scip_spot.takeoff.lettering.surroundings import INKED, Surroundings, cut
from scip_spot.takeoff.lettering.words import Word

_MOST_WORDS, _MOST_PLACES = 6, 12
_SLACK = 0.5  # of the word's height
_ALIKE, _ALIKE_IN_ALL = 0.6, 0.8  # correlations for a letter, and for a word, in which one other letter shows less
_COVERED = 0.9  # of the word's own ink
_LEAD = 0.03  # over any other word


class Usual(NamedTuple):
    """A word, and the `places` of its top left corner from the centres of the matches that have it."""

    word: Word
    places: list[tuple[int, int]]


def usual_words(seen: Iterable[tuple[Word, Window]]) -> list[Usual]:
    """Given each word with the box of its match, those that are clear by two matches or more."""
    alike = defaultdict(list)
    for word, box in seen:
        if word.line.known_by != "network" and word.sureness > 0.9 and not word.line.angle:
            x, y = _centre(box)
            alike[word.words].append((word, (word.line.window[0] - x, word.line.window[1] - y)))
    usual = []
    for own in sorted(alike.values(), key=len, reverse=True)[:_MOST_WORDS]:
        clear = sorted((word for word, _ in own if word.line.known_by == "free"), key=lambda word: word.line.ink.size)
        if len(own) >= 2 and clear:
            places = {(x // 6, y // 6): (x, y) for _, (x, y) in own}
            usual.append(Usual(clear[len(clear) // 2], list(places.values())[:_MOST_PLACES]))
    return usual


def likeliest(seen: Surroundings, usual: Sequence[Usual]) -> Word | None:
    """The usual word that is in one of its usual places, unless another fits as well there."""
    x, y = _centre(seen.box)
    fits = []
    for word, places in usual:
        picture, slack = np.pad(word.line.ink, 2), round(_SLACK * word.line.height)
        height, width = picture.shape
        best: tuple[float, Window] = (0, (0, 0, 0, 0))
        for across, down in places:
            left, top = max(0, x + across - 3 - slack), max(0, y + down - 3 - slack)
            part = cut(seen.whole, (left, top, left + width + 2 * slack, top + height + 2 * slack))
            if len(part) >= height and part.shape[1] >= width:
                _, fit, _, (u, v) = cv2.minMaxLoc(cv2.matchTemplate(_soft(part), _soft(picture), cv2.TM_CCOEFF_NORMED))
                inked = cv2.dilate(part, np.ones((2, 2), np.uint8))[v : v + height, u : u + width] > INKED
                if inked[picture > INKED].mean() >= _COVERED:
                    best = max(best, (fit, (left + u + 3, top + v + 3, left + u + width - 3, top + v + height - 3)))
        fits.append((*best, word))
    (fit, window, word), *others = sorted(fits, key=lambda each: -each[0])
    if fit < (_ALIKE if len(word.words) == 1 else _ALIKE_IN_ALL):
        return None
    if any(abs(at[0] - window[0]) < word.line.height and fit - own < _LEAD for own, at, _ in others):
        return None
    return word._replace(line=word.line._replace(window=window), sureness=fit)


def _centre(box: Window) -> tuple[int, int]:
    return (box[0] + box[2]) // 2, (box[1] + box[3]) // 2


def _soft(ink: Ink) -> Ink:
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), 0.8), np.uint8)
