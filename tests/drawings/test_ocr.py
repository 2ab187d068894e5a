"""Text is read from ink at any quarter turn, with no network."""

import subprocess
import sys

import numpy as np
import pymupdf
import pytest

from scip_spot.drawings.ocr import read_lines, read_texts
from scip_spot.drawings.reader import open_drawing


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    document = pymupdf.open()
    sheet = document.new_page(width=400, height=300)
    sheet.draw_rect((90, 40, 390, 290))
    sheet.insert_text((110, 80), "E-101", fontsize=28)
    sheet.insert_text((110, 110), "Tür und Fenster", fontsize=8)
    sheet.insert_text((300, 250), "POWER PLAN", fontsize=12, rotate=90)
    sheet.insert_text((340, 100), "GROUND FLOOR", fontsize=12, rotate=270)
    sheet.insert_text((220, 200), "REVISION 4", fontsize=12, rotate=180)
    sheet.insert_text((10, 20), "OUTSIDE", fontsize=12)
    document.save(file := tmp_path_factory.mktemp("ocr") / "sheet.pdf")
    with open_drawing(file) as drawing:
        return drawing.read(1)


def test_the_lines_in_a_box_are_read_where_and_as_they_lie(page):
    read = {text.words: text for text in read_texts(page, (80, 30, 500, 400))}
    live = {text.words: text for text in page.texts if text.words != "OUTSIDE"}
    assert read.keys() == live.keys()
    for words, text in live.items():
        assert read[words].direction == pytest.approx(text.direction, abs=1e-6)
        assert read[words].box == pytest.approx(text.box, abs=11)


def test_paper_and_rules_hold_no_text(page):
    assert read_texts(page, (0, 100, 80, 200)) == read_texts(page, (80, 260, 200, 300)) == ()
    assert read_texts(page, (900, 900, 990, 990)) == ()


def test_cut_out_lines_are_read_in_order(page):
    windows = [map(round, page.to_pixels(text.box)) for text in page.texts[:2]]
    first, second = (page.ink[y0:y1, x0:x1] for x0, y0, x1, y1 in windows)
    assert read_lines([second, np.zeros((9, 30), np.uint8), first // 3]) == ["Tür und Fenster", "", "E-101"]


def test_the_engine_loads_late_with_telemetry_off_and_without_its_downloader():
    program = """
import os, sys, numpy
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from scip_spot.drawings.ocr import read_lines
assert "onnxruntime" not in sys.modules
class Watch:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.meta_path.insert(0, Watch())
read_lines([numpy.eye(20, dtype="uint8") * 255])
assert not {"rapidocr", "requests"} & set(sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["1"]
