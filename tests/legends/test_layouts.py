"""Legends in many layouts give their symbols, and report their other rows."""

from itertools import product

import numpy as np
import pymupdf
import pytest
from legend_sheets import NO_SYMBOLS, SYMBOLS, Pen, detector, draw_legend, mixed_rows, outlet, troffer, valve

from scip_spot import UsageError, read_legend
from scip_spot.drawings.reader import open_drawing
from scip_spot.symbols.cutouts import cut_out

WIDTHS = {name.replace("|", " "): width for name, (_, width) in SYMBOLS.items()}
PLAIN = [(name, draw) for name, (draw, _) in SYMBOLS.items()]


def names(legend):
    return [example.name for example in legend.examples]


def check(legend, sheet, zoom=1):
    assert names(legend) == [name for name in sheet.centres if name in WIDTHS]
    for example in legend.examples:
        x0, y0, x1, y1 = np.divide(example.box, zoom)
        assert ((x0 + x1) / 2, (y0 + y1) / 2) == pytest.approx(sheet.centres[example.name], abs=3.5), example.name
        assert x1 - x0 == pytest.approx(WIDTHS[example.name], abs=3), example.name
        assert not example.to_scale


LAYOUTS = list(product(["grid", "rough", "level", "frame", "none"], [1, 3], [True, False]))


@pytest.mark.parametrize(("rules", "columns", "picture_first"), LAYOUTS)
def test_each_row_is_a_symbol_or_is_skipped_with_its_reason(tmp_path, rules, columns, picture_first):
    seed = LAYOUTS.index((rules, columns, picture_first))
    sheet = draw_legend(mixed_rows(seed), rules, columns, picture_first, pitch=24 + seed % 3 * 5, seed=seed)
    legend = read_legend(sheet.save(tmp_path / "legend.pdf"), 1, sheet.box)
    check(legend, sheet)
    for name, (_, reason) in NO_SYMBOLS.items():
        assert [reason in row.reason for row in legend.skipped if name in row.text] == [True], name


@pytest.mark.parametrize("margin", [-4, 25])
def test_the_box_may_be_loose_or_cut_the_border(tmp_path, margin):
    sheet = draw_legend(PLAIN)
    box = tuple(np.add(sheet.box, (-margin, -margin, margin, margin)))
    check(read_legend(sheet.save(tmp_path / "legend.pdf"), 1, box), sheet)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_page_is_read_the_way_its_text_runs(tmp_path, rotation):
    sheet = draw_legend(PLAIN, "none", columns=2)
    page = sheet.document[0]
    page.set_rotation(rotation)
    legend = read_legend(sheet.save(tmp_path / "legend.pdf"), 1, tuple(pymupdf.Rect(sheet.box) * page.rotation_matrix))
    assert names(legend) == list(WIDTHS)
    for example in legend.examples:
        assert pymupdf.Point(sheet.centres[example.name]) * page.rotation_matrix in pymupdf.Rect(example.box)


def test_rules_and_neighbours_are_rubbed_out_even_where_they_touch(tmp_path):
    sheet = draw_legend(
        [(name, lambda pen: pen.circle(7.5)) for name in ("Ring one", "Ring two", "Ring six")], pitch=17
    )
    file = sheet.save(tmp_path / "legend.pdf")
    with open_drawing(file) as drawing:
        page = drawing.read(1)
    examples = read_legend(file, 1, sheet.box).examples
    assert len(examples) == 3
    for example in examples:
        y, x = np.nonzero(cut_out(example, page).picture < 128)
        assert (np.ptp(x) * 72 / 300, np.ptp(y) * 72 / 300) == pytest.approx((15.7, 15.5), abs=1.6)


def test_a_column_of_codes_is_part_of_the_name(tmp_path):
    def coded(pen):
        troffer(pen)
        pen.text("F1", (32, 0))

    sheet = draw_legend([("Recessed troffer", coded)], "none")
    assert names(read_legend(sheet.save(tmp_path / "legend.pdf"), 1)) == ["F1 Recessed troffer"]


def test_two_forms_in_one_row_are_two_examples(tmp_path):
    def both(pen):
        detector(Pen(pen.page, pen.centre.x - 16, pen.centre.y))
        outlet(Pen(pen.page, pen.centre.x + 16, pen.centre.y))

    sheet = draw_legend([("Alarm point", both), ("Gate valve", valve)])
    assert names(read_legend(sheet.save(tmp_path / "legend.pdf"), 1)) == ["Alarm point", "Alarm point", "Gate valve"]


def test_names_and_pictures_that_are_not_one_to_one_get_a_notice(tmp_path):
    rows = [("Light", troffer), ("Light", detector), ("Data", outlet), ("Voice", outlet), *[("Valve", valve)] * 2]
    legend = read_legend(draw_legend(rows).save(tmp_path / "legend.pdf"), 1)
    assert names(legend) == [name for name, _ in rows]
    assert len(legend.notices) == 2
    first, second = legend.notices
    assert "'Light' has 2 pictures that differ" in first and "'Data' and 'Voice' have the same picture" in second
    assert read_legend(draw_legend(PLAIN).save(tmp_path / "plain.pdf"), 1).notices == ()


def test_shx_comments_name_rows_whose_lettering_is_only_ink(tmp_path):
    sheet = draw_legend(PLAIN[:2], "none")
    document = pymupdf.open()
    page = document.new_page(width=sheet.document[0].rect.width, height=sheet.document[0].rect.height)
    page.insert_image(page.rect, pixmap=sheet.document[0].get_pixmap(dpi=300))
    for written, words in (("Smoke detector", "感烟探测器"), ("Data outlet (2 ports)", "数据插座")):
        comment = page.add_rect_annot(sheet.document[0].search_for(written)[0])
        comment.set_info(title="AutoCAD SHX Text", content=words)
    document.save(tmp_path / "shx.pdf")
    assert names(read_legend(tmp_path / "shx.pdf", 1, (30, 78, 220, 134))) == ["感烟探测器", "数据插座"]


@pytest.mark.parametrize(("rules", "dpi"), [("grid", 200), ("none", 300), ("rough", 300)])
def test_a_scan_is_named_by_ocr(tmp_path, rules, dpi):
    sheet = draw_legend(PLAIN, rules, columns=2)
    file, box = sheet.scan(tmp_path / "scan.png", dpi)
    legend = read_legend(file, 1, box)
    check(legend, sheet, dpi / 72)
    assert "OCR" in legend.notices[0]


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_scan_is_read(tmp_path, rotation):
    sheet = draw_legend(PLAIN)
    sheet.document[0].set_rotation(rotation)
    assert names(read_legend(sheet.scan(tmp_path / "scan.png", 300)[0], 1)) == list(WIDTHS)


def test_a_language_may_still_be_given(tmp_path):
    file, box = draw_legend(PLAIN).scan(tmp_path / "scan.png")
    assert names(read_legend(file, 1, box, language="deu")) == list(WIDTHS)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((0, 0, 25, 25), "holds no text"),
        ((105, 50, 220, 300), "no row with a symbol"),
        ((900, 0, 990, 90), "off the page"),
        ((90, 0, 10, 90), "not a box"),
    ],
)
def test_a_box_with_no_usable_row_is_refused(tmp_path, box, cause):
    with pytest.raises(UsageError, match=cause):
        read_legend(draw_legend(PLAIN).save(tmp_path / "legend.pdf"), 1, box)
