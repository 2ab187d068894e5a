"""A page turned or mirrored so that names would be right of their pictures, and the lettering in a part of it."""

import re

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.symbols.legends.parts import Line, Mask, Rect, strokes_across
from scip_spot.symbols.legends.view import INKED

_LEAST_LETTER_PX = 4  # lower marks are specks
_INKED_SHARE = 0.65  # of the height of a live text's box, which has room for accents and tails
_HALF_SPACE = 0.55  # letter heights; pieces that come within twice this are on one line
_WIDEST_WORD = 10  # letter heights; small letters run together, but a wider piece is a line
_TALL_PIECE = 1.7  # times the usual letter; a bracket is lower, and a taller piece is a picture close by
_LEAST_NAME = 3  # letter heights of unread lettering; less is a code
_LEAST_STROKES = 1.2  # for each letter height along a line; lettering has about two, and dashes or boxes fewer
# Four letters, or two of Chinese or Japanese, that are not part of a tag, a value or a net's name.
_WORD = re.compile(r"(?<![\w#])[^\W\d_]{4,}(?!\w|-?\d)|[\u2e80-\ud7af]{2}")


class Facing:
    """Rectangles are in pixels of the page after it is `transposed`, and then `mirrored` left to right."""

    def __init__(self, page: Page, transposed: bool, mirrored: bool) -> None:
        self._page, self._transposed, self._mirrored = page, transposed, mirrored
        self.is_as_shown = not (transposed or mirrored)
        self._height, self._width = page.ink.shape[:: -1 if transposed else 1]
        along = [text for text in page.texts if abs(text.direction[transposed]) > abs(text.direction[not transposed])]
        self._words = [text.words for text in along]
        self._told = np.array([self.rect(text.box) for text in along]).reshape(-1, 4)

    def rect(self, box: Box) -> Rect:
        """A box of the page."""
        x0, y0, x1, y1 = self._page.to_pixels(box)
        return self._mirror(Rect(y0, x0, y1, x1) if self._transposed else Rect(x0, y0, x1, y1))

    def page_box(self, rect: Rect) -> Box:
        (x0, y0, x1, y1), (per_x, per_y) = self._on_page(rect), self._page.px_per_unit
        return x0 / per_x, y0 / per_y, x1 / per_x, y1 / per_y

    def cut(self, rect: Rect) -> tuple[Rect, Mask]:
        """The whole pixels of the rectangle that are on the page, and their ink."""
        part = Rect(*np.clip(np.rint(rect), 0, (self._width, self._height) * 2).astype(int).tolist())
        mask = (self._page.ink[self._on_page(part).window] >= INKED).view(np.uint8)
        if mask.size and self._transposed:
            mask = np.asarray(cv2.transpose(mask), np.uint8)
        return part, np.asarray(cv2.flip(mask, 1), np.uint8) if mask.size and self._mirrored else mask

    def lines(self, part: Rect, mask: Mask, tallest: float) -> list[Line]:
        """The lines of live text in what `cut` gave, and those seen in its ink with letters up to `tallest`."""
        sides = self._told
        near = np.flatnonzero((sides[:, :2] < part[2:]).all(axis=1) & (sides[:, 2:] > part[:2]).all(axis=1))
        told = []
        for k in near.tolist():
            rect = Rect(*sides[k].tolist())
            half = _INKED_SHARE * rect.height / 2
            told.append(Line(self._words[k], rect._replace(y0=rect.y - half, y1=rect.y + half)))
        runs = _level_runs(mask, tallest)
        placed, taken = runs[:, None] + part[:2] * 2, np.reshape([line.rect for line in told], (-1, 4))
        is_told = np.any(np.all((placed[..., :2] < taken[:, 2:]) & (placed[..., 2:] > taken[:, :2]), axis=2), axis=1)
        seen = (Rect(*run) for run in runs[~is_told].tolist())
        return told + [Line("", rect.moved(part.x0, part.y0)) for rect in seen if _has_strokes(mask, rect)]

    def mirrored(self, sides: NDArray[np.float64]) -> NDArray[np.float64]:
        """(n, 4) rectangles, from ones that are only transposed."""
        return (
            np.c_[self._width - sides[:, 2], sides[:, 1], self._width - sides[:, 0], sides[:, 3]]
            if self._mirrored
            else sides
        )

    def wording(self) -> NDArray[np.float64]:
        """(n, 4): the inked part of each line of live text that may describe something."""
        sides = self._told[[describes(words) for words in self._words]]
        inset = (1 - _INKED_SHARE) / 2 * (sides[:, 3] - sides[:, 1])
        return np.asarray(sides + np.outer(inset, (0, 1, 0, -1)), np.float64)

    def _mirror(self, rect: Rect) -> Rect:
        return rect._replace(x0=self._width - rect.x1, x1=self._width - rect.x0) if self._mirrored else rect

    def _on_page(self, rect: Rect) -> Rect:
        x0, y0, x1, y1 = self._mirror(rect)
        return Rect(y0, x0, y1, x1) if self._transposed else Rect(x0, y0, x1, y1)


