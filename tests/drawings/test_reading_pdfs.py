import re
import sys

import numpy as np
import pymupdf
import pytest

from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError


def plan():
    document = pymupdf.open()
    page = document.new_page(width=200.3, height=144.1)
    for x in range(20, 180, 4):
        page.draw_circle((x, 70), 15 + x / 9)
    return document


def ink_of(tmp_path, data, password=None):
    (tmp_path / "plan.pdf").write_bytes(data)
    with open_drawing(tmp_path / "plan.pdf", password) as drawing:
        return drawing.read(1).ink


def test_page_units_and_resolution(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=144, height=72)
    page.draw_rect((12, 24, 36, 48), fill=0, color=None)
    page.set_rotation(90)
    document.xref_set_key(page.xref, "UserUnit", "2")
    document.save(tmp_path / "plan.pdf")
    with open_drawing(tmp_path / "plan.pdf") as drawing:
        assert (drawing.page_count, drawing.page_size(1)) == (1, (144, 288))
        assert drawing.read(1).ink.shape == (1200, 600)
        read = drawing.read(1, dpi=144)
    rows, columns = np.nonzero(read.ink)
    assert (read.dpi, read.px_per_unit) == (144, (2, 2))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == (96, 48, 191, 143)


def test_hairlines_and_colours_are_dark_and_annotations_are_not_ink(tmp_path):
    document = plan()
    page = document[0]
    page.draw_line((0, 6), (200, 6), width=0.01)
    page.draw_line((0, 12), (200, 12), color=(1, 1, 0))
    page.add_rect_annot((10, 125, 100, 140))
    ink = ink_of(tmp_path, document.tobytes())
    assert ink[22:28, 400].max() > 180
    assert ink[50, 400] == 255
    assert not ink[500:].any()
    assert pymupdf.TOOLS.show_aa_level()["graphics_min_line_width"] == 0


def test_strips_leave_no_seam(tmp_path, monkeypatch):
    whole = ink_of(tmp_path, plan().tobytes())
    monkeypatch.setattr("scip_spot.drawings.pdf._STRIP_PIXELS", 30_000)
    assert np.abs(ink_of(tmp_path, plan().tobytes()).astype(int) - whole).max() < 64


def test_passwords(tmp_path):
    clean = ink_of(tmp_path, plan().tobytes())
    lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    assert np.array_equal(ink_of(tmp_path, plan().tobytes(**lock), "for another file"), clean)
    locked = plan().tobytes(user_pw="user", **lock)
    assert np.array_equal(ink_of(tmp_path, locked, "user"), clean)
    with pytest.raises(DrawingError, match="needs a password"):
        ink_of(tmp_path, locked)
    with pytest.raises(DrawingError, match="password is wrong"):
        ink_of(tmp_path, locked, "guess")


def test_a_bad_offset_is_repaired_but_a_lost_end_is_refused(tmp_path, capfd):
    data = plan().tobytes()
    assert np.array_equal(ink_of(tmp_path, re.sub(rb"startxref\s+\d+", b"startxref\n7", data)), ink_of(tmp_path, data))
    for share in (0.002, 0.5, 0.8):
        with pytest.raises(DrawingError, match=r"plan\.pdf: the file is damaged or cut short"):
            ink_of(tmp_path, data[: int(len(data) * share)])
    assert capfd.readouterr() == ("", "")


def test_a_page_with_corrupt_content_is_refused_every_time(tmp_path):
    data = bytearray(plan().tobytes(deflate=True))
    start = data.index(b"stream\n") + 9
    data[start : start + 20] = b"\xff" * 20
    for _ in range(2):
        with pytest.raises(DrawingError, match=r"damaged.*page 1"):
            ink_of(tmp_path, data)


@pytest.mark.parametrize(("data", "cause"), [(b"", "the file is empty"), (b"<html><svg/>Sign in</html>", "not a PDF")])
def test_what_is_no_drawing_is_refused(tmp_path, data, cause):
    with pytest.raises(DrawingError, match=f"plan.pdf: {cause}"):
        ink_of(tmp_path, data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DrawingError, match=r"gone\.pdf: no such file"):
        open_drawing(tmp_path / "gone.pdf")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_unicode(tmp_path):
    file = tmp_path / "\udce9tage.pdf"
    file.write_bytes(plan().tobytes())
    assert open_drawing(file).read(1).ink.any()


def test_an_enormous_page_is_refused(tmp_path):
    document = pymupdf.open()
    document.new_page(width=14400, height=14400)
    with pytest.raises(DrawingError, match="60000 x 60000 pixels, over the limit of 700 million"):
        ink_of(tmp_path, document.tobytes())


@pytest.mark.parametrize(
    ("sheet", "attributes"),
    [
        ("", 'fill="none" stroke="red" stroke-width="2"'),
        ("<style>.a,.b{fill:none; stroke:#f00;stroke-width:2px} circle{fill:black}</style>", 'class="b"'),
    ],
)
def test_svg(tmp_path, sheet, attributes):
    (tmp_path / "ring.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48">'
        f'{sheet}<circle cx="24" cy="24" r="18" {attributes}/></svg>'
    )
    with open_drawing(tmp_path / "ring.svg") as drawing:
        ink = drawing.read(1).ink
    assert (ink.shape, ink[100, 25], ink[100, 100]) == ((200, 200), 255, 0)
