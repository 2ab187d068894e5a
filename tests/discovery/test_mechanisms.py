"""Each way of finding or joining a group, on a drawing made to need it."""

import json

import numpy as np
import pymupdf
import pytest

import scip_spot
from scip_spot.discovery.boxes import centres
from scip_spot.discovery.choosing import _holds
from scip_spot.discovery.claims import Claim
from scip_spot.discovery.leftovers import left_over
from scip_spot.discovery.lettering import Lettering
from scip_spot.discovery.merging import merges
from scip_spot.discovery.pieces import cuts_of
from scip_spot.discovery.runs import cuts_of_runs
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import open_drawing
from scip_spot.records import Match, PageResult, Text
from scip_spot.spotting.geometry.separations import ALL_INK

PLACES = [(40 + 55 * k, 50 + 17 * k) for k in range(5)]
BLANK = Page("plan", 1, np.zeros((9, 9), np.uint8), (1, 1), None)


def save(tmp_path, draw, rotation=0):
    document = pymupdf.open()
    page = document.new_page(width=320, height=180)
    draw(page)
    page.set_rotation(rotation)
    document.save(tmp_path / "plan.pdf")
    return str(tmp_path / "plan.pdf")


def on_curved_ducts(page):
    """An open symbol, which has no body, with a duct through it that is no straight wire."""
    random = np.random.default_rng(1)
    for x, y in PLACES:
        page.draw_polyline([(x - 7, y - 6), (x, y + 6), (x + 7, y - 6)], width=0.6, closePath=False)
        page.draw_line((x, y - 6), (x, y + 6), width=0.6)
        page.draw_line((x - 7, y + 6), (x + 7, y + 6), width=0.6)
        a, b = random.uniform(12, 25, (2, 2))
        page.draw_curve((x - a[0], y - a[1] - 15), (x - 4, y + 2), (x + b[0], y + b[1] + 15), width=0.6)


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_run_is_free_of_the_duct_drawn_through_it(rotation, tmp_path):
    with open_drawing(save(tmp_path, on_curved_ducts, rotation)) as drawing:
        page = drawing.read(1)
    (cut,) = cuts_of_runs(page, page.strokes, [ALL_INK])
    expected = [(180 - y, x) for x, y in PLACES] if rotation else PLACES
    assert np.allclose(centres(cut.boxes) / page.px_per_unit, expected, atol=0.5)
    assert np.allclose(np.sort(cut.boxes[:, 2:] - cut.boxes[:, :2]) / page.px_per_unit, (12.6, 14.6), atol=0.6)


def test_a_symbol_that_always_touches_a_duct_is_discovered(tmp_path):
    group = scip_spot.discover(save(tmp_path, on_curved_ducts), jobs=1).groups[0]
    assert np.allclose(centres(np.array([match.box for match in group.matches])), PLACES, atol=1.5)


def test_a_row_of_like_devices_is_not_lettering(tmp_path):
    def draw(page):
        for k in range(5):
            page.draw_circle((40 + 12 * k, 40), 5, width=0.6)
        page.insert_text((35, 100), "PANEL", fontsize=12)

    with open_drawing(save(tmp_path, draw)) as drawing:
        read = drawing.read(1)
    scan = Page("scan", 1, read.ink, read.px_per_unit, 300)
    whole, *_ = cuts_of(scan, ALL_INK)
    is_letter, is_word = Lettering(scan, [whole]).holds(whole), whole.boxes[:, 1] > 300
    assert (is_word.sum(), (~is_word).sum()) == (5, 5)
    assert is_letter.tolist() == is_word.tolist()


def test_pieces_keep_their_places_across_blank_bands():
    ink = np.zeros((1500, 2000), np.uint8)
    ink[300:340, 500:530] = ink[1200:1220, 1700:1750] = 255
    whole, *_ = cuts_of(Page("plan", 1, ink, (1, 1), None), ALL_INK)
    assert sorted(whole.boxes.tolist()) == [[500, 300, 530, 340], [1700, 1200, 1750, 1220]]


