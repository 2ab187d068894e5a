"""What was really searched for a symbol on a page, and what came close."""

from collections.abc import Iterable, Sequence

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import Attempt, Sizes
from scip_spot.settings import Settings
from scip_spot.spotting.matches import COUNTED, final_scores
from scip_spot.spotting.rejections import Rejection
from scip_spot.spotting.symbols import SMALLEST_PX, Pattern, Symbol, size_steps
from scip_spot.spotting.verdict import Hearing

AT_LIMIT = 1.04


def attempt(
    page: Page, number: int, symbol: Symbol, hearing: Hearing, rejections: Sequence[Rejection], settings: Settings
) -> Attempt:
    """`number` is the symbol's number in the hearing."""
    factors = symbol.example_sizes(page)
    ranges, too_small = zip(*(_searched(pattern, page, settings) for pattern in symbol.patterns), strict=True)
    sizes = widest(own and (own[0] * factor, own[1] * factor) for own, factor in zip(ranges, factors, strict=True))
    heard = [pair for pair in zip(hearing.trials, final_scores(hearing), strict=True) if pair[0].symbol == number]
    counted = [
        trial.sizes[(scores >= COUNTED) & ~trial.is_example] * factor
        for (trial, scores), factor in zip(heard, factors, strict=True)
    ]
    near = [rejection for rejection in rejections if rejection.near]
    return Attempt(
        symbol=symbol.name,
        sizes=sizes,
        too_small=any(too_small),
        examples=sum(int(np.count_nonzero(scores[trial.is_example])) for trial, scores in heard),
        at_limits=(_at_limits(np.concatenate(counted), sizes), _at_limits([miss.scale for miss in near], sizes)),
        near_misses=tuple(miss.fault for miss in near),
        ties=tuple(miss.tied_with for miss in near if miss.tied_with is not None),
    )


def widest(ranges: Iterable[Sizes | None]) -> Sizes | None:
    """The range that holds them all, or None if there is none."""
    ends = [end for sizes in ranges if sizes for end in sizes]
    return (min(ends), max(ends)) if ends else None


def _searched(pattern: Pattern, page: Page, settings: Settings) -> tuple[Sizes | None, bool]:
    """The sizes searched, as multiples of this example, and whether any were left out as too few pixels across."""
    least, greatest = pattern.sizes(page, settings.sizes)
    steps = size_steps(least, greatest)
    kept = [size for size in steps if pattern.is_searchable(page, size)]
    too_small = pattern.size_px(page) * steps[0] < SMALLEST_PX
    if not kept:
        return None, too_small
    low = least if kept[0] == steps[0] else min(kept[0], greatest)
    return (low, greatest if kept[-1] == steps[-1] else max(kept[-1], low)), too_small


def _at_limits(scales: Iterable[float], sizes: Sizes | None) -> int:
    return sum(not sizes[0] * AT_LIMIT < scale < sizes[1] / AT_LIMIT for scale in scales) if sizes else 0
