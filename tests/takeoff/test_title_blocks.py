"""Where a title block is, and what it says."""

import json
from dataclasses import replace

import cv2
import pymupdf
import pytest
from titled_sheets import BLOCKS, add_sheet, save, valve

import scip_spot
from scip_spot import Example, Output, Text
from scip_spot.drawings.reader import open_drawing
from scip_spot.takeoff.sheet_fields import read_fields
from scip_spot.takeoff.sheet_names import read_name
from scip_spot.takeoff.title_blocks import title_block


def read(document, folder):
    with open_drawing(save(document, folder / "sheet.pdf"), None) as drawing:
        return drawing.read(1, 200)


def scanned(page, degrees):
    height, width = page.ink.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return replace(page, ink=cv2.warpAffine(page.ink, turn, (width, height)), texts=())


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("style", BLOCKS)
def test_a_block_is_found_and_read_any_way_up(style, rotation, tmp_path):
    sheet = add_sheet(document := pymupdf.open(), style=style)
    sheet.set_rotation(rotation)
    page = read(document, tmp_path)
    block = title_block(page)
    assert block == pytest.approx(tuple(pymupdf.Rect(BLOCKS[style]) * sheet.rotation_matrix), abs=2)
    assert read_name(page, block, False) == ("E-101", "POWER PLAN")


def test_a_skew_scan_is_read_only_where_ink_may_be(tmp_path):
    add_sheet(document := pymupdf.open())
    page = scanned(read(document, tmp_path), 0.8)
    block = title_block(page)
    assert block == pytest.approx(BLOCKS["corner"], abs=7)
    assert read_name(page, block, False) == (None, None)
    assert read_name(page, block, True) == ("E-101", "POWER PLAN")


@pytest.mark.parametrize("has_text", [True, False])
@pytest.mark.parametrize("pitch", [25, 80])
def test_tiles_and_rooms_that_fill_the_border_are_no_title_block(pitch, has_text, tmp_path):
    sheet = (document := pymupdf.open()).new_page(width=842, height=595)
    for x in range(20, 820, pitch):
        for y in range(20, 570 - pitch // 2, pitch):
            sheet.draw_rect((x, y, x + pitch, y + pitch), width=0.5)
            valve(sheet, x + pitch / 2, y + pitch / 2)
            if pitch > 50:
                sheet.insert_text((x + 8, y + 15), f"OFFICE {x + y}", fontsize=7)
    page = read(document, tmp_path)
    assert title_block(page if has_text else replace(page, texts=())) is None


def text(words, x, y, height=10):
    return Text(words, (x, y, x + 0.5 * height * len(words), y + height))


NOTES = [text("SEE SHEET E-501 FOR DETAILS", 850, 100 + 15 * k) for k in range(6)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([text("M2.1", 900, 640, 40), text("ROOF PLAN", 880, 610, 14)], ("M2.1", "ROOF PLAN")),
        ([text("Des. nº 7", 900, 650), text("1/200", 800, 650, 20)], ("7", None)),
        (
            [text("DWG NO:", 800, 660), text("12-345-E-01", 850, 660), text("REV", 950, 645), text("P1", 950, 660, 18)],
            ("12-345-E-01", None),
        ),
        (
            [text("Plan-Nr.", 900, 640), text("E 04", 900, 655), text("Titel: Beleuchtung", 700, 640)],
            ("E 04", "Beleuchtung"),
        ),
        ([text("PROJECT NO.", 900, 630), text("B-220", 900, 645, 20), text("03/10/26", 900, 675, 20)], (None, None)),
        ([text("R12", 900, 650), text("L-100", 300, 300, 40), text("SHEET E-102", 900, 300)], (None, None)),
    ],
    ids=["large", "in its label", "beside a revision", "German", "a project's", "on the plan"],
)
def test_the_number_is_told_from_other_codes(texts, expected):
    assert read_fields([*NOTES, *texts], (1000, 700)) == expected


def test_a_search_names_the_sheet_and_counts_nothing_in_its_block(tmp_path):
    sheet = add_sheet(document := pymupdf.open())
    for x, y in ((100, 100), (300, 250), (545, 540), (700, 497)):
        valve(sheet, x, y)
    file = save(document, tmp_path / "plan.pdf")
    output = Output(json=tmp_path / "out.json")
    result = scip_spot.find(file, [Example("valve", file, box=(90, 92, 110, 108))], output=output, jobs=1)
    assert result.counts() == {"valve": 3}
    assert [match.zone for match in result.pages[0].excluded] == ["the title block"]
    (page,) = json.loads((tmp_path / "out.json").read_text())["pages"]
    assert (page["sheet_number"], page["sheet_title"]) == ("E-101", "POWER PLAN")
