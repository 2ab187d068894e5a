"""Whole discoveries, on a small plan with wires, lettering, hatching and a legend."""

import json
import math
from pathlib import Path

import numpy as np
import pymupdf
import pytest

import scip_spot
from scip_spot.cli.main import main

COUNTS = {"Gate valve": 6, "Pump": 4, "Lamp": 3}
LEGEND = {"Gate valve": "Gate valve", "Pump": "Circulating pump", "Alarm": "Alarm sounder"}


def put(page, kind, x, y, turn=0):
    def at(*points):
        turned = (complex(*point) * np.exp(1j * math.radians(turn)) for point in points)
        return [(x + point.real, y + point.imag) for point in turned]

    style = {"width": 0.6, "fill": (1, 1, 1), "closePath": True}
    if kind == "Gate valve":
        page.draw_polyline(at((-8, -5), (8, 5), (8, -5), (-8, 5)), **style)
    elif kind == "Pump":
        page.draw_circle((x, y), 7, width=0.6)
        page.draw_polyline(at((-3.5, -6), (7, 0), (-3.5, 6)), **style)
    elif kind == "Lamp":
        page.draw_polyline(at((-9, -5), (9, -5), (9, 5), (-9, 5)), **style)
        page.draw_polyline(at((-9, -5), (9, 5), (-9, 5)), **style | {"fill": (0, 0, 0)})
    else:
        page.draw_polyline(at((-6, -3), (0, -3), (6, -8), (6, 8), (0, 3), (-6, 3)), **style)


def draw(path):
    document = pymupdf.open()
    page = document.new_page(width=420, height=230)
    page.draw_line((15, 40), (280, 40), width=0.6)
    for k in range(3):
        put(page, "Gate valve", 40 + 90 * k, 40)
        put(page, "Gate valve", 40 + 90 * k, 80, turn=90 * k)
        put(page, "Lamp", 50 + 80 * k, 160)
    for k in range(4):
        put(page, "Pump", 35 + 65 * k, 115, turn=90 * k)
        page.insert_text((45 + 65 * k, 112), f"P{k + 1}", fontsize=6)
    page.insert_text((250, 185), "P9", fontsize=6)
    for k in range(3):
        page.insert_text((20, 200 + 9 * k), "PROVIDE ALL VALVES AND PUMPS AS SHOWN ON THE PLAN", fontsize=7)
    for k in range(20):
        page.draw_line((320 + 3 * k, 215), (335 + 3 * k, 190), width=0.3)
    page.insert_text((305, 25), "LEGEND", fontsize=9)
    for k, (kind, name) in enumerate(LEGEND.items()):
        put(page, kind, 315, 45 + 25 * k)
        page.insert_text((335, 48 + 25 * k), name, fontsize=7)
    document.save(path)
    return str(path)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("plan") / "plan.pdf")


@pytest.fixture(scope="module")
def found(plan):
    folder = Path(plan).parent
    return scip_spot.discover(plan, folder=folder / "symbols", json=folder / "out.json", jobs=1)


def counts(discovery):
    return {group.name: len(group.matches) for group in discovery.groups}


def test_each_device_is_one_group_named_by_the_legend_where_it_can_be(found):
    assert counts(found) == {"Gate valve": 6, "Circulating pump": 4, "Group 3": 3}
    assert [group.in_legend for group in found.groups] == [True, True, False]
    assert [row.name for row in found.unmatched_rows] == ["Alarm sounder"]
    assert [tag.text.words for tag in found.stray_tags] == ["P9"]


def test_the_json_has_each_group_with_its_places(found, plan):
    report = json.loads(Path(plan).with_name("out.json").read_text())
    assert {group["name"]: len(group["matches"]) for group in report["groups"]} == counts(found)
    lamps = [np.reshape(match["box"], (2, 2)).mean(axis=0) for match in report["groups"][2]["matches"]]
    assert np.allclose(sorted(map(tuple, lamps)), [(50 + 80 * k, 160) for k in range(3)], atol=1)


def test_the_saved_folder_counts_the_same(found, plan):
    saved = scip_spot.read_symbols(Path(plan).with_name("symbols"))
    assert scip_spot.find(plan, saved.examples, jobs=1).counts() == counts(found)


def test_given_symbols_leave_only_the_others(plan, tmp_path, capsys):
    given = "--symbol", f"valve={plan}@1:30,73,50,87", "--symbol", f"pump={plan}@1:26,106,44,124"
    assert main(["discover", plan, *given, "--json", str(tmp_path / "out.json"), "--jobs", "1"]) == 0
    report = json.loads((tmp_path / "out.json").read_text())
    assert [group["count"] for group in report["groups"]] == [3]
    assert [row["name"] for row in report["unmatched_rows"]] == ["Alarm sounder"]
    assert "Tags beside no match: P9 x1" in capsys.readouterr().out


def test_a_set_of_scans_gives_one_group_for_all_its_sheets(plan):
    pixmap = pymupdf.open(plan)[0].get_pixmap(dpi=300, colorspace="gray", clip=(0, 0, 295, 230))
    scan = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    found = scip_spot.discover([scan, np.rot90(scan).copy()], jobs=1)
    lamps, pumps, valves = sorted(counts(found).values())
    assert (lamps, pumps) == (2 * COUNTS["Lamp"], 2 * COUNTS["Pump"])
    # In an image, the valves on the pipe are near the cut-off.
    assert 2 * COUNTS["Gate valve"] - 2 <= valves <= 2 * COUNTS["Gate valve"]


@pytest.mark.parametrize("words", ["", "GENERAL NOTES: PROVIDE ONE BOX FOR EACH DOOR ON THE FLOOR. " * 12])
def test_a_blank_or_text_only_page_gives_no_group_and_says_so(words, tmp_path, capsys):
    document = pymupdf.open()
    page = document.new_page(width=300, height=200)
    page.insert_textbox((20, 20, 280, 190), words, fontsize=8)
    page.get_pixmap(dpi=300).save(tmp_path / "notes.png")
    document.save(tmp_path / "notes.pdf")
    assert main(["discover", str(tmp_path), "-o", str(tmp_path / "symbols"), "--jobs", "1"]) == 0
    assert capsys.readouterr().out.strip() == "No repeated symbol was found."
    assert not (tmp_path / "symbols").exists()


def test_a_folder_that_holds_something_is_refused_before_the_work(plan):
    with pytest.raises(scip_spot.OutputError, match="not empty"):
        scip_spot.discover(plan, folder=Path(plan).parent, progress=pytest.fail)
