"""Any angle, mirror image, size and place is found and reported truly, and settings narrow the search."""

from dataclasses import replace

import numpy as np
import pytest
from draughting import BARS, CIRCLE, DIODE, PUMP, RESISTOR, SWITCH, VALVE, Sheet, alone, corners, counted, search

import scip_spot
from scip_spot import Example

SEEDED = pytest.mark.parametrize(("seed", "shape"), [(1, PUMP), (2, SWITCH), (3, PUMP)], ids=["1", "2", "3"])
TILE_PX = 768


def assert_poses(result, wanted, doubtful=0):
    for placed, match in zip(wanted, counted(result, wanted, doubtful=doubtful), strict=True):
        assert match.mirrored == placed.mirrored, placed
        assert abs((match.rotation - placed.rotation + 180) % 360 - 180) < 3, placed
        assert match.scale == pytest.approx(placed.scale, rel=0.06), placed
        assert match.visible > 0.85, placed
        outline = corners(match)
        assert np.abs(placed.outline[:, None] - outline).min(axis=1).max() < 2 + 2 * placed.scale, placed
        assert match.box == (outline.real.min(), outline.imag.min(), outline.real.max(), outline.imag.max())


@SEEDED
def test_any_angle_and_mirror_image(seed, shape):
    sheet = Sheet(seed)
    example = sheet.put(shape)
    for k in range(9):
        sheet.put(shape, rotation=40 * k + sheet.rng.uniform(0, 40), mirrored=k % 2 == 1)
    sheet.put(VALVE)
    sheet.put(DIODE)
    assert_poses(search(sheet.image(), example), sheet.of(shape))


@SEEDED
def test_any_size_from_half_to_double_at_any_angle(seed, shape):
    sheet = Sheet(seed, columns=3, pitch=250)
    example = sheet.put(shape)
    for k, scale in enumerate([0.5, 2, *2 ** (np.arange(-3, 3) / 3 + sheet.rng.uniform(0, 1 / 3, 6))]):
        sheet.put(shape, scale=scale, rotation=sheet.rng.uniform(0, 360), mirrored=k % 3 == 0)
    # At half its size and with its pen kept, a symbol of a few strokes is near the cut-off.
    assert_poses(search(sheet.image(), example), sheet.placed, doubtful=2 * (shape is SWITCH))


@SEEDED
def test_any_place_on_the_seams_between_tiles_or_beside_the_edge(seed, shape):
    sheet = Sheet(seed, columns=1, rows=1, pitch=1000, furnished=False)
    example = sheet.put(shape, 200 + 200j)
    sheet.stroke(np.array([100 + 320j, 900 + 320j, 900 + 900j]))
    sheet.text("PLANT ROOM 2", 400 + 300j)
    seams = [complex(TILE_PX, along) for along in (150, 450, TILE_PX)] + [complex(x, TILE_PX) for x in (150, 450)]
    places = [place + complex(*sheet.rng.uniform(-20, 20, 2)) for place in seams] + [48 + 48j, 952 + 952j]
    for place in places:
        sheet.put(shape, place, rotation=sheet.rng.uniform(0, 360))
    assert_poses(search(sheet.image(), example), sheet.placed)


def test_a_large_symbol_on_a_seam_of_the_halved_page():
    sheet = Sheet(columns=7, rows=1, pitch=260)
    example = sheet.put(PUMP, scale=2)
    for x in (TILE_PX, 1150, 2 * TILE_PX):
        sheet.put(PUMP, complex(x, 110), scale=2, rotation=sheet.rng.uniform(0, 360))
    counted(search(sheet.image(), example), sheet.placed)


@pytest.mark.parametrize("scale", [0.25, 0.4, 1, 2.7, 4])
def test_a_whole_file_example_is_found_from_a_quarter_to_four_times(scale):
    drawn = max(0.8, 0.7 * scale)
    sheet = Sheet(4, columns=3, rows=2, pitch=round(80 + 90 * drawn))
    wanted = sheet.scatter(PUMP, 5, scale=drawn)
    sheet.put(VALVE, scale=drawn)
    size = drawn / scale
    picture = alone(PUMP, round(100 * size), scale=size, pen=2 / scale**0.5).image()
    matches = counted(scip_spot.find(sheet.image(), [Example("pump", picture)]), wanted)
    assert [match.scale for match in matches] == pytest.approx([scale] * 5, rel=0.08)


