import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import UsageError


def ink_of(array):
    with open_drawing(np.asarray(array)) as drawing:
        return drawing.read(1).ink


def sheet():
    grey = np.full((700, 1100), 255, np.uint8)
    for x in range(100, 1050, 150):
        cv2.circle(grey, (x, 200), 40, 0, 3, cv2.LINE_AA)
        cv2.line(grey, (x, 300), (x + 30, 640), 0, 3, cv2.LINE_AA)
    return grey


def jpeg(array):
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(array)).save(buffer, "JPEG", quality=80)
    return np.asarray(Image.open(buffer))


def badly_lit(grey):
    light = np.linspace(0.55, 0.95, grey.shape[1]) * np.linspace(1, 0.9, grey.shape[0])[:, None]
    noise = np.random.default_rng(0).normal(0, 4, grey.shape)
    return jpeg(np.clip((30 + grey * 0.85) * light + noise, 0, 255).astype(np.uint8))


def coloured(ink, paper):
    return lambda grey: np.asarray(ImageOps.colorize(Image.fromarray(grey), ink, paper))


LOOKS = {
    "negative": lambda grey: 255 - grey,
    "blueprint": lambda grey: jpeg(coloured("#e6eeff", "#143c82")(grey)),
    "blue on black": coloured("#0000ff", "black"),
    "yellow lines": coloured("yellow", "white"),
    "brown paper": coloured("#302010", "#c8a064"),
    "dark grey paper": lambda grey: grey // 3,
    "faded": lambda grey: 190 + grey // 4,
    "badly lit": badly_lit,
    "badly lit negative": lambda grey: 255 - badly_lit(grey),
    "bool": lambda grey: grey > 127,
    "bool mask": lambda grey: grey < 128,
    "float": lambda grey: grey / 255,
    "16 bit": lambda grey: grey.astype(np.uint16) * 240 + 4000,
    "12 bit": lambda grey: grey.astype(np.uint16) * 16,
    "black on nothing": lambda grey: np.dstack([grey * 0] * 3 + [255 - grey]),
    "white on nothing": lambda grey: np.dstack([grey | 255] * 3 + [255 - grey]),
}


@pytest.mark.parametrize("look", LOOKS)
def test_every_look_gives_the_same_ink(look):
    grey = sheet()
    ink = ink_of(LOOKS[look](grey))
    paper = cv2.erode(grey, np.ones((17, 17), np.uint8)) == 255
    assert np.mean(ink[paper] > 0) < 1e-4
    assert np.percentile(ink[grey == 0], 2) > 180
    assert ink.max() == 255


def test_the_array_is_left_alone_and_edges_stay_grey():
    grey = sheet()
    ink = ink_of(grey)
    assert np.array_equal(grey, sheet())
    assert np.array_equal(ink[grey < 200], 255 - grey[grey < 200])


def test_a_pale_line_survives_beside_black_ones():
    grey = sheet()
    grey[50:52, 100:900] = 204
    assert ink_of(grey)[50, 500] == 51
    assert np.median(ink_of(badly_lit(grey))[50, 100:900]) > 30


def test_a_broad_black_area_is_ink_and_a_broad_shade_is_paper():
    grey = np.full((700, 1300), 255, np.uint8)
    grey[100:600, 50:550] = 0
    grey[103:603, 701:1203] = 200
    ink = ink_of(grey)
    assert ink[100:600, 50:550].min() == 255
    assert ink[:, 600:].max() == 0


@pytest.mark.parametrize("side", [40, 200, 1200])
@pytest.mark.parametrize("shape", ["disc", "square", "square with a hole", "square with a margin"])
def test_a_mostly_black_symbol_is_not_a_negative(shape, side):
    centre = side // 2, side // 2
    grey = np.zeros((side, side), np.uint8)
    if shape == "disc":
        grey = cv2.circle(grey + 255, centre, side // 2, 0, -1)
    elif shape == "square with a hole":
        cv2.circle(grey, centre, side // 6, 255, -1)
    elif shape == "square with a margin":
        grey = np.pad(grey, 2, constant_values=255)
    assert np.array_equal(ink_of(grey), 255 - grey)


def test_a_small_negative_symbol_is_turned():
    negative = cv2.circle(np.zeros((60, 60), np.uint8), (30, 30), 22, 255, 2)
    assert np.array_equal(ink_of(negative), negative)


def test_a_sheet_on_a_black_scanner_bed_is_not_a_negative():
    ink = ink_of(np.pad(sheet(), 300))
    assert ink[320, 320] == 0
    assert ink[500, 440] == 255


def test_specks_go_and_hairlines_and_dots_stay():
    grey = np.full((600, 600), 255, np.uint8)
    grey[100:400, 50] = grey[300:304, 300:304] = 0
    kept = 255 - grey
    grey[20, 20] = grey[255:257, 200:202] = 0
    assert np.array_equal(ink_of(grey), kept)


def test_a_blank_scan_has_no_ink():
    assert np.mean(ink_of(badly_lit(np.full((700, 900), 255, np.uint8))) > 0) < 1e-4
    assert not ink_of(np.full((1, 1), 255, np.uint8)).any()


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 4)), np.zeros((3, 9, 9)), np.full((9, 9), np.nan)])
def test_an_array_that_is_no_image_is_refused_by_name(array):
    with pytest.raises(UsageError, match=r"^door: "):
        open_drawing(array, name="door")
