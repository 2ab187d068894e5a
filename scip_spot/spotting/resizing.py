"""Searching past the usual sizes: for an example from a detail, and for a symbol that is drawn at many."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import NAMELESS, Sizes
from scip_spot.spotting.prepare.targets import WIDEST_SIZES, Target
from scip_spot.spotting.prepare.templates import is_bare_outline
from scip_spot.spotting.score.conflicts import COUNTED, Scores
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates, joined

LIKELY, SURE = 0.85, 0.97  # scores
AGREEING = 3  # matches, to show a size
SAME_SIZE = 0.1  # as a logarithm
FAR = 2**0.5  # times the size of the example: halfway to the end of the usual sizes

Rescore = Callable[[Sequence[Candidates]], Scored]  # takes each target's


def widened(scored: Scored) -> dict[int, Target]:
    """By their numbers, the targets that are worth a search at further sizes, where no sizes were asked for."""
    beliefs, wider = scored.beliefs * ~scored.is_example, {}
    found = set(scored.symbols[beliefs > LIKELY].tolist())
    for k, (candidates, own) in enumerate(zip(scored.candidates, scored.by_target(beliefs), strict=True)):
        target = candidates.target
        varies = target.symbol in found
        sizes = _followed(target, candidates.sizes[own >= COUNTED]) if varies else WIDEST_SIZES
        is_free = target.name != NAMELESS and not target.settings.sizes
        # A bare circle or square is somewhere on any sheet, at some size.
        if sizes != target.size_range and is_free and not is_bare_outline(target.template):
            wider[k] = replace(
                target, size_range=sizes, searched=target.size_range, trusted=False, at_home=False, varies=varies
            )
    return wider


def _followed(target: Target, sizes: NDArray[np.float64]) -> Sizes:
    """A symbol that is often drawn far larger than its boxed example, as a tree is, may be larger still; or smaller."""
    least, most = target.size_range
    smaller, larger = (np.count_nonzero(own > FAR) >= AGREEING and target.trusted for own in (1 / sizes, sizes))
    return least / 2 if smaller else least, most * 2 if larger else most


def resized(scored: Scored, wider: Mapping[int, Candidates], rescore: Rescore) -> tuple[Scored, Scored]:
    """Take in the candidates that some targets have at `wider` sizes, where those show the symbol's size.

    Return that, and the trial in which those targets had only the wider ones, if any was hopeful.
    """
    verified = list(scored.verified)
    is_hopeful = any(look is not None for each in wider.values() for look in each.close_ups)
    trial = rescore([wider.get(k, each) for k, each in enumerate(verified)]) if is_hopeful else None
    sizes: dict[int, Any] = {
        k: shown_sizes(trial.candidates[k], trial.final_scores[k], verified[k].target) if trial else [] for k in wider
    }
    for k, far in wider.items():
        near = replace(verified[k], target=replace(verified[k].target, size_range=far.target.size_range))
        if len(sizes[k]):
            is_close = np.abs(np.log(far.sizes[:, None] / sizes[k])).min(axis=1) < np.log(2) / 2
            near = joined(replace(near, target=replace(near.target, trusted=False)), far.take(is_close))
        verified[k] = near
    if any(map(len, sizes.values())):
        scored = rescore(verified)
    else:
        scored = replace(scored, verified=verified, candidates=list(map(Candidates.take, verified, scored.rows)))
    return scored, trial or scored


def shown_sizes(candidates: Candidates, scores: Scores, usual: Target) -> NDArray[np.float64]:
    """Those that several matches share. One sure match is enough, unless the example itself is on the page.

    The matches must be likely, unless the symbol is known to vary in size.
    """
    likely = candidates.sizes[scores > (COUNTED if candidates.target.varies else LIKELY)]
    logs = np.sort(np.log(likely))
    agreeing = np.searchsorted(logs, logs + SAME_SIZE) - np.searchsorted(logs, logs - SAME_SIZE)
    return np.r_[np.exp(logs[agreeing >= AGREEING]), candidates.sizes[(scores > SURE) & (not usual.at_home)]]
