"""Copies that are far smaller than their example are verified again, on the page magnified as for a small example."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.magnifying import finest_level
from scip_spot.spotting.geometry.pyramid import level_for
from scip_spot.spotting.prepare.targets import TINY_PX, Target
from scip_spot.spotting.resizing import FAR, LIKELY, Rescore, shown_sizes
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates, joined


def magnified(page: Page, scored: Scored) -> dict[int, Target]:
    """By their numbers, the targets whose matches are mostly too small to judge, each at the sizes of those."""
    finer = {}
    for k, (candidates, own) in enumerate(zip(scored.candidates, scored.final_scores, strict=True)):
        target, sizes = candidates.target, candidates.sizes
        is_tiny = sizes < min(1 / FAR, TINY_PX * 2.0**target.magnified / target.size_px)
        if own[is_tiny].sum() <= max(LIKELY, own[~is_tiny].sum()):
            continue
        size = float(np.average(sizes[is_tiny], weights=own[is_tiny]))
        if (level := level_for(target.size_px * size, finest_level(page))) < target.magnified:
            near = max(size / FAR, target.size_range[0]), min(size * FAR, target.size_range[1])
            plain = replace(target, searched=None, trusted=False, at_home=False, proposed_finely=False)
            finer[k] = replace(plain, size_range=near, magnified=level)
    return finer


def with_magnified(scored: Scored, finer: Mapping[int, Candidates], rescore: Rescore) -> Scored:
    """Put the `finer` candidates in place of those of their sizes, where they show the symbol's size."""
    if not finer:
        return scored
    verified = list(scored.verified)
    for k, fine in finer.items():
        usual = verified[k].take(verified[k].is_example | ~fine.target.allows(verified[k].seen.poses))
        target = replace(usual.target, trusted=False, proposed_finely=False, magnified=fine.target.magnified)
        verified[k] = joined(replace(usual, target=target), fine)
    trial = rescore(verified)
    shown = {}
    for k, fine in finer.items():
        is_fine = fine.target.allows(trial.candidates[k].seen.poses) & ~trial.candidates[k].is_example
        if len(shown_sizes(trial.candidates[k], trial.final_scores[k] * is_fine, scored.verified[k].target)):
            shown[k] = fine
    return trial if len(shown) == len(finer) else with_magnified(scored, shown, rescore)
