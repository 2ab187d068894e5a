"""Verify the best poses first, and give a size up once its poses have stopped yielding candidates."""

from collections.abc import Callable

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import Poses
from scip_spot.spotting.observations import Observations, join
from scip_spot.spotting.prepare.targets import Target

PROMISING, LIKELY = 0.25, 0.5  # first scores
# A size is given up after so many poses in a row that promise nothing: more where the symbol is drawn at that size,
# since a hidden copy fits no better than chance does. Each pose before the last promising one adds to it.
PATIENCE, PATIENCE_IN_USE, PATIENCE_EARNED = 24, 600, 1.0
MOST_AT_ONCE = 2000  # poses of one size


def in_order(
    target: Target, poses: Poses, try_out: Callable[[Poses], tuple[Observations, Floats]]
) -> tuple[Observations, Floats]:
    """What `try_out` saw and its (n,) first scores, for those of the `poses`, best first, that were worth trying."""
    steps = target.steps_of(poses)
    queues = {step: np.flatnonzero(steps == step) for step in np.unique(steps).tolist()}
    in_use = {0} if target.trusted else set()
    tried, earned = dict.fromkeys(queues, 0), dict.fromkeys(queues, 0)
    seen, scores = [], []
    while True:
        rows = [np.empty(0, np.intp)]
        for step, queue in queues.items():
            patience = PATIENCE_IN_USE if step in in_use else PATIENCE
            end = min(len(queue), earned[step] + patience, tried[step] + MOST_AT_ONCE)
            rows.append(queue[tried[step] : end])
            tried[step] = max(tried[step], end)
        if seen and not any(map(len, rows)):
            return join(seen), np.concatenate(scores)
        found, first = try_out(poses[np.sort(np.concatenate(rows))])
        seen.append(found)
        scores.append(first)
        fitted = target.steps_of(found.poses)
        in_use |= set(fitted[first > LIKELY].tolist())
        for step in queues.keys() & set(fitted[first > PROMISING].tolist()):
            earned[step] = int(tried[step] * (1 + PATIENCE_EARNED))
