"""Reading zones from the markups of a PDF."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import shapely

from scip_spot.drawings.inputs import Input, Opener
from scip_spot.progress import ignore
from scip_spot.records import Source, Zone
from scip_spot.takeoff.patterns import first_fit
from scip_spot.takeoff.zones import areas_in, has_area, joined, shape_of

_EXCLUSION = re.compile(r"exclu(de|ded|sion)\b", re.IGNORECASE)
_MOST_NAMES = 5
_UNNAMED = "markups with no name are not zones ({}); give each zone a label, subject or comment"
_MEASURED = (
    "area measurements are taken as zones, and may take matches from a larger one ({}); hide any that is no zone"
)
_YIELDED = "area measurements take no matches from the zones drawn round them ({})"


def read_zones(
    drawing: Source, *, password: str | Sequence[str] | None = None, notice: Callable[[str], None] = ignore
) -> list[Zone]:
    """A zone for each polygon, rectangle, cloud or area markup, named by its label, subject or comment.

    It is an exclusion if one of those starts with "Exclude". `notice` hears of markups that are left out or in doubt.
    """
    holder = Opener(password).probe(drawing, "array-1")
    return zones_in(holder, range(1, holder.page_count + 1), notice)


def zones_in(
    holder: Input, numbers: Iterable[int], notice: Callable[[str], None], exclude: Sequence[str] = ()
) -> list[Zone]:
    """The zones on those pages. One whose name fits a pattern in `exclude` is an exclusion too."""
    from scip_spot.drawings.markups import read_markups
    from scip_spot.drawings.pdf import PdfDrawing, reading

    with holder.open() as drawing, reading(holder.file):
        if not isinstance(drawing, PdfDrawing):
            return []
        pages = {number: list(read_markups(drawing.document[number - 1])) for number in numbers}
    zones, remarks = [], defaultdict[str, list[Zone]](list)
    for number, markups in pages.items():
        drawn, measured = list[Zone](), list[Zone]()
        for names, rings, measures, unfollowed in markups:
            excluded = any(map(_EXCLUSION.match, names)) or bool(names and first_fit(names[0], exclude))
            zone = Zone(names[0] if names else "", joined(rings), holder.file, number, excluded)
            if measures == "length":
                remarks["length measurements are not zones ({})"].append(zone)
            elif not names:
                remarks[_UNNAMED].append(zone)
            elif not has_area(zone):
                remarks["markups with no area are not zones ({})"].append(zone)
            else:
                (measured if measures and not excluded else drawn).append(zone)
                if unfollowed:
                    remarks[f"the {unfollowed} of some zones cannot be followed ({{}}); draw them again"].append(zone)
        zones += drawn
        for zone in measured:
            if rest := _beside(zone, drawn):
                zones.append(rest)
            remarks[_MEASURED if rest is zone else _YIELDED].append(zone)
    for remark, subjects in remarks.items():
        notice(f"{holder.file}: {remark.format(_listed(subjects))}")
    return zones


def _beside(measured: Zone, drawn: Sequence[Zone]) -> Zone | None:
    """What is left of an area measurement, such as of carpet, once it takes nothing from a zone that was drawn."""
    own, others = shape_of(measured), [shape_of(zone) for zone in drawn if not zone.excluded]
    if not any(other.area >= own.area and own.intersection(other).area for other in others):
        return measured  # The smallest zone wins anyway.
    rings = shapely.get_rings(areas_in(own.difference(shapely.union_all(others))).geoms)
    return replace(measured, polygon=joined([ring.coords[:-1] for ring in rings])) if len(rings) else None


def _listed(zones: Sequence[Zone]) -> str:
    """Such as: 3 on page 1, 2: 'Carpet', 'Tile'."""
    pages, names = dict.fromkeys(str(zone.page) for zone in zones), dict.fromkeys(zone.name for zone in zones)
    named = [repr(name) for name in names if name]
    shown = ", ".join(named[:_MOST_NAMES] + ["..."] * (len(named) > _MOST_NAMES))
    return f"{len(zones)} on page {', '.join(pages)}{shown and ': '}{shown}"
