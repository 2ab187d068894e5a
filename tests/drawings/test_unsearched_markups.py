"""Markups are not searched, and a run says so."""

import pymupdf
import pytest

import scip_spot
from scip_spot import Example
from scip_spot.drawings.reader import open_drawing
from scip_spot.store.arrays import pack, pack_page, unpack, unpack_page

RECT = pymupdf.Rect(100, 20, 160, 50)


@pytest.fixture
def plan(tmp_path):
    """Page 1 has only annotations that call for no advice, and page 2 two stamps and some ink."""
    document = pymupdf.open()
    for _ in range(2):
        page = document.new_page(width=200, height=120)
        page.draw_polyline([(20, 50), (20, 20), (44, 28), (20, 36), (34, 50)])
    page = document[0]
    page.insert_link({"kind": pymupdf.LINK_GOTO, "from": RECT, "page": 1})
    page.add_text_annot((10, 90), "Check this").set_popup(RECT)
    for flag in (pymupdf.PDF_ANNOT_IS_HIDDEN, pymupdf.PDF_ANNOT_IS_NO_VIEW):
        page.add_stamp_annot(RECT).set_flags(flag)
    off = document.add_ocg("Off", on=False)
    page.add_stamp_annot(RECT).set_oc(off)
    comment = page.add_rect_annot(RECT)
    comment.set_info(title="AutoCAD SHX Text", content="PUMP")
    comment.set_oc(off)
    page.add_rect_annot((400, 20, 460, 50))
    for author in ("AutoCAD SHX Text", "scip-spot"):
        page.add_rect_annot(RECT).set_info(title=author)
    document.xref_set_key(page.add_rect_annot(RECT).xref, "NM", "(scip-spot-1)")
    page = document[1]
    for _ in range(2):
        page.add_stamp_annot(RECT)
    page.add_ink_annot([[(100, 80), (120, 100), (140, 80)]])
    document.save(tmp_path / "plan.pdf")
    return str(tmp_path / "plan.pdf")


def test_only_visible_markups_that_draw_something_are_noted(plan):
    with open_drawing(plan, None) as drawing:
        assert [drawing.read(number).markups for number in (1, 2)] == [(), ("stamp", "stamp", "ink drawing")]
        assert drawing.texts(1) == ()


def test_a_page_stored_without_them_still_opens(plan):
    with open_drawing(plan, None) as drawing:
        arrays = unpack(pack_page(drawing.read(2)))
    assert len(unpack_page(pack(arrays), plan, 2, lambda: None).markups) == 3
    del arrays["markups"]
    assert unpack_page(pack(arrays), plan, 2, lambda: None).markups == ()


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_run_gives_one_line_of_advice(plan, is_stored, tmp_path):
    examples = [Example("flag", plan, box=(17, 17, 47, 53))]
    if is_stored:
        scip_spot.index(plan, tmp_path / "store", jobs=1)
    result = scip_spot.find(
        () if is_stored else plan, examples, store=tmp_path / "store" if is_stored else None, jobs=1
    )
    (message,) = [advice.message for advice in result.advice if advice.kind == "markups"]
    assert "plan.pdf page 2 were not searched (2 stamps, 1 ink drawing)" in message
    assert "markups" in message and "flatten" in message and "page 1" not in message
