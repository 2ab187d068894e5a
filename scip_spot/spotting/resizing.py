"""Finding the size of an example that has no match at the usual ones, as one from a detail has not."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import NAMELESS
from scip_spot.spotting.prepare.targets import WIDEST_SIZES, Target
from scip_spot.spotting.prepare.templates import is_bare_outline
from scip_spot.spotting.score.conflicts import Scores
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import Sifted, score, sift
from scip_spot.spotting.verify.candidates import Candidates, joined

LIKELY, SURE = 0.85, 0.97  # scores
AGREEING = 3  # likely matches, to show a size
SAME_SIZE = 0.1  # as a logarithm


def unmatched(scored: Scored) -> list[int]:
    """The targets of the symbols that have no likely match but their example, where no sizes were asked for."""
    found = set(scored.symbols[(scored.beliefs > LIKELY) & ~scored.is_example].tolist())
    return [
        k
        for k, target in enumerate(each.target for each in scored.verified)
        if target.symbol not in found
        and target.name != NAMELESS
        and not target.settings.sizes
        # A bare circle or square is somewhere on any sheet, at some size.
        and not is_bare_outline(target.template)
    ]


def widened(target: Target) -> Target:
    return replace(target, size_range=WIDEST_SIZES, searched=target.size_range, trusted=False, at_home=False)


def resized(scored: Scored, sifted: Sequence[Sifted], wider: Mapping[int, Candidates]) -> Scored:
    """Take in the candidates that some targets have at `wider` sizes, where those show the symbol's size."""
    verified = list(scored.verified)

    def score_with(changed: Mapping[int, Candidates]) -> Scored:
        fresh = dict(zip(changed, sift(list(changed.values())), strict=True))
        rows = range(len(verified))
        return score([changed.get(k, verified[k]) for k in rows], [fresh.get(k, sifted[k]) for k in rows])

    is_hopeful = any(look is not None for each in wider.values() for look in each.close_ups)
    trial = score_with(wider) if is_hopeful else None
    sizes: dict[int, Any] = {
        k: _shown_sizes(trial.candidates[k], trial.final_scores[k], verified[k].target) if trial else [] for k in wider
    }
    for k, far in wider.items():
        near = replace(verified[k], target=replace(verified[k].target, size_range=WIDEST_SIZES))
        if len(sizes[k]):
            is_close = np.abs(np.log(far.sizes[:, None] / sizes[k])).min(axis=1) < np.log(2) / 2
            near = joined(replace(near, target=replace(near.target, trusted=False)), far.take(is_close))
        verified[k] = near
    if any(map(len, sizes.values())):
        return score_with({k: verified[k] for k in wider})
    return replace(scored, verified=verified, candidates=list(map(Candidates.take, verified, scored.rows)))


def _shown_sizes(candidates: Candidates, scores: Scores, usual: Target) -> NDArray[np.float64]:
    """Those that several matches share. One sure match is enough, unless the example itself is on the page."""
    likely = candidates.sizes[scores > LIKELY]
    logs = np.sort(np.log(likely))
    agreeing = np.searchsorted(logs, logs + SAME_SIZE) - np.searchsorted(logs, logs - SAME_SIZE)
    return np.r_[np.exp(logs[agreeing >= AGREEING]), candidates.sizes[(scores > SURE) & (not usual.at_home)]]
