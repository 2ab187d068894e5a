"""Harris-Laplace, Hessian-Laplace and SIFT against known shapes and OpenCV, and under changes of pose."""

import cv2
import numpy as np
import pytest
from scip_spot_plugins.harris_laplace import HarrisLaplace
from scip_spot_plugins.hessian_laplace import HessianLaplace
from scip_spot_plugins.scale_space import Octave
from scip_spot_plugins.sift import Sift
from test_dog_and_scip import BARS, RADIUS_PX, places, scribble, view_of

from scip_spot.plugin import View
from scip_spot.spotting.geometry.contours import trace

MIDDLE = 200 + 200j
Y, X = np.mgrid[:400, :400]
detectors = pytest.mark.parametrize("kind", [HarrisLaplace, HessianLaplace])


def seen(ink, radius_px=None):
    ink = np.rint(ink).astype(np.uint8)
    return View(ink, trace(ink), radius_px)


def blob(sigma, centre=MIDDLE):
    return 255 * np.exp(-(np.abs(X + 1j * Y - centre) ** 2) / (2 * sigma**2))


def test_the_determinant_at_a_blobs_own_scale_is_a_sixteenth_of_its_height_squared():
    response = HessianLaplace().response(Octave(blob(6).astype(np.float32)), 6)
    assert response[200, 200] == response.max() == pytest.approx(255**2 / 16, rel=0.02)


def test_the_cornerness_of_a_saddle_and_of_a_ramp_follow_the_formula():
    sigma, harris = 4.0, HarrisLaplace(alpha=0.06)
    saddle, ramp = ((X - 200) * (Y - 200)).astype(np.float32), (3 * X).astype(np.float32)
    # Their second moment matrices are σ² times the identity, and diag(9, 0).
    assert harris.response(Octave(saddle), sigma)[200, 200] == pytest.approx(2.8**4 * 4**4 * (1 - 4 * 0.06), rel=0.02)
    assert harris.response(Octave(ramp), sigma)[200, 200] == pytest.approx(2.8**4 * -0.06 * 81, rel=0.02)


@detectors
@pytest.mark.parametrize(("radius", "radius_px"), [(2.8, RADIUS_PX), (3.6, None), (9, None), (23, None)])
def test_a_disc_is_found_at_its_centre_and_at_its_radius_over_root_two(kind, radius, radius_px):
    centre = 200.3 + 190.6j
    frames = kind().detect(seen(255 * np.clip(radius + 0.5 - np.abs(X + 1j * Y - centre), 0, 1), radius_px))
    central = frames[np.abs(places(frames) - centre) < 0.1 * radius]
    assert len(central)
    assert central[:, 2] == pytest.approx(radius / np.sqrt(2), rel=0.13)


@detectors
def test_ends_of_lines_are_found_and_their_straight_parts_are_not(kind):
    found = places(kind().detect(view_of(BARS, MIDDLE, radius_px=RADIUS_PX, pen=3))) - MIDDLE
    apart = np.abs(found[:, None] - np.concatenate(BARS))
    assert apart.min(axis=0).max() < 3
    assert apart.min(axis=1).max() < 7


@detectors
@pytest.mark.parametrize("radius_px", [None, RADIUS_PX])
def test_points_are_added_only_when_asked_for(kind, radius_px):
    view = seen(255 * np.clip(20.5 - np.abs(X + 1j * Y - MIDDLE), 0, 1), radius_px)
    own, more = kind(threshold=1e9).detect(view), kind(threshold=1e9, add_points=True).detect(view)
    assert not len(own)
    assert len(more) > 12
    assert np.abs(np.abs(places(more) - MIDDLE) - 20).max() < 1


def twins(detector, first, second, turn, within_px):
    """The share of the second view's frames with a twin in the first, the twins' cosines, and all other cosines."""
    ours, theirs = detector.detect(first), detector.detect(second)
    near = np.abs(places(theirs)[:, None] - (places(ours) - MIDDLE) * turn - MIDDLE) < within_px
    paired = near & (np.abs(np.angle(np.exp(1j * (theirs[:, 3:] - ours[:, 3])) / turn)) < np.radians(15))
    cosines = Sift().describe(second, theirs) @ Sift().describe(first, ours).T
    return paired.any(axis=1).mean(), (cosines * paired).max(axis=1)[paired.any(axis=1)], cosines[~paired]


