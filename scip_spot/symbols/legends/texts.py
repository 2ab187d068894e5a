"""Turning a legend upright and getting its lines of text: from the page, else by OCR, else unread."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import Box, Text
from scip_spot.symbols.legends.lettering import letter_height, lines_in_ink, with_pieces
from scip_spot.symbols.legends.parts import Line, Pieces, Rect
from scip_spot.symbols.legends.rules import Rules, find_rules
from scip_spot.symbols.legends.view import View

_SMALL_TEXT_PX, _CLEAR_TEXT_PX = 16, 40  # heights of a line of text: under 4 points at 300 dpi, and a usual legend's
_LARGEST_VIEW_PX = 4000  # the longer side of a magnified box, which bounds time and memory

BY_OCR = "The legend has no live text, so its names were read by OCR; check them"
NO_OCR = "The legend has no live text and Tesseract is not installed, so its rows are numbered; install it for names"


@dataclass(frozen=True, eq=False)
class Lettered:
    """An upright legend: its rules, the `pieces` of all its other ink, and the `lines` that some of them spell."""

    view: View
    rules: Rules
    pieces: Pieces
    lines: list[Line]
    notice: str | None = None


def read_lettering(page: Page, texts: Sequence[Text], box: Box, language: str) -> Lettered | None:
    """None if the box holds nothing like text."""
    zoom = _zoom_for(page, texts, box)
    turns: Counter[int] = Counter()
    for text in texts:
        if Rect(*box).holds_centre(Rect(*text.box)):
            turns[round(math.atan2(text.direction[1], text.direction[0]) / (math.pi / 2)) % 4] += len(text.words)
    upright = max(turns, key=turns.__getitem__, default=0)
    view = View(page, box, upright, zoom)
    told = [Line(text.words, view.rect(text.box)) for text in texts]
    told = [line for line in told if line.rect.gap(view.box) < 0]
    seen = lines_in_ink(Pieces(view.mask), view.box)
    untold = [line for line in seen if not any(other.rect.gap(line.rect) < 0 for other in told)]
    if turns and len(untold) <= len(seen) / 2:
        return _lettered(view, told)
    if not turns:
        sideways = View(page, box, 3, zoom)
        if _length(across := lines_in_ink(Pieces(sideways.mask), sideways.box)) > _length(untold):
            view, upright, untold = sideways, 3, across
    first = _by_ocr(_lettered(view, told + untold), language)
    if turns or not first or first.notice == NO_OCR or _wordiness(first) > 0.5 * len(first.lines):
        return first
    # Only reading tells which way up lettering is.
    view = View(page, box, (upright + 2) % 4, zoom)
    second = _by_ocr(_lettered(view, lines_in_ink(Pieces(view.mask), view.box)), language)
    return second if second and _wordiness(second) > 2 * _wordiness(first) + 1 else first


def _zoom_for(page: Page, texts: Sequence[Text], box: Box) -> int:
    """More than 1 for a legend printed so small that its lines run together, if the page has more to show."""
    boxed = Rect(*page.to_pixels(box))
    told = [rect for text in texts if boxed.holds_centre(rect := Rect(*page.to_pixels(text.box)))]
    if not told or page.magnifier is None:
        return 1
    height = max(float(np.median([min(rect.width, rect.height) for rect in told])), 1)
    if height >= _SMALL_TEXT_PX:
        return 1
    return max(1, int(min(_CLEAR_TEXT_PX / height, _LARGEST_VIEW_PX / boxed.size, page.magnifier.most_zoom)))


def _lettered(view: View, lines: list[Line]) -> Lettered | None:
    if not (inked := with_pieces(lines, Pieces(view.mask)) or lines):
        return None
    rules = find_rules(view.mask, inked, letter_height(inked))
    pieces = Pieces(rules.removed_from(view.mask))
    if unread := [line for line in lines if not line.words]:
        # Letters that touched a rule are free of it now.
        told = [line for line in lines if line not in unread]
        seen = lines_in_ink(pieces, view.box)
        lines = told + [line for line in seen if not any(other.rect.gap(line.rect) < 0 for other in told)]
    inked = with_pieces(lines, pieces)
    return Lettered(view, rules, pieces, inked) if inked else None


def _by_ocr(lettered: Lettered | None, language: str) -> Lettered | None:
    from scip_spot.drawings.ocr import read_lines

    if lettered is None:
        return None
    unread = [line for line in lettered.lines if not line.words]
    inks = []
    for line in unread:
        rect = line.rect.grown(2)
        own = cv2.dilate(lettered.pieces.mask(line.pieces, rect), np.ones((3, 3), np.uint8))
        inks.append(lettered.view.ink[rect.window] * own.astype(np.uint8))
    if (words := read_lines(inks, language)) is None:
        return replace(lettered, notice=NO_OCR)
    read = dict(zip(unread, words, strict=True))
    lines = [replace(line, words=read.get(line, line.words)) for line in lettered.lines]
    return replace(lettered, lines=lines, notice=BY_OCR)


def _length(lines: Sequence[Line]) -> float:
    return sum(line.rect.width for line in lines)


def _wordiness(lettered: Lettered) -> int:
    """Lines that look like language: upside down, OCR gives signs, digits and capitals amid words."""

    def is_wordy(words: list[str]) -> bool:
        cased = [word.isalpha() and (word.isupper() or word[1:] == word[1:].lower()) for word in words]
        return bool(words) and sum(cased) > 0.7 * len(words)

    return sum(is_wordy([w.strip("(),.") for w in line.words.split() if len(w) > 2]) for line in lettered.lines)
