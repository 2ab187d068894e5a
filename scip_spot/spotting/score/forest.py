"""Boosted decision trees as plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel
from scip_spot.lanes import LANES, gather, load, numbers, store, where, zeros


class Forest(NamedTuple):
    """Node i goes to `children[i, 0]` if measure `columns[i]` is at most `values[i]`, else to `children[i, 1]`.

    A node whose column is -1 is a leaf, and its value adds to the log-odds. Each tree starts at one of `roots`,
    and has its children after their parents.
    """

    roots: NDArray[np.int32]
    columns: NDArray[np.int16]
    values: Floats
    children: NDArray[np.int32]

    def __call__(self, measures: Floats) -> NDArray[np.float64]:
        """Return (n,) chances for (n, columns) measures."""
        return chances(self.log_odds(measures))

    def log_odds(self, measures: Floats) -> Floats:
        ends = np.append(self.roots[1:], len(self.columns))
        return _log_odds(np.ascontiguousarray(measures), *self, ends, int((ends - self.roots).max()))


def chances(log_odds: Floats) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-log_odds.astype(np.float64)))


@kernel
def _log_odds(
    measures: Floats,
    roots: NDArray[np.int32],
    columns: NDArray[np.int16],
    values: Floats,
    children: NDArray[np.int32],
    ends: NDArray[np.int64],
    most_nodes: int,
) -> Floats:
    """Work out every node for sixteen rows at once, children first. That is quicker than finding one row's way."""
    totals = np.empty(len(measures), np.float32)
    seen = np.empty((measures.shape[1], LANES), np.float32)
    outcomes = np.empty((most_nodes, LANES), np.float32)
    for start in range(0, len(measures), LANES):
        for column in range(len(seen)):
            store(seen, column * LANES, gather(measures, (numbers() + start) * len(seen) + column))
        total = zeros()
        for tree in range(len(roots)):
            root = roots[tree]
            for node in range(ends[tree] - 1, root - 1, -1):
                outcome = zeros() + values[node]
                if columns[node] >= 0:
                    low, high = (children[node, 0] - root) * LANES, (children[node, 1] - root) * LANES
                    outcome = where(
                        load(seen, columns[node] * LANES) > outcome, load(outcomes, high), load(outcomes, low)
                    )
                store(outcomes, (node - root) * LANES, outcome)
            total += load(outcomes, 0)
        store(totals, start, total)
    return totals
