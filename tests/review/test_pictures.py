"""Pictures show a page where the search sees it."""

import numpy as np
import pymupdf
import pytest
from PIL import Image

import scip_spot
from scip_spot.drawings import pictures as limits
from scip_spot.drawings.reader import open_drawing


@pytest.fixture
def pictures():
    with scip_spot.Pictures() as opened:
        yield opened


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def block(left=120):
    grey = np.full((301, 403), 255, np.uint8)
    grey[40:64, left : left + 48] = 0
    return grey


def pdf(path, draw, size=(400, 300), **saving):
    with pymupdf.open() as document:
        draw(document.new_page(width=size[0], height=size[1]))
        document.save(path, **saving)
    return path


def red_block(page):
    page.draw_rect((120, 40, 168, 64), color=None, fill=(1, 0, 0))


def turned_pdf(rotation):
    def draw(page):
        red_block(page)
        page.set_cropbox((30.5, 20.25, 380, 290))
        page.set_rotation(rotation)

    return lambda folder: (pdf(folder / "a.pdf", draw), 1)


def image(name, pages, **saving):
    def make(folder):
        first, *others = map(Image.fromarray, pages)
        first.save(folder / name, **saving, **({"save_all": True, "append_images": others} if others else {}))
        return folder / name, len(pages)

    return make


SIDEWAYS = Image.Exif()
SIDEWAYS[274] = 6
FILES = {
    **{f"cropped PDF turned {angle}": turned_pdf(angle) for angle in (0, 90, 180, 270)},
    "EXIF": image("a.jpg", [block()], exif=SIDEWAYS, quality=98),
    "1-bit": image("a.tif", [block() > 0], compression="group4"),
    "16-bit": image("a.png", [block().astype(np.uint16) * 200 + 10_000]),
    "fax": image("a.tif", [block()], dpi=(200, 100)),
    "second page": image("a.tif", [block(), block(251)]),
}


@pytest.mark.parametrize("kind", FILES)
def test_ink_lies_where_the_search_reads_it(kind, tmp_path, pictures):
    file, number = FILES[kind](tmp_path)
    with open_drawing(file) as drawing:
        page, size = drawing.read(number), drawing.page_size(number)
    ink = bounds(page.ink > 127) / np.tile(page.px_per_unit, 2)
    for box, scale in [
        ((0, 0, *size), 0.25),
        ((0, 0, *size), 1),
        ((0, 0, *size), 0.7),
        (tuple(np.add(ink, [-7, -5, 9, 9])), 8),
    ]:
        picture = pictures.crop(file, number, box, scale)
        shown = bounds(picture.min(axis=2) < 140) / scale + np.tile(box[:2], 2)
        assert shown == pytest.approx(ink, abs=0.3 + 1 / scale)


def test_colour_is_kept_and_markup_is_left_out(tmp_path, pictures):
    file = pdf(tmp_path / "a.pdf", lambda page: (red_block(page), page.add_rect_annot((200, 200, 300, 250))))
    picture = pictures.crop(file, 1, (0, 0, 400, 300), 1)
    assert picture[50, 140].tolist() == [255, 0, 0]
    assert (picture[100:] == 255).all()


def web(page):
    for x0, y0, x1, y1 in np.random.default_rng(0).uniform(0, 400, (40, 4)):
        page.draw_line((x0, y0), (x1, y1), width=0)


@pytest.mark.parametrize("scale", [0.5, 1, 8])
@pytest.mark.parametrize("kind", ["pdf", "png"])
def test_tiles_join_without_a_seam(kind, scale, tmp_path, pictures):
    file = pdf(tmp_path / "a.pdf", web)
    if kind == "png":
        Image.fromarray(pictures.crop(file, 1, (0, 0, 400, 300), 1)).convert("1").save(file := tmp_path / "a.png")
    rows = [[pictures.crop(file, 1, (x, y, x + 100, y + 100), scale) for x in (100, 200)] for y in (100, 200)]
    whole = pictures.crop(file, 1, (100, 100, 300, 300), scale)
    assert whole.min() < 150
    # MuPDF's smoothing of a line depends a little on where the line is cut.
    allowed = 64 if kind == "pdf" and scale == 8 else 0
    assert np.abs(np.vstack([np.hstack(row) for row in rows]).astype(int) - whole).max() <= allowed


