"""Giving each match its zone. A match is where the centre of its box is."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.errors import UsageError
from scip_spot.records import Box, Match, PageResult, Point, Zone

_FAR = 1e12


def zone_page(page: PageResult, zones: Iterable[Zone]) -> PageResult:
    """The page with its matches in their zones, and those in an exclusion zone moved to `excluded`.

    Zones of other pages are ignored. Where zones overlap, an exclusion wins, then the smallest, then the first name.
    A match in none of these zones stays as it is.
    """
    own = [zone for zone in zones if applies(zone, page.file, page.page)]
    if not (own and page.matches):
        return page
    kept, excluded = list[Match](), list(page.excluded)
    for match, zone in zip(page.matches, _zones_of(page.matches, own), strict=True):
        (excluded if zone and zone.excluded else kept).append(replace(match, zone=zone.name) if zone else match)
    # Advice takes the boxed examples, which score 1, off the count; those left out must not be taken off twice.
    perfect = Counter(match.symbol for match in kept if match.score == 1)
    attempts = tuple(replace(tried, examples=min(tried.examples, perfect[tried.symbol])) for tried in page.attempts)
    return replace(page, matches=tuple(kept), excluded=tuple(excluded), attempts=attempts)


def applies(zone: Zone, file: str, page: int) -> bool:
    """Whether the zone is on that page."""
    return zone.page in (None, page) and (zone.file is None or os.fspath(zone.file) == file)


def corners(box: Box) -> tuple[Point, ...]:
    x0, y0, x1, y1 = box
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def all_but(box: Box) -> tuple[Point, ...]:
    """A polygon round everything, with the box as its hole."""
    return joined([corners((-_FAR, -_FAR, _FAR, _FAR)), corners(box)])


def joined(rings: Sequence[Sequence[Point]]) -> tuple[Point, ...]:
    """One polygon for outlines and their holes. The way to each is walked there and back, so it bounds nothing."""
    first, *others = rings
    return (*first, *(point for ring in others for point in (*first[:1], *ring, ring[0])))


def shape_of(zone: Zone) -> shapely.MultiPolygon:
    """What the zone covers."""
    return areas_in(shapely.make_valid(shapely.Polygon(zone.polygon)))


def areas_in(geometry: shapely.Geometry) -> shapely.MultiPolygon:
    """The geometry without its stray lines."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    return shapely.MultiPolygon([part for part in parts if part.area])


def check_zone(zone: Zone) -> None:
    """Refuse a zone that has no name or could hold nothing."""
    if not (isinstance(zone.name, str) and zone.name.strip()):
        raise UsageError("a zone has no name; give every zone one")
    if not has_area(zone):
        raise UsageError(f"the zone {zone.name!r} has no area; give three or more x, y points that are not in line")


def has_area(zone: Zone) -> bool:
    try:
        return len(zone.polygon) > 2 and all(math.isfinite(x + y) for x, y in zone.polygon) and _area(zone) > 0
    except (TypeError, ValueError):
        return False


def _zones_of(matches: Sequence[Match], zones: Sequence[Zone]) -> list[Zone | None]:
    boxes = np.array([match.box for match in matches], np.float64)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    found: list[Zone | None] = [None] * len(matches)
    for zone in sorted(zones, key=lambda zone: (not zone.excluded, _area(zone), zone.name), reverse=True):
        for k in np.flatnonzero(_holds(zone.polygon, centres)):
            found[k] = zone
    return found


def _holds(polygon: Sequence[Point], points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """(n,) for (n, 2) points, by the even-odd rule.

    Unlike shapely's tests, this gives a point on an edge to just one side: the right, or below a level edge.
    """
    (x, y), inside = points.T, np.zeros(len(points), np.bool_)
    for edge in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        # From the top, so that two zones compute the very same numbers for an edge that they share.
        (x0, y0), (x1, y1) = sorted(edge, key=lambda point: point[1])
        if y0 < y1:
            inside ^= (y0 <= y) & (y < y1) & (x < x0 + (y - y0) / (y1 - y0) * (x1 - x0))
    return inside


def _area(zone: Zone) -> float:
    return float(shape_of(zone).area)
