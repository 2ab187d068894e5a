"""How sets of (n, 4) boxes lie on each other."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.records import Box

Boxes = NDArray[np.float64]

INSIDE = 0.75  # of a box's area
SAME_CENTRE, SAME_SIZE = 0.25, 1.6  # in diagonals, and their ratio; a square's grows by 1.41 as it turns


def as_boxes(boxes: Iterable[Box]) -> Boxes:
    return np.array(list(boxes), np.float64).reshape(-1, 4)


def sides(boxes: Boxes) -> Boxes:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Boxes) -> Boxes:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def grown(boxes: Boxes, share: float, margin: float = 0) -> Boxes:
    """By that share of the longer side, and the margin, all round."""
    return boxes + (share * sides(boxes).max(axis=-1, keepdims=True) + margin) * (-1, -1, 1, 1)


def touching(boxes: Boxes, others: Boxes) -> NDArray[np.intp]:
    """Return (2, m): the rows of each pair that meet."""
    return shapely.STRtree(shapely.box(*others.T)).query(shapely.box(*boxes.T))


def inside(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """Return (n,): the boxes that lie mostly within one of the others."""
    a, b = touching(boxes, others)
    shared = np.prod(np.minimum(boxes[a, 2:], others[b, 2:]) - np.maximum(boxes[a, :2], others[b, :2]), axis=1)
    return np.isin(np.arange(len(boxes)), a[shared > INSIDE * sides(boxes[a]).prod(axis=1)])


def centred_in(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """Return (n,): the boxes whose centres lie in one of the others."""
    return np.isin(np.arange(len(boxes)), touching(np.tile(centres(boxes), 2), others)[0])


def coinciding(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    """Return (n,): the boxes that are in the place of one of the others, and about as large."""
    return np.isin(np.arange(len(boxes)), coincidences(boxes, others)[0])


def coincidences(boxes: Boxes, others: Boxes) -> NDArray[np.intp]:
    """Return (2, m): the rows of each such pair."""
    a, b = touching(boxes, others)
    own, its = np.hypot(*sides(boxes[a]).T), np.hypot(*sides(others[b]).T)
    is_near = np.hypot(*(centres(boxes[a]) - centres(others[b])).T) < SAME_CENTRE * np.maximum(own, its)
    return np.array([a, b])[:, is_near & (np.abs(np.log(own / its)) < np.log(SAME_SIZE))]
