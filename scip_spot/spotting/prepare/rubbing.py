"""The paths round an example on a vector page, and rubbing some of them out of its ink."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box, Point
from scip_spot.spotting.geometry.contours import Ink

PAST = 0.15  # of a box's size; a line that goes so far beyond it has run out
THINNEST_PX, RUBBED_PX, SPARED_PX = 2, 2.5, 0.5  # a line's width, and how much wider it is rubbed out or spared
_SHIFT = 4  # bits of a pixel, as OpenCV takes points

Points = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Segments(NamedTuple):
    """Straight pieces of path: (n, 2, 2) `ends`, and (n,) `widths`, `styles` and strokes that are their `owners`.

    A fill's edge is under 0 wide.
    """

    ends: Points
    widths: NDArray[np.float32]
    styles: NDArray[np.intp]
    owners: NDArray[np.int32]

    def take(self, rows: Flags | NDArray[np.intp]) -> "Segments":
        return Segments._make(each[rows] for each in self)

    def by_pen(self) -> list[NDArray[np.intp]]:
        """The rows of each style that is stroked."""
        rows = np.flatnonzero(self.widths >= 0)
        rows = rows[np.argsort(self.styles[rows])]
        return np.split(rows, np.flatnonzero(np.diff(self.styles[rows])) + 1) if len(rows) else []


class Nearby(NamedTuple):
    """A box with the (2,) corners `low` and `high`, and what is drawn within its own size of it.

    `fills` and `texts` are (k, 2) outlines. All is in pixels of an example's ink.
    """

    low: Points
    high: Points
    lines: Segments
    fills: list[Points]
    texts: list[Points]

    @property
    def size(self) -> float:
        return float(max(self.high - self.low))

    @property
    def inside(self) -> tuple[slice, slice]:
        (x0, y0), (x1, y1) = np.rint([self.low, self.high]).astype(int)
        return np.s_[y0:y1, x0:x1]

    def beyond(self, points: Points) -> Points:
        """How far each of (..., 2) points lies outside the box; below 0 is inside."""
        return np.maximum(self.low - points, points - self.high).max(axis=-1)


def nearby(page: Page, box: Box, corner: Point, fineness: int) -> Nearby | None:
    """For ink that starts at a `corner` and is so many times finer than the page. Both places are in its pixels."""
    if not (strokes := page.strokes):
        return None

    def placed(points: NDArray[np.floating]) -> Points:
        return (points * np.array(page.px_per_unit) - corner) * fineness

    ends = np.reshape(box, (2, 2))
    start, end = (ends + np.ptp(ends, axis=0).max() * np.array([[-1], [1]])) / page.px_per_unit
    segments = strokes.segments_near(start, end)
    owners = strokes.grid.owners[segments]
    widths = strokes.widths[owners] * page.px_per_unit[0] * fineness
    lines = Segments(placed(strokes.points[segments[:, None] + (0, 1)]), widths, strokes.styles[owners], owners)
    fills = [placed(strokes.points[slice(*strokes.starts[k : k + 2])]) for k in np.unique(owners[widths < 0])]
    boxes = np.reshape([text.box for text in page.texts], (-1, 4))
    boxes = boxes[(boxes[:, :2] < end).all(axis=1) & (boxes[:, 2:] > start).all(axis=1)]
    low, high = (ends - corner) * fineness
    return Nearby(low, high, lines, fills, list(placed(boxes[:, [(0, 1), (2, 1), (2, 3), (0, 3)]])))


def rubbed(ink: Ink, near: Nearby, gone: Segments, spared: Segments) -> Ink:
    """Return (height, width) `ink` without the lines that are `gone`. Fills and texts in the box are spared too."""
    kept = ~drawn(ink.shape, gone, RUBBED_PX)
    # Paths follow curves only roughly, and pictures not at all, so what goes on past a line is joined up again.
    across = np.ones((math.ceil(np.median(_pens(gone, RUBBED_PX, ink.shape))) + 2 | 1,) * 2, np.uint8)
    bridged = np.asarray(cv2.morphologyEx(ink & kept, cv2.MORPH_CLOSE, across), np.uint8)
    kept |= drawn(ink.shape, spared, SPARED_PX)
    for outline in (*near.fills, *near.texts):
        if near.beyond(outline).max() < 2 * PAST * near.size:
            cv2.fillPoly(kept, [_fixed(outline)], 255, shift=_SHIFT)
    return np.minimum(ink, kept | bridged)


def drawn(shape: tuple[int, ...], lines: Segments, wider_px: float | None = None) -> Ink:
    """A mask of that shape with the lines, so much wider than their pens, or else one pixel wide."""
    mask = np.zeros(shape, np.uint8)
    pens = np.ones(len(lines.ends), np.intp) if wider_px is None else _pens(lines, wider_px, shape)
    for pen in np.unique(pens).tolist():
        cv2.polylines(mask, list(_fixed(lines.ends[pens == pen])), False, 255, pen, shift=_SHIFT)
    return mask


def _pens(lines: Segments, wider_px: float, shape: tuple[int, ...]) -> NDArray[np.intp]:
    return np.rint(lines.widths.clip(THINNEST_PX, max(shape)) + wider_px).astype(np.intp)


def _fixed(points: Points) -> NDArray[np.int32]:
    return np.rint((points - 0.5).clip(-(2**24), 2**24) * 2**_SHIFT).astype(np.int32)