def is_wording(line: Line) -> bool:
    """Whether the line may describe something, which a tag or a value does not. Unread lettering may."""
    return not line.words or describes(line.words)


def describes(words: str) -> bool:
    return bool(_WORD.search(words))


def _level_runs(mask: Mask, tallest: float) -> NDArray[np.intp]:
    """(n, 4) level runs of pieces of about one height. Unlike `lines_in_ink`, it is quick amid a drawing's clutter."""
    if not mask.any():
        return np.empty((0, 4), np.intp)
    x, y, width, height = _stats(mask).T
    is_letter = (height >= _LEAST_LETTER_PX) & (height <= tallest) & (width <= _WIDEST_WORD * height)
    is_letter &= (y > 0) & (y + height < len(mask))
    if is_letter.sum() < 2:
        return np.empty((0, 4), np.intp)
    x, y, width, height = (each[is_letter] for each in (x, y, width, height))
    space, inset = np.ceil(_HALF_SPACE * height).astype(int), height // 4
    bars = np.zeros_like(mask)
    for x0, y0, x1, y1 in np.c_[(x - space).clip(0), y + inset, x + width + space, y + height - inset].tolist():
        bars[y0:y1, x0:x1] = 1
    labels = cv2.connectedComponents(bars)[1][y + height // 2, x]
    _, runs, counts = np.unique(labels, return_inverse=True, return_counts=True)
    fits = height <= _TALL_PIECE * _ranked(height, runs, 3 * counts // 4)[runs]
    x, y, width, height, runs = (each[fits] for each in (x, y, width, height, runs))
    kept = np.bincount(runs)
    left, right = _ranked(x, runs, 0), _ranked(x + width, runs, kept - 1)
    top, foot = _ranked(y, runs, kept // 4), _ranked(y + height, runs, kept // 2)
    in_line = np.abs(y + height / 2 - (top + foot)[runs] / 2) < 0.4 * (foot - top)[runs]
    is_long = right - left >= _LEAST_NAME * np.maximum(_ranked(height, runs, 0), foot - top)
    return np.column_stack([left, top, right, foot])[(counts > 1) & is_long & (np.bincount(runs, in_line) / kept > 0.7)]


def _ranked(values: NDArray[np.int32], runs: NDArray[np.intp], ranks: NDArray[np.intp] | int) -> NDArray[np.int32]:
    """Each run's value of that rank, counted from its least."""
    counts = np.bincount(runs)
    return values[np.lexsort((values, runs))[np.cumsum(counts) - counts + ranks]]


def _has_strokes(mask: Mask, run: Rect) -> bool:
    return bool(strokes_across(mask[run.window]).max() >= _LEAST_STROKES * (run.width / run.height))


def _stats(mask: Mask) -> NDArray[np.int32]:
    """(pieces, 4): left, top, width and height. Tracing outlines is quicker than labelling paper."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = np.flatnonzero(family[0, :, 3] < 0).tolist()
    return np.array([cv2.boundingRect(outlines[k]) for k in outer], np.int32)
