"""Results as an Excel workbook."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from scip_spot.records import PageResult, Result
from scip_spot.reports.bid import BID, add_bid
from scip_spot.reports.cells import PART_SEARCHED, add_picture, shortfall, write_row
from scip_spot.reports.file_seal import SEAL_BYTES, sealed
from scip_spot.reports.omissions import omissions
from scip_spot.reports.rows import COLUMNS, Cell, row
from scip_spot.reports.sheet_columns import SheetColumns
from scip_spot.reports.wording import NO_ZONE, no_group, writable
from scip_spot.takeoff import counts
from scip_spot.takeoff.sheet_names import sheet_names


def to_xlsx(result: Result) -> bytes:
    """Totals by symbol and page, the counted matches, the doubtful ones, the sheet to price, then the rest.

    Programs read the first sheet, or the first three by their places, so the sheet to price is only linked from there.
    """
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
        _totals(totals := book.add_worksheet("Totals"), result, heading, book.add_format({"valign": "vcenter"}))
        for title, status in (("Matches", "match"), ("Doubtful", "doubtful")):
            _matches(book.add_worksheet(title), result, status, heading)
        add_bid(book, result)
        _link_to_bid(totals, result)
        for title, rows in _takeoff(result):
            _table(book.add_worksheet(title), rows, heading)
        add_omissions(book, totals, len(result.symbols) + 5, omissions(result))
    # The seal is the ZIP comment, whose length is the archive's last field.
    return sealed(buffer.getvalue()[:-2] + SEAL_BYTES.to_bytes(2, "little"))


def add_omissions(book: Workbook, totals: Worksheet, number: int, sentences: Sequence[str]) -> None:
    """Give them a sheet, and show them at that row of the totals in a box, which adds no row to the table."""
    if not sentences:
        return
    sheet = book.add_worksheet("Left out")
    sheet.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
    for row_number, sentence in enumerate(sentences):
        write_row(sheet, row_number, [sentence])
    lines = sum(len(sentence) // 70 + 1 for sentence in sentences)
    look = {"font": {"bold": True, "color": "#B00000"}, "line": {"color": "#B00000"}}
    totals.insert_textbox(number, 0, "\n".join(sentences), {"width": 560, "height": 20 * lines + 16, **look})


def _link_to_bid(totals: Worksheet, result: Result) -> None:
    """A box, which adds no row to the table."""
    words = f"These counts are as drawn, not multiplied. Price them on the sheet {BID}."
    look = {"font": {"color": "#0563C1", "underline": True}, "line": {"none": True}, "url": f"internal:{BID}!A1"}
    totals.insert_textbox(len(result.symbols) + 2, 0, words, {"width": 560, "height": 36, **look})


def _totals(sheet: Worksheet, result: Result, heading: Format, body: Format) -> None:
    titles = ["Picture", "Symbol", "Total", "Doubtful (not counted)", *map(_title, result.pages)]
    write_row(sheet, 0, titles, heading)
    counted, doubtful = result.counts(), result.counts("doubtful")
    by_page = [Counter(match.symbol for match in page.matches if match.status == "match") for page in result.pages]
    for number, symbol in enumerate(result.symbols, 1):
        name = symbol.name
        cells: list[Cell] = [writable(name), counted[name], doubtful[name]]
        cells += [_count(page, name, on[name]) for page, on in zip(result.pages, by_page, strict=True)]
        write_row(sheet, number, cells, body, first=1)
        add_picture(sheet, number, symbol)
    sheet.set_column(1, 1, 32)
    sheet.set_column(2, len(titles) - 1, 16)
    sheet.freeze_panes(1, 3)


def _count(page: PageResult, symbol: str, count: int) -> Cell:
    if (why := shortfall(page, symbol)) is None:
        return count
    if why == PART_SEARCHED:
        return f"not fully searched ({count} found)"
    return f"not searched ({count} by hand)" if count else "not searched"


def _title(page: PageResult) -> str:
    return writable(f"{page.file} page {page.page}")


def _matches(sheet: Worksheet, result: Result, status: str, heading: Format) -> None:
    matches, more = [match for match in result.matches if match.status == status], SheetColumns(result)
    write_row(sheet, 0, [*COLUMNS, *more.titles], heading)
    for number, match in enumerate(matches, 1):
        write_row(sheet, number, [*row(match), *more.cells(match)])
    for column in ("file", "symbol"):
        sheet.set_column(COLUMNS.index(column), COLUMNS.index(column), 32)
    sheet.autofilter(0, 0, len(matches), len(COLUMNS) + len(more.titles) - 1)
    sheet.freeze_panes(1, 0)


def _takeoff(result: Result) -> Iterator[tuple[str, list[list[Cell]]]]:
    """The title and rows, headings first, of each sheet that has something to say."""
    more = SheetColumns(result)
    if shares := counts.by_zone(result):
        yield "Zones", _shares("Zone", shares, NO_ZONE)
    if shares := counts.excluded(result):
        yield "Excluded", _shares("Excluded by", shares, NO_ZONE)
    if result.splits or any(match.tag for match in result.matches):
        yield "Tags", _shares("Tag", counts.by_tag(result), no_group(result))
        checks: list[list[Cell]] = [["check", *COLUMNS, *more.titles]]
        checks += [["no tag", *row(match), *more.cells(match)] for match in counts.untagged(result)]
        for users in counts.repeated_tags(result).values():
            checks += [[f"tag used {len(users)} times", *row(match), *more.cells(match)] for match in users]
        yield "Tag report", checks
    if counts.has_other_texts(result):
        yield "Texts", _shares("Any text (rows overlap)", counts.by_text(result), "")
    if result.overlaps:
        names = sheet_names(result.pages)
        rows: list[list[Cell]] = [["Symbol", "Sheet", "x", "y", "Also on", "x there", "y there"]]
        for pair in (pair for overlap in result.overlaps for pair in overlap.pairs):
            rows.append([writable(pair[0].symbol)])
            for match in pair:
                x0, y0, x1, y1 = match.box
                rows[-1] += [writable(names[match.file, match.page]), round((x0 + x1) / 2, 2), round((y0 + y1) / 2, 2)]
        yield "Overlaps", rows


def _shares(title: str, shares: Iterable[counts.Share], rest: str) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[title, "Symbol", "Count", "Doubtful (not counted)"]]
    return rows + [
        [writable(each.group or rest), writable(each.symbol), each.counted, each.doubtful] for each in shares
    ]


def _table(sheet: Worksheet, rows: list[list[Cell]], heading: Format) -> None:
    for number, cells in enumerate(rows):
        write_row(sheet, number, cells, None if number else heading)
    sheet.set_column(0, 1, 32)
    sheet.set_column(2, 3, 16)
    sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    sheet.freeze_panes(1, 0)
