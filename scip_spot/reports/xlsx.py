"""Results as an Excel workbook."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from scip_spot.errors import OutputError
from scip_spot.records import Match, PageResult, Result
from scip_spot.reports.file_seal import SEAL_BYTES, sealed
from scip_spot.reports.omissions import omissions
from scip_spot.reports.rows import COLUMNS, Cell, row
from scip_spot.reports.thumbnails import SIDE_PX, thumbnail
from scip_spot.reports.wording import NO_ZONE, no_group, writable
from scip_spot.takeoff import counts

_PICTURE_PX = 48
_MARGIN_PX = 4


def to_xlsx(result: Result) -> bytes:
    """Totals by symbol and page, then the counted matches, then the doubtful ones, then zones, tags and omissions."""
    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"})
        _totals(totals := book.add_worksheet("Totals"), result, heading, book.add_format({"valign": "vcenter"}))
        for title, status in (("Matches", "match"), ("Doubtful", "doubtful")):
            _matches(book.add_worksheet(title), [m for m in result.matches if m.status == status], heading)
        for title, rows in _takeoff(result):
            _table(book.add_worksheet(title), rows, heading)
        add_omissions(book, totals, len(result.symbols) + 2, omissions(result))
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
        sheet.set_row_pixels(number, _PICTURE_PX + 2 * _MARGIN_PX)
        png, scale = io.BytesIO(), _PICTURE_PX / SIDE_PX
        thumbnail(symbol).save(png, "PNG")
        place = {"x_scale": scale, "y_scale": scale, "x_offset": _MARGIN_PX, "y_offset": _MARGIN_PX}
        sheet.insert_image(number, 0, "symbol.png", {"image_data": png, "description": writable(name), **place})
    sheet.set_column(1, 1, 32)
    sheet.set_column(2, len(titles) - 1, 16)
    sheet.freeze_panes(1, 3)


def _count(page: PageResult, symbol: str, count: int) -> Cell:
    if page.searched or symbol in page.searched_for:
        return count
    if page.attempts or any(match.symbol == symbol and match.decision != "added" for match in page.matches):
        return f"not fully searched ({count} found)"
    return f"not searched ({count} by hand)" if count else "not searched"


def _title(page: PageResult) -> str:
    return writable(f"{page.file} page {page.page}")


def _matches(sheet: Worksheet, matches: list[Match], heading: Format) -> None:
    write_row(sheet, 0, COLUMNS, heading)
    for number, match in enumerate(matches, 1):
        write_row(sheet, number, row(match))
    for column in ("file", "symbol"):
        sheet.set_column(COLUMNS.index(column), COLUMNS.index(column), 32)
    sheet.autofilter(0, 0, len(matches), len(COLUMNS) - 1)
    sheet.freeze_panes(1, 0)


def _takeoff(result: Result) -> Iterator[tuple[str, list[list[Cell]]]]:
    """The title and rows, headings first, of each sheet that has something to say."""
    if shares := counts.by_zone(result):
        yield "Zones", _shares("Zone", shares, NO_ZONE)
    if shares := counts.excluded(result):
        yield "Excluded", _shares("Excluded by", shares, NO_ZONE)
    if result.splits or any(match.tag for match in result.matches):
        yield "Tags", _shares("Tag", counts.by_tag(result), no_group(result))
        checks: list[list[Cell]] = [["check", *COLUMNS]]
        checks += [["no tag", *row(match)] for match in counts.untagged(result)]
        for users in counts.repeated_tags(result).values():
            checks += [[f"tag used {len(users)} times", *row(match)] for match in users]
        yield "Tag report", checks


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


def write_row(
    sheet: Worksheet, number: int, cells: Iterable[Cell], style: Format | None = None, first: int = 0
) -> None:
    for column, cell in enumerate(cells, first):
        if cell == "":
            continue
        if not isinstance(cell, str):
            failure = sheet.write_number(number, column, cell, style)
        elif cell.startswith("<r>"):  # `write_string` would pass this on as XML.
            failure = sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:])
        else:
            failure = sheet.write_string(number, column, cell, style)
        if failure:
            raise OutputError("the result has more rows, pages or text than a workbook holds; ask for --csv instead")
