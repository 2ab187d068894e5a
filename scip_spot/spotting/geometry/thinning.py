"""Keeping only the best few poses at each place."""

import math

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import subroutine
from scip_spot.spotting.geometry.fitting import ANGLE, FIT, MIRRORED, SCALE, Poses, X, Y

Rows = NDArray[np.intp]

# Two poses are so close in place, as a share of the symbol's size, and in size, as a logarithm.
NEAR_PLACE, NEAR_SIZE = 0.2, 0.2
SAME_PLACE, SAME_SIZE = 0.08, 0.07
SAME_ANGLE = 0.2  # radians
LEAST_CELL_PX = 16.0  # keeps the grid small for a tiny symbol


def thin_out(poses: Poses, size_px: float, turns: int, most: int, slack: float) -> Rows:
    """Rows of the best poses: at one place and size at most `most`, all differently turned or mirrored.

    `size_px` and `turns` are the template's. A pose whose fit is more than `slack` below its place's best is dropped.
    """
    if not len(poses):
        return np.empty(0, np.intp)
    cell_px = max(LEAST_CELL_PX, NEAR_PLACE * size_px * poses[:, SCALE].max())
    columns, rows = (((poses[:, axis] - poses[:, axis].min()) / cell_px).astype(np.intp) + 1 for axis in (X, Y))
    last, previous = np.full((rows.max() + 2, columns.max() + 2), -1), np.full(len(poses), -1)
    order = np.argsort(-poses[:, FIT], kind="stable")
    return order[: _keep_best(poses, order, columns, rows, last, previous, size_px, turns, most, slack)]


@subroutine
def _keep_best(
    poses: Poses,
    order: Rows,
    columns: Rows,
    rows: Rows,
    last: Rows,
    previous: Rows,
    size_px: float,
    turns: int,
    most: int,
    slack: float,
) -> int:
    """Move the poses to keep to the front of the `order`, and return how many they are.

    Each cell chains the poses kept in it, from `last` through `previous`.
    """
    count = 0
    for i in order:
        column, row = columns[i], rows[i]
        rivals = 0
        for neighbour in range(9):
            j = last[row + neighbour // 3 - 1, column + neighbour % 3 - 1]
            while j >= 0:
                apart = math.hypot(poses[i, X] - poses[j, X], poses[i, Y] - poses[j, Y]) / (size_px * poses[i, SCALE])
                ratio = abs(math.log(poses[i, SCALE] / poses[j, SCALE]))
                if apart < NEAR_PLACE and ratio < NEAR_SIZE:
                    alike = poses[i, MIRRORED] == poses[j, MIRRORED] and math.cos(
                        turns * (poses[i, ANGLE] - poses[j, ANGLE])
                    ) > math.cos(SAME_ANGLE * turns)
                    same = apart < SAME_PLACE and ratio < SAME_SIZE
                    if poses[i, FIT] < poses[j, FIT] - (slack if same else 2 * slack) or (alike and same):
                        rivals = most
                    rivals += same
                j = previous[j]
        if rivals < most:
            order[count], count = i, count + 1
            previous[i] = last[row, column]
            last[row, column] = i
    return count
