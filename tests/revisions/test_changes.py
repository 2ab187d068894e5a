"""Which differences between two lists of matches are changes, and of what kind."""

from dataclasses import replace

import pymupdf
from revising import USUAL, Put, compared, edited, found, told, write

import scip_spot


def numbers(comparison, *fields):
    return {each.symbol: tuple(getattr(each, field) for field in fields) for each in comparison.quantities}


def test_each_kind_of_change_is_told_and_counted(tmp_path):
    edits = {0: None, 1: {"turn": 90}, 5: {"at": 215 + 190j}, 6: {"name": "valve"}, 9: {"turn": 90}}
    comparison = compared(tmp_path, [USUAL], [edited(edits, Put("lamp", 430 + 360j))])
    assert told(comparison) == {
        ("removed", "match", "lamp", 90 + 90j),
        ("moved", "match", "flag", 185 + 90j),
        ("moved", "match", "valve", 215 + 190j),
        ("replaced", "match", "valve", 280 + 185j),
        ("added", "match", "lamp", 430 + 360j),
    }
    assert [each.old_symbol for each in comparison.changes if each.kind == "replaced"] == ["lamp"]
    assert numbers(comparison, "old", "new", "moved") == {"lamp": (4, 3, 0), "flag": (4, 4, 1), "valve": (4, 5, 1)}


def test_the_same_ink_is_no_change_whatever_the_searches_say(tmp_path):
    old = edited({0: {"seen": None}, 1: {"seen": "doubtful"}, 2: {"called": "lamp", "seen": "doubtful"}})
    new = edited({3: {"seen": None}, 4: {"seen": "doubtful"}, 5: {"called": "flag", "seen": "doubtful"}})
    comparison = compared(tmp_path, [old], [new])
    assert comparison.changes == ()
    assert set(numbers(comparison, "old", "new").values()) == {(4, 4)}


def test_a_reviewed_result_decides_what_counts(tmp_path):
    comparison = compared(tmp_path, [USUAL], [edited({0: {"seen": None}})], reviewed=True)
    assert comparison.changes == ()
    assert numbers(comparison, "old", "new")["lamp"] == (3, 3)


def test_a_doubtful_change_alters_no_quantity(tmp_path):
    scribbles = [Put("flag", 90 + 90j, turn, seen=None) for turn in (0, 90, 180)]
    new = edited({0: {"seen": None}}, *scribbles, Put("flag", 430 + 360j, seen="doubtful"))
    comparison = compared(tmp_path, [USUAL], [new])
    assert told(comparison) == {("removed", "doubtful", "lamp", 90 + 90j), ("added", "doubtful", "flag", 430 + 360j)}
    assert numbers(comparison, "old", "new", "doubtful") == {"lamp": (4, 4, 1), "flag": (4, 4, 1), "valve": (4, 4, 0)}


def test_a_change_that_a_search_missed_is_found_in_the_ink(tmp_path):
    new = edited({0: None}, Put("flag", 430 + 360j, 90, seen=None))
    assert told(compared(tmp_path, [edited({0: {"seen": None}})], [new])) == {
        ("removed", "match", "lamp", 90 + 90j),
        ("added", "match", "flag", 430 + 360j),
    }


def test_a_far_move_needs_a_tag_of_its_own(tmp_path):
    tags = {0: {"tag": "L1"}, 1: {"tag": "F"}, 4: {"tag": "F"}}
    far = tags | {0: {"tag": "L1", "at": 430 + 360j}, 1: {"tag": "F", "at": 100 + 365j}}
    assert told(compared(tmp_path, [edited(tags)], [edited(far)])) == {
        ("moved", "match", "lamp", 430 + 360j),
        ("removed", "match", "flag", 185 + 90j),
        ("added", "match", "flag", 100 + 365j),
    }


def test_symbols_that_went_far_together_have_moved(tmp_path):
    new = edited({k: {"at": USUAL[k].at + 20 + 275j} for k in range(3)})
    assert told(compared(tmp_path, [USUAL], [new])) == {("moved", "match", put.name, put.at) for put in new[:3]}


def test_a_plan_may_move_while_the_border_and_its_legend_stay(tmp_path):
    shift, key = 21 + 13j, Put("lamp", 545 + 355j)
    new = {"puts": edited({4: None}, replace(key, at=key.at - shift)), "shift": shift}
    assert told(compared(tmp_path, [[*USUAL, key]], [new])) == {("removed", "match", "flag", USUAL[4].at + shift)}


def test_what_one_sheet_excludes_is_left_out_of_both(tmp_path):
    old, new = write(tmp_path / "old.pdf", USUAL), write(tmp_path / "new.pdf", USUAL)
    legend = scip_spot.Zone("legend", [(70, 70), (110, 70), (110, 110), (70, 110)], old, 1, excluded=True)
    before = replace(found(old, USUAL[1:]), zones=(legend,))
    comparison = scip_spot.compare_results(old, new, before, found(new, USUAL))
    assert comparison.changes == ()
    assert numbers(comparison, "old", "new")["lamp"] == (3, 3)


def test_symbols_cut_off_the_new_page_are_not_removed(tmp_path):
    old, new = write(tmp_path / "old.pdf", USUAL), str(tmp_path / "new.pdf")
    with pymupdf.open(old) as document:
        document[0].set_cropbox(pymupdf.Rect(0, 0, 600, 260))
        document.save(new)
    comparison = scip_spot.compare_results(old, new, found(old, USUAL), found(new, USUAL[:8]))
    assert comparison.changes == ()
    assert sum(each.old_not_compared for each in comparison.quantities) == 4
    assert [advice.kind for advice in comparison.advice] == ["cropped"]


def test_a_doubtful_move_hides_no_quantity(tmp_path):
    """Beside two of five new lamps, the old search took a valve that has since gone for a doubtful lamp."""
    mistaken = [Put("valve", at, called="lamp", seen="doubtful") for at in (430 + 330j, 130 + 330j)]
    lamps = [Put("lamp", at) for at in (430 + 365j, 135 + 365j, 230 + 360j, 330 + 365j, 450 + 140j)]
    more = compared(tmp_path, [[*USUAL, *mistaken]], [[*USUAL, *lamps]])
    assert numbers(more, "old", "new", "added", "moved")["lamp"] == (4, 9, 5, 0)
    fewer = compared(tmp_path, [[*USUAL, *lamps]], [[*USUAL, *mistaken]])
    assert numbers(fewer, "old", "new", "removed", "moved")["lamp"] == (9, 4, 5, 0)


def test_a_doubtful_replacement_hides_no_quantity(tmp_path):
    comparison = compared(tmp_path, [edited({1: {"seen": "doubtful"}})], [edited({1: {"name": "lamp"}})])
    assert told(comparison) == {("added", "match", "lamp", 185 + 90j), ("removed", "doubtful", "flag", 185 + 90j)}


def test_a_nudged_symbol_is_one_symbol_however_doubtful(tmp_path):
    comparison = compared(tmp_path, [USUAL], [edited({0: {"at": 95 + 93j, "seen": "doubtful"}})])
    assert told(comparison) == {("moved", "doubtful", "lamp", 95 + 93j)}
    assert numbers(comparison, "old", "new")["lamp"] == (4, 4)
