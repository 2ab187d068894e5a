"""Comparing one pair of sheets that have been aligned and searched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.records import Match, PageResult, Zone
from scip_spot.revisions.changes import Examination, Findings
from scip_spot.revisions.inks import Inks
from scip_spot.revisions.sightings import NEW, OLD, Sighting
from scip_spot.revisions.sketches import Ink
from scip_spot.takeoff.zones import zone_page


def compare_sheets(
    inks: Inks, pages: Sequence[PageResult], zones: Sequence[Sequence[Zone]], pictures: Mapping[str, Ink]
) -> Findings:
    """`pages` and `zones` are the old and the new. What either sheet excludes, such as a legend, both do."""
    sides = []
    for side, other in ((OLD, NEW), (NEW, OLD)):
        sightings, across = [], []
        for match in pages[side].matches:
            warp, outline = inks.warp_at(match.polygon, side), np.array(match.polygon)
            there = inks.forward(outline, warp) if side == OLD else inks.back(outline, warp)
            sightings.append(Sighting(match, side, there if side == OLD else outline, warp))
            across.append(replace(match, box=(*there.min(axis=0), *there.max(axis=0))))
        excluded = _excluded(across, pages[other], zones[other])
        sides.append([each for each, match in zip(sightings, across, strict=True) if match.box not in excluded])
    return Examination(inks, pictures).run(*sides)


def _excluded(matches: Sequence[Match], page: PageResult, zones: Sequence[Zone]) -> set[tuple[float, ...]]:
    """The boxes of the matches that the page would exclude if they were its own."""
    return {match.box for match in zone_page(replace(page, matches=tuple(matches), excluded=()), zones).excluded}