def squares(places, side=20):
    return np.reshape([(100 * k - side / 2, -side / 2, 100 * k + side / 2, side / 2) for k in places], (-1, 4))


def claim(places, likeness=4.0, pieces=(), relatives=(), side=20, contour=100):
    likenesses = np.full(len(places), likeness)
    return Claim(squares(places, side), likenesses, squares(relatives), squares(pieces, side), side, side, contour)


@pytest.mark.parametrize(("likeness", "merged"), [(4.0, {1: 0}), (1.0, {})])
def test_examples_are_one_device_if_both_are_sure_of_the_same_places(likeness, merged):
    assert merges({0: claim(range(5)), 1: claim(range(2, 9), likeness), 2: claim(range(20, 25))}, BLANK) == merged


@pytest.mark.parametrize(("words", "merged"), [("111223", {1: 0}), ("SSSTTH", {})])
def test_frames_are_one_device_if_their_numbers_differ_but_not_their_letters(words, merged):
    texts = tuple(Text(word, tuple(box)) for word, box in zip(words, squares(range(6), 8), strict=True))
    claims = {0: claim(range(3), relatives=range(3, 6)), 1: claim(range(3, 6), relatives=range(3))}
    assert merges(claims, Page("plan", 1, BLANK.ink, (1, 1), None, texts)) == merged


def test_a_whole_gives_way_only_to_a_bulky_part_that_was_cut_out_as_often():
    whole = claim(range(4), pieces=range(4), side=40)
    assert _holds(whole, claim(range(8), pieces=range(8), contour=60))
    assert not _holds(whole, claim(range(8), pieces=range(2), contour=60))
    assert not _holds(whole, claim(range(8), pieces=range(8), contour=20))
    assert not _holds(whole, claim(range(40), pieces=range(20, 40), contour=60))


def test_an_example_found_twice_on_each_device_is_a_fragment():
    doubled = [k + aside for k in range(4) for aside in (0, 0.1)]
    assert claim(doubled, pieces=[0, 1]).is_fragment
    assert not claim(doubled, pieces=doubled).is_fragment
    assert not claim(range(8), pieces=[0, 1]).is_fragment


def matches(symbol, places, score, decision=None):
    boxes = map(tuple, squares(places).tolist())
    return [Match("plan", 1, symbol, "match", score, box, (), 0, 1, False, 1, decision=decision) for box in boxes]


@pytest.mark.parametrize(
    ("places", "score", "decision", "count"),
    [
        (range(3, 9), 0.99, None, 6),
        (range(9), 0.99, None, 3),
        (range(3, 9), 0.6, None, 3),
        (range(3, 9), 1, "accepted", 3),
    ],
    ids=["mistaken", "the same symbol", "less sure", "accepted"],
)
def test_what_a_symbol_took_by_mistake_is_left_over(places, score, decision, count):
    counted = matches("lamp", range(3), 1.0) + matches("lamp", range(3, 6), 0.7, decision)
    assert len(left_over([(matches("1", places, score), [PageResult("plan", 1, True, tuple(counted))])])) == count


def test_a_merged_group_is_saved_with_all_its_examples(tmp_path, monkeypatch):
    def draw(page):
        for x, y in PLACES:
            page.draw_circle((x, y - 25), 6, width=0.6)
            page.draw_line((x - 6, y - 25), (x + 6, y - 25), width=0.6)
            page.draw_polyline([(x - 7, y + 31), (x, y + 19), (x + 7, y + 31)], width=0.6, closePath=True)

    monkeypatch.setattr(
        "scip_spot.discovery.choosing.merges", lambda claims, _: dict.fromkeys([*claims][1:], min(claims))
    )
    found = scip_spot.discover(save(tmp_path, draw), folder=tmp_path / "found", json=tmp_path / "out.json", jobs=1)
    (group,) = found.groups
    assert sorted(match.example for match in group.matches) == [1] * 5 + [2] * 5
    assert [each.name for each in scip_spot.read_symbols(tmp_path / "found").examples] == [group.name] * 2
    assert len(json.loads((tmp_path / "out.json").read_text())["groups"][0]["further_examples"]) == 1
