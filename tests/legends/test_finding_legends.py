"""Legends that nobody has boxed."""

import json
from pathlib import Path

import pymupdf
import pytest
from legend_sheets import SYMBOLS, Pen, detector, draw_legend, mixed_rows, outlet, sensor, troffer
from test_recognising import DEVICES, KINDS, NAMES, draw_column, numbered, read, wired

import scip_spot
from scip_spot.cli.main import main
from scip_spot.symbols.legends.locating import legend_boxes
from scip_spot.symbols.legends.parts import Rect

OFFICE = Path(__file__).parents[2] / "examples/office.pdf"


def is_held(point, boxes):
    return any(Rect(*box).holds_centre(Rect(*point, *point)) for box in boxes)


def names_of(legends):
    return [example.name for legend in legends for example in legend.examples]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "layout", [{"rules": "grid"}, {"rules": "none", "columns": 2}, {"rules": "level", "picture_first": False}]
)
def test_every_symbol_is_in_a_box(layout, kind, tmp_path):
    sheet = draw_legend(mixed_rows(1), **layout)
    boxes = legend_boxes(read(sheet.document, kind, tmp_path))
    assert [name for name in SYMBOLS if not is_held(sheet.centres[name.replace("|", " ")], boxes)] == []
    assert len(boxes) == layout.get("columns", 1)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_legend_is_found_with_all_its_lettering(rotation, tmp_path):
    document, _ = draw_column(DEVICES, NAMES)
    document[0].set_rotation(rotation)
    (box,) = legend_boxes(read(document, "strokes", tmp_path))
    assert tuple(pymupdf.Rect(box) * document[0].derotation_matrix) == pytest.approx((170, 50, 326, 159), abs=4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "devices",
    [[detector] * 4, list(map(wired, DEVICES)), list(map(numbered, (1, 4, 17, 28)))],
    ids=["equal", "wired", "notes"],
)
def test_a_plan_and_its_notes_are_no_legend(devices, kind, tmp_path):
    document, _ = draw_column(devices, NAMES, "GROUND FLOOR")
    assert legend_boxes(read(document, kind, tmp_path)) == []


def lettered(letter):
    return lambda pen: (pen.circle(7), pen.text(letter))


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize(("heading", "count"), [("SYMBOL LEGEND", 1), ("KEY NOTES", 0)])
def test_pictures_that_differ_by_a_letter_need_a_legends_heading(heading, count, kind, tmp_path):
    document, _ = draw_column(list(map(lettered, "SHJT")), NAMES, heading)
    assert len(legend_boxes(read(document, kind, tmp_path))) == count


def test_a_first_row_with_a_short_name_is_kept(tmp_path):
    draw_column(DEVICES, ["FAN", *NAMES[1:]], "LEGEND")[0].save(tmp_path / "plan.pdf")
    assert names_of(scip_spot.find_legends(tmp_path / "plan.pdf")) == ["FAN", *NAMES[1:]]


def test_a_legend_on_every_sheet_is_read_once(tmp_path):
    said, document = [], pymupdf.open(OFFICE)
    document.select([0, 0])
    document.save(file := tmp_path / "set.pdf")
    (legend,) = scip_spot.find_legends(file, notice=said.append)
    assert names_of([legend]) == names_of([scip_spot.read_legend(OFFICE, 1, (985, 50, 1155, 380))])
    assert [page for _, page, _ in legend.copies] == [2]
    assert len(said) == 1 and f"7 symbols: {file}@1:" in said[0]


def test_a_later_legend_gives_only_its_new_rows(tmp_path):
    document, _ = draw_column(DEVICES[:3], NAMES[:3], "LEGEND")
    for order in (slice(None, None, -1), slice(1, None)):
        document.insert_pdf(draw_column(DEVICES[order], NAMES[order], "LEGEND")[0])
    document.save(tmp_path / "set.pdf")
    legends = scip_spot.find_legends(tmp_path / "set.pdf")
    assert names_of(legends) == list(NAMES) and [legend.page for legend in legends] == [1, 2]
    assert [page for legend in legends for _, page, _ in legend.copies] == [3]


def test_the_legend_may_be_on_a_page_that_is_not_searched(tmp_path, capsys):
    document, _ = draw_column([outlet, troffer], NAMES[1::2], "LEGEND")
    plan = document.new_page(width=340, height=260)
    for k, draw in enumerate((outlet, troffer, outlet, sensor)):
        draw(Pen(plan, 40 + 70 * k, 50 + 50 * k))
    document.save(file := tmp_path / "set.pdf")
    flags = "--legend", "auto", "--pages", "2", "--jobs", "1", "--json", str(tmp_path / "out.json")
    assert main(["find", str(file), *flags]) == 0
    counts = {each["name"]: each["count"] for each in json.loads((tmp_path / "out.json").read_text())["symbols"]}
    assert counts == {NAMES[1]: 2, NAMES[3]: 1}
    assert f"{file}@1:" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["find", "compare", "review"])
def test_no_legend_is_an_error(command, tmp_path, capsys):
    draw_column([detector] * 4, NAMES)[0].save(file := tmp_path / "plan.pdf")
    assert scip_spot.find_legends(file) == ()
    assert main([command, *[str(file)] * (1 + (command == "compare")), "--legend", "auto"]) == 2
    assert "no legend was found" in capsys.readouterr().err
