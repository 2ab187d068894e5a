import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from scip_spot.takeoff.assignment import cheapest_assignment


@pytest.mark.parametrize("seed", range(20))
def test_the_total_is_the_least_there_is(seed):
    random = np.random.default_rng(seed)
    shared = np.where(random.random((30, 10 + 2 * seed)) < 0.15, random.integers(-3, 9, (30, 10 + 2 * seed)), np.inf)
    table = np.hstack([shared, np.where(np.eye(30), 10, np.inf)])
    costs = {row: {k: int(cost) for k, cost in enumerate(own) if cost < np.inf} for row, own in enumerate(table)}
    chosen = cheapest_assignment(costs)
    assert len(set(chosen.values())) == 30
    assert sum(table[edge] for edge in chosen.items()) == table[linear_sum_assignment(table)].sum()
