"""The first three stages, run for each separation of a page that some target is sought in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.hues import hue_distance
from scip_spot.records import Box
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.describe.levels import DescribedInk
from scip_spot.spotting.geometry.separations import DARK_INK, SAME_HUE, Separation
from scip_spot.spotting.prepare.close_ups import hues_at
from scip_spot.spotting.prepare.targets import Target, size_steps_near
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.verify.candidates import Candidates, joined
from scip_spot.spotting.verify.ordering import LIKELY
from scip_spot.spotting.verify.verifier import FirstScores, Verifier


def gather(
    described: Described,
    targets: Sequence[Target],
    proposer: Proposer,
    first_scores: FirstScores,
    ignored: Sequence[Box] = (),
    other_colours: bool = True,
) -> list[Candidates]:
    """Describe, propose and verify, one separation at a time."""
    page = described.page
    boxes = [page.to_pixels(box) for box in ignored]

    def describe(separation: Separation, magnified: bool) -> tuple[DescribedInk, Verifier]:
        ink = described.ink(separation, magnified)
        return ink, Verifier(page, ink.pyramid, described.whole, first_scores)

    found: dict[Target, Candidates] = {}
    for separation in dict.fromkeys(target.separation for target in targets):
        own = [target for target in targets if target.separation == separation]
        ink, verifier = describe(separation, any(target.magnified for target in own))
        found |= zip(own, verifier.verify(own, proposer.propose(ink, own, boxes, verifier.likely_sizes)), strict=True)

    # A copy in another colour is a variant, or if there is none in the example's, the symbol itself.
    if originals := [target for target in targets if target.separation.hue and other_colours]:
        coloured = [replace(target, at_home=False, proposed_finely=False) for target in originals]
        ink, verifier = describe(page.once(Separation.on, DARK_INK), any(target.magnified for target in coloured))
        wanted = [
            (target, _likely_sizes(found[own], first_scores)) for target, own in zip(coloured, originals, strict=True)
        ]
        poses = [
            rough[hue_distance(hues_at(page, target.template, rough), target.separation.hue) > SAME_HUE]
            for target, rough in zip(coloured, proposer.propose_clear(ink, wanted, boxes), strict=True)
        ]
        for target, others in zip(originals, verifier.verify(coloured, poses), strict=True):
            found[target] = joined(found[target], others)
    return [found[target] for target in targets]


def _likely_sizes(candidates: Candidates, first_scores: FirstScores) -> set[float]:
    if candidates.target.trusted:
        return {1.0} & set(candidates.target.size_steps)
    likely = candidates.sizes[first_scores(candidates) > LIKELY]
    return size_steps_near(np.median(likely, keepdims=True)) if len(likely) else set(candidates.target.size_steps)
