"""One round's score: the mean log-odds of learners that go wrong in different places."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.forest import Forest, chances
from scip_spot.spotting.score.perceptron import Perceptrons


class Ensemble(NamedTuple):
    """The `path_forest` sees little of the ink, and has a say only where there are paths."""

    forest: Forest
    perceptrons: Perceptrons
    path_forest: Forest

    def __call__(self, table: Floats, has_paths: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Return (n,) chances for (n, columns) and (n,)."""
        total = self.forest.log_odds(table) + self.perceptrons.log_odds(table)
        total[has_paths] += self.path_forest.log_odds(table[has_paths])
        return chances(total / (2 + has_paths))
