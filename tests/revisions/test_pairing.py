"""Which sheets are paired."""

from dataclasses import replace

import pymupdf
from revising import USUAL, compared, edited, write

from scip_spot import SheetName
from scip_spot.drawings.reader import open_drawing
from scip_spot.revisions import pairing
from scip_spot.revisions.sketches import make_sketch


def pages(comparison):
    return [(pair.old and pair.old.page, pair.new and pair.new.page, pair.outcome) for pair in comparison.sheets]


def test_sheets_may_be_inserted_removed_and_reordered(tmp_path):
    sheets = [{"puts": USUAL[k : k + 2], "plan": k} for k in range(4)]
    comparison = compared(tmp_path, sheets[:3], [sheets[2], sheets[3], sheets[0]])
    assert pages(comparison) == [
        (3, 1, "compared"),
        (None, 2, "no partner"),
        (1, 3, "compared"),
        (2, None, "no partner"),
    ]
    assert comparison.changes == ()
    numbers = [(each.old, each.old_not_compared, each.new_not_compared) for each in comparison.quantities]
    assert numbers == [(2, 0, 1), (1, 1, 1), (1, 1, 0)]


def test_sheets_that_share_only_a_title_block_are_not_compared(tmp_path):
    comparison = compared(tmp_path, [{"puts": USUAL[:2], "plan": 1}], [{"puts": USUAL[6:9], "plan": 2}])
    assert pages(comparison) == [(1, 1, "not aligned")]
    assert comparison.changes == ()


def test_blank_sheets_are_paired(tmp_path):
    with pymupdf.open() as document:
        document.new_page()
        document.save(tmp_path / "blank.pdf")
    old, new = sketches(tmp_path / "blank.pdf"), sketches(tmp_path / "blank.pdf")
    assert len(pairing.pair_sheets(old, new, lambda sketch: None).overlays) == 1


def test_typical_floors_are_told_apart_by_ink_with_few_overlays(tmp_path, monkeypatch):
    """The floors differ only in their titles, the text is not live, and each has been revised."""
    titles, order = ["ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT"], [5, 2, 7, 0, 3, 6, 1, 4]
    old = write(tmp_path / "old.pdf", *({"puts": USUAL, "title": title} for title in titles))
    new = write(tmp_path / "new.pdf", *({"puts": edited({k: None}), "title": titles[k]} for k in order))
    tried, align = [], pairing.align
    monkeypatch.setattr(pairing, "align", lambda *pair: tried.append(pair) or align(*pair))
    sides = ([replace(sketch, words=frozenset()) for sketch in sketches(file)] for file in (old, new))
    overlays = pairing.pair_sheets(*sides, lambda sketch: None).overlays
    assert [overlay.old.name.page - 1 for overlay in overlays] == order
    assert len(tried) <= 4 * len(order)


def sketches(file):
    with open_drawing(file) as drawing:
        return [make_sketch(drawing, SheetName(str(file), k + 1)) for k in range(drawing.page_count)]
