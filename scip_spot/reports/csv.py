"""Results as CSV."""

import csv
import io
from itertools import chain, repeat

from scip_spot.records import Result
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.omissions import omissions
from scip_spot.reports.rows import COLUMNS, Cell, row
from scip_spot.reports.sheet_columns import SheetColumns

# Without the byte order mark, Excel reads UTF-8 as the local code page.
HEADER = ",".join([*COLUMNS, "seal\r\n"]).encode("utf-8-sig")


def is_bare_header(content: bytes) -> bool:
    """Whether it is the CSV of no matches, from this release or one with fewer columns."""
    return (
        content.startswith(HEADER[:32])
        and content.endswith(b",seal\r\n")
        and set(content.split(b",")) <= set(HEADER.split(b","))
    )


def to_csv(result: Result) -> bytes:
    """One row a match. The last cell of the last row is the seal.

    What the result leaves out is in a column of its own, so that a count of rows is still a count of matches.
    """
    more = SheetColumns(result)
    rows: list[list[Cell]] = [[*COLUMNS, *more.titles], *([*row(each), *more.cells(each)] for each in result.matches)]
    if note := " ".join(omissions(result)):
        rows += [] if result.matches else [[""] * len(rows[0])]
        for cells, words in zip(rows, chain(["note", note], repeat("")), strict=False):
            cells.append(words)
    if not rows[1:]:
        return HEADER
    lines = io.StringIO()
    csv.writer(lines).writerows([*map(inert, cells), "" if k else "seal"] for k, cells in enumerate(rows))
    return sealed(lines.getvalue().removesuffix("\r\n").encode("utf-8-sig")) + b"\r\n"


def inert(cell: Cell) -> Cell:
    """CSV has no types, and a spreadsheet runs even quoted text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
