"""α and the SCIP histogram, against values worked out on paper."""

import math

import numpy as np
import pytest
from scip_spot_plugins.scip import Scip

from scip_spot.plugin import View

# The corners of a 30 × 40 rectangle lie 30, 30, 40, 40, 50 and 50 apart, so α is 40.
CORNERS = [(50, 50), (80, 50), (50, 90), (80, 90)]
ALPHA = 40
L60, L36 = Scip(rings=5, power=1), Scip(rings=3, power=1)


def histogram(scip, points, x, y, degrees, radius_px=None):
    """The (rings, angles) vector of one frame."""
    contour = np.array([(*point, 1, 0) for point in points], np.float32)
    view = View(np.zeros((200, 200), np.uint8), contour, radius_px)
    (vector,) = scip.describe(view, np.array([(x, y, 2, math.radians(degrees))], np.float32))
    return vector.reshape(scip.rings, scip.angles)


def bins(rings, values):
    table = np.zeros((rings, 12))
    for place, value in values.items():
        table[place] = value
    return pytest.approx(table, abs=1e-6)


@pytest.mark.parametrize(
    ("scip", "ends"), [(L60, [1 / 8, 1 / 4, 1 / 2, 1, 2]), (L36, [1 / 8, 8**-0.5, 1])], ids=["L=60", "L=36"]
)
def test_rings_end_at_fixed_shares_of_the_mean_distance_between_contour_points(scip, ends):
    def rings_of_the_first_corner(distance):
        # Seen from its left and facing -25°, the first corner lies in sector 0, and no other is as near.
        return np.flatnonzero(histogram(scip, CORNERS, 50 - distance, 50, -25)[:, 0])[:1].tolist()

    for ring, end in enumerate(ends):
        assert rings_of_the_first_corner(0.99 * end * ALPHA) == [ring]
        assert rings_of_the_first_corner(1.01 * end * ALPHA) == ([ring + 1] if ring + 1 < len(ends) else [])


# From (47, 48) the corners lie at 3.6 and 34°, 33.1 and 3°, 42.1 and 86°, 53.4 and 52°.


def test_histogram_of_sixty_bins():
    # The rings end at 5, 10, 20, 40 and 80.
    assert histogram(L60, CORNERS, 47, 48, 0) == bins(5, {(0, 1): 0.5, (3, 0): 0.5, (4, 2): 0.5, (4, 1): 0.5})


def test_histogram_of_thirty_six_bins_leaves_out_points_beyond_alpha():
    # The rings end at 5, 14.1 and 40.
    assert histogram(L36, CORNERS, 47, 48, 0) == bins(3, {(0, 1): 0.5**0.5, (2, 0): 0.5**0.5})


def test_angles_are_measured_from_the_frames_orientation():
    # Facing 45°, the corners lie at 349°, 318°, 41° and 7°.
    assert histogram(L60, CORNERS, 47, 48, 45) == bins(5, {(0, 11): 0.5, (3, 10): 0.5, (4, 1): 0.5, (4, 0): 0.5})


@pytest.mark.parametrize(("power", "one", "two"), [(1, 6**-0.5, 2 * 6**-0.5), (0.5, 0.5, 0.5**0.5)])
def test_points_in_one_bin_add_up_and_are_raised_to_the_power(power, one, two):
    # From (45, 35), facing 56°, the corners lie at 15.8 and 16°, 38.1 and 327°, 55.2 and 29°, 65.2 and 2°.
    found = histogram(Scip(rings=5, power=power), CORNERS, 45, 35, 56)
    assert found == bins(5, {(2, 0): one, (3, 10): one, (4, 0): two})


def test_on_a_sheet_only_points_within_the_radius_count():
    near = [(106, 100), (100, 108), (95, 97)]
    alone = histogram(Scip(), near, 100, 100, 0, radius_px=11)
    assert histogram(Scip(), [*near, (112, 100), (91, 92)], 100, 100, 0, radius_px=11) == pytest.approx(alone)
    assert histogram(Scip(), [*near, (92, 103)], 100, 100, 0, radius_px=11) != pytest.approx(alone, abs=0.1)


def test_on_a_sheet_a_point_is_shared_between_neighbouring_sectors():
    # At 45° it lies midway between the sectors centred on 30° and 60°.
    sectors = histogram(L36, [(105, 105)], 100, 100, 0, radius_px=11).sum(axis=0)
    assert sectors / sectors.sum() == pytest.approx([0, 0.5, 0.5, *[0] * 9], abs=1e-4)
