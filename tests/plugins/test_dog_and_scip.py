"""The detector and descriptor together: invariance, blank views and plain shapes."""

import cv2
import numpy as np
import pytest
from scip_spot_plugins.dog import Dog
from scip_spot_plugins.scip import Scip

from scip_spot.plugin import View
from scip_spot.spotting.geometry.contours import trace

RADIUS_PX = 11.0
FINE = 4
SEEDS = range(6)
# Points are complex numbers, x + iy.
CIRCLE = [20 * np.exp(1j * np.linspace(0, 2 * np.pi, 90))]
BARS = [np.array([-6 - 22j, -6 + 22j]), np.array([6 - 22j, 6 + 22j])]


def scribble(seed, reach):
    """Seven joined strokes between the points of a shaken 3 × 3 grid."""
    rng = np.random.default_rng(seed)
    grid = np.array([x + 1j * y for x in (-1, 0, 1) for y in (-1, 0, 1)])
    return [0.7 * reach * (rng.permutation(grid)[:8] + rng.uniform(-0.3, 0.3, (8, 2)) @ (1, 1j))]


def view_of(strokes, centre, turn=1, radius_px=None, pen=2, is_example=False):
    """The strokes multiplied by `turn`, which rotates and scales, and moved to `centre`."""
    fine = np.zeros((400 * FINE, 400 * FINE), np.uint8)
    for stroke in strokes:
        points = (stroke * turn + centre + 0.5 + 0.5j) * FINE - 0.5 - 0.5j
        corners = np.round(np.column_stack([points.real, points.imag]) * 16).astype(np.int32)
        cv2.polylines(fine, [corners], False, 255, round(pen * abs(turn) * FINE), shift=4)
    ink = cv2.resize(fine, (400, 400), interpolation=cv2.INTER_AREA)
    return View(ink, trace(ink), radius_px, is_example)


def places(frames):
    return frames[:, :2] @ (1, 1j)


def twins(first, second, move, turn, within_px):
    """Return the share of frames that have a twin in the other view, the twins' cosines, and all other cosines.

    As is usual for repeatability, the share is that of the view with fewer frames.
    """
    ours, theirs = Dog().detect(first), Dog().detect(second)
    near = np.abs(places(theirs)[:, None] - move(places(ours))) < within_px
    aligned = np.abs(np.angle(np.exp(1j * (theirs[:, 3:] - ours[:, 3])) / turn)) < np.radians(15)
    cosines = Scip().describe(second, theirs) @ Scip().describe(first, ours).T
    paired = near & aligned
    share = paired.any(axis=0 if len(ours) < len(theirs) else 1).mean()
    return share, (cosines * paired).max(axis=1)[paired.any(axis=1)], cosines[~paired]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("change", ["position", "rotation", "size", "all"])
def test_an_isolated_symbol_keeps_its_frames_and_vectors(change, seed):
    rng = np.random.default_rng([seed, 1])
    centre = 200 + 200j + (rng.uniform(-30, 30, 2) @ (1, 1j) if change in ("position", "all") else 0)
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi)) if change in ("rotation", "all") else 1
    turn *= rng.uniform(1.2, 1.6) ** (-1) ** seed if change in ("size", "all") else 1
    strokes = scribble(seed, 70)
    first, second = view_of(strokes, 200 + 200j, pen=4), view_of(strokes, centre, turn, pen=4)
    share, same, others = twins(first, second, lambda z: (z - 200 - 200j) * turn + centre, turn, 3 * abs(turn))
    assert share > 0.5
    assert np.median(same) > 0.95
    assert np.median(same) > np.quantile(others, 0.98)


@pytest.mark.parametrize("seed", SEEDS)
def test_on_a_sheet_an_examples_frames_and_vectors_recur_at_any_angle_and_place(seed):
    rng = np.random.default_rng([seed, 2])
    centre, turn = rng.uniform(60, 340, 2) @ (1, 1j), np.exp(1j * rng.uniform(0, 2 * np.pi))
    strokes = scribble(seed, 26)
    example = view_of(strokes, 200 + 200j, radius_px=RADIUS_PX, is_example=True)
    sheet = view_of(strokes, centre, turn, RADIUS_PX)
    share, same, others = twins(example, sheet, lambda z: (z - 200 - 200j) * turn + centre, turn, 2)
    assert share > 0.8
    assert np.median(same) > 0.95
    assert np.median(same) > np.quantile(others, 0.98)


@pytest.mark.parametrize("seed", SEEDS)
def test_on_a_sheet_a_move_by_whole_pixels_changes_nothing(seed):
    shift = np.random.default_rng([seed, 3]).integers(-120, 120, 2)
    first = view_of(scribble(seed, 26), 200 + 200j, radius_px=RADIUS_PX)
    ink = np.roll(first.ink, shift, axis=(1, 0))
    second = View(ink, trace(ink), RADIUS_PX)
    share, same, _ = twins(first, second, lambda z: z + shift @ (1, 1j), 1, 0.01)
    assert share == 1
    assert same.min() > 0.999


@pytest.mark.parametrize("radius_px", [None, RADIUS_PX])
@pytest.mark.parametrize(("scip", "length"), [(Scip(), 36), (Scip(rings=5), 60)])
def test_a_blank_view_has_no_frames_and_no_vectors(scip, length, radius_px):
    view = view_of([], 0, radius_px=radius_px)
    frames = Dog().detect(view)
    assert frames.shape == (0, 4)
    assert scip.describe(view, frames).shape == (0, length)
    assert scip.describe(view, np.array([(50, 50, 2, 0)], np.float32)).tolist() == [[0] * length]


@pytest.mark.parametrize("radius_px", [None, RADIUS_PX])
def test_points_are_added_all_round_a_circle(radius_px):
    view = view_of(CIRCLE, 200 + 200j, radius_px=radius_px)
    offsets = places(Dog().detect(view)) - 200 - 200j
    turns = np.sort(np.angle(offsets[np.abs(np.abs(offsets) - 20) < 3]))
    assert len(offsets) > len(Dog(add_points=False).detect(view))
    assert np.diff(turns, append=turns[0] + 2 * np.pi).max() < np.radians(60)


@pytest.mark.parametrize("radius_px", [None, RADIUS_PX])
def test_points_are_added_on_both_of_two_bars(radius_px):
    view = view_of(BARS, 200 + 200j, radius_px=radius_px)
    extrema, frames = Dog(add_points=False).detect(view), Dog().detect(view)
    added = np.array(list(set(places(frames)) - set(places(extrema)))) - 200 - 200j
    assert set(places(extrema)) < set(places(frames))
    assert np.abs(np.abs(added.real) - 6).max() < 2.5
    assert set(np.sign(added.real)) == {-1, 1}


@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_a_straight_wire_across_a_sheet_gets_no_points(degrees):
    wire = view_of([np.array([-400, 400])], 200 + 200j, np.exp(1j * np.radians(degrees)), RADIUS_PX)
    assert len(wire.contour) > 700
    assert not (np.abs(places(Dog().detect(wire)) - 200 - 200j) < 180).any()
