"""The workbook's sheet to price: a row a symbol, a column a sheet or zone, and formulas from counts to costs.

Each formula is written with its value, for readers that do not recalculate.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range, xl_range_abs, xl_rowcol_to_cell

from scip_spot.records import PageResult, Result, SymbolResult
from scip_spot.reports.cells import NOT_SEARCHED, add_picture, shortfall, write_row
from scip_spot.reports.omissions import omissions
from scip_spot.reports.wording import NO_ZONE, writable
from scip_spot.takeoff import counts
from scip_spot.takeoff.sheet_names import sheet_names

BID = "Bid"
_TITLES = {
    "Picture": 8,
    "Symbol": 38,
    "Quantity (multiplied)": 13,
    "Unit cost": 12,
    "Extended cost": 15,
    "Count as drawn": 10,
    "Doubtful (not counted)": 10,
    "Check": 24,
}  # with their widths
_NAME, _QUANTITY, _UNIT, _EXTENDED, _DRAWN, _DOUBTFUL, _CHECK, _FIRST_PART = range(1, len(_TITLES) + 1)
_HEADING, _SHEET_TITLE, _TIMES, _FIRST_SYMBOL = range(4)
_MONEY = "#,##0.00"
_EDITABLE: dict[str, Any] = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D0C8A0"}
_WARNING: dict[str, Any] = {"font_color": "#B00000", "text_wrap": True}


class _Part(NamedTuple):
    """A column: a sheet, or the part of it in one zone."""

    page: PageResult
    name: str
    times: int
    counts: Counter[str]


def add_bid(book: Workbook, result: Result) -> None:
    bid = _Bid(book, result)
    bid.write_headings()
    for row, symbol in enumerate(result.symbols, _FIRST_SYMBOL):
        bid.write_symbol(row, symbol)
    bid.write_totals()
    bid.write_notes()


def _parts(result: Result) -> Iterator[_Part]:
    """A zone has a column on each sheet where it has a match, and every sheet has at least one."""
    names, zones = sheet_names(result.pages), list(dict.fromkeys(share.group for share in counts.by_zone(result)))
    for page in result.pages:
        name, counted = names[page.file, page.page], [match for match in page.matches if match.status == "match"]
        used = {match.zone for match in counted}
        own = [zone for zone in zones if zone in used] or [None]
        for zone in own:
            title = name if own == [None] else f"{name}: {zone or NO_ZONE}"
            found = Counter(match.symbol for match in counted if match.zone == zone)
            yield _Part(page, writable(title), result.times(page, zone), found)


class _Bid:
    def __init__(self, book: Workbook, result: Result) -> None:
        self._book, self._sheet, self._result = book, book.add_worksheet(BID), result
        self._parts, self._styles = list(_parts(result)), dict[str, Format]()
        self._last, self._total = _FIRST_PART + len(self._parts) - 1, _FIRST_SYMBOL + len(result.symbols)
        self._drawn, self._doubtful, self._quantities = result.counts(), result.counts("doubtful"), result.quantities()
        self._twice = Counter(match.symbol for overlap in result.overlaps for match, _ in overlap.pairs)

    def write_headings(self) -> None:
        sheet, parts = self._sheet, self._parts
        look = {"bold": True, "text_wrap": True, "bg_color": "#E7ECF2"}
        write_row(sheet, _HEADING, list(_TITLES)[:_QUANTITY], self._style(**look))
        titles = [*list(_TITLES)[_QUANTITY:], *(part.name for part in parts)]
        write_row(sheet, _HEADING, titles, self._style(align="center", **look), _QUANTITY)
        small = self._style(font_size=8, font_color="#555555", text_wrap=True, align="center")
        write_row(sheet, _SHEET_TITLE, [writable(part.page.sheet_title or "") for part in parts], small, _FIRST_PART)
        write_row(sheet, _TIMES, ["Multiplier"], self._style(bold=True, align="right"), _CHECK)
        write_row(sheet, _TIMES, [part.times for part in parts], self._style(align="center", **_EDITABLE), _FIRST_PART)
        number = {"validate": "decimal", "criteria": ">=", "value": 0, "error_message": "Give a number, 0 or more."}
        sheet.data_validation(_TIMES, _FIRST_PART, _TIMES, self._last, number)
        for column, width in enumerate(_TITLES.values()):
            sheet.set_column(column, column, width)
        sheet.set_column(_FIRST_PART, self._last, 14)
        sheet.set_row(_HEADING, 48)
        sheet.set_row(_SHEET_TITLE, 36 if any(part.page.sheet_title for part in parts) else 3)
        sheet.freeze_panes(_FIRST_SYMBOL, _QUANTITY + 1)
        sheet.set_landscape()
        sheet.fit_to_pages(-(-(self._last + 1) // 16), 0)
        sheet.repeat_rows(_HEADING, _TIMES)
        sheet.repeat_columns(0, _NAME)

    def write_symbol(self, row: int, symbol: SymbolResult) -> None:
        sheet, name = self._sheet, symbol.name
        add_picture(sheet, row, symbol)
        write_row(sheet, row, [writable(name)], self._style(text_wrap=True, num_format="@"), _NAME)
        for column, part in enumerate(self._parts, _FIRST_PART):
            why, count = shortfall(part.page, name), part.counts[name]
            # What was found is in the totals, as everywhere else; only a count of nothing would mislead.
            look = {"num_format": f'0 "({why})"', "shrink": True, "font_color": "#B00000"} if why and count else {}
            look = _WARNING if why and not count else look
            write_row(sheet, row, [count or why or 0], self._style(align="center", **look), column)
        own, times = xl_range(row, _FIRST_PART, row, self._last), xl_range_abs(_TIMES, _FIRST_PART, _TIMES, self._last)
        is_known = any(_is_known(part, name) for part in self._parts)
        for column, total, value in (
            (_QUANTITY, f"SUMPRODUCT({own},{times})", self._quantities[name]),
            (_DRAWN, f"SUM({own})", self._drawn[name]),
        ):
            formula = f'=IF(COUNT({own})=0,"{NOT_SEARCHED}",{total})'
            style = self._style(bold=column == _QUANTITY, align="center")
            sheet.write_formula(row, column, formula, style, value if is_known else NOT_SEARCHED)
        quantity, unit = xl_rowcol_to_cell(row, _QUANTITY), xl_rowcol_to_cell(row, _UNIT)
        sheet.write_blank(row, _UNIT, None, self._style(num_format=_MONEY, **_EDITABLE))
        cost = f'=IF(COUNT({quantity},{unit})=2,{quantity}*{unit},"")'
        sheet.write_formula(row, _EXTENDED, cost, self._style(num_format=_MONEY), "")
        write_row(sheet, row, [self._doubtful[name] if is_known else ""], self._style(align="center"), _DOUBTFUL)
        write_row(sheet, row, [" ".join(self._checks(name))], self._style(font_size=9, **_WARNING), _CHECK)

    def write_totals(self) -> None:
        sheet, row, symbols = self._sheet, self._total, self._result.symbols
        known = [[each.name for each in symbols if _is_known(part, each.name)] for part in self._parts]
        sums: dict[int, int | None] = {
            column: sum(numbers.values()) if any(known) else None
            for column, numbers in ((_QUANTITY, self._quantities), (_DRAWN, self._drawn), (_DOUBTFUL, self._doubtful))
        }
        sums |= {
            k: p.counts.total() if known[k - _FIRST_PART] else None for k, p in enumerate(self._parts, _FIRST_PART)
        }
        for column in range(self._last + 1):
            sheet.write_blank(row, column, None, self._style(top=1))
        write_row(sheet, row, ["Total"], self._style(bold=True, top=1), _NAME)
        for column, value in sums.items():
            formula = f'=IF(COUNT({self._down(column)})=0,"{NOT_SEARCHED}",SUM({self._down(column)}))'
            style = self._style(bold=True, top=1, align="center")
            sheet.write_formula(row, column, formula, style, NOT_SEARCHED if value is None else value)
        money = self._style(bold=True, top=1, num_format=_MONEY)
        sheet.write_formula(row, _EXTENDED, f"=SUM({self._down(_EXTENDED)})", money, 0)
        quantities, units = self._down(_QUANTITY), self._down(_UNIT)
        unpriced = f"=SUMPRODUCT(ISNUMBER({quantities})*({quantities}<>0)*(1-ISNUMBER({units})))"
        write_row(sheet, row + 1, ["Counted symbols with no unit cost"], None, _NAME)
        lacking = sum(map(bool, self._quantities.values()))
        sheet.write_formula(row + 1, _QUANTITY, unpriced, self._style(align="center"), lacking)

    def write_notes(self) -> None:
        overlaps = [writable(each.message) for each in self._result.advice if each.kind == "overlap"]
        notes = [*omissions(self._result), *overlaps]
        for row, note in enumerate(notes, self._total + 3):
            write_row(self._sheet, row, [note], self._style(font_color="#B00000"), _NAME)

    def _checks(self, symbol: str) -> Iterator[str]:
        if short := sum(shortfall(page, symbol) is not None for page in self._result.pages):
            yield f"Incomplete on {short} of {len(self._result.pages)} sheets."
        if twice := self._twice[symbol]:
            yield f"{twice} counted twice; see Overlaps."

    def _down(self, column: int) -> str:
        """The symbols' cells in a column."""
        return str(xl_range(_FIRST_SYMBOL, column, self._total - 1, column))

    def _style(self, **look: Any) -> Format:
        if (key := repr(sorted(look.items()))) not in self._styles:
            self._styles[key] = self._book.add_format({"valign": "vcenter", **look})
        return self._styles[key]


def _is_known(part: _Part, symbol: str) -> bool:
    """Whether its cell is a number."""
    return bool(part.counts[symbol]) or shortfall(part.page, symbol) is None
