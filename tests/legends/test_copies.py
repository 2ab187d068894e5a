"""A legend that is repeated on other sheets, and boxes that hold no legend."""

from collections import Counter
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from legend_sheets import Pen, detector, outlet, sensor, troffer

import scip_spot
from scip_spot.errors import UsageError
from scip_spot.symbols.legends.shapes import why_no_symbol

OFFICE = Path(__file__).parents[2] / "examples/office.pdf"
ROWS = {"Detector": detector, "Outlet": outlet, "Sensor": sensor, "Troffer": troffer}
BOX = (200, 10, 330, 140)


def draw_set(path, corners):
    """Each sheet has one of each symbol, at the legend's own size, and a legend at its corner, if it has one."""
    document = pymupdf.open()
    for number, corner in enumerate(corners):
        page = document.new_page(width=340, height=220)
        for k, (name, draw) in enumerate(ROWS.items()):
            draw(Pen(page, 40 + 70 * (k % 2) + number, 40 + 41 * k))
            if corner:
                draw(Pen(page, corner[0] + 22, corner[1] + 20 + 30 * k))
                page.insert_text((corner[0] + 50, corner[1] + 23 + 30 * k), name, fontsize=8)
    document.save(path)
    return path


def by_page(result):
    assert all(match.box[2] < 150 for match in result.matches)
    return Counter(match.page for match in result.matches if match.status == "match")


def test_copies_in_place_or_moved_are_not_counted(tmp_path):
    file = draw_set(tmp_path / "set.pdf", [BOX[:2], BOX[:2], (193.3, 81.7), None])
    result = scip_spot.find(file, legends=[scip_spot.read_legend(file, 1, BOX)], jobs=1)
    assert by_page(result) == {1: 4, 2: 4, 3: 4, 4: 4}


def test_a_saved_legend_knows_its_copy_on_a_scan(tmp_path):
    file = draw_set(tmp_path / "set.pdf", [BOX[:2], (193.3, 81.7)])
    scip_spot.write_symbols(tmp_path / "symbols", scip_spot.read_legend(file, 1, BOX).examples)
    pymupdf.open(file)[1].get_pixmap(dpi=200).save(tmp_path / "scan.png")
    result = scip_spot.find(tmp_path / "scan.png", scip_spot.read_symbols(tmp_path / "symbols").examples, jobs=1)
    assert result.counts() == dict.fromkeys(ROWS, 1)


@pytest.mark.parametrize("box", [(100, 100, 500, 400), None])
def test_part_of_a_plan_is_no_legend(box):
    with pytest.raises(UsageError, match="does not look like a legend"):
        scip_spot.read_legend(OFFICE, 1, box)


def test_a_tall_narrow_picture_is_judged():
    ink = np.full((640, 100), 255, np.uint8)
    ink[3:-3, 3:-3] = 0
    assert why_no_symbol(ink, 24) is None


def test_a_grid_of_tagged_lights_is_no_legend(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=340, height=220)
    for k in range(12):
        x, y = 30 + 100 * (k % 3), 30 + 45 * (k // 3)
        troffer(Pen(page, x, y))
        page.insert_text((x + 24, y + 3), f"LIGHT-{k}", fontsize=8)
    document.save(tmp_path / "plan.pdf")
    with pytest.raises(UsageError, match="repeats a few pictures"):
        scip_spot.read_legend(tmp_path / "plan.pdf", 1)
