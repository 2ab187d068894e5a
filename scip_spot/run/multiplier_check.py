"""Refusing a multiplier that fits nothing before the search, which may take an hour, rather than after it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from scip_spot.drawings.inputs import Input
from scip_spot.errors import DrawingError
from scip_spot.records import PageResult
from scip_spot.takeoff.multipliers import check_names, unfit
from scip_spot.takeoff.sheet_fields import read_fields
from scip_spot.takeoff.sheet_names import read_name
from scip_spot.takeoff.title_blocks import title_block


def check_multipliers(times: Mapping[str, int], chosen: Mapping[Input, list[int]], zones: Collection[str]) -> None:
    """Live text is quick to read; ink is read only until every name has been seen."""
    if not times:
        return
    places = [(holder, number) for holder in chosen for number in chosen[holder]]
    try:
        pages = [page for holder in chosen for page in _by_live_text(holder, chosen[holder])]
        for k, (holder, number) in enumerate(places):
            if pages[k].sheet_number is None and unfit(times, pages, zones):
                page = holder.read(number)
                pages[k] = replace(pages[k], sheet_number=read_name(page, title_block(page), True)[0])
    except DrawingError:  # The search says so, or has the page in a store. Its result is checked too.
        return
    check_names(times, pages, zones)


def _by_live_text(holder: Input, numbers: list[int]) -> list[PageResult]:
    with holder.open() as drawing:
        read = [read_fields(drawing.texts(number), drawing.page_size(number))[0] for number in numbers]
    return [PageResult(holder.file, page, False, sheet_number=own) for page, own in zip(numbers, read, strict=True)]
