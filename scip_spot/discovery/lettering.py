"""Where a page's lettering is. It repeats more than any device does."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scip_spot.discovery.boxes import Boxes, sides, touching
from scip_spot.discovery.pieces import Freed, Pieces
from scip_spot.drawings.page import Page

CELL_PX = 4
COVERED = 0.6  # of a box
# Of a letter's height: the gap to the next, and how far their tops or bottoms differ.
GAP, LEVEL = 0.5, 0.12
OTHER_HEIGHT = 0.42  # as a logarithm: a small letter beside a capital
HATCHED = 2  # the clutter of a line among others like it
VARIED = 0.4  # the least share of the neighbours in a word that differ
TALLEST_PX, HEADING = 60, 4  # taller pieces are letters only if so many stand in a row
FRAME_FULLNESS, FRAME_PX = 0.9, 28  # a piece that fills a box so wide is drawn round its text
SAME_LETTER, SAME_FONT_SIZE, LEAST_SEEN = 0.17, 0.2, 4


class Lettering:
    """The page's live text, and the pieces that stand in rows."""

    def __init__(self, page: Page, cuts: Sequence[Pieces]) -> None:
        rows = [(cut, _in_words(cut)) for cut in cuts if cut.freed is Freed.WHOLE]
        texts = np.reshape([page.to_pixels(text.box) for text in page.texts], (-1, 4))
        mask = np.zeros([side // CELL_PX + 1 for side in page.ink.shape], np.uint8)
        self.boxes = np.concatenate([texts, *(cut.boxes[own] for cut, own in rows)])
        for x0, y0, x1, y1 in _cells(self.boxes, mask.shape):
            mask[y0:y1, x0:x1] = 1
        self._sums, self._shape = cv2.integral(mask), mask.shape
        self._letters = KDTree(np.concatenate([_font_free(cut, np.flatnonzero(own)) for cut, own in rows]))

    def covers(self, boxes: Boxes) -> NDArray[np.bool_]:
        """Return (n,), for boxes in pixels."""
        (x0, y0, x1, y1), sums = _cells(boxes, self._shape).T, self._sums
        return sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] > COVERED * (x1 - x0) * (y1 - y0)

    def holds(self, cut: Pieces) -> NDArray[np.bool_]:
        """Return (n,): the pieces that are letters or words."""
        is_frame = (cut.fullness > FRAME_FULLNESS) & (sides(cut.boxes).min(axis=1) >= FRAME_PX)
        return self.covers(cut.boxes) & ~is_frame

    def resembles(self, cut: Pieces, row: int) -> bool:
        """Whether a piece that stands alone, as a tag does, is like letters elsewhere. A ring is given the benefit."""
        if cut.is_round(row) or sides(cut.boxes[row]).max() > TALLEST_PX:
            return False
        apart, _ = self._letters.query(_font_free(cut, np.array([row]))[0], LEAST_SEEN)
        return bool(apart[-1] < SAME_LETTER)


def _font_free(cut: Pieces, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.column_stack([cut.shapes[rows], SAME_FONT_SIZE * np.log(cut.radii[rows])])


def _cells(boxes: Boxes, shape: tuple[int, ...]) -> NDArray[np.intp]:
    return np.add(boxes // CELL_PX, (0, 0, 1, 1)).astype(np.intp).clip(0, np.tile(shape[::-1], 2))


def _in_words(cut: Pieces) -> NDArray[np.bool_]:
    """Return (n,): the pieces in rows, across the page or up it. A row of one shape is of devices, or is a hatch."""
    found = np.zeros(len(cut.boxes), bool)
    for boxes in (cut.boxes, cut.boxes[:, [1, 0, 3, 2]]):
        a, b = _neighbours(boxes)
        _, rows = connected_components(coo_array((np.ones(len(a), bool), (a, b)), (len(boxes),) * 2), False)
        is_unlike = np.linalg.norm(cut.shapes[a] - cut.shapes[b], axis=1) > SAME_LETTER
        is_varied = (np.bincount(rows[a], is_unlike - VARIED, len(boxes)) > 0)[rows]
        is_small = sides(boxes)[:, 1] <= TALLEST_PX
        found |= is_varied & (is_small | (np.bincount(rows)[rows] >= HEADING))
        found[a[cut.clutter[a] > HATCHED]] = True
    return found


def _neighbours(boxes: Boxes) -> NDArray[np.intp]:
    """Return (2, m): the pairs that stand level and close, side by side, and are about as tall."""
    widths, heights = sides(boxes).T
    a, b = pairs = touching(boxes + GAP * heights[:, None] * (-1, 0, 1, 0), boxes)
    is_level = np.abs(boxes[a] - boxes[b])[:, 1::2].min(axis=1) < LEVEL * heights[a]
    overlap = np.minimum(boxes[a, 2], boxes[b, 2]) - np.maximum(boxes[a, 0], boxes[b, 0])
    is_beside = overlap < np.minimum(widths[a], widths[b]) / 3
    return pairs[:, is_level & is_beside & (np.abs(np.log(heights[a] / heights[b])) < OTHER_HEIGHT)]
