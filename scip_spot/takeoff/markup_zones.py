"""Reading zones from the markups of a PDF."""

import re
from collections.abc import Callable, Iterable, Sequence

from scip_spot.drawings.inputs import Input, Opener
from scip_spot.errors import UsageError
from scip_spot.progress import ignore
from scip_spot.records import Source, Zone
from scip_spot.takeoff.zones import check_zone

_EXCLUSION = re.compile(r"exclu(de|ded|sion)\b", re.IGNORECASE)


def read_zones(
    drawing: Source, *, password: str | Sequence[str] | None = None, notice: Callable[[str], None] = ignore
) -> list[Zone]:
    """A zone for each polygon, rectangle, cloud or area markup, named by its label, subject or comment.

    It is an exclusion if one of those starts with "Exclude". `notice` hears of markups left out for want of a name.
    """
    holder = Opener(password).probe(drawing, "array-1")
    return zones_in(holder, range(1, holder.page_count + 1), notice)


def zones_in(holder: Input, numbers: Iterable[int], notice: Callable[[str], None]) -> list[Zone]:
    """The zones on those pages."""
    from scip_spot.drawings.markups import read_markups
    from scip_spot.drawings.pdf import PdfDrawing, reading

    with holder.open() as drawing, reading(holder.file):
        if not isinstance(drawing, PdfDrawing):
            return []
        markups = [(number, each) for number in numbers for each in read_markups(drawing.document[number - 1])]
    zones, unnamed = [], []
    for number, (names, polygon) in markups:
        if not names:
            unnamed.append(str(number))
            continue
        zone = Zone(names[0], polygon, holder.file, number, any(map(_EXCLUSION.match, names)))
        try:
            check_zone(zone)
        except UsageError:
            notice(f"{holder.file}: the markup {zone.name!r} on page {number} has no area, so it is no zone")
        else:
            zones.append(zone)
    if unnamed:
        notice(
            f"{holder.file}: markups with no name are not zones ({len(unnamed)} on page "
            f"{', '.join(dict.fromkeys(unnamed))}); give each zone a label, subject or comment"
        )
    return zones
