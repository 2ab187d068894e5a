"""Parts of a PDF page drawn again, from the short lists of nested cells."""

import numpy as np
import pymupdf
import pytest

from scip_spot.drawings.hues import part_colours
from scip_spot.drawings.pdf_canvas import Canvas
from scip_spot.drawings.pdf_cells import Cells
from scip_spot.drawings.reader import open_drawing


@pytest.fixture(scope="module")
def sheet():
    document, random = pymupdf.open(), np.random.default_rng(0)
    shape = document.new_page(width=700, height=600).new_shape()
    for start in random.uniform(0, 700, (3000, 2)):
        shape.draw_line(tuple(start), tuple(start + random.uniform(-40, 40, 2)))
        shape.finish(color=tuple(random.random(3)), width=random.uniform(0, 2))
    shape.commit()
    return document


@pytest.mark.parametrize("side", [15.9, 63.9, 255.9, 300])
@pytest.mark.parametrize("centre", [(511.9, 511.9), (512, 128), (96, 159.9), (2, 598)])
def test_a_cell_s_list_draws_what_the_whole_list_does(sheet, centre, side):
    content, clip = sheet[0].get_displaylist(), pymupdf.Rect(centre, centre) + pymupdf.Rect(-1, -1, 1, 1) * side / 2
    whole = content.get_pixmap(matrix=pymupdf.Matrix(3, 3), clip=clip)
    rgb, x, y = Canvas().draw(Cells(content).list_for(clip), 3, clip)
    assert (rgb.tobytes(), x, y) == (whole.samples, whole.x, whole.y)


def test_a_window_off_the_page_is_paper(sheet, tmp_path):
    sheet.save(tmp_path / "sheet.pdf")
    with open_drawing(tmp_path / "sheet.pdf") as drawing:
        drawn = drawing.read(1, 72).magnifier.draw(2, (-90, -60, -50, -30), 1)
    np.testing.assert_array_equal(drawn, np.zeros((2, 30, 40)))


@pytest.mark.parametrize("rows", [1, 40], ids=["few", "many"])
def test_hues_are_the_same_however_many_pixels_have_one(rows):
    rgb = np.full((50, 4, 3), 255, np.uint8)
    rgb[:rows] = (255, 0, 0), (0, 200, 0), (10, 10, 255), (90, 90, 90)
    darkest, hues = np.zeros((2, 50, 4), np.uint8)
    part_colours(rgb, darkest, hues)
    assert hues.tolist() == [[1, 61, 121, 0]] * rows + [[0] * 4] * (50 - rows)
    np.testing.assert_array_equal(darkest, rgb.min(axis=2))
