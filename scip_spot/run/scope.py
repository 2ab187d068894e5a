"""Which of a run's matches count, and what they are counted by.

Whole pages are still searched, so an example may lie anywhere and no zone's edge cuts a symbol in two.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from scip_spot.drawings.inputs import Input, check_box, is_same
from scip_spot.errors import UsageError
from scip_spot.records import LEGEND, Box, PageResult, Result, Zone
from scip_spot.symbols.legends.records import Legend
from scip_spot.takeoff.markup_zones import zones_in
from scip_spot.takeoff.multipliers import check_times, multiplied
from scip_spot.takeoff.overlaps import with_overlaps
from scip_spot.takeoff.patterns import filter_page, first_fit, read_patterns
from scip_spot.takeoff.zones import all_but, check_zone, corners, zone_page

Chosen = dict[Input, list[int]]

OUTSIDE = "outside the region"


class Scope:
    """The arguments are `find`'s. Call `settle`, then `keep` for each page, then `finish`."""

    def __init__(
        self,
        region: Box | None,
        legends: Iterable[Legend],
        zones: Iterable[Zone],
        markup_zones: bool,
        exclude: str | Iterable[str],
        tags: str | Iterable[str],
        split: str | Iterable[str],
        times: Mapping[str, int] | None = None,
        seeks_overlaps: bool = False,
    ) -> None:
        self.times, self._seeks_overlaps = dict(times or {}), seeks_overlaps
        check_times(self.times)
        self.region, self.legends, self._given, self._markup_zones = region, list(legends), list(zones), markup_zones
        self._exclude, self._tags, self._splits = read_patterns(exclude), read_patterns(tags), read_patterns(split)
        self._zones: dict[str | None, list[Zone]] = defaultdict(list)
        self._unchosen: tuple[tuple[str, int], ...] = ()
        if region is not None:
            check_box(region, "the region")
        for zone in self._given:
            check_zone(zone)

    @property
    def opens_drawings(self) -> bool:
        """Whether a store alone is not enough."""
        return self.region is not None or self._markup_zones or bool(self._exclude)

    @property
    def uses_tags(self) -> bool:
        return bool(self._tags or self._splits)

    @property
    def narrowed_by(self) -> object:
        """What makes two searches of the same pages for the same symbols give different marks."""
        return sorted(self._tags), sorted(self._exclude), [zone.name for zone in self._given if zone.excluded]

    @property
    def zone_names(self) -> set[str]:
        """Those to count by, once settled."""
        return {zone.name for own in self._zones.values() for zone in own if not zone.excluded}

    def settle(self, chosen: Chosen, notice: Callable[[str], None]) -> None:
        """Gather the zones of these pages, and refuse what would quietly change nothing."""
        self._unchosen = tuple((each.file, number) for each in chosen for number in each.unchosen(chosen[each]))
        zones = [_on_drawing(zone, chosen) for zone in self._given]
        if self._markup_zones or self._exclude:
            say = notice if self._markup_zones else lambda _: None
            drawn = [
                zone for holder, numbers in chosen.items() for zone in zones_in(holder, numbers, say, self._exclude)
            ]
            if self._markup_zones and not drawn:
                raise UsageError(
                    "no page searched has a named polygon or rectangle markup; draw and name some, or leave out --zones"
                )
            _check_exclusions(self._exclude, zones + drawn)
            zones += [zone for zone in drawn if self._markup_zones or zone.excluded or self._is_named(zone)]
        zones = [replace(zone, excluded=True) if self._is_named(zone) else zone for zone in zones]
        if self.region is not None:
            _check_region(self.region, chosen)
            zones.append(Zone(OUTSIDE, all_but(self.region), excluded=True))
        for zone in (*zones, *self._legend_zones(chosen)):
            self._zones[None if zone.file is None else str(zone.file)].append(zone)

    def keep(self, page: PageResult) -> PageResult:
        """The page with its matches in their zones."""
        return zone_page(page, [*self._zones.get(None, ()), *self._zones.get(page.file, ())])

    def finish(self, result: Result) -> Result:
        """The result filtered and multiplied. This comes after advice, which is about the search and not the filter."""
        pages = tuple(filter_page(page, self._tags) for page in result.pages)
        zones = *result.zones, *(zone for own in self._zones.values() for zone in own)
        result = replace(result, pages=pages, zones=zones, splits=self._splits, tags=self._tags)
        result = multiplied(replace(result, unchosen=self._unchosen), self.times)
        return with_overlaps(result) if self._seeks_overlaps else result

    def _is_named(self, zone: Zone) -> bool:
        return first_fit(zone.name, self._exclude) is not None

    def _legend_zones(self, chosen: Chosen) -> Iterator[Zone]:
        for legend in self.legends:
            for source, page, box in ((legend.source, legend.page, legend.box), *legend.copies):
                for holder in chosen:
                    if is_same(holder.source, source):
                        yield Zone(LEGEND, corners(box), holder.file, page, excluded=True)


def _on_drawing(zone: Zone, chosen: Chosen) -> Zone:
    """The zone with its file named as in results."""
    holders = list(chosen)
    if zone.file is not None:
        named = [holder for holder in holders if holder.file == os.fspath(zone.file)]
        holders = named or [holder for holder in holders if is_same(holder.source, zone.file)]
        if not holders:
            raise UsageError(f"the zone {zone.name!r} is on {zone.file}, which is not searched; change its file")
        zone = replace(zone, file=holders[0].file)
    if zone.page is not None and not 1 <= zone.page <= (last := max(holder.page_count for holder in holders)):
        raise UsageError(f"the zone {zone.name!r} is on page {zone.page}; choose a page from 1 to {last}")
    return zone


def _check_exclusions(patterns: Sequence[str], zones: Sequence[Zone]) -> None:
    names = sorted({zone.name for zone in zones})
    for pattern in patterns:
        if not any(first_fit(name, [pattern]) for name in names):
            choice = f"choose from: {', '.join(map(repr, names))}" if names else "no page searched has a named markup"
            raise UsageError(f"there is no zone {pattern!r} to exclude; {choice}")


def _check_region(region: Box, chosen: Chosen) -> None:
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
