import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError, UsageError

GREY = np.full((120, 200), 255, np.uint8)
GREY[20:26, 30:150] = GREY[20:90, 30:36] = 0
PICTURE = Image.fromarray(GREY)
SIDEWAYS = PICTURE.transpose(Image.Transpose.ROTATE_90)
DEEP = GREY.astype(np.uint16) * 240 + 4000
TURN = Image.Exif()
TURN[274] = 6

SAVED = {
    "grey.png": (PICTURE, {}),
    "palette.png": (PICTURE.convert("P"), {}),
    "deep.png": (Image.fromarray(DEEP), {}),
    "deep.tif": (Image.fromarray(DEEP), {}),
    "deep_min_is_white.tif": (Image.fromarray(~DEEP), {"tiffinfo": {262: 0}}),
    "alpha.png": (Image.merge("LA", [Image.new("L", PICTURE.size), ImageOps.invert(PICTURE)]), {}),
    "cmyk.jpg": (PICTURE.convert("CMYK"), {}),
    "turned.jpg": (SIDEWAYS, {"exif": TURN}),
    "turned.png": (SIDEWAYS, {"exif": TURN}),
    "turned.tif": (SIDEWAYS, {"tiffinfo": {274: 6}}),
    "turned_fax.tif": (SIDEWAYS.convert("1"), {"tiffinfo": {274: 6}, "compression": "group4"}),
    "min_is_white.tif": (PICTURE.convert("1"), {"tiffinfo": {262: 0}, "compression": "group4"}),
    "really_a_png.pdf": (PICTURE, {"format": "PNG"}),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_page(tmp_path, name):
    picture, options = SAVED[name]
    picture.save(tmp_path / name, **options)
    with open_drawing(tmp_path / name) as drawing:
        assert drawing.page_size(1) == (200, 120)
        page = drawing.read(1)
    assert (page.file, page.px_per_unit, page.dpi) == (str(tmp_path / name), (1, 1), None)
    assert np.array_equal(page.ink > 127, GREY == 0)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
@pytest.mark.parametrize("turned", [False, True])
def test_the_coarser_axis_is_stretched(tmp_path, name, turned):
    if turned:
        SIDEWAYS.save(tmp_path / name, dpi=(100, 200), exif=TURN)
    else:
        PICTURE.save(tmp_path / name, dpi=(200, 100))
    page = open_drawing(tmp_path / name).read(1)
    assert (page.ink.shape, page.px_per_unit, page.dpi) == ((240, 200), (1, 2), 200)


def test_tiff_pages(tmp_path):
    PICTURE.save(tmp_path / "set.tif", save_all=True, append_images=[SIDEWAYS])
    with open_drawing(tmp_path / "set.tif") as drawing:
        assert [drawing.read(number).ink.shape for number in (2, 1)] == [(200, 120), (120, 200)]
        with pytest.raises(UsageError, match="no page 3; choose a page from 1 to 2"):
            drawing.read(3)


@pytest.mark.parametrize("share", [0.01, 0.4, 0.6, 0.9])
@pytest.mark.parametrize("name", ["a.png", "a.jpg", "raw.tif", "tiff_lzw.tif"])
def test_a_truncated_image_is_refused(tmp_path, name, share):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8))
    file = tmp_path / name
    pages = {"save_all": True, "append_images": [noise.copy()], "compression": file.stem}
    noise.save(file, **(pages if file.suffix == ".tif" else {}))
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    with pytest.raises(DrawingError, match=f"{name}: the file is damaged or cut short"):
        open_drawing(file).read(1)


def test_our_pixel_limit_replaces_pillows(tmp_path, monkeypatch):
    PICTURE.save(tmp_path / "a.tif")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert open_drawing(tmp_path / "a.tif").read(1).ink.any()
    assert Image.MAX_IMAGE_PIXELS == 10
    monkeypatch.setattr("scip_spot.drawings.drawing.MAX_PIXELS", 1000)
    with pytest.raises(DrawingError, match="200 x 120 pixels, over the limit"):
        open_drawing(tmp_path / "a.tif").read(1)


def test_reading_an_image_does_not_import_pymupdf(tmp_path):
    PICTURE.save(tmp_path / "a.png")
    code = (
        "import sys, scip_spot.reports.pdf; from scip_spot.drawings.reader import open_drawing;"
        "open_drawing('a.png').read(1); print('pymupdf' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "False\n"
