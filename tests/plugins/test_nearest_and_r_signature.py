"""The R-signature and the nearest-neighbour index against their definitions."""

import math

import cv2
import numpy as np
import pytest
from scip_spot_plugins.nearest import TIE, Nearest
from scip_spot_plugins.r_signature import RSignature

from scip_spot.plugin import View

FLAG = np.array([-30 + 40j, -30 - 40j, 40 - 20j, -30, -30 + 40j, 10 + 40j])


def flag(centre=150 + 150j, scale=1, degrees=0):
    points = centre + FLAG * scale * np.exp(1j * math.radians(degrees))
    ink = np.zeros((300, 300), np.uint8)
    corners = np.rint(np.column_stack([points.real, points.imag])).astype(np.int32)
    return cv2.polylines(ink, [corners], False, 255, 5 * scale)


def signature(ink, degrees=0, radius=200):
    frames = np.array([(150, 150, radius, math.radians(degrees))], np.float32)
    return RSignature().describe(View(ink, np.empty((0, 4), np.float32), None), frames)[0]


def apart(one, other):
    return np.abs(one - other).sum()


def test_a_signature_is_the_sum_of_squares_of_each_projection_over_its_area():
    ink = flag()
    turned = (cv2.warpAffine(ink, cv2.getRotationMatrix2D((150, 150), angle, 1), (300, 300)) for angle in range(180))
    wanted = np.array([(each.sum(axis=0, dtype=float) ** 2).sum() for each in turned])
    assert signature(ink) == pytest.approx(wanted / wanted.sum(), rel=0.02)


def test_a_signature_ignores_place_and_size_and_shifts_with_rotation():
    plain, turned = signature(flag()), signature(flag(degrees=40))
    assert apart(plain, signature(flag(100 + 190j))) < 0.005
    assert apart(plain, signature(flag(scale=2))) < 0.04
    assert apart(plain, np.roll(turned, -40)) < 0.04 < 0.15 < apart(plain, turned)
    assert signature(flag(degrees=40), degrees=40) == pytest.approx(np.roll(turned, -40), rel=1e-3)


def test_ink_outside_the_window_counts_for_nothing():
    ink = flag()
    ink[:20] = 255
    assert np.array_equal(signature(ink, radius=70), signature(flag(), radius=70))
    assert not signature(np.zeros_like(ink)).any()


def looked_up(index, vectors, positions):
    return index.lookup({}, index.encode({}, vectors, False), positions.astype(np.float32))


def test_pairs_are_the_nearest_share_of_the_wanted_frames_with_their_nearest_neighbours():
    rng, index = np.random.default_rng(0), Nearest(neighbours=2, share=0.25)
    page, query = rng.normal(size=(200, 8)), rng.normal(size=(30, 8))
    page, query = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in (page, query))
    distances = np.linalg.norm(page[:, None] - query, axis=2)
    lookup = looked_up(index, page, rng.uniform(0, 99, (200, 2)))
    for thorough, frames, neighbours in ((False, 25, 2), (True, 50, 4)):
        pairs = lookup.pairs(index.encode({}, query, True), np.arange(200) < 100, thorough)
        nearest = np.argsort(distances[:100].min(axis=1))[:frames]
        wanted = {(row, other) for row in nearest for other in np.argsort(distances[row])[:neighbours]}
        cosines = page @ query.T
        ties = cosines >= cosines.max(axis=1, keepdims=True) - TIE * (1 + thorough)
        wanted |= {(row, other) for row in nearest for other in np.flatnonzero(ties[row])}
        assert set(zip(pairs.page, pairs.query, strict=True)) == wanted


def test_no_number_of_copies_crowds_one_out():
    index, vector = Nearest(), np.ones((1, 4), np.float32)
    lookup = looked_up(index, vector.repeat(5000, axis=0), np.zeros((5000, 2)))
    assert len(lookup.pairs(index.encode({}, vector, True), np.ones(5000, bool), False).page) == 5000


def test_a_window_scores_how_much_of_the_query_it_holds():
    index, axes = Nearest(), np.eye(3, dtype=np.float32)
    lookup = looked_up(index, axes[[0, 1, 0, 2]], np.array([(0, 0), (10, 0), (200, 0), (400, 0)]))
    query = index.encode({}, axes[:2], True)
    assert lookup.windows(query, 40).tolist() == [1, 1, 0.5, 0]
    assert lookup.windows(query, 0).tolist() == [1, 1, 1, 0]


def test_symbols_are_matched_both_ways_and_a_blank_one_scores_nothing():
    axes = np.eye(3, dtype=np.float32)
    scores = Nearest().similarity({}, [axes[:2], axes[:0]], [axes[1::-1], axes[:0], axes[:1], axes[2:]])
    assert scores.tolist() == [[1, 0, 0.75, 0], [0, 0, 0, 0]]
