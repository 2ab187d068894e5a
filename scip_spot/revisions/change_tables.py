"""A comparison as JSON, CSV and a workbook."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scip_spot.reports.csv import inert
from scip_spot.reports.file_seal import SEAL_BYTES, sealed
from scip_spot.reports.json import FORMAT, write_json
from scip_spot.reports.rows import Cell
from scip_spot.reports.wording import writable
from scip_spot.revisions.records import Change, Comparison, SheetPair

Table = list[Sequence[Cell]]

_CHANGE_COLUMNS = (
    *("kind", "status", "symbol", "tag", "file", "page", "x0", "y0", "x1", "y1"),
    *("old_symbol", "old_tag", "old_file", "old_page", "note"),
)
_NOT_COMPARED_NOTE = "What was not compared is counted in its own two columns alone."


def describe(change: Change) -> str:
    """A change in words, such as "door D12 moved"."""
    if change.kind == "retagged":
        old, new = (", ".join(texts) or "nothing" for texts in (change.old_texts, change.texts))
        return f"{change.symbol} retagged from {old} to {new}"
    old, new = (
        " ".join(filter(None, words)) for words in ((change.old_symbol, change.old_tag), (change.symbol, change.tag))
    )
    words = f"{old} replaced by {new}" if change.kind == "replaced" else f"{new} {change.kind}"
    return words if change.status == "match" else f"{words}, perhaps"


def _quantity_table(comparison: Comparison) -> Table:
    """A heading, then a row a symbol. Columns for what was not compared are there only if anything was not."""
    titles = ["Symbol", "Old", "New", "Change", "Added", "Removed", "Replacing", "Replaced", "Moved", "Doubtful"]
    if not comparison.is_whole:
        titles += ["Old, not compared", "New, not compared"]
    if comparison.retagged:
        titles.append("Retagged")
    fields = [title.lower().replace(",", "").replace(" ", "_") for title in titles[1:]]
    return [titles, *([writable(q.symbol), *(getattr(q, name) for name in fields)] for q in comparison.quantities)]


def write_comparison(comparison: Comparison, out: Path) -> None:
    """Write the JSON."""
    document = {
        "format": FORMAT,
        "quantities": [asdict(each) | {"new": each.new, "change": each.change} for each in comparison.quantities],
        "advice": list(map(asdict, comparison.advice)),
        "sheets": list(map(_sheet, comparison.sheets)),
        "changes": list(map(asdict, comparison.changes)),
        "retagged": list(map(asdict, comparison.retagged)),
    }
    write_json(document, out)


def changes_to_csv(comparison: Comparison) -> bytes:
    """One row a change, then each changed tag, sheet not compared and omission. The last cell is the seal."""
    rows = _change_table(comparison.changes)
    # Only a change has a status, by which scripts count them.
    rows += [[kind, "", *rest] for kind, _, *rest in _change_table(comparison.retagged)[1:]]
    for pair in comparison.sheets:
        if pair.outcome != "compared":
            new_file, new_page, old_file, old_page = _names(pair)
            rows.append(
                [pair.outcome, "", "", "", new_file, new_page, *[""] * 6, old_file, old_page, writable(str(pair))]
            )
    rows += [[each.kind, *[""] * (len(_CHANGE_COLUMNS) - 2), writable(each.message)] for each in comparison.omissions]
    rows, lines = _numbered(rows, comparison), io.StringIO()
    # With no row to carry the seal, the heading does.
    csv.writer(lines).writerows([*map(inert, row), "seal" if k == 0 and rows[1:] else ""] for k, row in enumerate(rows))
    return sealed(lines.getvalue().removesuffix("\r\n").encode("utf-8-sig")) + b"\r\n"


def changes_to_xlsx(comparison: Comparison) -> bytes:
    """Quantities, changes, what became of each sheet, and any changed tags."""
    from xlsxwriter import Workbook

    from scip_spot.reports.cells import write_row

    notes = [_NOT_COMPARED_NOTE] * (not comparison.is_whole) + [writable(each.message) for each in comparison.omissions]
    quantities = _quantity_table(comparison) + ([[], *([note] for note in notes)] if notes else [])
    sheets: Table = [("file", "page", "old_file", "old_page", "outcome", "scale", "rotation", "agreement", "reason")]
    for pair in comparison.sheets:
        fit = pair.alignment
        measures: list[Cell] = (
            [round(each, 3) for each in (fit.scale, fit.rotation, fit.agreement)] if fit else [""] * 3
        )
        sheets.append([*_names(pair), pair.outcome, *measures, writable(pair.reason or "")])
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        for title, rows in (
            ("Quantities", quantities),
            ("Changes", _numbered(_change_table(comparison.changes), comparison)),
            ("Sheets", _numbered(sheets, comparison)),
            *[("Retagged", _numbered(_change_table(comparison.retagged), comparison))] * bool(comparison.retagged),
        ):
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                write_row(sheet, number, row, None if number else heading)
            sheet.autofit()
            sheet.freeze_panes(1, 0)
    return sealed(buffer.getvalue()[:-2] + SEAL_BYTES.to_bytes(2, "little"))


def _change_table(changes: Sequence[Change]) -> Table:
    rows: Table = [_CHANGE_COLUMNS]
    for change in changes:
        cells = vars(change) | dict(zip(("x0", "y0", "x1", "y1"), change.box, strict=True)) | {"note": describe(change)}
        values = ("" if cells[column] is None else cells[column] for column in _CHANGE_COLUMNS)
        rows.append([writable(value) if isinstance(value, str) else value for value in values])
    return rows


def _numbered(table: Table, comparison: Comparison) -> Table:
    """The table with a last column for the number of each row's sheet, if any sheet has one."""
    old = {tuple(_names(pair)[2:]): pair.old_sheet_number for pair in comparison.sheets}
    new = {tuple(_names(pair)[:2]): pair.sheet_number for pair in comparison.sheets}
    if not any([*old.values(), *new.values()]):
        return table
    titles, *rows = table
    at, old_at = titles.index("file"), titles.index("old_file")
    numbers = (new.get(tuple(row[at : at + 2])) or old.get(tuple(row[old_at : old_at + 2])) for row in rows)
    return [[*titles, "sheet_number"], *([*row, writable(own or "")] for row, own in zip(rows, numbers, strict=True))]


def _names(pair: SheetPair) -> list[Cell]:
    """The new file and page, then the old."""
    return [cell for name in (pair.new, pair.old) for cell in ((writable(name.file), name.page) if name else ("", ""))]


def _sheet(pair: SheetPair) -> dict[str, Any]:
    return asdict(pair) | {"old": pair.old and pair.old._asdict(), "new": pair.new and pair.new._asdict()}
