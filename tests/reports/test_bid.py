"""The workbook's sheet to price, as written and as LibreOffice works it out."""

import io
from dataclasses import replace

import openpyxl
import pytest
from reporting import found

from scip_spot import Overlap, PageResult, Zone
from scip_spot.reports.xlsx import to_xlsx
from scip_spot.takeoff.multipliers import multiplied

SYMBOLS = "door", "=1+1", "007"


@pytest.fixture
def result():
    """Two sheets, the second typical of four with a zone typical of two, and a third that was not searched."""
    places = [("door", 1, 10), ("door", 1, 40, "doubtful"), ("=1+1", 1, 70), *(("door", 2, x) for x in (10, 40, 70))]
    result = found("set.pdf", *places, symbols=SYMBOLS)
    first, second = result.pages
    matches = replace(second.matches[0], zone="Flat A"), *second.matches[1:]
    pages = (
        replace(first, sheet_number="E-101", sheet_title="GROUND FLOOR"),
        replace(second, sheet_number="E-102", matches=matches),
        PageResult("set.pdf", 3, False, reason="damaged"),
    )
    zones = (Zone("Flat A", [(0, 0), (35, 0), (35, 99)], page=2),)
    return multiplied(replace(result, pages=pages, zones=zones), {"E-102": 4, "Flat A": 2})


def opened(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def values(content):
    rows = opened(content, data_only=True)["Bid"].iter_rows(values_only=True)
    return [[None if cell == "" else cell for cell in row] for row in rows]


@pytest.fixture
def recalculated(program, tmp_path):
    def convert(book):
        book.save(tmp_path / "edited.xlsx")  # This drops the cached values.
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        program(
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            "xlsx",
            "--outdir",
            tmp_path / "out",
            tmp_path / "edited.xlsx",
        )
        return values((tmp_path / "out/edited.xlsx").read_bytes())

    return convert


def test_a_reader_that_does_not_calculate_sees_the_totals(result):
    headings, titles, times, door, formula, digits, total, unpriced, _, note = values(to_xlsx(result))
    assert headings[8:] == ["E-101", "E-102: Flat A", "E-102: (no zone)", "set.pdf page 3"]
    assert titles[8] == "GROUND FLOOR" and times[7:] == ["Multiplier", 1, 8, 4, 1]
    assert door[1:] == ["door", 17, None, None, 4, 1, "Incomplete on 1 of 3 sheets.", 1, 1, 2, "not searched"]
    assert (formula[1:3], digits[1:3]) == (["=1+1", 1], ["007", 0])
    assert total[1:] == ["Total", 18, None, 0, 5, 1, None, 2, 1, 2, "not searched"]
    assert unpriced[2] == 2 and note[1].startswith("Incomplete, not searched: set.pdf page 3")


def test_libreoffice_agrees_and_follows_edits(result, recalculated):
    book = opened(content := to_xlsx(result))
    assert recalculated(book) == values(content)
    book = opened(content)
    book["Bid"]["D4"], book["Bid"]["K3"], book["Bid"]["L4"] = 12.5, 10, 3  # a price, a multiplier, a count by hand
    _, _, _, door, _, _, total, unpriced, *_ = recalculated(book)
    assert door[2:6] == [32, 12.5, 400, 7]
    assert (total[2], total[4], total[11], unpriced[2]) == (33, 400, 3, 1)


def test_names_stay_text_and_each_has_its_picture(result):
    sheet = opened(to_xlsx(result))["Bid"]
    assert [(sheet[f"B{row}"].value, sheet[f"B{row}"].data_type) for row in (4, 5, 6)] == [(s, "s") for s in SYMBOLS]
    assert [image.anchor._from.row for image in sheet._images] == [3, 4, 5]


def test_a_symbol_that_was_searched_for_nowhere_has_no_quantity():
    result = found("set.pdf", ("door", 1, 10), pages=(1,))
    pages = (replace(result.pages[0], searched=False, searched_for=("door",)),)
    door, valve = values(to_xlsx(replace(result, pages=pages)))[3:5]
    assert (door[2], valve[2], valve[5], valve[8]) == (1, *["not searched"] * 3)


def test_the_first_sheets_stay_as_programs_know_them(result):
    book = opened(to_xlsx(result))
    assert book.sheetnames[:4] == ["Totals", "Matches", "Doubtful", "Bid"] and book.active.title == "Totals"
    assert [cell.value for cell in book["Totals"][2]][1:] == ["door", 4, 1, 1, 3, "not searched"]
    assert [row[-2:] for row in book["Matches"].values][::3] == [("sheet_number", "times"), ("E-102", 8)]


def test_what_is_on_two_sheets_is_listed_and_flagged(result):
    overlap = Overlap(((result.pages[0].matches[0], result.pages[1].matches[1]),))
    content = to_xlsx(replace(result, overlaps=(overlap,)))
    assert list(opened(content)["Overlaps"].values)[1:] == [("door", "E-101", 20, 50, "E-102", 50, 50)]
    assert "1 counted twice" in values(content)[3][7]
