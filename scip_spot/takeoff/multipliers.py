"""Multipliers: a sheet or a zone that stands for several, as a typical floor does."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import PurePath

from scip_spot.errors import UsageError
from scip_spot.records import PageResult, Result
from scip_spot.takeoff.patterns import first_fit

_MOST_TIMES = 10**6
_MOST_LISTED = 30


def check_times(times: Mapping[str, int]) -> None:
    for name, number in times.items():
        if not (isinstance(name, str) and name.strip()):
            raise UsageError("a multiplier has no name; give a sheet's number or a zone's name, as in 'E-102=4'")
        if isinstance(number, bool) or not isinstance(number, Integral) or not 1 <= number <= _MOST_TIMES:
            raise UsageError(
                f"{name!r} cannot be multiplied by {number!r}; give a whole number from 1 to {_MOST_TIMES}"
            )


def unfit(times: Mapping[str, int], pages: Sequence[PageResult], zones: Collection[str]) -> list[str]:
    """The names that fit no sheet and no zone."""
    return [name for name in times if not (_sheets(name, pages) or _zones(name, zones))]


def check_names(times: Mapping[str, int], pages: Sequence[PageResult], zones: Collection[str]) -> None:
    """Refuse a name that would multiply nothing, or something that the user may not have meant."""
    if missing := unfit(times, pages, zones):
        names = list(dict.fromkeys([*(page.sheet_number or _place(page) for page in pages), *sorted(zones)]))
        listed = ", ".join(map(repr, names[:_MOST_LISTED])) + ", ..." * (len(names) > _MOST_LISTED)
        raise UsageError(f"there is no sheet or zone {missing[0]!r} to multiply; choose from: {listed}")
    taken: dict[str, str] = {}
    for name in times:
        sheets, own = _sheets(name, pages), _zones(name, zones)
        if sheets and own:
            raise UsageError(
                f"{name!r} fits both a sheet and a zone; rename the zone, or give the sheet as {_place(sheets[0])!r}"
            )
        for each in (*map(_place, sheets), *own):
            if times[other := taken.setdefault(each, name)] != times[name]:
                raise UsageError(f"both {other!r} and {name!r} would multiply {each!r}; leave out one, or narrow it")


def multiplied(result: Result, times: Mapping[str, int]) -> Result:
    """The result with each sheet's and zone's multiplier. Its matches and counts stay as drawn."""
    if not times:
        return result
    zones = {zone.name for zone in result.zones if not zone.excluded}
    check_names(times, result.pages, zones)
    pages = (
        replace(page, times=next((int(times[name]) for name in times if _sheets(name, [page])), 1))
        for page in result.pages
    )
    by_zone = {zone: int(times[name]) for name in times for zone in _zones(name, zones)}
    return replace(result, pages=tuple(pages), zone_times=tuple(sorted(by_zone.items())))


def _sheets(name: str, pages: Sequence[PageResult]) -> list[PageResult]:
    """A sheet goes by its number, or by FILE@PAGE."""
    return [
        page
        for page in pages
        if first_fit(page.sheet_number, [name.strip()])
        or name.strip() in (_place(page), f"{PurePath(page.file).name}@{page.page}")
    ]


def _zones(name: str, zones: Collection[str]) -> list[str]:
    return [zone for zone in zones if first_fit(zone, [name.strip()])]


def _place(page: PageResult) -> str:
    return f"{page.file}@{page.page}"
