"""Writing a workbook's cells and pictures. Text is never taken for a formula, a number or a link."""

import io
from collections.abc import Iterable

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from scip_spot.errors import OutputError
from scip_spot.records import PageResult, SymbolResult
from scip_spot.reports.rows import Cell
from scip_spot.reports.thumbnails import SIDE_PX, thumbnail
from scip_spot.reports.wording import writable

NOT_SEARCHED, PART_SEARCHED = "not searched", "not fully searched"
_PICTURE_PX = 48
_MARGIN_PX = 4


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


def add_picture(sheet: Worksheet, number: int, symbol: SymbolResult) -> None:
    """In the first cell of that row, which is made tall enough."""
    sheet.set_row_pixels(number, _PICTURE_PX + 2 * _MARGIN_PX)
    png, scale = io.BytesIO(), _PICTURE_PX / SIDE_PX
    thumbnail(symbol).save(png, "PNG")
    place = {"x_scale": scale, "y_scale": scale, "x_offset": _MARGIN_PX, "y_offset": _MARGIN_PX}
    sheet.insert_image(number, 0, "symbol.png", {"image_data": png, "description": writable(symbol.name), **place})


def shortfall(page: PageResult, symbol: str) -> str | None:
    """Why the page's count of the symbol may be too low, if it was not searched to the end."""
    if page.searched or symbol in page.searched_for:
        return None
    found = any(match.symbol == symbol and match.decision != "added" for match in page.matches)
    return PART_SEARCHED if page.attempts or found else NOT_SEARCHED