@pytest.mark.parametrize("shape", [CIRCLE, BARS], ids=lambda shape: shape.name)
def test_a_plain_symbol_is_found_at_any_angle_and_nothing_else_is(shape):
    sheet = Sheet(5)
    example = sheet.put(shape)
    for _ in range(7):
        sheet.put(shape, rotation=sheet.rng.uniform(0, 360))
    for other in (VALVE, DIODE, RESISTOR, VALVE):
        sheet.put(other)
    counted(search(sheet.image(), example), sheet.of(shape))


def test_two_bars_are_found_with_wires_joined_to_them():
    sheet = Sheet(6)
    for placed in [sheet.put(BARS), *sheet.scatter(BARS, 7)]:
        sheet.wire(placed, 6, sheet.rng.uniform(30, 60))
        sheet.wire(placed, -6, -sheet.rng.uniform(30, 60))
    sheet.scatter(DIODE, 2)
    sheet.scatter(RESISTOR, 2)
    counted(search(sheet.image(), sheet.placed[0]), sheet.of(BARS))


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ({"angles": "right", "mirror": False}, lambda p: p.rotation % 90 == 0 and not p.mirrored),
        ({"angles": "right"}, lambda p: p.rotation % 90 == 0),
        ({"angles": "upright"}, lambda p: p.rotation == 0),
        ({"mirror": False}, lambda p: not p.mirrored),
    ],
    ids=["right-unmirrored", "right", "upright", "unmirrored"],
)
def test_angles_and_mirror_narrow_the_search(settings, allowed):
    sheet = Sheet(7)
    for rotation in (0, 0, 90, 180, 270, 35, 220):
        sheet.put(PUMP, rotation=rotation)
    for rotation in (0, 90, 130):
        sheet.put(PUMP, rotation=rotation, mirrored=True)
    assert_poses(search(sheet.image(), sheet.placed[0], **settings), list(filter(allowed, sheet.placed)))


@pytest.mark.parametrize(
    ("sizes", "least", "greatest"), [(None, 0.5, 2), ((1, 1), 1, 1), ((0.8, 1.6), 0.8, 1.6), ((0.5, 3), 0.5, 3)]
)
def test_sizes_narrow_or_widen_the_search(sizes, least, greatest):
    sheet = Sheet(8, columns=3, rows=2, pitch=300)
    for scale in (1, 1, 0.6, 1.4, 1.9, 2.8):
        sheet.put(PUMP, scale=scale)
    result = search(sheet.image(), sheet.placed[0], sizes=sizes)
    assert result.symbols[0].sizes == (least, greatest)
    assert_poses(result, [placed for placed in sheet.placed if least <= placed.scale <= greatest])


@pytest.mark.parametrize("shape", [PUMP, VALVE, CIRCLE], ids=lambda shape: shape.name)
def test_an_example_with_no_copies_is_counted_once(shape):
    sheet = Sheet(9, columns=3, rows=2)
    example = sheet.put(shape)
    sheet.scatter(RESISTOR, 3)
    sheet.scatter(BARS, 2)
    assert_poses(search(sheet.image(), example), [example])


def test_a_crowded_sheet_is_counted_in_full():
    sheet = Sheet(10, columns=12, rows=8, pitch=76, furnished=False)
    wanted = sheet.scatter(VALVE, 96, scale=0.8)
    counted(search(sheet.image(), wanted[0]), wanted)


def test_a_page_gives_the_same_matches_whatever_else_is_in_the_run():
    home, second, other = (Sheet(seed, columns=3, rows=2) for seed in (11, 12, 13))
    example = home.put(PUMP)
    home.scatter(PUMP, 4)
    for placed in second.scatter(PUMP, 5)[3:]:
        second.wire(placed, -60 + 5j, 60 + 5j)
    other.scatter(PUMP, 3, scale=1.4, pen=3)
    other.scatter(CIRCLE, 3)
    first, page, third = home.image(), second.image(), other.image()

    def matches_on_the_page(*pages):
        result = scip_spot.find(pages, [Example("pump", first, box=example.box())])
        (found,) = (found for found, given in zip(result.pages, pages, strict=True) if given is page)
        return [replace(match, file="") for match in found.matches]

    by_itself = matches_on_the_page(page)
    assert len(by_itself) >= 3
    assert matches_on_the_page(first, page) == by_itself
    assert matches_on_the_page(third, page, first) == by_itself


def test_poses_beyond_the_first_few_are_verified_too(monkeypatch):
    monkeypatch.setattr("scip_spot.spotting.verify.verifier.BATCH", 4)
    monkeypatch.setattr("scip_spot.spotting.verify.verifier.FEW", 8)
    sheet = Sheet(4, columns=8, rows=6, pitch=110)
    example = sheet.put(PUMP)
    sheet.scatter(PUMP, 47)
    assert len(counted(search(sheet.image(), example), sheet.placed)) == 48
