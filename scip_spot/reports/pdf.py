"""The annotated PDF. PyMuPDF is imported only when one is asked for."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from scip_spot.drawings.provenance import Provenance
from scip_spot.drawings.reader import open_drawing
from scip_spot.drawings.seal import seal
from scip_spot.records import Box, Match, Result, Source


def check_markable(source: Source, password: str | None = None, summary: bool = False) -> None:
    """Refuse a PDF that may not be annotated. Call it before the search, to save the user the wait."""
    from scip_spot.reports.permissions import check_permission

    with open_drawing(source, password) as drawing:
        check_permission(drawing, password, summary)


def write_pdf(
    source: Source,
    matches: Sequence[Match],
    symbols: Sequence[str],
    out: Path,
    password: str | None = None,
    *,
    searched: Iterable[int] = (),
    region: Box | None = None,
    count_groups: bool = False,
    summary: Result | None = None,
    notes: Mapping[int, Sequence[str]] | None = None,
    provenance: Provenance = frozenset(),
    colours: Sequence[int | None] = (),
) -> None:
    """Write a copy of the drawing with one annotation a match to `out`, a staged path.

    `matches` and `summary` are this drawing's only. A symbol's place in `symbols` sets its colour unless `colours`
    do, so give every drawing of a set the same list. Our earlier marks of `symbols` are replaced on the pages that
    have a match or were `searched`, within `region`. `notes` say, by page, what the marks leave out.
    """
    from scip_spot.reports.marks import Marking
    from scip_spot.reports.pdf_copy import write_marked_copy
    from scip_spot.reports.permissions import check_permission

    pages: dict[int, list[Match]] = {number: [] for number in searched}
    for match in matches:
        pages.setdefault(match.page, []).append(match)
    marking = Marking(list(symbols), pages, region, count_groups, notes or {}, colours)
    with open_drawing(source, password) as drawing:
        check_permission(drawing, password, summary is not None)
        write_marked_copy(drawing, marking, summary, out, password)
    seal(out, provenance)
