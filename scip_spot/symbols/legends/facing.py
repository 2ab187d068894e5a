"""A page turned or mirrored so that names would be right of their pictures, and the lettering in a part of it."""

import re
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.symbols.legends.parts import Line, Mask, Rect, overlapping
from scip_spot.symbols.legends.unread import unread_lines
from scip_spot.symbols.legends.view import INKED

_INKED_SHARE = 0.65  # of the height of a live text's box, which has room for accents and tails
# Four letters, or two of Chinese or Japanese, that are not part of a tag, a value or a net's name.
_WORD = re.compile(r"(?<![\w#])[^\W\d_]{4,}(?!\w|-?\d)|[\u2e80-\ud7af]{2}")


class Facing:
    """Rectangles are in pixels of the page after it is `transposed`, and then `mirrored` left to right."""

    def __init__(self, page: Page, transposed: bool, mirrored: bool) -> None:
        self._page, self._transposed, self._mirrored = page, transposed, mirrored
        self.is_as_shown = not (transposed or mirrored)
        self._height, self._width = page.ink.shape[:: -1 if transposed else 1]
        along = [text for text in page.texts if abs(text.direction[transposed]) > abs(text.direction[not transposed])]
        rects = [self.rect(text.box) for text in along]
        self._lines = [Line(text.words, _inked(rect)) for text, rect in zip(along, rects, strict=True)]
        self._told = np.array(rects).reshape(-1, 4)

    def rect(self, box: Box) -> Rect:
        """A box of the page."""
        x0, y0, x1, y1 = self._page.to_pixels(box)
        return self._mirror(Rect(y0, x0, y1, x1) if self._transposed else Rect(x0, y0, x1, y1))

    def page_box(self, rect: Rect) -> Box:
        (x0, y0, x1, y1), (per_x, per_y) = self._on_page(rect), self._page.px_per_unit
        return x0 / per_x, y0 / per_y, x1 / per_x, y1 / per_y

    def cut(self, rect: Rect, step: int = 1) -> tuple[Rect, Mask]:
        """The whole pixels of the rectangle that are on the page, and their ink, `step` times coarser."""
        limits = (self._width, self._height) * 2
        part = Rect(*(min(max(round(side), 0), limit) for side, limit in zip(rect, limits, strict=True)))
        part = Rect(part.x0, part.y0, part.x1 - part.width % step, part.y1 - part.height % step)
        ink = self._page.ink[self._on_page(part).window]
        if step > 1:
            ink = reduce(np.maximum, (ink[k::step] for k in range(step)))
            ink = reduce(np.maximum, (ink[:, k::step] for k in range(step)))
        mask = (ink >= INKED).view(np.uint8)
        if mask.size and self._transposed:
            mask = np.asarray(cv2.transpose(mask), np.uint8)
        return part, np.asarray(cv2.flip(mask, 1), np.uint8) if mask.size and self._mirrored else mask

    def lines(self, part: Rect, mask: Mask, tallest: float) -> list[Line]:
        """The lines of live text in what `cut` gave, and those seen in its ink with letters up to `tallest`."""
        told = [self._lines[k] for k in np.flatnonzero(overlapping(self._told, part)).tolist()]
        seen = [rect.moved(part.x0, part.y0) for rect in unread_lines(mask, tallest)]
        if told and seen:
            sides = np.array([line.rect for line in told])
            seen = [rect for rect in seen if not overlapping(sides, rect).any()]
        return told + [Line("", rect) for rect in seen]

    def mirrored(self, sides: NDArray[np.float64]) -> NDArray[np.float64]:
        """(n, 4) rectangles, from ones that are only transposed."""
        return (
            np.c_[self._width - sides[:, 2], sides[:, 1], self._width - sides[:, 0], sides[:, 3]]
            if self._mirrored
            else sides
        )

    def wording(self) -> NDArray[np.float64]:
        """(n, 4): the inked part of each line of live text that may describe something."""
        return np.array([line.rect for line in self._lines if describes(line.words)], np.float64).reshape(-1, 4)

    def _mirror(self, rect: Rect) -> Rect:
        return Rect(self._width - rect.x1, rect.y0, self._width - rect.x0, rect.y1) if self._mirrored else rect

    def _on_page(self, rect: Rect) -> Rect:
        x0, y0, x1, y1 = self._mirror(rect)
        return Rect(y0, x0, y1, x1) if self._transposed else Rect(x0, y0, x1, y1)


def _inked(rect: Rect) -> Rect:
    half = _INKED_SHARE * rect.height / 2
    return Rect(rect.x0, rect.y - half, rect.x1, rect.y + half)


def is_wording(line: Line) -> bool:
    """Whether the line may describe something, which a tag or a value does not. Unread lettering may."""
    return not line.words or describes(line.words)


def describes(words: str) -> bool:
    return bool(_WORD.search(words))
