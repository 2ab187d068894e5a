"""Boosted decision trees as plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.kernels import kernel


class Forest(NamedTuple):
    """Node i goes to `children[i, 0]` if measure `columns[i]` is at most `values[i]`, else to `children[i, 1]`.

    A node whose column is -1 is a leaf, and its value adds to the log-odds. Each tree starts at one of `roots`.
    """

    roots: NDArray[np.int32]
    columns: NDArray[np.int16]
    values: Floats
    children: NDArray[np.int32]

    def __call__(self, measures: Floats) -> NDArray[np.float64]:
        """Return (n,) chances for (n, columns) measures."""
        return 1 / (1 + np.exp(-_log_odds(np.ascontiguousarray(measures), *self)))


@kernel
def _log_odds(
    measures: Floats, roots: NDArray[np.int32], columns: NDArray[np.int16], values: Floats, children: NDArray[np.int32]
) -> NDArray[np.float64]:
    totals = np.zeros(len(measures))
    for row in range(len(measures)):
        for node in roots:
            while columns[node] >= 0:
                node = children[node, int(measures[row, columns[node]] > values[node])]
            totals[row] += values[node]
    return totals
