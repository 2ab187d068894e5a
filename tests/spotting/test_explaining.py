"""The pictures and reasons of --explain."""

import json

import numpy as np
import pytest
from draughting import MOTOR_VALVE, PUMP, SHUT_VALVE, VALVE, Shape, Sheet, alone
from PIL import Image

import scip_spot
from scip_spot import Example, OutputError


def explained(folder, name="array-1-page-1"):
    return json.loads((folder / name / "explanation.json").read_text())["symbols"]


def reason_at(symbol, placed):
    def distance(pose):
        return abs(complex(*np.reshape(pose["box"], (2, 2)).mean(axis=0)) - placed.outline.mean())

    return next((pose["reason"] for pose in symbol["not_counted"] if distance(pose) < 20), "")


def test_rejected_poses_have_reasons_and_the_result_is_unchanged(tmp_path):
    sheet = Sheet(80)
    valves, motors, shut = (sheet.scatter(shape, 3) for shape in (VALVE, MOTOR_VALVE, SHUT_VALVE))
    image = sheet.image()
    examples = [Example(placed.shape.name, image, box=placed.box()) for placed in (valves[0], motors[0])]
    result = scip_spot.find(image, examples, output=scip_spot.Output(explain=tmp_path))
    valve, motor = explained(tmp_path)
    assert "lost to 'motor valve'" in reason_at(valve, motors[1])
    # Only half the contour of a filled valve fits, so not every one gets as far as verification.
    assert any("filled" in reason_at(valve, placed) for placed in shut)
    assert "% missing" in reason_at(motor, valves[1])
    assert valve["points"] >= valve["windows_tried"] > 0
    assert result == scip_spot.find(image, examples)


def test_extra_ink_is_a_reason(tmp_path):
    sheet = Sheet(81)
    pumps = sheet.scatter(PUMP, 6)
    others = sheet.scatter(Shape("twin pump", [*PUMP.strokes, PUMP.strokes[0] * 0.72, -PUMP.strokes[3]]), 4)
    image = sheet.image()
    look_alike = Example("", image, box=others[0].box())
    scip_spot.find(
        image,
        [Example("pump", image, box=pumps[0].box())],
        look_alikes=[look_alike],
        output=scip_spot.Output(explain=tmp_path),
    )
    (pump,) = explained(tmp_path)
    assert "% extra ink" in reason_at(pump, others[1])


def test_any_name_makes_a_safe_file_name_even_on_a_blank_page(tmp_path):
    names = ["../up", "..\\UP", "NUL", "門" * 300, "a\n\x00\udce9:*?"]
    blank = np.full((90, 90), 255, np.uint8)
    scip_spot.find(
        blank, [Example(name, alone(PUMP).image()) for name in names], output=scip_spot.Output(explain=tmp_path / "why")
    )
    symbols = explained(tmp_path / "why")
    assert [symbol["name"] for symbol in symbols] == names
    pictures = {tmp_path / "why/array-1-page-1" / name for symbol in symbols for name in symbol["pictures"].values()}
    assert pictures == set(tmp_path.rglob("*.png"))
    assert len({path.name.casefold() for path in pictures}) == 15
    assert all(Image.open(path).format == "PNG" for path in pictures)


def test_pictures_are_replaced_unless_they_were_edited(tmp_path):
    image = alone(PUMP).image()
    for _ in range(2):
        scip_spot.find(image, [Example("pump", image)], output=scip_spot.Output(explain=tmp_path))
    picture = tmp_path / "array-1-page-1/01-pump-points.png"
    Image.open(picture).rotate(180).save(picture)
    with pytest.raises(OutputError, match="01-pump-points"):
        scip_spot.find(image, [Example("pump", image)], output=scip_spot.Output(explain=tmp_path))
