"""Rows whose pictures are crammed, framed closely, or printed very small."""

import pymupdf
import pytest
from legend_sheets import detector, draw_legend, outlet, sensor

import scip_spot

OTHERS = [("Smoke detector", detector), ("Data outlet", outlet), ("Motion sensor", sensor)]


def three_lights(pen):
    pen.circle(6, (-15, 0))
    pen.box(6, 6)
    pen.line((9, 6), (21, 6), (15, -6), closePath=True)


def three_spots(pen):
    for x in (-15, 0, 15):
        pen.circle(6, (x, 0))


def widths(legend, name):
    return [example.box[2] - example.box[0] for example in legend.examples if example.name == name]


@pytest.mark.parametrize("scale", [1, 0.15])
@pytest.mark.parametrize(("draw", "wanted"), [(three_lights, [13] * 3), (three_spots, [43])])
def test_close_figures_are_forms_only_if_they_differ(draw, wanted, scale, tmp_path):
    sheet, document = draw_legend([("Ceiling lights", draw), *OTHERS]), pymupdf.open()
    document.new_page().show_pdf_page(sheet.document[0].rect * scale, sheet.document)
    document.save(tmp_path / "legend.pdf")
    legend = scip_spot.read_legend(tmp_path / "legend.pdf", 1, tuple(side * scale for side in sheet.box))
    assert widths(legend, "Ceiling lights") == pytest.approx([width * scale for width in wanted], abs=1)
    assert len(legend.examples) == len(wanted) + 3


def test_a_frame_close_round_letters_is_a_picture(tmp_path):
    sheet = draw_legend([("Intercom", lambda pen: (pen.box(6, 5.5), pen.text("I/C", size=8))), *OTHERS])
    legend = scip_spot.read_legend(sheet.save(tmp_path / "legend.pdf"), 1, sheet.box)
    assert widths(legend, "Intercom") == pytest.approx([13.5], abs=1)
