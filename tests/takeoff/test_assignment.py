import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from scip_spot.takeoff.assignment import cheapest_assignment


@pytest.mark.parametrize("seed", range(40))
def test_the_sum_is_as_low_as_scipy_finds(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 30, 2)
    table = np.where(rng.random((rows, columns)) < 0.3, rng.integers(-5, 12, (rows, columns)), np.inf)
    table = np.hstack([table, np.where(np.eye(rows), 15, np.inf)])
    costs = {row: {k: int(cost) for k, cost in enumerate(line) if cost < np.inf} for row, line in enumerate(table)}

    chosen = cheapest_assignment(costs)

    assert len(set(chosen.values())) == rows
    assert sum(costs[row][column] for row, column in chosen.items()) == table[linear_sum_assignment(table)].sum()
