import re
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image

from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import OutputError
from scip_spot.records import Match
from scip_spot.reports.pdf import check_markable, write_pdf

TRIANGLE = ((20, 30), (80, 30), (20, 70))
MATCH = Match("plan.pdf", 1, "door", "match", 0.97, (20, 30, 80, 70), TRIANGLE, 0, 1, False, 0.8)


@pytest.fixture
def plan(tmp_path):
    return tmp_path / "plan.pdf"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.pdf"


def sheet():
    document = pymupdf.open()
    document.new_page(width=300, height=200).draw_line((150, 10), (160, 190))
    return document


def marked(page, zoom=1):
    """Where annotations change the rendered page."""
    bare, shown = (page.get_pixmap(annots=annots, matrix=pymupdf.Matrix(zoom, zoom)) for annots in (False, True))
    changed = np.frombuffer(bare.samples, np.uint8) != np.frombuffer(shown.samples, np.uint8)
    return changed.reshape(bare.height, bare.width, 3).any(axis=2)


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_marks_read_back(plan, out):
    sheet().save(plan)
    name = "Tür) /Evil <b>\\ 阀"
    write_pdf(plan, [MATCH, replace(MATCH, symbol=name), replace(MATCH, status="doubtful")], ["door", name], out)
    document = pymupdf.open(out)
    page = document[0]
    door, other, doubtful = marks = list(page.annots())
    layers = document.get_ocgs()
    assert [mark.type[1] for mark in marks] == ["Polygon"] * 3
    assert [mark.info["subject"] for mark in marks] == ["door", name, "door (doubtful)"]
    assert [layers[mark.get_oc()]["name"] for mark in marks] == ["door", name, "Doubtful matches"]
    assert (door.info["content"], door.info["title"]) == ("door: score 0.97, 80% visible", "scip-spot")
    assert door.vertices == list(TRIANGLE)
    assert door.flags == pymupdf.PDF_ANNOT_IS_PRINT
    assert door.colors == doubtful.colors != other.colors
    assert doubtful.border["dashes"] and not door.border["dashes"]
    assert len({mark.info["id"] for mark in marks}) == 3


def test_a_layer_hides_its_marks(plan, out):
    sheet().save(plan)
    write_pdf(plan, [MATCH], ["door"], out)
    document = pymupdf.open(out)
    assert marked(document[0]).any()
    document.set_layer_ui_config(0, 2)
    assert not marked(document[0]).any()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270, -90])
@pytest.mark.parametrize("unit", [1, 2])
@pytest.mark.parametrize(
    ("media", "crop"),
    [("0 0 300 200", "40 25 260 190"), ("-150 -100 150 100", "-150 -100 150 100"), ("0 0 300 200", "-40 -30 390 260")],
)
def test_marks_land_where_the_page_is_displayed(plan, out, rotation, unit, media, crop):
    document = sheet()
    for key, value in {"MediaBox": f"[{media}]", "CropBox": f"[{crop}]", "Rotate": rotation, "UserUnit": unit}.items():
        document.xref_set_key(document.page_xref(0), key, str(value))
    document.save(plan)
    write_pdf(plan, [MATCH], ["door"], out)
    mask = marked(pymupdf.open(out)[0])
    assert bounds(mask) == pytest.approx(MATCH.box, abs=2)
    assert mask[35, 25] and not mask[65, 75]


def test_the_original_and_its_markup_are_kept(plan, out):
    document = sheet()
    document[0].add_text_annot((200, 100), "check this")
    document.add_ocg("Walls", on=False)
    shared = document.get_new_xref()
    document.update_object(shared, document.xref_get_key(document.page_xref(0), "Annots")[1])
    document.new_page()
    for index in (0, 1):
        document.xref_set_key(document.page_xref(index), "Annots", f"{shared} 0 R")
    document.save(plan)
    before = plan.read_bytes()
    write_pdf(plan, [MATCH], ["door"], out)
    written = pymupdf.open(out)
    assert plan.read_bytes() == before
    assert out.read_bytes().startswith(before)
    assert not written.is_repaired
    assert [len(page.annot_xrefs()) - len(document[0].annot_xrefs()) for page in written] == [1, 0]
    assert {layer["name"]: layer["on"] for layer in written.get_ocgs().values()} == {"Walls": False, "door": True}


def test_a_repaired_file_is_rewritten(plan, out):
    plan.write_bytes(re.sub(rb"startxref\s+\d+", b"startxref\n7", sheet().tobytes()))
    write_pdf(plan, [MATCH], ["door"], out)
    assert marked(pymupdf.open(out)[0]).any()
    assert sorted(plan.parent.iterdir()) == [out, plan]


def test_encryption_is_kept(plan, out):
    sheet().save(plan, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="user", owner_pw="owner")
    write_pdf(plan, [MATCH], ["door"], out, "user")
    document = pymupdf.open(out)
    assert document.needs_pass and document.authenticate("user")
    page = document[0]
    assert marked(page).any()
    assert page.first_annot.info["subject"] == "door"


def test_forbidden_annotations_need_the_owner_password(plan, out):
    sheet().save(plan, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="owner", permissions=pymupdf.PDF_PERM_PRINT)
    for password in (None, "guess"):
        with pytest.raises(OutputError, match="owner password"):
            write_pdf(plan, [MATCH], ["door"], out, password)
    assert not out.exists()
    write_pdf(plan, [MATCH], ["door"], out, "owner")
    assert pymupdf.open(out).metadata["encryption"]
    assert marked(pymupdf.open(out)[0]).any()


def test_a_certification_is_not_voided(plan):
    document = sheet()
    permissions = "<</DocMDP<</Reference[<</TransformMethod/DocMDP/TransformParams<</P 1>>>>]>>>>"
    document.xref_set_key(document.pdf_catalog(), "Perms", permissions)
    document.save(plan)
    with pytest.raises(OutputError, match="certification"):
        check_markable(plan)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", "L"), ("a.png", "RGB"), ("a.png", "P"), ("a.tif", "1"), ("a.jpg", "RGB"), ("a.jpg", "CMYK")],
)
def test_an_image_becomes_a_page_of_its_true_size(tmp_path, out, name, mode):
    picture = Image.new("RGB", (288, 288), "white")
    picture.paste((0, 0, 90), (200, 240, 280, 280))
    picture.convert(mode, dither=Image.Dither.NONE).save(tmp_path / name, dpi=(144, 72))
    write_pdf(tmp_path / name, [MATCH], ["door"], out)
    page = pymupdf.open(out)[0]
    assert page.rect == pymupdf.Rect(0, 0, 144, 288)
    assert bounds(marked(page)) == pytest.approx((10, 30, 40, 70), abs=2)
    assert bounds(open_drawing(out).read(1, dpi=72).ink > 127) == (100, 240, 140, 280)
    assert out.stat().st_size < (tmp_path / name).stat().st_size + 4000


def test_a_roll_plot_keeps_its_size(tmp_path, out):
    Image.new("L", (3000, 100), 255).save(tmp_path / "roll.tif", dpi=(10, 10))
    write_pdf(tmp_path / "roll.tif", [MATCH], ["door"], out)
    page = pymupdf.open(out)[0]
    assert page.rect.width == 21600
    assert bounds(marked(page, zoom=10 / 72)) == pytest.approx(MATCH.box, abs=2)


def test_thousands_of_marks_on_an_array(out):
    write_pdf(np.ones((100, 100)), [MATCH] * 2000, ["door"], out)
    assert len(pymupdf.open(out)[0].annot_xrefs()) == 2000
