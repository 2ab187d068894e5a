"""An SVG is read as a browser shows it."""

import base64

import numpy as np
import pytest
from PIL import Image

from scip_spot import DrawingError
from scip_spot.drawings.reader import open_drawing

RING = '<circle cx="12" cy="12" r="8" fill="none" stroke="black"/>'
BAR = '<path d="M30 12H46" stroke="black" stroke-width="4"/>'
LEFT = '<rect width="24" height="24" fill="white"/>'


def written(folder, content, size='width="48" height="24"'):
    names = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    (folder / "a.svg").write_text(f"<svg {names} {size}>{content}</svg>")
    return folder / "a.svg"


def ink_of(folder, content, **options):
    with open_drawing(written(folder, content, **options)) as drawing:
        return drawing.read(1).ink


@pytest.mark.parametrize(
    "unseen",
    [
        f'<g display="none">{BAR}</g>',
        f'<g style="display: none">{BAR}</g>',
        f'<g visibility="hidden">{BAR}</g>',
        f'<style>.off{{display:none}}</style><g class="a off">{BAR}</g>',
        f'<style><![CDATA[#guides > path{{visibility:hidden !important}}]]></style><g id="guides">{BAR}</g>',
        f'<g opacity="0">{BAR}</g>',
        f'<g style="stroke-opacity:0">{BAR}</g>',
        BAR.replace("black", "transparent"),
        BAR.replace("black", "rgba(0,0,0,0)"),
        BAR.replace("black", "#0000"),
        f'<clipPath id="c">{LEFT}</clipPath><g clip-path="url(#c)">{BAR}</g>',
        f'<mask id="m" maskUnits="userSpaceOnUse">{LEFT}</mask><g mask="url(#m)">{BAR}</g>',
        f'<defs>{BAR}</defs><symbol id="s">{BAR}</symbol>',
        f'<svg width="24" height="24">{BAR}</svg>',
        '<g display="none"><image href="traced.png" width="48" height="24"/></g>',
    ],
)
def test_what_does_not_show_is_no_ink(tmp_path, unseen):
    assert np.allclose(ink_of(tmp_path, RING + unseen), ink_of(tmp_path, RING), atol=3)


@pytest.mark.parametrize(
    "bar",
    [
        f'<defs><g id="b">{BAR}</g></defs><use xlink:href="#b"/>',
        f'<symbol id="b">{BAR}</symbol><use href="#b"/>',
        f'<g visibility="hidden"><g visibility="visible">{BAR}</g></g>',
        BAR.replace("/>", ' style="stroke: light-dark(rgb(0, 0, 0), var(--dark, #fff))"/>'),
        f'<g color="black">{BAR.replace("black", "currentColor")}</g>',
    ],
)
def test_what_shows_is_ink(tmp_path, bar):
    assert np.array_equal(ink_of(tmp_path, bar), ink_of(tmp_path, BAR))


def test_dashes_have_gaps_and_hairlines_are_dark(tmp_path):
    ink = ink_of(tmp_path, '<path d="M0 12H48" stroke="black" stroke-width=".01" stroke-dasharray="12"/>')
    assert [ink[:, x].max() > 150 for x in (25, 75, 125, 175)] == [True, False, True, False]


@pytest.mark.parametrize(
    ("size", "points"),
    [
        ('width="25.4mm" height="0.5in" viewBox="0 0 48 24"', (72, 36)),
        ('width="2in" viewBox="0,0,48,24"', (144, 72)),
        ('height="36pt" viewBox="0 0 48 24"', (72, 36)),
        ('width="96px" height="48px" viewBox="0 0 48 24"', (96, 48)),
        ('width="100%" height="100%" viewBox="0 0 48 24"', (48, 24)),
    ],
)
def test_it_has_its_true_size(tmp_path, size, points):
    with open_drawing(written(tmp_path, BAR, size)) as drawing:
        assert drawing.page_size(1) == pytest.approx(points, abs=0.01)
        columns = drawing.read(1).ink.max(axis=0) > 128
    assert (columns.argmax() / len(columns), columns.mean()) == pytest.approx((30 / 48, 16 / 48), abs=0.01)


def test_an_embedded_image_is_read_and_a_linked_one_never(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (4, 4)).save(picture := tmp_path / "b.png")
    image = '<image xlink:href="{}" width="12" height="12"/>'.format
    assert ink_of(tmp_path, image(f"data:image/png;base64,{base64.b64encode(picture.read_bytes()).decode()}"))[25, 25]
    for link in ("b.png", picture, picture.as_uri(), f"../{tmp_path.name}/b.png"):
        with pytest.raises(DrawingError, match="links to an image"):
            ink_of(tmp_path, image(link))


@pytest.mark.parametrize(
    ("content", "size", "cause"),
    [
        (BAR, 'width="14400pt" height="14400pt"', "over the limit"),
        (BAR, 'width="0" height="0"', "damaged"),
        (BAR.replace("black", "var(--pen)"), 'width="9" height="9"', "CSS variables"),
        ("<g>", 'width="9" height="9"', "damaged"),
    ],
)
def test_a_bad_one_is_refused(tmp_path, content, size, cause):
    with pytest.raises(DrawingError, match=cause):
        ink_of(tmp_path, content, size=size)
