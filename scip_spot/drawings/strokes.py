"""A vector page's strokes, in the order that they were drawn, and which of them lie where."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel

CELL_PT = 8


class Grid(NamedTuple):
    """Cell k, counted along rows of so many `columns`, is crossed by `segments[starts[k] : starts[k + 1]]`.

    Segment i runs from point i to the next, and is part of the stroke `owners[i]`.
    """

    columns: int
    starts: NDArray[np.intp]
    segments: NDArray[np.int32]
    owners: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Strokes:
    """Unbroken lines on a page of this `size`. Stroke k is `points[starts[k] : starts[k + 1]]`, of (m, 2) points.

    `widths` is (n,), and negative for the outline of a fill. `styles` is (n,), and equal for strokes of one colour
    and width. Lengths are in page coordinates.
    """

    points: NDArray[np.float32]
    starts: NDArray[np.intp]
    widths: NDArray[np.float32]
    styles: NDArray[np.intp]
    size: tuple[float, float]

    @cached_property
    def grid(self) -> Grid:
        columns, rows = (int(side // CELL_PT) + 1 for side in self.size)
        owners = np.repeat(np.arange(len(self.styles), dtype=np.int32), np.diff(self.starts))
        ends = np.zeros(rows * columns + 1, np.intp)
        _enter(self.points, owners, columns, rows, ends[1:], np.empty(0, np.int32))
        starts = np.cumsum(ends)
        segments = np.empty(starts[-1], np.int32)
        _enter(self.points, owners, columns, rows, starts.copy(), segments)
        return Grid(columns, starts, segments, owners)

    def segments_near(self, low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.int32]:
        """Return (n,): the `Grid`'s segments in the cells that a box with these (2,) corners reaches into."""
        grid, (left, top), (right, bottom) = self.grid, *(np.clip([low, high], 0, self.size) // CELL_PT).astype(int)
        firsts = np.arange(top, bottom + 1) * grid.columns
        spans = zip(grid.starts[firsts + left], grid.starts[firsts + right + 1], strict=True)
        return np.unique(np.concatenate([grid.segments[start:end] for start, end in spans]))

    @property
    def weight(self) -> int:
        """About how many bytes they hold, with their grid."""
        return 3 * self.points.nbytes + 3 * self.styles.nbytes


@kernel
def _enter(
    points: NDArray[np.float32],
    owners: NDArray[np.int32],
    columns: int,
    rows: int,
    places: NDArray[np.intp],
    segments: NDArray[np.int32],
) -> None:
    """Put each segment at the place of each cell that it crosses, and move that on. With no `segments`, only count."""
    for i in range(len(points) - 1):
        if owners[i] != owners[i + 1]:
            continue
        x0, y0, x1, y1 = (
            points[i, 0] / CELL_PT,
            points[i, 1] / CELL_PT,
            points[i + 1, 0] / CELL_PT,
            points[i + 1, 1] / CELL_PT,
        )
        top, bottom = min(y0, y1), max(y0, y1)
        for row in range(int(min(max(top, 0), rows)), int(max(min(bottom + 1, rows), 0))):
            left, right = x0, x1
            if bottom - top > 1e-6:
                slope = (x1 - x0) / (y1 - y0)
                left, right = x0 + slope * (max(top, row) - y0), x0 + slope * (min(bottom, row + 1) - y0)
            first, end = min(max(min(left, right), 0), columns), max(min(max(left, right) + 1, columns), 0)
            for cell in range(row * columns + int(first), row * columns + int(end)):
                if len(segments):
                    segments[places[cell]] = i
                places[cell] += 1
