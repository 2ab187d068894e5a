"""The annotated PDF. PyMuPDF is imported only when one is asked for."""

from collections.abc import Sequence
from pathlib import Path

from scip_spot.drawings.reader import open_drawing
from scip_spot.records import Match, Source
from scip_spot.reports.atomic import Staging, check_outputs, writing


def check_markable(source: Source, password: str | None = None) -> None:
    """Refuse a PDF that may not be annotated. Call it before the search, to save the user the wait."""
    from scip_spot.reports.pdf_copy import check_permission

    with open_drawing(source, password) as drawing:
        check_permission(drawing, password)


def write_pdf(
    source: Source, matches: Sequence[Match], symbols: Sequence[str], out: Path, password: str | None = None
) -> None:
    """Write a copy of the drawing with one annotation a match, whole or not at all.

    `matches` are this drawing's only. A symbol's place in `symbols` sets its colour, so give every drawing of a
    set the same list.
    """
    from scip_spot.reports.pdf_copy import check_permission, write_marked_copy

    check_outputs([out], [source])
    with open_drawing(source, password) as drawing, Staging() as staging, writing(out.name):
        check_permission(drawing, password)
        write_marked_copy(drawing, matches, symbols, staging.stage(out), password)
