"""Points sorted into square cells, so that kernels can visit a neighbourhood quickly."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel, leaf
from scip_spot.plugin import Floats


@kernel
def bucket(points: Floats, height: int, width: int, cell_px: float) -> tuple[Floats, NDArray[np.int32], int, int]:
    """Sort (n, k) points, x and y first, by cell in row order.

    Return their (k, n) columns, each cell's start, and the numbers of rows and columns of cells.
    """
    rows, columns = int(height / cell_px) + 1, int(width / cell_px) + 1
    cells = np.empty(len(points), np.int32)
    starts = np.empty(rows * columns + 1, np.int32)
    starts[:] = 0
    for i in range(len(points)):
        cells[i] = int(points[i, 1] / cell_px) * columns + int(points[i, 0] / cell_px)
        starts[cells[i] + 1] += 1
    cursor = np.empty(rows * columns, np.int32)
    for c in range(rows * columns):
        cursor[c] = starts[c]
        starts[c + 1] += starts[c]
    ordered = np.empty((points.shape[1], len(points)), np.float32)
    for i in range(len(points)):
        for k in range(points.shape[1]):
            ordered[k, np.uint32(cursor[cells[i]])] = points[i, k]
        cursor[cells[i]] += 1
    return ordered, starts, rows, columns


@leaf
def span(at: float, reach: float, cell_px: float, count: int) -> tuple[int, int]:
    """The first cell, and one past the last, within `reach` of a coordinate."""
    return max(0, int((at - reach) / cell_px)), min(count, int((at + reach) / cell_px) + 1)
