"""Small dense networks over columns of evidence, as plain arrays."""

from typing import NamedTuple

import numpy as np

from scip_spot.host.protocols import Floats

MOST_SPREADS = 4  # from a column's mean; real sheets go further than any that it was fitted to


class Perceptrons(NamedTuple):
    """m networks of two hidden layers, which read columns less their (columns,) `means` and over their `spreads`.

    A layer is (m, inputs + 1, outputs), with its biases last.
    """

    means: Floats
    spreads: Floats
    first: Floats
    second: Floats
    last: Floats

    def log_odds(self, table: Floats) -> Floats:
        """Return (n,) for (n, columns): the mean of the networks'."""
        # One product a row, so that none depends on what else is in the table.
        values = standardised(table, self.means, self.spreads)[:, None, None]
        for layer in (self.first, self.second):
            values = np.maximum(values @ layer[:, :-1] + layer[:, -1:], 0)
        return (values @ self.last[:, :-1] + self.last[:, -1:]).mean(axis=(1, 2, 3))


def standardised(table: Floats, means: Floats, spreads: Floats) -> Floats:
    return ((table - means) / spreads).clip(-MOST_SPREADS, MOST_SPREADS)
