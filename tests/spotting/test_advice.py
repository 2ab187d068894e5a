"""When little is found the result says why, and otherwise it says nothing."""

import numpy as np
import pytest
from draughting import BARS, MOTOR_VALVE, PUMP, SWITCH, VALVE, Sheet, alone, search

import scip_spot
from scip_spot import Attempt, Example, Match, PageResult, Settings
from scip_spot.drawings.reader import open_drawing
from scip_spot.spotting.explain.advice import advise
from scip_spot.spotting.prepare.exemplars import Symbol, make_exemplar


def kinds(result):
    return {advice.kind: advice.message for advice in result.advice}


def test_a_healthy_search_gets_no_advice():
    sheet = Sheet(60)
    examples = [sheet.scatter(shape, 4)[0] for shape in (PUMP, VALVE, MOTOR_VALVE)]
    assert search(sheet.image(), *examples).advice == ()


def test_an_example_with_no_other_match():
    sheet = Sheet(61)
    pump = sheet.put(PUMP)
    assert "only_example" in kinds(search(sheet.image(), pump))


def test_a_symbol_that_is_not_there_and_the_flags_that_may_hide_it():
    sheet = Sheet(62)
    sheet.scatter(VALVE, 3)
    result = scip_spot.find(sheet.image(), [Example("pump", alone(PUMP).image())], settings=Settings(mirror=False))
    assert "--no-mirror" in kinds(result)["nothing_found"]


def test_a_blank_page_is_named_and_no_symbol_is_blamed():
    result = scip_spot.find(np.full((300, 300), 255, np.uint8), [Example("pump", alone(PUMP).image())])
    assert list(kinds(result)) == ["blank_page"]
    assert "array-1 page 1" in result.advice[0].message


def test_matches_at_the_greatest_size_suggest_a_wider_search():
    sheet = Sheet(63, columns=2, rows=2, pitch=240)
    example = sheet.put(PUMP)
    sheet.scatter(PUMP, 2, scale=2.05)
    assert "--sizes 0.25-4" in kinds(search(sheet.image(), example))["size_limit"]


def test_matches_at_the_one_size_asked_for_get_no_advice():
    sheet = Sheet(64)
    example = sheet.scatter(PUMP, 3)[0]
    assert search(sheet.image(), example, sizes=(1, 1)).advice == ()


def test_sizes_too_small_to_search_are_not_reported_as_searched():
    sheet = alone(PUMP)
    none, some = (search(sheet.image(), *sheet.placed, sizes=(0.02, greatest)) for greatest in (0.05, 1))
    assert (none.symbols[0].sizes, list(kinds(none))) == (None, ["too_small"])
    assert some.symbols[0].sizes == pytest.approx((0.15, 1), abs=0.02)
    assert "too_small" in kinds(some)


def test_a_box_is_searched_more_widely_in_another_file_with_no_dpi():
    sheet = Sheet(66, columns=2, rows=1, pitch=200)
    sheet.scatter(PUMP, 2)
    home, other = sheet.image(), alone(PUMP, pitch=210).image()
    result = scip_spot.find([home, other], [Example("pump", home, box=sheet.placed[0].box())])
    assert [page.attempts[0].sizes for page in result.pages] == [(0.5, 2), (0.25, 4)]
    assert result.symbols[0].sizes == (0.25, 4)


@pytest.mark.parametrize(("shape", "scale", "kind"), [(SWITCH, 0.17, "small_example"), (BARS, 1, "plain_example")])
def test_an_example_that_cannot_be_trusted(shape, scale, kind):
    sheet = alone(shape, scale=scale, pen=1)
    assert kind in kinds(search(sheet.image(), *sheet.placed))


def test_a_look_alike_that_is_the_symbol_itself():
    sheet = Sheet(65)
    first, second, *_ = sheet.scatter(PUMP, 12)
    image = sheet.image()
    pump, look_alike = Example("pump", image, box=first.box()), Example("", image, box=second.box())
    assert "a look-alike" in kinds(scip_spot.find(image, [pump], look_alikes=[look_alike]))["tied"]


def test_mostly_doubtful_matches_are_put_down_to_their_commonest_fault():
    image = alone(PUMP).image()
    symbol = Symbol("pump", (make_exemplar(Example("pump", image), open_drawing(image).read(1), 0),))
    matches = [Match("a", 1, "pump", s, 0.5, (0, 0, 9, 9), (), 0, 1, False, 1) for s in ["match"] + ["doubtful"] * 3]
    attempt = Attempt("pump", (0.5, 2), near_misses=("odd size", "extra ink", "extra ink"))
    (advice,) = advise([symbol], [PageResult("a", 1, True, tuple(matches), attempts=(attempt,))], Settings())
    assert advice.kind == "mostly_doubtful"
    assert "extra ink" in advice.message
