"""Comparing one pair of sheets that have been aligned and searched."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.records import Match, PageResult, Zone
from scip_spot.revisions.changes import ChangeFinder, Findings
from scip_spot.revisions.inks import Inks
from scip_spot.revisions.retagging import retagged
from scip_spot.revisions.second_look import overlooked
from scip_spot.revisions.sightings import NEW, OLD, Sighting
from scip_spot.revisions.sketches import Ink
from scip_spot.takeoff.zones import zone_page


def compare_sheets(
    inks: Inks,
    pages: Sequence[PageResult],
    zones: Sequence[Sequence[Zone]],
    pictures: Mapping[str, Ink],
    reviewed: bool,
) -> Findings:
    """`pages` and `zones` are the old and the new. What either sheet excludes, such as a legend, both do."""
    sightings = []
    for side, page in enumerate(pages):
        for match in (*page.matches, *page.excluded):
            warp, outline = inks.warp_at(match.polygon, side), np.array(match.polygon)
            sightings.append(Sighting(match, side, inks.forward(outline, warp) if side == OLD else outline, warp))
    # What a person left out of a reviewed sheet stays out.
    for side in (OLD,) if reviewed else (OLD, NEW):
        sightings += overlooked(inks, sightings, side, pictures)
    left_out = {id(match) for page in pages for match in page.excluded}
    hidden = {each for each in sightings if id(each.match) in left_out}
    for side, page in enumerate(pages):
        outlines = [inks.back(each.outline, each.warp) if side == OLD else each.outline for each in sightings]
        there = [
            replace(each.match, box=(*at.min(axis=0), *at.max(axis=0)))
            for each, at in zip(sightings, outlines, strict=True)
        ]
        excluded = _excluded(there, page, zones[side])
        hidden.update(each for each, match in zip(sightings, there, strict=True) if match.box in excluded)

    def compare(is_hidden: bool) -> Findings:
        own = [each for each in sightings if (each in hidden) == is_hidden]
        return ChangeFinder(inks, pictures).run(*([each for each in own if each.side == side] for side in (OLD, NEW)))

    found = compare(False)
    return replace(found, excluded=compare(True).changed, retagged=list(retagged(found, inks)))


def _excluded(matches: Sequence[Match], page: PageResult, zones: Sequence[Zone]) -> set[tuple[float, ...]]:
    """The boxes of the matches that the page would exclude if they were its own."""
    return {match.box for match in zone_page(replace(page, matches=tuple(matches), excluded=()), zones).excluded}
