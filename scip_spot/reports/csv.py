"""Results as CSV."""

import csv
import io

from scip_spot.records import Result
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.rows import COLUMNS, Cell, row

# Without the byte order mark, Excel reads UTF-8 as the local code page.
HEADER = ",".join([*COLUMNS, "seal\r\n"]).encode("utf-8-sig")


def to_csv(result: Result) -> bytes:
    """One row a match. The last cell of the last row is the seal."""
    rows = io.StringIO()
    csv.writer(rows).writerows([*map(inert, row(match)), ""] for match in result.matches)
    if not rows.tell():
        return HEADER
    return sealed(HEADER + rows.getvalue().removesuffix("\r\n").encode()) + b"\r\n"


def inert(cell: Cell) -> Cell:
    """CSV has no types, and a spreadsheet runs even quoted text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
