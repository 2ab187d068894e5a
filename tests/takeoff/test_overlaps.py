"""Sheets that overlap at a match line, and sheets that only look as if they did."""

import json

import numpy as np
import pymupdf
import pytest
from titled_sheets import add_sheet, save, valve

from scip_spot import Match, PageResult, Result, Text
from scip_spot.cli.main import main
from scip_spot.takeoff.match_lines import match_line_labels
from scip_spot.takeoff.overlaps import with_overlaps

SCATTERED = [(x, y, "door") for x, y in np.random.default_rng(0).uniform(0, (1600, 600), (120, 2)).tolist()]
ROWS = [(x, y, "light") for x in range(20, 1600, 60) for y in range(30, 600, 60)]
LINE = 800


def sheet(page, devices, left, right, words=None, down=0):
    """The part of a plan between two lines, drawn from the sheet's left. The label is beside the match line."""
    matches = tuple(
        Match(
            "set.pdf",
            page,
            name,
            "match",
            1,
            (x - left - 6, y + down - 6, x - left + 6, y + down + 6),
            (),
            0,
            1,
            False,
            1,
        )
        for x, y, name in devices
        if left <= x <= right
    )
    at = LINE - left + (10 if left < LINE / 2 else -10)
    labels = (Text(words, (at - 5, 200, at + 5, 400), (0, -1)),) if words else ()
    return PageResult("set.pdf", page, True, matches, sheet_number=f"E-10{page}", match_lines=labels)


def shared(*pages):
    overlaps = with_overlaps(Result((), pages)).overlaps
    return {(each.pairs[0][0].page, each.pairs[0][1].page): len(each.pairs) for each in overlaps}


def within(devices, left, right):
    return sum(left <= x <= right for x, _, _ in devices)


@pytest.mark.parametrize("words", [("MATCH LINE - SEE E-102", "MATCH LINE - SEE E-101"), ("MATCHLINE",) * 2])
@pytest.mark.parametrize("devices", [SCATTERED, ROWS], ids=["scattered", "in rows"])
def test_labelled_sheets_share_their_strip(devices, words):
    pages = sheet(1, devices, 0, 870, words[0]), sheet(2, devices, 730, 1600, words[1], down=17)
    assert shared(*pages) == {(1, 2): within(devices, 730, 870)}


def test_without_labels_only_a_fit_with_no_rival_counts():
    assert shared(sheet(1, SCATTERED, 0, 900), sheet(2, SCATTERED, 700, 1600)) == {(1, 2): within(SCATTERED, 700, 900)}
    assert shared(sheet(1, ROWS, 0, 900), sheet(2, ROWS, 700, 1600)) == {}


@pytest.mark.parametrize(
    "devices", [SCATTERED, [(x + 30, y, name) for x, y, name in ROWS]], ids=["scattered", "in rows"]
)
def test_sheets_that_only_meet_share_nothing(devices):
    assert shared(sheet(1, devices, 0, LINE, "MATCH LINE"), sheet(2, devices, LINE, 1600, "MATCH LINE")) == {}


@pytest.mark.parametrize("words", [None, "MATCH LINE"])
@pytest.mark.parametrize("devices", [SCATTERED, ROWS], ids=["scattered", "in rows"])
def test_typical_floors_are_no_overlap(devices, words):
    assert shared(sheet(1, devices, 0, 870, words), sheet(2, devices[3:], -40, 870, words, down=25)) == {}


@pytest.mark.parametrize("is_named", [True, False])
def test_each_wing_overlaps_only_the_other_of_its_floor(is_named):
    spans = (0, 870), (730, 1600), (0, 870), (730, 1600)
    words = [f"MATCH LINE SEE SHEET E-10{other}" if is_named else "MATCH LINE" for other in (2, 1, 4, 3)]
    assert list(shared(*(sheet(k + 1, SCATTERED, *spans[k], words[k]) for k in range(4)))) == [(1, 2), (3, 4)]


def test_a_label_takes_the_line_under_it():
    texts = [Text(words, (0, y, 80, y + 10)) for words, y in (("MATCH LINE", 0), ("SEE E-102", 12), ("LOBBY", 60))]
    assert [label.words for label in match_line_labels(texts)] == ["MATCH LINE SEE E-102"]


def test_a_search_says_what_is_on_both_and_counts_it_twice(tmp_path, capsys):
    document, plan = pymupdf.open(), [(100, 100), (300, 220), (640, 130), (670, 300), (900, 180), (1100, 90)]
    for own, other, left in (("E-101", "E-102", 0), ("E-102", "E-101", 560)):
        page = add_sheet(document, own)
        page.draw_line((655 - left, 40), (655 - left, 450), dashes="[12 4] 0")
        page.insert_text((668 - left, 460), f"MATCH LINE - SEE {other}", fontsize=9, rotate=90)
        for x, y in (point for point in plan if 40 < point[0] - left < 720):
            valve(page, x - left, y)
    file, out = save(document, tmp_path / "set.pdf"), tmp_path / "out.json"
    assert main(["find", file, "--symbol", f"valve={file}@1:90,92,110,108", "--json", str(out), "--jobs", "1"]) == 0
    assert "E-101 and E-102 overlap, and these are counted on both: valve x2." in capsys.readouterr().err
    written = json.loads(out.read_text())
    (overlap,) = written["overlaps"]
    assert [[written["matches"][k]["page"] for k in pair] for pair in overlap["matches"]] == [[1, 2]] * 2
    assert written["symbols"][0]["count"] == 8
