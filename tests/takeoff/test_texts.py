"""Every text of a match: modifiers, circuits, keynotes and bubbles, and the counts by them."""

import time

import pytest
from test_tags import match, text

from scip_spot import Text
from scip_spot.records import PageResult, Result, SymbolResult
from scip_spot.reports.csv import HEADER, is_bare_header, to_csv
from scip_spot.takeoff import counts
from scip_spot.takeoff.patterns import filter_page
from scip_spot.takeoff.tags import give_tags

PLACES = range(100, 1100, 100)


def texts_of(matches, texts):
    return [each.texts for each in give_tags(matches, texts)]


def framed(words, x, y):
    return Text(words, text(words, x, y).box, framed=True)


def result_of(matches, **more):
    symbols = tuple(SymbolResult(name, None, None) for name in dict.fromkeys(each.symbol for each in matches))
    return Result(symbols, (PageResult("f", 1, True, matches, has_text=True),), (), **more)


@pytest.fixture
def lights():
    """Types A, B, A and so on, each with the switch leg b, and the first a night light."""
    texts = [text("AB"[k % 2], x + 15, 94) for k, x in enumerate(PLACES)] + [text("b", x + 15, 106) for x in PLACES]
    return give_tags(list(map(match, PLACES)), [*texts, text("NL", 84, 100)])


@pytest.mark.parametrize("circuit", ["A-12", "12", "1,3"])
@pytest.mark.parametrize("modifier", ["GFI", "G", "WP/GFI", '+48"', "(E)"])
def test_a_modifier_on_one_copy_is_kept_beside_its_circuit(circuit, modifier):
    texts = [*(text(circuit, x + 22, 105) for x in PLACES), text(modifier, 122, 96)]
    first, *rest = give_tags(list(map(match, PLACES)), texts)
    assert (first.tag, first.texts) == (circuit, (circuit, modifier))
    assert {(each.tag, each.texts) for each in rest} == {(circuit, (circuit,))}


def test_the_type_letter_comes_before_the_leg_and_the_rare_mark(lights):
    assert [(each.tag, each.texts) for each in lights[:2]] == [("A", ("A", "b", "NL")), ("B", ("B", "b"))]


def test_a_filter_fits_any_text_but_no_capital_fits_a_leg(lights):
    page = PageResult("f", 1, True, lights, has_text=True)
    found = {pattern: len(filter_page(page, [pattern]).matches) for pattern in ("nl", "A", "B", "b")}
    assert found == {"nl": 1, "A": 5, "B": 5, "b": 10}


def test_totals_count_a_match_once(lights):
    def pairs(shares):
        return [(share.group, share.counted) for share in shares]

    assert pairs(counts.by_tag(result_of(lights))) == [("A", 5), ("B", 5)]
    assert pairs(counts.by_tag(result_of(lights, splits=("NL", "A", "b")))) == [("NL", 1), ("A", 4), ("b", 5)]
    assert pairs(counts.by_text(result_of(lights))) == [("A", 5), ("B", 5), ("b", 10), ("NL", 1)]


def test_the_csv_lists_the_texts_and_an_older_empty_one_is_still_ours(lights):
    assert b",A; b; NL," in to_csv(result_of(lights))
    assert is_bare_header(HEADER.replace(b"texts,", b"")) and not is_bare_header(HEADER.replace(b"texts", b"price"))


def test_a_modifier_goes_to_the_nearer_match_alone():
    assert texts_of([match(100), match(138)], [text("WP", 117, 100)]) == [("WP",), ()]


def test_room_names_and_a_neighbours_labels_belong_to_no_match():
    others = [text("L1", 200, 115), *(text(f"L{k}", 50 * k, 300) for k in range(2, 9))]
    assert texts_of(list(map(match, PLACES)), [text("KITCHEN", 100, 84), *others]) == [()] * 10


def test_a_keynote_is_no_text_of_another_symbol():
    matches = list(map(match, PLACES))
    assert texts_of(matches, [framed("11", x + 18, 100) for x in PLACES]) == [()] * 10
    assert texts_of(matches, [framed("K1", x + 18, 100) for x in PLACES[:3]]) == [()] * 10
    assert texts_of(matches, [framed(f"D{x}", x + 20, 100) for x in PLACES]) == [(f"D{x}",) for x in PLACES]
    assert texts_of([match(100), match(122, symbol="note", side=14)], [framed("7", 122, 100)]) == [(), ("7",)]


def test_a_bubble_lends_its_text_to_the_device_that_it_calls_out():
    bubbles = [match(x + 40, symbol="bubble", side=28) for x in PLACES[:3]]
    texts = [each for x in PLACES[:3] for each in (text("F", x + 40, 95), text(str(x), x + 40, 105))]
    sensors = [match(x + 75, symbol="sensor") for x in PLACES[2:6]]
    found = give_tags([*bubbles, *(match(x, symbol="diffuser") for x in PLACES[:3]), *sensors], texts)
    assert [each.texts for each in found] == [(f"F-{x}", "F", str(x)) for x in PLACES[:3]] * 2 + [()] * 4
    assert [each.tag for each in found[3:]] == [None] * 7


def test_a_gang_shares_its_label():
    matches = [*map(match, PLACES[:4]), match(121)]
    assert texts_of(matches, [text("S2", x + 8, 84) for x in PLACES[:4]]) == [("S2",)] * 5


def test_time_grows_in_line_with_the_matches():
    def seconds(count):
        places = [(60 * (k % 50), 60 * (k // 50)) for k in range(count)]
        lines = (("A-1", 0), ("GFI", -9), ("a", 9))
        texts = [text(words, x + 18, y + down) for x, y in places for words, down in lines]
        start = time.process_time()
        assert set(texts_of([match(*place) for place in places], texts)) == {("A-1", "GFI", "a")}
        return time.process_time() - start

    assert seconds(4000) < 25 * seconds(400)
