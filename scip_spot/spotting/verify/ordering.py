"""Verify the best poses first, and give a size up once its poses have stopped yielding candidates."""

from collections.abc import Callable

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import Poses
from scip_spot.spotting.observations import Observations, join
from scip_spot.spotting.prepare.targets import Target

PROMISING, LIKELY = 0.25, 0.5  # first scores
# A size is given up after so many poses that promise nothing, and as many again as were tried before those. Where the
# symbol is drawn at that size or the next it takes more, since a hidden copy fits no better than chance does.
PATIENCE, PATIENCE_BESIDE, PATIENCE_IN_USE = 24, 150, 1000
MOST_AT_ONCE = 2000  # poses of one size

Tried = tuple[Observations, Floats]  # what was seen, and its (n,) first scores


def in_order(target: Target, poses: Poses, try_out: Callable[[Poses], Tried]) -> Tried:
    """Try those of the (n, COLUMNS) poses, given best first, that are worth it."""
    steps = target.steps_of(poses)
    queues = {step: np.flatnonzero(steps == step) for step in np.unique(steps).tolist()}
    done, earned = dict.fromkeys(queues, 0), dict.fromkeys(queues, 0)
    in_use, rounds = {0} if target.trusted else set(), list[Tried]()
    while True:
        rows = [np.empty(0, np.intp)]
        for step, queue in queues.items():
            end = min(len(queue), earned[step] + _patience(step, in_use), done[step] + MOST_AT_ONCE)
            rows.append(queue[done[step] : end])
            done[step] = max(done[step], end)
        if rounds and not any(map(len, rows)):
            return joined_tries(rounds)
        seen, scores = tried = try_out(poses[np.sort(np.concatenate(rows))])
        rounds.append(tried)
        fitted = target.steps_of(seen.poses)
        in_use |= set(fitted[scores > LIKELY].tolist())
        for step in queues.keys() & set(fitted[scores > PROMISING].tolist()):
            earned[step] = 2 * done[step]


def joined_tries(parts: list[Tried]) -> Tried:
    return join([seen for seen, _ in parts]), np.concatenate([scores for _, scores in parts])


def _patience(step: int, in_use: set[int]) -> int:
    if step in in_use:
        return PATIENCE_IN_USE
    return PATIENCE_BESIDE if in_use & {step - 1, step + 1} else PATIENCE
