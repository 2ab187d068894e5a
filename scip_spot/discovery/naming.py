"""Naming groups from the rows of a legend."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scip_spot.discovery.boxes import as_boxes, coinciding, grown, sides
from scip_spot.discovery.counting import Census
from scip_spot.drawings.page import Page
from scip_spot.records import Example
from scip_spot.spotting.decide.matches import decide
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.gathering import gather
from scip_spot.spotting.prepare.targets import UNTRUSTED_SIZES, Target, size_steps_near
from scip_spot.spotting.score.scoring import first_scores, score

OTHER_PROPORTIONS = 1.35
SURE = 0.8  # a score; no name is better than a wrong one
LEADS = 0.85  # of a legend's picture, which may have stubs of wire


def rows_pictured(census: Census, page: Page, rows: Sequence[Example]) -> dict[str, Example]:
    """The row on this page that pictures each prototype, by name. Only the rows' pictures are searched."""
    boxes = as_boxes(row.box for row in rows if row.box)
    if not (census.prototypes and len(boxes)):
        return {}
    in_pixels, ink = boxes * np.tile(page.px_per_unit, 2), np.zeros_like(page.ink)
    for x0, y0, x1, y1 in np.maximum(grown(in_pixels, 0, 2), 0).astype(int):
        ink[y0:y1, x0:x1] = page.ink[y0:y1, x0:x1]
    pictures = replace(page, ink=ink, texts=())
    targets = [replace(each, at_home=False, trusted=False) for each in census.targets(pictures, UNTRUSTED_SIZES)]
    census.proposer.sizes = {target.name: _likely_sizes(target, sides(in_pixels)) for target in targets}
    try:
        verified = gather(
            Described(pictures, census.proposer.pipeline, census.proposer.model),
            targets,
            census.proposer,
            first_scores,
            other_colours=False,
        )
    finally:
        census.proposer.sizes = {}
    named = {}
    for match in sorted(decide(pictures, score(verified)).matches, key=lambda match: match.score):
        for row in np.flatnonzero(coinciding(boxes, as_boxes([match.box])) & (match.score >= SURE)):
            named[match.symbol] = rows[int(row)]
    return named


def _likely_sizes(target: Target, pictures: np.ndarray) -> set[float]:
    """Its own, and those at which it would fill one of the pictures, whose (n, 2) sides are in pixels."""
    own = np.sort(2 * np.array(target.template.half) * target.unit_scale)
    ratios = np.sort(pictures, axis=1) / own
    fitting = ratios[np.abs(np.log(ratios[:, 0] / ratios[:, 1])) < np.log(OTHER_PROPORTIONS)].min(axis=1)
    return ({1.0} | size_steps_near(fitting * (1 + LEADS) / 2)) & set(target.size_steps)