@pytest.mark.parametrize("scale", [1 / 16, 1 / 4, 1])
@pytest.mark.parametrize("kind", ["pdf", "scan", "negative"])
def test_a_hairline_shows_at_every_scale(kind, scale, tmp_path, pictures):
    if kind == "pdf":
        file = pdf(tmp_path / "a.pdf", lambda page: page.draw_line((0, 501), (2048, 501), width=0), (2048, 1024))
    else:
        paper = np.ones((1024, 2048), bool)
        paper[501] = False
        Image.fromarray(paper if kind == "scan" else ~paper).save(file := tmp_path / "a.png")
    assert np.ptp(pictures.crop(file, 1, (0, 0, 2048, 1024), scale)[:, 40]) > 50


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 37, 90, 200])
def test_a_match_is_turned_upright(degrees, mirrored, tmp_path, pictures):
    pose = pymupdf.Matrix(-1 if mirrored else 1, 1) * pymupdf.Matrix(degrees) * pymupdf.Matrix(1, 0, 0, 1, 200, 150)

    def place(x0, y0, x1, y1):
        return [tuple(pymupdf.Point(point) * pose) for point in [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]]

    file = pdf(tmp_path / "a.pdf", lambda page: page.draw_polyline(place(-20, -10, 0, 0), color=None, fill=0))
    picture = pictures.upright(file, 1, place(-20, -10, 20, 10), 200, margin=0.5)
    assert bounds(picture[..., 0] < 128) == pytest.approx([50, 75, 100, 100], abs=1)


def test_a_match_on_a_fax_has_its_true_proportions(tmp_path, pictures):
    file, _ = FILES["fax"](tmp_path)
    picture = pictures.upright(file, 1, [(120, 40), (168, 40), (168, 64), (120, 64)], 96, margin=0.5)
    assert bounds(picture[..., 0] < 128) == pytest.approx([24, 24, 72, 72], abs=1)


def test_off_the_page_is_white(tmp_path, pictures):
    file = pdf(tmp_path / "a.pdf", lambda page: page.draw_rect(page.rect, color=None, fill=0))
    assert bounds(pictures.crop(file, 1, (-10, -20, 500, 400), 1)[..., 0] < 128).tolist() == [10, 20, 410, 320]
    assert (pictures.crop(file, 1, (900, 900, 950, 950), 1) == 255).all()


def test_each_password_is_tried(tmp_path):
    file = pdf(tmp_path / "a.pdf", red_block, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="right")
    with scip_spot.Pictures(["wrong", "right", "other"]) as pictures:
        assert pictures.crop(file, 1, (130, 50, 131, 51), 1).tolist() == [[[255, 0, 0]]]
    with pytest.raises(scip_spot.DrawingError, match="needs a password"):
        scip_spot.Pictures().crop(file, 1, (0, 0, 9, 9), 1)


def test_held_pages_are_bounded_and_never_stale(tmp_path, pictures, monkeypatch):
    monkeypatch.setattr(limits, "HELD_BYTES", 400_000)
    file, _ = image("a.tif", [block()] * 6)(tmp_path)
    for number in range(1, 7):
        assert pictures.crop(file, number, (130, 50, 131, 51), 1).max() == 0
    assert len(pictures._held) == 2
    image("a.tif", [block(251)] * 7)(tmp_path)
    assert pictures.crop(file, 6, (130, 50, 131, 51), 1).min() == 255


@pytest.mark.parametrize(
    ("page", "box", "scale"),
    [
        (2, (0, 0, 9, 9), 1),
        (1, (9, 0, 0, 9), 1),
        (1, (0, 0, 9, 9), 0),
        (1, (0, 0, 400, 9), 64),
        (1, (0, 0, 9, 9), np.nan),
    ],
)
def test_a_wrong_request_is_refused(page, box, scale, tmp_path, pictures):
    with pytest.raises(scip_spot.UsageError):
        pictures.crop(pdf(tmp_path / "a.pdf", red_block), page, box, scale)
