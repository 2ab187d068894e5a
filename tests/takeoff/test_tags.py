"""Which text a match gets, on made-up pages and on real ones."""

import json
import random
import re
from pathlib import Path

import pytest

from scip_spot import Match, Text
from scip_spot.drawings.reader import open_drawing
from scip_spot.takeoff.patterns import first_fit, read_patterns
from scip_spot.takeoff.tags import give_tags
from scip_spot.takeoff.zones import corners

SCHEMATICS = Path(__file__).parents[3] / "shared/drawings/schematics"
ROW = (100, 200, 300, 400)


def match(x, y=100, symbol="a", status="match", side=20):
    box = (x - side / 2, y - side / 2, x + side / 2, y + side / 2)
    return Match("f", 1, symbol, status, 0.9, box, corners(box), 0, 1, False, 1)


def text(words, x, y, turned=False):
    long = 2 * len(words)
    if turned:
        return Text(words, (x - 4, y - long, x + 4, y + long), (0, -1))
    return Text(words, (x - long, y - 4, x + long, y + 4))


def tags(matches, texts):
    return [each.tag for each in give_tags(matches, texts)]


@pytest.mark.parametrize("value", ["10k", "4k7", "100", "BAT46W", "25V"])
@pytest.mark.parametrize("y", [100, 115])
def test_a_number_wins_over_a_nearer_value(value, y):
    texts = [each for k, x in enumerate(ROW) for each in (text(f"R{k}", x, 82), text(value, x, y))]
    assert tags(list(map(match, ROW)), texts) == ["R0", "R1", "R2", "R3"]


def test_a_value_on_the_same_line_is_left_off():
    assert tags([match(100)], [text("R12 10k", 128, 100)]) == ["R12"]


@pytest.mark.parametrize(
    "words", ["OFFICE", "OFFICE 101", "Hall", "2400", "3'-6\"", "2.40 m", "900x2100", "Ø50", "DN50", "PL-0311-18-H1E"]
)
def test_a_room_or_a_dimension_is_no_tag(words):
    assert tags([match(100)], [text(words, 100, 84)]) == [None]
    assert tags(list(map(match, ROW)), [text(words, x, 84) for x in ROW]) == [None] * 4


def test_the_lines_in_a_bubble_are_one_tag():
    texts = [text("FT", 100, 95), text("101", 100, 105), text("PIC", 195, 100, True), text("7002", 205, 100, True)]
    texts += [text("3", 300, 95), text("A-501", 300, 105), text("B", 400, 100), text("V12", 100, 80)]
    assert tags([match(x, side=28) for x in ROW], texts) == ["FT-101", "PIC-7002", "3 A-501", "B"]


def test_turned_text():
    assert tags([match(100), match(200)], [text("D10", 117, 100, True), text("D11", 200, 84)]) == ["D10", "D11"]


def test_the_tag_of_a_symbol_not_searched_for_is_left_alone():
    own = [text(f"S{k}", x, 82) for k, x in enumerate(ROW[:3])]
    others = [text("L1", 300, 114), text("L2", 400, 114), *(text(f"L{k}", 50 * k, 300) for k in range(3, 9))]
    assert tags(list(map(match, ROW)), own + others) == ["S0", "S1", "S2", None]
    assert tags([match(400)], others) == [None]


def test_the_usual_place_wins_over_a_nearer_tag_of_the_same_kind():
    texts = [*(text(f"S{k}", x, 82) for k, x in enumerate(ROW)), text("S9", 400, 115)]
    assert tags(list(map(match, ROW)), texts) == ["S0", "S1", "S2", "S3"]


def test_tags_between_neighbours_are_shared_out_as_a_whole():
    places = (100, 140, 180, 220)
    texts = [text(f"C{k}", x + 22, 100) for k, x in enumerate(places)]
    assert tags(list(map(match, places)), texts) == ["C0", "C1", "C2", "C3"]


def test_a_text_serves_one_match_and_a_counted_one_first():
    texts = [text("D1", 116, 100)]
    assert tags([match(100), match(135)], texts) == ["D1", None]
    assert tags([match(100, status="doubtful"), match(135)], texts) == [None, "D1"]


def test_two_equally_good_tags_give_none():
    assert tags([match(100)], [text("D1", 100, 84), text("D2", 100, 116)]) == [None]


def test_a_type_mark_needs_other_matches_to_have_one_in_that_place():
    texts = [text(words, x + 16, 110) for words, x in zip(["A", "A", "B", "WP"], ROW, strict=True)]
    assert tags(list(map(match, ROW)), texts) == ["A", "A", "B", "WP"]
    assert tags(list(map(match, ROW)), texts[:1]) == [None] * 4


def test_valves_may_each_have_other_letters():
    names = ["HV-101", "XV-202", "PCV-3", "20-FV-1001"]
    assert tags(list(map(match, ROW)), [text(name, x, 84) for name, x in zip(names, ROW, strict=True)]) == names


def test_the_order_of_the_texts_and_earlier_tags_change_nothing():
    rng = random.Random(1)
    matches = [match(rng.uniform(0, 500), rng.uniform(0, 500)) for _ in range(80)]
    texts = [text(f"R{k}", each.box[2] + 8, each.box[1] + rng.uniform(0, 9)) for k, each in enumerate(matches)]
    tagged = give_tags(matches, texts)
    found = [each.tag for each in tagged if each.tag]
    assert len(set(found)) == len(found) > 70
    assert give_tags(tagged, texts[::-1]) == tagged
    assert tags(tagged, []) == [None] * 80


@pytest.mark.parametrize(
    ("pattern", "fitting"),
    [("wms*", "WMS1"), ("L#", "L1 L12"), ("L?", "L1"), ("*L#*2", "L12"), ("L[0-9]*, +5V", "L1 L12 +5V"), ("(", "")],
)
def test_patterns(pattern, fitting):
    every = ["WMS1", "L1", "L12", "LED1", "+5V", None]
    assert [tag for tag in every if first_fit(tag, read_patterns(pattern))] == fitting.split()


@pytest.mark.skipif(not SCHEMATICS.exists(), reason="needs the shared drawings")
def test_resistors_and_capacitors_on_real_sheets():
    found = []
    for sheet in json.loads((SCHEMATICS / "truth.json").read_text())["documents"]:
        with open_drawing(SCHEMATICS / sheet["file"]) as drawing:
            texts = drawing.texts(1)
        for kind in ("resistor", "capacitor") if texts else ():
            boxes = [each["box"] for each in sheet["instances"] if each["label"].split("-")[0] == kind]
            matches = [Match("f", 1, kind, "match", 1, box, corners(box), 0, 1, False, 1) for box in boxes]
            found += [(kind[0].upper(), tag) for tag in tags(matches, texts)]
    assert all(re.fullmatch(rf"{letter}\d+", tag) for letter, tag in found if tag)
    assert sum(tag is not None for _, tag in found) > 0.95 * len(found) > 300


def test_an_untagged_symbol_does_not_take_a_neighbours_label():
    places = [100 * k for k in range(1, 9)]
    lights, labels = [match(x, symbol="light") for x in places], [text(f"L{x // 100}", x + 26, 100) for x in places]
    sensors = [match(x + (42 if x == 100 else 56), symbol="sensor") for x in places]
    assert tags(lights + sensors, labels) == [f"L{k}" for k in range(1, 9)] + [None] * 8
