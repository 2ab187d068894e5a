"""Leaving out the matches that are pictures in a legend, and saying so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import LEGEND, Advice, Box, Match, PageResult, Zone
from scip_spot.spotting.explain.advice import PAGES_NAMED
from scip_spot.spotting.prepare.exemplars import Symbol, home_among
from scip_spot.symbols.legends.parts import Rect, around
from scip_spot.symbols.legends.recognising import pictures_among
from scip_spot.takeoff.zones import zone_page

MOST_LOOKED_AT = 100  # matches of one symbol on one page


def without_legends(result: PageResult, page: Page, symbols: Sequence[Symbol]) -> PageResult:
    """The page's result with a legend's pictures excluded, but for examples that were boxed there."""
    pictures = [Rect(*box) for box in pictures_among(page, _likeliest_first(result.matches))]
    listed = tuple(match for match in result.matches if any(each.holds_centre(Rect(*match.box)) for each in pictures))
    if not listed:
        return result
    examples = list(_boxed_examples(listed, page, symbols))
    unwanted = [match for match in listed if match not in examples]
    kept = tuple(match for match in result.matches if match not in unwanted)
    excluded = *result.excluded, *(replace(match, zone=LEGEND) for match in unwanted)
    return replace(result, matches=kept, excluded=excluded, in_legend=listed)


def _likeliest_first(matches: Sequence[Match]) -> list[Box]:
    """A legend pictures a symbol once, and stands to one side: so from each symbol in turn, the outermost first."""
    boxes, ranks = np.reshape([match.box for match in matches], (-1, 4)), np.zeros(len(matches))
    kinds = np.array([f"{match.status} {match.symbol}" for match in matches])
    for kind in set(kinds.tolist()):
        own = boxes[kinds == kind]
        ranks[kinds == kind] = np.argsort(np.argsort(-np.abs(own - np.median(own, axis=0)).max(axis=1), kind="stable"))
    return [matches[k].box for k in np.argsort(ranks, kind="stable") if ranks[k] < MOST_LOOKED_AT]


def legend_advice(pages: Sequence[PageResult], known: Sequence[Zone]) -> Iterator[Advice]:
    """Nothing is said of what lies in an exclusion among the `known` zones, such as a legend that was given."""
    places, total, examples = [], 0, dict[str, str]()
    for page in pages:
        where, kept = f"{page.file} page {page.page}", {(match.symbol, match.box) for match in page.matches}
        listed = zone_page(replace(page, matches=page.in_legend), known).matches
        examples |= {match.symbol: where for match in listed if (match.symbol, match.box) in kept}
        if left_out := [match for match in listed if (match.symbol, match.box) not in kept]:
            box = ",".join(f"{side:.0f}" for side in around(Rect(*match.box) for match in left_out))
            places.append(f"{len(left_out)} on {where} within {box}")
            total += len(left_out)
    if places:
        named = ", ".join(places[:PAGES_NAMED]) + (
            f", and on {len(places) - PAGES_NAMED} more" if places[PAGES_NAMED:] else ""
        )
        what = "1 match is a picture" if total == 1 else f"{total} matches are pictures"
        yield Advice(None, "legend", f"{what} in a legend, and left out: {named}. Add any that is a real device.")
    for symbol, where in examples.items():
        cause = f"The example was boxed in a legend on {where}, and is counted, as every boxed example is."
        yield Advice(
            symbol, "example_in_legend", f"{cause} Take it off the count, box one on the plan, or use --legend."
        )


def _boxed_examples(matches: Sequence[Match], page: Page, symbols: Sequence[Symbol]) -> Iterator[Match]:
    boxed = [(symbol.name, each) for symbol in symbols for each in symbol.exemplars if each.is_occurrence]
    home = home_among(page, (exemplar for _, exemplar in boxed))
    for name, exemplar in boxed:
        centre = Rect(*exemplar.place, *exemplar.place)
        own = [m for m in matches if m.symbol == name and Rect(*page.to_pixels(m.box)).holds(centre)]
        if own and exemplar.home == home:
            yield max(own, key=lambda match: match.score)
