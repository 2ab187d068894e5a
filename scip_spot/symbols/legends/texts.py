"""Turning a legend upright and getting its lines of text: from the page, or else by OCR."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from scip_spot.drawings.ocr import Ink, are_upside_down, read_lines
from scip_spot.drawings.page import Page
from scip_spot.records import Box, Text
from scip_spot.symbols.legends.lettering import letter_height, lines_in_ink, with_pieces
from scip_spot.symbols.legends.parts import Line, Pieces, Rect
from scip_spot.symbols.legends.rules import Rules, find_rules
from scip_spot.symbols.legends.view import View

_SMALL_TEXT_PX, _CLEAR_TEXT_PX = 16, 40  # heights of a line of text: under 4 points at 300 dpi, and a usual legend's
_LARGEST_VIEW_PX = 4000  # the longer side of a magnified box, which bounds time and memory

BY_OCR = "The legend has no live text, so its names were read by OCR; check them"


@dataclass(frozen=True, eq=False)
class Lettered:
    """An upright legend: its rules, the `pieces` of all its other ink, and the `lines` that some of them spell."""

    view: View
    rules: Rules
    pieces: Pieces
    lines: list[Line]
    notice: str | None = None


def read_lettering(page: Page, texts: Sequence[Text], box: Box) -> Lettered | None:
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
    lettered = _lettered(view, told + untold)
    if lettered and not turns and are_upside_down(list(_unread(lettered).values())):
        view = View(page, box, (upright + 2) % 4, zoom)
        lettered = _lettered(view, lines_in_ink(Pieces(view.mask), view.box))
    return _by_ocr(lettered) if lettered else None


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


def _unread(lettered: Lettered) -> dict[Line, Ink]:
    """The ink of each line that has no words yet."""
    inks = {}
    for line in lettered.lines:
        if not line.words:
            rect = line.rect.grown(2)
            own = cv2.dilate(lettered.pieces.mask(line.pieces, rect), np.ones((3, 3), np.uint8))
            inks[line] = lettered.view.ink[rect.window] * own.astype(np.uint8)
    return inks


def _by_ocr(lettered: Lettered) -> Lettered:
    inks = _unread(lettered)
    read = dict(zip(inks, read_lines(list(inks.values())), strict=True))
    lines = [replace(line, words=read.get(line, line.words)) for line in lettered.lines]
    return replace(lettered, lines=lines, notice=BY_OCR)


def _length(lines: Sequence[Line]) -> float:
    return sum(line.rect.width for line in lines)
