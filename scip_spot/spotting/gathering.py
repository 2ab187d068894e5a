"""The first three stages, run for each separation of a page that some target is sought in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.hues import hue_distance
from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.describe.levels import DescribedPage, Level
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.geometry.separations import ALL_INK, DARK_INK, SAME_HUE, Separation
from scip_spot.spotting.prepare.close_ups import hues_at
from scip_spot.spotting.prepare.targets import Target, size_steps_near
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.verify.candidates import Candidates, joined
from scip_spot.spotting.verify.verifier import FirstScores, Verifier

LIKELY = 0.5  # a first score


def gather(
    page: Page,
    targets: Sequence[Target],
    proposer: Proposer,
    first_scores: FirstScores,
    stored: Mapping[int, Level] | None = None,
    ignored: Sequence[Box] = (),
    other_colours: bool = True,
) -> list[Candidates]:
    """Describe, propose and verify. One separation is in memory at a time; `stored` levels are those of all the ink."""
    whole, boxes = Pyramid(page.ink), [page.to_pixels(box) for box in ignored]

    def describe(separation: Separation, magnified: bool) -> tuple[DescribedPage, Verifier]:
        own = whole if separation == ALL_INK and not magnified else separation.pyramid(page, magnified)
        described = DescribedPage(own, proposer.pipeline, proposer.model, stored if separation == ALL_INK else None)
        return described, Verifier(page, own, whole, first_scores)

    found: dict[Target, Candidates] = {}
    for separation in dict.fromkeys(target.separation for target in targets):
        own = [target for target in targets if target.separation == separation]
        described, verifier = describe(separation, any(target.magnified for target in own))
        found |= zip(own, verifier.verify(own, proposer.propose(described, own, boxes)), strict=True)

    # A copy in another colour is a variant, or if there is none in the example's, the symbol itself.
    if coloured := [replace(target, at_home=False) for target in targets if target.separation.hue and other_colours]:
        originals = [target for target in targets if target.separation.hue]
        described, verifier = describe(DARK_INK.on(page), any(target.magnified for target in coloured))
        wanted = [
            (target, _likely_sizes(found[own], first_scores)) for target, own in zip(coloured, originals, strict=True)
        ]
        poses = [
            rough[hue_distance(hues_at(page, target.template, rough), target.separation.hue) > SAME_HUE]
            for target, rough in zip(coloured, proposer.propose_clear(described, wanted, boxes), strict=True)
        ]
        for target, others in zip(originals, verifier.verify(coloured, poses), strict=True):
            found[target] = joined(found[target], others)
    return [found[target] for target in targets]


def _likely_sizes(candidates: Candidates, first_scores: FirstScores) -> set[float]:
    if candidates.target.trusted:
        return {1.0} & set(candidates.target.size_steps)
    likely = candidates.sizes[first_scores(candidates) > LIKELY]
    return size_steps_near(np.median(likely, keepdims=True)) if len(likely) else set(candidates.target.size_steps)
