"""Examples whose boxes take in their neighbours."""

import cv2
import numpy as np
import pytest
from draughting import BUBBLE, DIODE, MOTOR_VALVE, SWITCH, VALVE, Sheet, counted, line

import scip_spot
from scip_spot import Example, Settings
from scip_spot.drawings.page import Page
from scip_spot.host.registry import build_pipeline
from scip_spot.spotting import spotter, stand_ins
from scip_spot.spotting.geometry.fitting import X, Y
from scip_spot.spotting.prepare.exemplars import make_exemplar
from scip_spot.spotting.spotter import Spotter


def crowded(shape, seed):
    """The first copy is overlapped by three shrubs, and every other one by one."""
    sheet = Sheet(seed, columns=5, rows=4)
    for k in range(20):
        sheet.put(shape, rotation=k and sheet.rng.uniform(0, 360), scale=1 if k < 6 else sheet.rng.uniform(0.7, 1.3))
    shrub = (24 + 5 * (-1) ** np.arange(25)) * np.exp(1j * np.linspace(0, 2 * np.pi, 25))
    for k, placed in enumerate(sheet.placed):
        for _ in range(k % 2 if k else 3):
            sheet.stroke(placed.at + 42 * np.exp(1j * sheet.rng.uniform(0, 7)) + shrub)
    return sheet


def first_of(sheet, **more):
    return Example(sheet.placed[0].shape.name, sheet.image(), box=sheet.placed[0].box(5), **more)


@pytest.mark.parametrize(("shape", "seed"), [(VALVE, 0), (BUBBLE, 1), (DIODE, 0)], ids=["valve", "bubble", "diode"])
def test_an_example_among_neighbours_finds_what_a_clear_one_does(shape, seed):
    sheet = crowded(shape, seed)
    example = first_of(sheet)
    counted(scip_spot.find(example.source, [example]), sheet.placed, doubtful=1)


def test_poses_are_still_those_of_the_boxed_example():
    sheet = crowded(DIODE, 0)
    example = first_of(sheet)
    matches = counted(scip_spot.find(example.source, [example]), sheet.placed)
    for match, placed in zip(matches, sheet.placed, strict=True):
        assert abs((match.rotation - placed.rotation + 180) % 360 - 180) < 8 and not match.mirrored
        assert match.scale == pytest.approx(placed.scale, rel=0.1)


def test_other_sheets_and_a_saved_symbol_gain_from_the_clean_match(tmp_path):
    example, other = first_of(crowded(SWITCH, 3)), Sheet(5)
    wanted = other.scatter(SWITCH, 10)
    counted(scip_spot.find(other.image(), [example]), wanted)
    scip_spot.write_symbols(tmp_path / "saved", [example])
    counted(scip_spot.find(other.image(), scip_spot.read_symbols(tmp_path / "saved").examples), wanted)


def test_a_plainer_relative_does_not_stand_in_for_a_rare_device_with_a_wire_on_its_mark():
    sheet = Sheet(2, columns=5, rows=4)
    rare = sheet.put(MOTOR_VALVE)
    sheet.stroke(rare.move(line(10 - 32j, 25 - 30j, 60 - 45j)))
    sheet.scatter(VALVE, 15)
    example = first_of(sheet)
    counted(scip_spot.find(example.source, [example]), [rare])


def test_a_stand_in_that_counts_more_but_other_things_is_not_kept(monkeypatch):
    sheet = Sheet(4, columns=5, rows=4)
    valves, bubbles = [sheet.put(VALVE) for _ in range(5)], [sheet.put(BUBBLE, scale=0.7) for _ in range(9)]

    def stranger(page, scored, number):
        pose = scored.candidates[number].seen.poses[:1].copy()
        pose[0, [X, Y]] = bubbles[0].at.real, bubbles[0].at.imag
        return stand_ins.StandIn(stand_ins._redrawn(page, scored.candidates[number].target.exemplar, pose), 0)

    monkeypatch.setattr(spotter, "stand_in", stranger)
    example = first_of(sheet)
    counted(scip_spot.find(example.source, [example]), valves)


def test_a_label_in_a_generous_box_is_no_part_of_the_symbol():
    sheet = Sheet(4)
    first = sheet.put(VALVE)
    sheet.scatter(VALVE, 11)
    sheet.text("HV-208", first.at - 32j)
    image = sheet.image()
    counted(scip_spot.find(image, [Example("valve", image, box=first.box(26))]), sheet.placed)


def test_a_further_example_is_kept_as_it_was_boxed():
    sheet = crowded(SWITCH, 3)
    example = first_of(sheet)
    clean = Example(SWITCH.name, example.source, box=sheet.placed[2].box())
    page = Page("sheet", 1, 255 - example.source, (1, 1), None)
    (symbol,) = Spotter(build_pipeline(Settings()), Settings()).prepare([(example, page), (clean, page)])
    assert np.array_equal(symbol.exemplars[0].template.ink, make_exemplar(example, page, 0).template.ink)


def test_nothing_stands_in_for_an_example_that_the_user_has_cleaned(tmp_path):
    sheet = crowded(SWITCH, 3)
    dot = sheet.placed[0].at - 14 + 1j
    scip_spot.write_symbols(tmp_path / "saved", [first_of(sheet, erased=[(4, [(dot.real, dot.imag)])])])
    (saved,) = scip_spot.read_symbols(tmp_path / "saved").examples
    (picture,) = (tmp_path / "saved").glob("*.png")
    assert np.array_equal(saved.origin.ink, 255 - cv2.imread(str(picture), cv2.IMREAD_GRAYSCALE))
