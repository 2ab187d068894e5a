"""The connected pieces of a mask, by its runs of ink. OpenCV visits every pixel, and most of a drawing is paper."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel, leaf
from scip_spot.lanes import LANES, first_mark, load, marks, numbers
from scip_spot.spotting.geometry.contours import Ink, Ints


def runs_in(mask: Ink) -> Ints:
    """Return (n, 3) for a (height, width) mask, from the top down: each level run's row, start and end, in pixels."""
    return _runs(np.ascontiguousarray(mask))


def piece_boxes(mask: Ink) -> Ints:
    """Return (n, 4), from the top down: each piece's x0, y0, x1, y1, in pixels. Corners that touch are connected."""
    return _boxes(runs_in(mask))


@kernel
def _runs(mask: Ink) -> Ints:
    height, width = mask.shape
    runs, count = np.empty((height * (width // 2 + 1), 3), np.int32), 0
    for y in range(height):
        before = 0
        for x in range(0, width + 1, LANES):
            inked = marks((load(mask, y * width + x) > 0) & (numbers() < width - x))
            edges, before = (inked ^ (inked << 1 | before)) & (1 << LANES) - 1, inked >> LANES - 1
            while edges:
                lane, edges = first_mark(edges), edges & (edges - 1)
                is_end = 1 - (inked >> lane & 1)
                runs[count, 0], runs[count, 1 + is_end] = y, x + lane
                count += is_end
    return runs[:count]


@leaf
def _first(earlier: NDArray[np.intp], run: int) -> int:
    """The first run of its piece, to which a chain of `earlier` ones leads."""
    while earlier[run] != run:
        earlier[run] = earlier[earlier[run]]
        run = earlier[run]
    return run


@kernel
def _boxes(runs: Ints) -> Ints:
    earlier, boxes, above = np.empty(len(runs), np.intp), np.empty((len(runs), 4), np.int32), 0
    for k in range(len(runs)):
        y, start, end = runs[k, 0], runs[k, 1], runs[k, 2]
        earlier[k], boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3] = k, start, y, end, y + 1
        while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] < start):
            above += 1
        touched = above
        while runs[touched, 0] < y and runs[touched, 1] <= end:
            one, other = _first(earlier, k), _first(earlier, touched)
            kept, joined = min(one, other), max(one, other)
            earlier[joined], boxes[kept, 3], touched = kept, y + 1, touched + 1
            boxes[kept, 0], boxes[kept, 2] = (
                min(boxes[kept, 0], boxes[joined, 0]),
                max(boxes[kept, 2], boxes[joined, 2]),
            )
    count = 0
    for k in range(len(runs)):
        for side in range(4):
            boxes[count, side] = boxes[k, side]
        count += earlier[k] == k
    return boxes[:count]
