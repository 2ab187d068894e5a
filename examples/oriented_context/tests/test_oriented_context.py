"""Run with the package installed: pytest"""

import numpy as np
import pytest
from spot_oriented_context import OrientedContext

from scip_spot.testing import check_descriptor, make_view


@pytest.mark.parametrize("descriptor", [OrientedContext(), OrientedContext(sectors=4, directions=8)], ids=repr)
def test_it_keeps_the_contract(descriptor: OrientedContext) -> None:
    check_descriptor(descriptor, claims=["shift", "rotation", "scale"])


def test_a_disc_is_unlike_a_hole_with_the_same_contour() -> None:
    y, x = np.mgrid[-20:21, -20:21]
    disc = np.where(np.hypot(x, y) < 7, 255, 0).astype(np.uint8)
    frame = np.array([[20, 20, 2, 0]], np.float32)
    filled, hollow = (OrientedContext().describe(make_view(ink), frame)[0] for ink in (disc, 255 - disc))
    assert filled @ filled == pytest.approx(1, abs=1e-4)
    assert filled @ hollow < 0.2
