"""What was really searched for a symbol on a page, and what came close."""

from collections.abc import Iterable, Sequence

import numpy as np

from scip_spot.records import Attempt, Sizes
from scip_spot.spotting.explain.rejections import Rejection
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.scored import Scored

AT_LIMIT = 1.04  # a size within so many times of a limit is at it


def attempt(symbol: int, scored: Scored, rejections: Sequence[Rejection]) -> Attempt:
    """For the symbol with that number."""
    own = [pair for pair in zip(scored.candidates, scored.final_scores, strict=True) if pair[0].target.symbol == symbol]
    targets = [candidates.target for candidates, _ in own]
    sizes = widest(map(_searched, targets))
    counted = [each.sizes[(scores >= COUNTED) & ~each.is_example] * each.target.example_size for each, scores in own]
    near = [rejection for rejection in rejections if rejection.near]
    return Attempt(
        symbol=targets[0].name,
        sizes=sizes,
        too_small=any(target.size_px * target.size_steps[0] < target.smallest_px for target in targets),
        examples=sum(int(np.count_nonzero(scores[candidates.is_example])) for candidates, scores in own),
        at_limits=(_at_limits(np.concatenate(counted), sizes), _at_limits([miss.scale for miss in near], sizes)),
        near_misses=tuple(miss.fault for miss in near),
        ties=tuple(miss.tied_with for miss in near if miss.tied_with is not None),
    )


def widest(ranges: Iterable[Sizes | None]) -> Sizes | None:
    """The range that holds them all, or None if there is none."""
    ends = [end for sizes in ranges if sizes for end in sizes]
    return (min(ends), max(ends)) if ends else None


def _searched(target: Target) -> Sizes | None:
    """The sizes searched, as multiples of the symbol's."""
    (least, greatest), steps = target.size_range, target.size_steps
    if not (kept := list(filter(target.is_searchable, steps))):
        return None
    low = least if kept[0] == steps[0] else min(kept[0], greatest)
    high = greatest if kept[-1] == steps[-1] else max(kept[-1], low)
    return low * target.example_size, high * target.example_size


def _at_limits(scales: Iterable[float], sizes: Sizes | None) -> int:
    return sum(not sizes[0] * AT_LIMIT < scale < sizes[1] / AT_LIMIT for scale in scales) if sizes else 0
