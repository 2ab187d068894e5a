"""A legend's pictures among the matches, where nobody has said where the legend is."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from legend_sheets import SYMBOLS, Pen, detector, draw_legend, mixed_rows, outlet, sensor, troffer

import scip_spot
from scip_spot import Example
from scip_spot.drawings.reader import open_drawing
from scip_spot.symbols.legends.parts import Rect
from scip_spot.symbols.legends.recognising import pictures_among

EXAMPLES = Path(__file__).parents[2] / "examples"
DEVICES = detector, outlet, sensor, troffer
NAMES = (
    "Smoke detector, ceiling mounted",
    "Data outlet with two ports",
    "Motion sensor on wall",
    "Recessed troffer light",
)
KINDS = "live", "strokes", "scan"


def box_at(x, y, half=8):
    return x - half, y - half, x + half, y + half


def read(document, kind, folder):
    """The page with its text, without it, or as a noisy scan; always with coordinates in points."""
    document.save(folder / "sheet.pdf")
    with open_drawing(str(folder / "sheet.pdf"), None) as drawing:
        page = drawing.read(1, 200 if kind == "scan" else 300)
    if kind == "scan":
        noisy = page.ink + np.random.default_rng(0).normal(0, 25, page.ink.shape)
        page = replace(page, ink=np.uint8(255) * (noisy > 110))
    return page if kind == "live" else replace(page, texts=())


def recognised(page, boxes):
    """Each box is judged alone."""
    return [any(Rect(*each).holds_centre(Rect(*box)) for each in pictures_among(page, [box])) for box in boxes]


def draw_column(devices, names, heading=None):
    document = pymupdf.open()
    page = document.new_page(width=340, height=260)
    if heading:
        page.insert_text((170, 38), heading, fontsize=12)
    for k, (draw, name) in enumerate(zip(devices, names, strict=True)):
        draw(Pen(page, 185, 60 + 30 * k))
        page.insert_text((210, 63 + 30 * k), name, fontsize=8)
    return document, [box_at(185, 60 + 30 * k) for k in range(len(names))]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", [{"rules": "grid"}, {"rules": "none"}, {"rules": "level", "picture_first": False}])
def test_the_pictures_of_a_legend_are_known(layout, kind, tmp_path):
    sheet = draw_legend([(name, draw) for name, draw in mixed_rows(1) if name in SYMBOLS], **layout)
    names = "Smoke detector", "Data outlet (2 ports)", "Motion sensor", "Gate valve"
    boxes = [box_at(*sheet.centres[name]) for name in names]
    assert recognised(read(sheet.document, kind, tmp_path), boxes) == [True] * 4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_legend_is_known(rotation, kind, tmp_path):
    document, boxes = draw_column(DEVICES, NAMES)
    document[0].set_rotation(rotation)
    boxes = [tuple(pymupdf.Rect(box) * document[0].rotation_matrix) for box in boxes]
    assert recognised(read(document, kind, tmp_path), boxes[:3]) == [True] * 3


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("heading", [None, "FIRE AND DATA"])
def test_two_rows_need_a_heading(heading, kind, tmp_path):
    document, boxes = draw_column(DEVICES[:2], NAMES[:2], heading)
    assert recognised(read(document, kind, tmp_path), boxes) == [bool(heading)] * 2


def wired(draw):
    return lambda pen: (draw(pen), pen.line((-150, 0), (-3, 0)))


def on_a_wall(draw):
    return lambda pen: (draw(pen), pen.line((-6, -40), (-6, 40)))


def turned(angle):
    corners = [pymupdf.Point(point) * pymupdf.Matrix(angle) for point in ((-9, -5), (9, -5), (9, 5), (-9, 5))]
    return lambda pen: pen.line(*corners, corners[0], corners[2])


def numbered(k):
    return lambda pen: pen.text(f"{k}.", size=8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("devices", "names", "heading"),
    [
        ([detector] * 4, NAMES, "GROUND FLOOR"),
        ([turned(angle) for angle in (0, 25, 90, 130)], NAMES, "GROUND FLOOR"),
        (DEVICES, ["SD-101", "DO-102", "MS-103", "LT-104"], None),
        (list(map(wired, DEVICES)), NAMES, None),
        (list(map(on_a_wall, DEVICES)), NAMES, None),
        ([numbered(1), detector, numbered(4), numbered(7)], NAMES, "GENERAL NOTES"),
    ],
    ids=["equal", "equal but turned", "tagged", "wired", "on a wall", "beside notes"],
)
def test_devices_in_a_column_are_no_legend(devices, names, heading, kind, tmp_path):
    document, boxes = draw_column(devices, names, heading)
    assert recognised(read(document, kind, tmp_path), boxes) == [False] * 4


def test_a_picture_at_the_edge_of_the_page_is_looked_at(tmp_path):
    document, _ = draw_column(DEVICES, NAMES)
    assert recognised(read(document, "live", tmp_path), [box_at(4, 4), box_at(336, 256)]) == [False] * 2


def test_only_the_legend_of_the_example_set_is_taken():
    instances = json.loads((EXAMPLES / "truth.json").read_text())["documents"][0]["instances"]
    instances = [each for each in instances if each["page"] == 1]
    with open_drawing(str(EXAMPLES / "office.pdf"), None) as drawing:
        pictures = pictures_among(drawing.read(1), [each["box"] for each in instances])
    taken = [each for each in instances if any(Rect(*box).holds_centre(Rect(*each["box"])) for box in pictures)]
    assert taken == [each for each in instances if each.get("condition") == "legend"] and len(taken) == 7


@pytest.fixture
def plan(tmp_path):
    document, _ = draw_column(DEVICES, NAMES, "LEGEND")
    for k in range(3):
        sensor(Pen(document[0], 40 + 30 * k, 50 + 60 * k))
    document.save(tmp_path / "plan.pdf")
    return tmp_path / "plan.pdf"


def test_a_search_leaves_the_picture_out_and_says_where(plan):
    result = scip_spot.find(plan, [Example("sensor", plan, box=box_at(40, 50, 10))], jobs=1)
    assert result.counts() == {"sensor": 3}
    assert [match.zone for match in result.pages[0].excluded] == ["the legend"]
    (advice,) = result.advice
    assert advice.kind == "legend" and "1 on" in advice.message and "plan.pdf page 1 within 17" in advice.message


def test_an_example_boxed_in_the_legend_is_counted_with_advice(plan):
    result = scip_spot.find(plan, [Example("sensor", plan, box=box_at(185, 120, 10))], jobs=1)
    assert result.counts() == {"sensor": 4}
    assert [(advice.symbol, advice.kind) for advice in result.advice] == [("sensor", "example_in_legend")]
