"""Poor scans, and symbols drawn a little otherwise than their example."""

import cv2
import numpy as np
import pytest
from draughting import DIODE, PUMP, RESISTOR, VALVE, Placed, Shape, Sheet, alone, counted, ring, search

import scip_spot
from scip_spot import Example

SHAPES = pytest.mark.parametrize("shape", [PUMP, VALVE], ids=lambda shape: shape.name)


def sheet_of(shape, styles=({},) * 8):
    sheet = Sheet(40)
    sheet.put(shape)
    for style in styles:
        sheet.scatter(shape, 1, **style)
    sheet.scatter(RESISTOR, 2)
    sheet.put(DIODE)
    return sheet


def speckle(image, rng):
    chance = rng.random(image.shape)
    specks = cv2.dilate((chance < 0.001).astype(np.uint8), np.ones((3, 3), np.uint8))
    return np.where((specks > 0) | (chance < 0.01), 0, np.where(chance > 0.95, 255, image))


def uneven_light(image, rng):
    y, x = np.indices(image.shape) / max(image.shape)
    return (40 + 0.8 * image) * (1 - 0.45 * x - 0.2 * y**2) + rng.normal(0, 4, image.shape)


def broken_strokes(image, rng):
    grain = cv2.GaussianBlur(rng.normal(size=image.shape), (0, 0), 1.3)
    return np.where(grain > np.quantile(grain, 0.82), 255, image)


def thickened_strokes(image, rng):
    return 255 * (cv2.GaussianBlur(image, (0, 0), 1.4) + rng.normal(0, 8, image.shape) > 205)


def faded_on_grey(image, rng):
    return 165 + 0.2 * image + rng.normal(0, 2, image.shape)


@pytest.mark.parametrize("boxed", [True, False], ids=["boxed", "clean-example"])
@pytest.mark.parametrize("scan", [speckle, uneven_light, broken_strokes, thickened_strokes, faded_on_grey])
def test_a_poor_scan(scan, boxed):
    sheet = sheet_of(PUMP)
    image = scan(sheet.image(), sheet.rng).clip(0, 255).astype(np.uint8)
    example = Example("pump", image, box=sheet.placed[0].box()) if boxed else Example("pump", alone(PUMP).image())
    counted(scip_spot.find(image, [example]), sheet.of(PUMP))


@pytest.mark.parametrize("angles", ["any", "right"])
def test_a_skewed_scan(angles):
    sheet, degrees = sheet_of(PUMP), 2
    turn = np.exp(1j * np.radians(degrees))
    matrix = cv2.getRotationMatrix2D((0, 0), -degrees, 1)
    image = cv2.warpAffine(sheet.image(), matrix, sheet.size, borderValue=255)
    wanted = [Placed(PUMP, placed.at * turn, placed.rotation + degrees) for placed in sheet.of(PUMP)]
    settings = scip_spot.Settings(angles=angles)
    counted(scip_spot.find(image, [Example("pump", alone(PUMP).image())], settings=settings), wanted)


@SHAPES
@pytest.mark.parametrize(
    "styles",
    [
        [{"pen": pen} for pen in (1, 1, 3, 4, 4)],
        [{"stretch": stretch} for stretch in (0.88, 0.92, 1.08, 1.12, 1.15)],
        [{"grey": grey} for grey in (20, 30, 40, 50, 60)],
    ],
    ids=["line-weight", "proportions", "faded"],
)
def test_symbols_drawn_otherwise_than_the_example(styles, shape):
    sheet = sheet_of(shape, [{}, {}, {}, *styles])
    counted(search(sheet.image(), sheet.placed[0]), sheet.of(shape))


def test_symbols_in_pale_cad_colours():
    sheet = sheet_of(PUMP)
    grey = sheet.image()
    image = np.dstack([grey] * 3)
    colours = [(255, 255, 0), (0, 255, 255), (0, 255, 0), (255, 127, 255), (255, 191, 127), (165, 210, 255)]
    for placed, colour in zip(sheet.of(PUMP)[3:], colours, strict=True):
        left, top, right, bottom = map(round, placed.box())
        ink = 1 - grey[top:bottom, left:right, None] / 255
        image[top:bottom, left:right] = 255 - ink * (255 - np.array(colour))
    counted(search(image, sheet.placed[0]), sheet.of(PUMP))


def test_black_symbols_over_a_greyed_floor_plan():
    sheet = Sheet(41)
    for bay in sheet.bays:
        for offset in sheet.rng.uniform(-25, 25) + np.array([0, 9]):
            sheet.stroke(bay + offset + np.array([-85j, 85j]), grey=170)
            sheet.stroke(bay + 1j * offset + np.array([-85, 85]), grey=170)
    wanted = sheet.scatter(VALVE, 9)
    sheet.scatter(DIODE, 3)
    counted(search(sheet.image(), wanted[0]), wanted)


def test_a_fine_grey_example_on_a_scan_shows_black_copies_as_a_variant():
    sheet = Sheet(41)
    existing = sheet.scatter(PUMP, 5, pen=1, grey=160)
    sheet.scatter(PUMP, 4, pen=1)
    result = search(cv2.GaussianBlur(sheet.image(), (0, 0), 0.4), existing[0])
    counted(result, existing, doubtful=4)
    assert [match.variant is not None for match in result.matches].count(True) == 4


def test_bold_rings_are_shown_under_grey_lettering_that_the_scanner_dithered():
    sheet = Sheet(42)
    rings = sheet.scatter(Shape("ring", [ring(10)]), 12, pen=7)
    lettering = np.zeros_like(sheet.image())
    for placed in rings[4:]:
        corner = round(placed.at.real) - 50 + int(sheet.rng.integers(-4, 4)), round(placed.at.imag) + 12
        cv2.putText(lettering, "HILL", corner, cv2.FONT_HERSHEY_SIMPLEX, 2.2, 255, 1)
    specks = np.where(sheet.rng.random(lettering.shape) < 0.5, 0, 255)
    image = np.where(lettering > 127, specks, 255 * (sheet.image() > 127))
    counted(search(image.astype(np.uint8), rings[0]), rings, doubtful=8)
