"""Keeping only the matches in one part of each page.

The whole page is still searched, so an example may lie outside the region and its edge cuts no symbol in two.
"""

from collections import Counter
from dataclasses import replace

from scip_spot.api.inputs import Input
from scip_spot.errors import UsageError
from scip_spot.records import Box, Match, PageResult


def check_region(region: Box, chosen: dict[Input, list[int]]) -> None:
    """Refuse a region that is off every chosen page, and so would count nothing."""
    x0, y0, x1, y1 = region
    for holder, numbers in chosen.items():
        with holder.open() as drawing:
            sizes = map(drawing.page_size, numbers)
            if any(max(x0, 0) < min(x1, width) and max(y0, 0) < min(y1, height) for width, height in sizes):
                return
    raise UsageError(
        f"the region {x0:g},{y0:g},{x1:g},{y1:g} is off every page; give x0,y0,x1,y1 from the top left, "
        "in points for a PDF and pixels for an image"
    )


def keep_inside(region: Box, page: PageResult) -> PageResult:
    """The page's result without the matches whose centres are outside the region."""
    matches = tuple(match for match in page.matches if _is_inside(match, region))
    # Advice takes the boxed examples, which score 1, off the count; those left out must not be taken off twice.
    perfect = Counter(match.symbol for match in matches if match.score == 1)
    attempts = tuple(replace(tried, examples=min(tried.examples, perfect[tried.symbol])) for tried in page.attempts)
    return replace(page, matches=matches, attempts=attempts)


def _is_inside(match: Match, region: Box) -> bool:
    # Half open, so that regions which share an edge never both count a match.
    return all(region[axis] <= (match.box[axis] + match.box[axis + 2]) / 2 < region[axis + 2] for axis in (0, 1))
