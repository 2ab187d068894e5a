"""Which rough poses are verified, and when a size is given up."""

from types import SimpleNamespace

import numpy as np
import pytest

from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE, X
from scip_spot.spotting.observations import Observations
from scip_spot.spotting.prepare.targets import STEPS_AN_OCTAVE, Target
from scip_spot.spotting.verify.ordering import PATIENCE, PATIENCE_BESIDE, PATIENCE_IN_USE, in_order


def tried(steps, scores, trusted=True):
    """The rows that are tried, of poses at these size steps which would get these first scores."""
    target = SimpleNamespace(unit_scale=1, trusted=trusted)
    target.steps_of = lambda poses: Target.steps_of(target, poses)
    poses = np.zeros((len(steps), COLUMNS))
    poses[:, X], poses[:, SCALE] = np.arange(len(steps)), 2 ** (np.divide(steps, STEPS_AN_OCTAVE))

    def try_out(some):
        return Observations(some, *[np.zeros((len(some), 0), np.uint8)] * 4), scores[some[:, X].astype(int)]

    seen, given = in_order(target, poses, try_out)
    rows = seen.poses[:, X].astype(int)
    assert len(set(rows)) == len(rows) and np.array_equal(given, scores[rows])
    return np.sort(rows)


@pytest.mark.parametrize(("step", "count"), [(0, PATIENCE_IN_USE), (-1, PATIENCE_BESIDE), (3, PATIENCE)])
def test_a_size_that_promises_nothing_is_given_up(step, count):
    assert tried([step] * 9000, np.zeros(9000)).tolist() == list(range(count))


@pytest.mark.parametrize("seed", range(5))
def test_no_budget_cuts_off_a_size_that_keeps_yielding(seed):
    rng = np.random.default_rng(seed)
    steps = rng.integers(-4, 5, 30_000)
    scores = 0.9 * (steps == 3) * (rng.random(len(steps)) < 0.3)
    rows = tried(steps, scores, trusted=False)
    assert scores[rows].sum() == pytest.approx(scores.sum())
    assert np.count_nonzero(steps[rows] < 2) == 6 * PATIENCE


def test_one_clear_copy_has_its_size_searched_for_hidden_ones():
    scores = np.zeros(5000)
    scores[[0, PATIENCE_IN_USE - 1]] = 0.9, 0.3
    assert PATIENCE_IN_USE - 1 in tried([3] * 5000, scores)


def test_no_pose_gives_no_candidate():
    assert not len(tried([], np.zeros(0)))
