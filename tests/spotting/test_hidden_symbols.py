"""Symbols with ink added or missing, and examples that are incomplete or dirty."""

import numpy as np
import pytest
from draughting import (
    BUBBLE,
    CIRCLE,
    DIODE,
    PUMP,
    RESISTOR,
    VALVE,
    Sheet,
    alone,
    counted,
    line,
    rectangle,
    ring,
    search,
)

import scip_spot
from scip_spot import Example

SHAPES = pytest.mark.parametrize("shape", [PUMP, VALVE], ids=lambda shape: shape.name)


def sheet_of(shape, seed):
    """Nine of a shape, the first upright, and three other symbols."""
    sheet = Sheet(seed)
    wanted = [sheet.put(shape), *sheet.scatter(shape, 8)]
    sheet.scatter(RESISTOR, 2)
    sheet.put(DIODE)
    return sheet, wanted


def any_way(sheet):
    return np.exp(1j * sheet.rng.uniform(0, 2 * np.pi))


def cross(sheet, placed):
    for _ in range(2):
        sheet.stroke(placed.at + (line(-65, 65) + 1j * sheet.rng.uniform(-14, 14)) * any_way(sheet))


def overprint(sheet, placed):
    sheet.text(f"RM {sheet.rng.integers(100, 999)}", placed.at + 8 * any_way(sheet), height=20)


def hatch(sheet, placed):
    sheet.hatch(placed.at)


@SHAPES
@pytest.mark.parametrize("spoil", [cross, overprint, hatch])
def test_symbols_under_added_lines_are_counted(spoil, shape):
    sheet, wanted = sheet_of(shape, 20)
    for placed in wanted[4:]:
        spoil(sheet, placed)
    matches = counted(search(sheet.image(), wanted[0]), wanted)
    assert min(match.visible for match in matches) > 0.65


@SHAPES
@pytest.mark.parametrize("grey", [255, 0], ids=["erased", "blotted"])
def test_symbols_with_a_part_hidden_are_counted_with_their_visible_share(grey, shape):
    sheet, wanted = sheet_of(shape, 21)
    shares = [1] * 4
    for placed in wanted[4:]:
        centre = placed.at + 24 * any_way(sheet)
        distances = np.arange(8, 40)
        left = [placed.share(lambda z, centre=centre, r=r: abs(z - centre) > r) for r in distances]
        nearest = np.abs(np.array(left) - 0.75).argmin()
        sheet.fill(ring(distances[nearest], centre), grey)
        shares.append(left[nearest])
    # A blot inside a hollow symbol can look like a half-filled relative, and then doubt is the right answer.
    matches = counted(search(sheet.image(), wanted[0]), wanted, doubtful=int(grey == 0))
    assert [match.visible for match in matches] == pytest.approx(shares, abs=0.13)


@SHAPES
def test_symbols_cut_by_each_edge_of_the_sheet_are_counted_with_their_visible_share(shape):
    sheet = Sheet(22, columns=3, rows=2, pitch=220)
    width, height = sheet.size
    example = sheet.put(shape)
    sheet.scatter(shape, 3)
    sheet.put(shape, 220 + 15j, rotation=90)
    sheet.put(shape, complex(width - 15, 320))
    sheet.put(shape, complex(380, height - 15), rotation=270)
    sheet.put(shape, 15 + 40j, rotation=180)
    shares = [
        placed.share(lambda z: (z.real > 0) & (z.real < width) & (z.imag > 0) & (z.imag < height))
        for placed in sheet.placed
    ]
    matches = counted(search(sheet.image(), example), sheet.placed)
    assert [match.visible for match in matches] == pytest.approx(shares, abs=0.13)


@SHAPES
def test_a_clean_example_finds_symbols_that_all_have_a_wire_through_them(shape):
    sheet, wanted = sheet_of(shape, 19)
    for placed in wanted:
        sheet.wire(placed, -60 + 5j, 60 + 5j)
    counted(scip_spot.find(sheet.image(), [Example(shape.name, alone(shape).image())]), wanted)


def test_a_small_remnant_is_not_counted():
    sheet, wanted = sheet_of(PUMP, 23)
    for placed in wanted[6:]:
        sheet.fill(placed.move(rectangle(45 + 30j) - 12j), 255)
    counted(search(sheet.image(), wanted[0]), wanted[:6])


def test_an_incomplete_boxed_example_finds_whole_symbols():
    sheet, wanted = sheet_of(PUMP, 24)
    sheet.fill(ring(20, wanted[0].at - 18 + 14j), 255)
    counted(search(sheet.image(), wanted[0]), wanted)


def test_an_incomplete_whole_file_example_finds_whole_symbols():
    sheet, wanted = sheet_of(PUMP, 25)
    picture = alone(PUMP)
    picture.fill(ring(20, picture.placed[0].at - 18 + 14j), 255)
    counted(scip_spot.find(sheet.image(), [Example("pump", picture.image())]), wanted, doubtful=1)


@SHAPES
def test_a_loose_box_that_clips_its_neighbours_works(shape):
    sheet, wanted = sheet_of(shape, 26)
    sheet.text("NOTE 4", wanted[0].at + 62 + 44j)
    sheet.stroke(wanted[0].at + line(-46 - 70j, -46 + 70j))
    counted(search(sheet.image(), wanted[0], margin=28), wanted)


@SHAPES
@pytest.mark.parametrize("spoil", [cross, overprint, hatch])
def test_an_example_under_added_lines_finds_clean_symbols(spoil, shape):
    sheet, wanted = sheet_of(shape, 27)
    spoil(sheet, wanted[0])
    # A word that lies wholly on the valve, and on no other, may as well make it another device.
    is_ambiguous = spoil is overprint and shape is VALVE
    counted(search(sheet.image(), wanted[0], margin=6), wanted, doubtful=is_ambiguous * (len(wanted) - 1))


def test_an_example_with_wires_joined_to_it_finds_symbols_with_and_without():
    sheet, wanted = sheet_of(VALVE, 28)
    for placed in wanted[::2]:
        sheet.wire(placed, 30, 70)
        sheet.wire(placed, -30, -70)
    counted(search(sheet.image(), wanted[0], margin=14), wanted)


def test_text_that_varies_between_instances_is_not_part_of_the_symbol():
    sheet = Sheet(29)
    for function in ("PT", "FIC", "LSH", "TI", "PDT", "FE", "ZSO", "AT", "LT"):
        placed = sheet.put(BUBBLE)
        sheet.text(function, placed.at - 14j, height=15)
        sheet.text(str(sheet.rng.integers(10, 999)), placed.at + 13j, height=15)
    sheet.put(CIRCLE)
    sheet.scatter(VALVE, 2)
    counted(search(sheet.image(), sheet.placed[0]), sheet.of(BUBBLE))


def test_a_symbol_whose_example_holds_a_label_is_counted_where_it_has_none():
    sheet = Sheet(33, columns=5)
    for label in ("10K", "10K", "47", "3R3", "68", "2M", "91", "", "", ""):
        placed = sheet.put(BUBBLE)
        if label:
            sheet.text(label, placed.at + 13j, height=15)
    counted(search(sheet.image(), sheet.placed[0]), sheet.placed)
