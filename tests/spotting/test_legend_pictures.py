"""Examples that are not to scale, as a legend's are."""

import pytest
from draughting import PUMP, SWITCH, Shape, Sheet, corners, counted, line, rectangle

import scip_spot
from scip_spot import Example


def search(sheet, *pictures):
    image = sheet.image()
    return scip_spot.find(image, [Example(p.shape.name, image, box=p.box(), to_scale=False) for p in pictures])


@pytest.mark.parametrize("scale", [0.4, 1, 2.6])
def test_the_size_is_found_and_the_pictures_are_not_counted(scale):
    sheet = Sheet(5, columns=3, rows=3, pitch=280)
    pictures = sheet.put(PUMP), sheet.put(SWITCH)
    wanted = sheet.scatter(PUMP, 4, scale=scale) + sheet.scatter(SWITCH, 3, scale=1.3)
    matches = counted(search(sheet, *pictures), wanted)
    assert [match.scale for match in matches[:4]] == pytest.approx([scale] * 4, rel=0.08)


def test_shading_within_a_filled_symbol_is_not_another_symbol():
    arms = [line(0, 58 * 1j**k, 58 * 1j**k + 12 * 1j ** (k + 1)) for k in range(4)]
    unit = Shape("unit", arms, (rectangle(34 + 34j),))
    frame = Shape("frame", [rectangle(24 + 24j), rectangle(16 + 16j)])
    sheet = Sheet(6, columns=4, rows=2, pitch=200)
    pictures = sheet.put(unit, fill=150), sheet.put(frame)
    wanted = sheet.scatter(unit, 3, fill=150) + sheet.scatter(frame, 3)
    for placed in wanted[:3]:
        for points in frame.strokes:
            sheet.stroke(placed.move(points))
    counted(search(sheet, *pictures), wanted)


def test_a_long_thin_symbol_is_placed_by_its_ends_along_a_wall():
    ends = (rectangle(7 + 7j) - 93, rectangle(7 + 7j) + 93)
    tube = Shape("tube", [rectangle(100 + 7j), line(-86, 86)], ends)
    sheet = Sheet(7, columns=4, rows=2, pitch=260)
    picture = sheet.put(tube, fill=140)
    wanted = sheet.scatter(tube, 6, scale=0.6, fill=140)
    for placed in wanted[:3]:
        sheet.wire(placed, -190 + 7j, 190 + 7j)
    for placed, match in zip(wanted, counted(search(sheet, picture), wanted), strict=True):
        assert abs(corners(match).mean() - placed.at) < 2
