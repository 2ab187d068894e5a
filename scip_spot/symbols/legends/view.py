"""The part of a page that holds a legend, turned so that its text is upright."""

import numpy as np

from scip_spot.drawings.page import MIN_LINE_PX, Page
from scip_spot.records import Box, Point
from scip_spot.symbols.legends.parts import Mask, Rect

INKED = 48
# Ink beyond the box shows which lines go on, and completes what the box cuts. This is a share of its longer side.
SURROUNDINGS = 0.25


class View:
    """`ink` is the box and its surroundings after `turns` quarter turns anticlockwise, and `box` is the box in it.

    With a `zoom`, the page's magnifier draws it that many times finer than the page's ink.
    """

    def __init__(self, page: Page, box: Box, turns: int, zoom: int = 1) -> None:
        self.zoom, self.px_per_unit = zoom, (page.px_per_unit[0] * zoom, page.px_per_unit[1] * zoom)
        boxed = Rect(*np.multiply(box, page.px_per_unit * 2).tolist())
        rows, columns = boxed.grown(SURROUNDINGS * boxed.size).window
        ink = page.ink[rows, columns]
        left, top = columns.start * zoom, rows.start * zoom
        if zoom > 1 and page.magnifier:
            window = left, top, left + ink.shape[1] * zoom, top + ink.shape[0] * zoom
            ink = page.magnifier.draw(zoom, window, MIN_LINE_PX)[0]
        matrix = np.array([[self.px_per_unit[0], 0, -left], [0, self.px_per_unit[1], -top], [0, 0, 1]])
        for _ in range(turns):
            matrix, ink = np.array([[0, 1, 0], [-1, 0, ink.shape[1]], [0, 0, 1]]) @ matrix, np.rot90(ink)
        self._to_view, self._to_page = matrix, np.linalg.inv(matrix)
        self.ink = np.ascontiguousarray(ink)
        self.mask: Mask = (self.ink >= INKED).view(np.uint8)
        self.box = self.rect(box)

    def rect(self, box: Box) -> Rect:
        """A box of the page in the view."""
        corners = (self._to_view @ [box[::2], box[1::2], (1, 1)])[:2]
        return Rect(*corners.min(axis=1).tolist(), *corners.max(axis=1).tolist())

    def page_point(self, x: float, y: float) -> Point:
        across, down, _ = (self._to_page @ (x, y, 1)).tolist()
        return round(across, 2), round(down, 2)

    def page_box(self, rect: Rect) -> Box:
        (x0, y0), (x1, y1) = self.page_point(rect.x0, rect.y0), self.page_point(rect.x1, rect.y1)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