@detectors
@pytest.mark.parametrize("seed", range(4))
def test_an_isolated_symbol_keeps_its_frames_and_vectors_when_turned_and_enlarged(kind, seed):
    rng = np.random.default_rng(seed)
    turn = rng.uniform(1.3, 2) * np.exp(1j * rng.uniform(0, 2 * np.pi))
    first, second = (view_of(scribble(seed, 70), MIDDLE, by, pen=5) for by in (1, turn))
    share, same, others = twins(kind(), second, first, 1 / turn, 3)
    assert share > 0.5
    assert np.median(same) > 0.95
    assert np.median(same) > np.quantile(others, 0.9)


@detectors
@pytest.mark.parametrize("seed", range(4))
def test_on_a_sheet_frames_have_twins_in_the_example_at_any_angle(kind, seed):
    turn = np.exp(1j * np.random.default_rng(seed).uniform(0, 2 * np.pi))
    example = view_of(scribble(seed, 26), MIDDLE, radius_px=RADIUS_PX, is_example=True)
    share, same, others = twins(kind(), example, view_of(scribble(seed, 26), MIDDLE, turn, RADIUS_PX), turn, 2)
    assert share > 0.6
    assert np.median(same) > 0.95
    assert np.median(same) > np.quantile(others, 0.98)


@detectors
def test_a_tile_with_an_apron_of_20_px_gives_the_frames_and_vectors_of_the_whole_sheet(kind):
    whole = view_of([stroke for seed in range(5) for stroke in scribble(seed, 90)], MIDDLE, radius_px=RADIUS_PX)
    tile = seen(whole.ink[150:250, 150:250], RADIUS_PX)
    results = []
    for view, centre in ((whole, 200), (tile, 50)):
        frames = kind().detect(view)
        frames = frames[(np.abs(frames[:, :2] - centre) < 30).all(axis=1)]
        results.append(np.hstack([frames[:, :2] - centre, Sift().describe(view, frames)]))
    assert len(results[0]) > 10
    assert results[1] == pytest.approx(results[0], abs=0.01)


def test_sift_agrees_with_opencv():
    view = view_of(scribble(0, 70), MIDDLE, pen=5)
    keypoints, theirs = cv2.SIFT.create(enable_precise_upscale=True).detectAndCompute(view.ink, None)
    frames = np.array([(*k.pt, k.size / 2, np.radians(k.angle)) for k in keypoints], np.float32)
    # OpenCV counts directions the other way round.
    theirs = theirs.reshape(-1, 16, 8)[:, :, -np.arange(8)].reshape(-1, 128)
    cosines = (Sift().describe(view, frames) * theirs).sum(axis=1) / np.linalg.norm(theirs, axis=1)
    assert len(cosines) > 20
    assert np.median(cosines) > 0.99
    assert cosines.min() > 0.95


@pytest.mark.parametrize("radius_px", [None, RADIUS_PX])
def test_sift_of_a_ramp_has_one_direction_and_ignores_contrast(radius_px):
    frames = np.array([(200, 200, 2, 0), (200, 200, 2, np.pi / 2)], np.float32)
    gentle, steep = (Sift().describe(seen(np.clip(128 + k * (X - 200), 0, 255), radius_px), frames) for k in (1, 3))
    assert (gentle.reshape(2, 16, 8) > 0.01).sum(axis=1).tolist() == [[16] + [0] * 7, [0] * 6 + [16, 0]]
    assert steep == pytest.approx(gentle, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "option"),
    [(HarrisLaplace, "threshold"), (HarrisLaplace, "alpha"), (HessianLaplace, "threshold"), (Sift, "clip")],
)
@pytest.mark.parametrize("value", [-1, float("nan")])
def test_senseless_options_are_refused(kind, option, value):
    with pytest.raises(ValueError, match=option):
        kind(**{option: value})
