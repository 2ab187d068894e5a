"""What counts as a stub, and what as a wire or a neighbour."""

import cv2
import numpy as np
import pytest

from scip_spot import Example
from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE, X, Y
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.prepare.exemplars import make_exemplar
from scip_spot.spotting.verify.stubs import STUB_MEASURES, SYMBOL_PX, stubs_at


@pytest.mark.parametrize(
    ("spans", "stubs", "wires"),
    [([], 0, 0), ([(20, 42)], 1, 0), ([(20, 99)], 0, 1), ([(20, 38), (43, 60), (65, 99)], 0, 1), ([(28, 45)], 0, 0)],
    ids=["bare", "lever", "wire", "dashed wire", "loose mark"],
)
def test_only_a_joined_line_that_ends_close_by_is_a_stub(spans, stubs, wires):
    ink = np.zeros((200, 400), np.uint8)
    for x in (100, 300):
        cv2.circle(ink, (x, 100), 20, 255, 2)
    for start, end in spans:
        ink[99:102, 300 + start : 300 + end] = 255
    ring = make_exemplar(Example("ring", "", box=(75, 75, 125, 125)), Page("", 1, ink, (1, 1), None), 0)
    pose = np.zeros((1, COLUMNS))
    pose[0, [X, Y, SCALE]] = 300.5, 100.5, 1 / ring.template.zoom
    (row,) = stubs_at(Pyramid(ink), Pyramid(ink), ring.template, ring.masks, pose)
    found = dict(zip(STUB_MEASURES, row, strict=True))
    assert (found["stubs"], found["wires"]) == (stubs, wires)
    # The lever sticks out by half the ring's width, less the two pixels of the view by which the hull is blurred.
    assert found["stub"] == pytest.approx((0.5 - 2 / SYMBOL_PX) * stubs, abs=0.06)
