"""A legend's page is rendered once in a command, and is not kept beyond it."""

import pytest
from legend_sheets import SYMBOLS, draw_legend, mixed_rows

import scip_spot
from scip_spot.cli.main import main
from scip_spot.drawings.handover import handing_over, take_page
from scip_spot.drawings.pdf import PdfDrawing


@pytest.fixture
def file(tmp_path):
    rows = [(name, draw) for name, draw in mixed_rows(1) if name in SYMBOLS]
    draw_legend(rows[:4]).document.save(tmp_path / "sheet.pdf")
    return str(tmp_path / "sheet.pdf")


@pytest.mark.parametrize("is_auto", [False, True])
def test_find_renders_the_page_once(file, is_auto, monkeypatch, tmp_path):
    read, numbers = PdfDrawing.read, []
    monkeypatch.setattr(PdfDrawing, "read", lambda self, number: numbers.append(number) or read(self, number))
    legend = "auto" if is_auto else file
    assert main(["find", file, "--legend", legend, "--json", str(tmp_path / "out.json"), "--jobs", "1"]) == 0
    assert numbers == [1]


def test_a_page_is_given_once_and_only_with_the_same_layers(file):
    with handing_over():
        scip_spot.read_legend(file, 1)
        assert take_page(file, ("Grid",), 1) is None
        assert take_page(file, (), 1).number == 1
        assert take_page(file, (), 1) is None


def test_no_page_outlives_the_block(file):
    with handing_over():
        scip_spot.read_legend(file, 1)
    scip_spot.read_legend(file, 1)
    with handing_over():
        assert take_page(file, (), 1) is None
