"""Symbols that resemble or contain each other, asked for together and alone."""

import pytest
from draughting import (
    CIRCLE,
    DIODE,
    FLOOR_BOX,
    LAMP,
    LED,
    LETTER_O,
    LETTERS,
    MOTOR_VALVE,
    POTENTIOMETER,
    PUMP,
    RESISTOR,
    SHUT_VALVE,
    SWITCH,
    TILE,
    TRIANGLE,
    VALVE,
    Sheet,
    alone,
    counted,
    search,
)

import scip_spot
from scip_spot import Example

PAIRS = [(VALVE, SHUT_VALVE), (DIODE, LED), (TRIANGLE, FLOOR_BOX), (RESISTOR, POTENTIOMETER), (VALVE, MOTOR_VALVE)]


def name(shape):
    return shape.name


def sheet_of(first, second):
    sheet = Sheet(30)
    examples = sheet.put(first), sheet.put(second)
    for _ in range(5):
        sheet.scatter(first, 1)
        sheet.scatter(second, 1)
    return sheet, examples


@pytest.mark.parametrize(("first", "second"), PAIRS, ids=name)
def test_look_alikes_asked_for_together_each_get_their_own(first, second):
    sheet, examples = sheet_of(first, second)
    counted(search(sheet.image(), *examples), sheet.placed)


@pytest.mark.parametrize(("asked", "other"), [*PAIRS, *(pair[::-1] for pair in PAIRS)], ids=name)
def test_a_symbol_asked_for_alone_does_not_claim_its_look_alike(asked, other):
    sheet, (example, _) = sheet_of(asked, other)
    counted(search(sheet.image(), example), sheet.of(asked))


@pytest.mark.parametrize(("common", "rare"), PAIRS, ids=name)
def test_a_device_that_is_drawn_once_does_not_claim_its_common_relative(common, rare):
    sheet = Sheet(32)
    only = sheet.put(rare)
    sheet.scatter(common, 11)
    counted(search(sheet.image(), only), [only])


@pytest.mark.parametrize(("common", "rare"), PAIRS, ids=name)
def test_nothing_is_counted_on_a_sheet_that_has_only_a_relative(common, rare):
    detail, sheet = alone(rare), Sheet(33)
    sheet.scatter(common, 12)
    counted(scip_spot.find(sheet.image(), [Example(rare.name, detail.image(), box=detail.placed[0].box())]), [])


def test_grey_ceiling_tiles_are_not_black_lamps():
    sheet = Sheet(31)
    lamps = sheet.scatter(LAMP, 6)
    sheet.scatter(TILE, 6, fill=205)
    counted(search(sheet.image(), lamps[0]), lamps)


@pytest.mark.parametrize("together", [True, False], ids=["together", "alone"])
def test_a_circle_is_not_the_letter_o(together):
    sheet = Sheet(32)
    circles = sheet.scatter(CIRCLE, 7)
    letters = [sheet.put(LETTER_O) for _ in range(5)]
    for letter, word in zip(letters, ["HOT", "LOW", "NOT", "TON", "LOT"], strict=True):
        for stroke in [s - 33 for s in LETTERS[word[0]]] + [s + 33 for s in LETTERS[word[2]]]:
            sheet.stroke(letter.at + stroke)
    examples, wanted = ([circles[0], letters[0]], sheet.placed) if together else ([circles[0]], circles)
    counted(search(sheet.image(), *examples), wanted)


def test_a_small_circle_is_not_found_in_notes():
    sheet = Sheet(33)
    circles = sheet.scatter(CIRCLE, 8, scale=0.6)
    for row, note in enumerate(["DOOR TO ROOF 600 x 900, GOOD FOR 80 KG", "COORDINATE ROOM 100 ON FLOOR 6"]):
        sheet.text(note, 340 + (385 + 40 * row) * 1j, height=21)
    counted(search(sheet.image(), circles[0]), circles)


def test_examples_with_one_name_are_one_symbol():
    sheet, examples = sheet_of(PUMP, SWITCH)
    image = sheet.image()
    result = scip_spot.find(image, [Example("device", image, box=placed.box()) for placed in examples])
    assert result.counts() == {"device": 12}
    counted(result, sheet.placed, "device")


def test_two_examples_of_the_same_drawing_do_not_count_it_twice():
    sheet, _ = sheet_of(PUMP, VALVE)
    pumps = sheet.of(PUMP)
    counted(search(sheet.image(), *pumps[:2]), pumps)
