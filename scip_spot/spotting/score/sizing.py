"""The sizes on a page of an example that is not to scale, found from the matches that agree on them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.score.conflicts import Scores
from scip_spot.spotting.verify.candidates import Candidates

BELIEVED = 0.5  # the least score of a match that has a say
SURE = 0.95  # the least score of one that may have any size
AGREEING = 3  # matches
SAME_SIZE = 0.1  # as a logarithm


def with_sizes(verified: Candidates, scored: Candidates, beliefs: Scores) -> Candidates:
    """Trust each size that several matches share. `beliefs` is (n,), for those of the candidates that were `scored`."""
    if verified.target.trusted or verified.target.exemplar.to_scale:
        return verified
    usual = shared_sizes(scored.sizes[beliefs > BELIEVED])
    return replace(verified, target=replace(verified.target, trusted=True, usual_sizes=usual)) if usual else verified


def shared_sizes(sizes: NDArray[np.float64]) -> tuple[float, ...]:
    """Those that several of (n,) sizes are close to, the commonest first."""
    logs, usual = np.sort(np.log(sizes)), []
    while len(logs):
        ends = np.searchsorted(logs, logs + SAME_SIZE)
        start = np.argmax(ends - np.arange(len(logs)))
        if ends[start] - start < AGREEING:
            break
        middle = np.median(logs[start : ends[start]])
        usual.append(float(np.exp(middle)))
        logs = logs[np.abs(logs - middle) > 2 * SAME_SIZE]
    return tuple(usual)


def odd_sized(candidates: Candidates, scores: Scores) -> NDArray[np.bool_]:
    """Return (n,): the unsure candidates that are beyond half to double any size found."""
    is_odd = np.abs(candidates.off_sizes(candidates.seen)) > np.log(2)
    return is_odd & (scores < SURE) & (not candidates.target.exemplar.to_scale)
