"""The kernels that work in lanes, each beside a plain way to the same result."""

import cv2
import numpy as np
import pytest
from numba import TypingError, njit
from scip_spot_plugins.dog import Dog

from scip_spot import lanes
from scip_spot.plugin import View
from scip_spot.spotting.describe.levels import TILE_PX, Tile, blocks, surroundings
from scip_spot.spotting.geometry.contours import TURN, direction_map, partnered, point_map, trace
from scip_spot.spotting.geometry.pieces import piece_boxes
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.score.model import load_model
from scip_spot.spotting.verify.inspection import JOINED, _flood

SEEDED = pytest.mark.parametrize("seed", range(6))


def scattered_contour(rng, count, side):
    angles = rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([rng.uniform(8, side - 8, (count, 2)), np.cos(angles), np.sin(angles)]).astype(np.float32)


@njit
def copy_and_pick(source, start, target, places, picked):
    lanes.store(target, start, lanes.load(source, start) + 1)
    lanes.store(picked, 0, lanes.gather(source, lanes.load(places, 0)))


@pytest.mark.parametrize("start", [-3, 0, 4, 5, 19, 20, 99])
def test_lanes_never_reach_outside_their_array(start):
    sources, targets = np.arange(60, dtype=np.float32), np.zeros(60, np.float32)
    places, picked = np.array([0, 19, 20, -1, 2**30], np.int32), np.zeros(5, np.float32)

    copy_and_pick(sources[20:40], start, targets[20:38], places, picked)

    written = [at for at in range(18) if 0 <= start <= at < start + lanes.LANES]
    assert {at - 20: targets[at] for at in np.flatnonzero(targets)} == {at: at + 21 for at in written}
    assert picked.tolist() == [20, 39, 39, 39, 39]


def test_an_empty_array_gives_zeros():
    picked = np.ones(5, np.float32)
    copy_and_pick(np.ones(9, np.float32)[2:2], 0, picked[:0], np.arange(5, dtype=np.int32), picked)
    assert not picked.any()


@pytest.mark.parametrize("target", [np.zeros(8, np.float32)[::2], np.zeros(4), np.frombuffer(bytes(16), np.float32)])
def test_lanes_refuse_an_array_that_they_would_misread(target):
    with pytest.raises(TypingError, match="lanes"):
        copy_and_pick(np.zeros(4, np.float32), 0, target, np.zeros(4, np.int32), np.zeros(4, np.float32))


def test_a_flood_that_reaches_the_edge_does_not_jump():
    patch, state, queue = np.zeros((20, 20), np.uint8), np.zeros(400, np.uint8), np.full(402, 105, np.int32)
    patch[:, 5] = patch[15:, 15:] = 255
    _flood(patch, 100.0, queue, 1, state)
    assert np.flatnonzero(state == JOINED).tolist() == list(range(5, 400, 20))


@SEEDED
def test_the_detector_sees_the_same_in_any_layout(seed):
    ink = cv2.GaussianBlur(np.random.default_rng(seed).choice(np.uint8([0, 255]), (50, 70), p=(0.8, 0.2)), (3, 3), 0)
    found = [Dog().detect(View(laid, trace(ink), 11)) for laid in (ink, np.asfortranarray(ink))]
    assert len(found[0]) and np.array_equal(*found)


@pytest.mark.parametrize("width", [9, 17, 18, 19, 50])
def test_a_disc_is_traced_at_its_radius_whatever_the_width(width):
    y, x = np.mgrid[:64, :width]
    centre, radius = np.array([width - 4.7, 32.3]), 25
    ink = (255 * np.clip(radius + 0.5 - np.hypot(x - centre[0], y - centre[1]), 0, 1)).astype(np.uint8)

    contour = trace(ink)

    inward = centre - contour[:, :2]
    assert len(contour) >= 2 * (min(width, 14) - 2)
    assert np.linalg.norm(inward, axis=1) == pytest.approx(radius, abs=0.25)
    assert contour[:, 2:] == pytest.approx(inward / radius, abs=0.15)


@SEEDED
def test_maps_hold_each_point_and_its_direction(seed):
    contour = scattered_contour(np.random.default_rng(seed), 37, 900)
    x, y = np.rint(contour[:, :2]).astype(int).T
    turns = np.arctan2(contour[:, 3], contour[:, 2]) / (2 * np.pi)

    entries, bits = point_map(contour, 900, 900), direction_map(contour, 900, 900)

    assert (entries[y, x] // TURN - 1).tolist() == list(range(37))
    assert np.abs((entries[y, x] - turns * TURN + TURN / 2) % TURN - TURN / 2).max() < 0.75
    assert (bits[y // 2, x // 2] >> (np.rint(turns * 16).astype(int) % 16) & 1).all()
    assert np.count_nonzero(bits) == 4 * 37


@SEEDED
def test_a_partner_lies_along_the_normal_and_faces_the_same_way(seed):
    contour = scattered_contour(np.random.default_rng(seed), 21, 900)
    entries, along = point_map(contour, 900, 900), np.pad(contour[:, 2:], ((0, 0), (0, 2)))

    assert partnered(entries, contour).all()
    assert partnered(entries, contour + 2 * along).all()
    assert not partnered(entries, contour + 5 * along).any()
    assert not partnered(entries, contour * np.float32([1, 1, -1, -1])).any()


@SEEDED
def test_samples_are_those_of_opencv_on_and_off_the_page(seed):
    rng = np.random.default_rng(seed)
    ink = rng.integers(256, size=(150, 130), dtype=np.uint8)
    moves = np.array([cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), rng.uniform(0.4, 1.3)) for _ in range(30)])
    moves[:, :, 2] = rng.uniform(-20, 170, (30, 2))

    samples = Pyramid(ink).samples(moves, 23, 31)

    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = np.array([cv2.warpAffine(ink, move - (0, 0, 0.5), (23, 31), flags=flags) for move in moves])
    assert np.abs(samples.astype(int) - expected).max() <= 8  # OpenCV 4 rounds places to a 32nd of a pixel


@SEEDED
def test_surroundings_hold_all_that_lies_round_a_block(seed):
    points = scattered_contour(np.random.default_rng(seed), 3000, 3 * TILE_PX)
    points = points[np.argsort(points[:, 1])]
    keys = (points[:, :2] // TILE_PX).astype(int)
    rows = {key: np.flatnonzero((keys == key).all(axis=1)) for key in np.ndindex(3, 3)}
    level = {key: Tile(points[own], points[own[::-1]], own[::-1, None]) for key, own in rows.items()}

    owned = []
    for block in blocks(level):
        area, own, corner, size = surroundings(level, block)
        inside = ((points[:, :2] >= corner) & (points[:, :2] < np.add(corner, size) - 1)).all(axis=1)
        shifted = points - np.float32([*corner, 0, 0])
        assert sorted(area.contour.tolist()) == sorted(shifted[inside].tolist())
        assert np.array_equal(area.frames, shifted[area.codes[:, 0]]) and len(area.frames) == inside.sum()
        assert (area.frames[own, :2] >= 80).all() and (area.frames[own, :2] <= np.subtract(size, 80)).all()
        owned += area.codes[own, 0].tolist()
    assert sorted(owned) == list(range(3000))


def test_a_forest_gives_what_walking_its_trees_does():
    forest = load_model().sifter
    measures = np.random.default_rng(0).normal(-1, 1.5, (19, forest.columns.max() + 1)).astype(np.float32)

    def leaf(row, node):
        while forest.columns[node] >= 0:
            node = forest.children[node, int(row[forest.columns[node]] > forest.values[node])]
        return float(forest.values[node])

    odds = np.array([sum(leaf(row, root) for root in forest.roots) for row in measures])
    assert forest(measures) == pytest.approx(1 / (1 + np.exp(-odds)), rel=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_those_that_opencv_finds(seed):
    rng = np.random.default_rng(seed)
    mask = (rng.random(rng.integers(1, 70, 2)) < rng.random()).view(np.uint8)
    x, y, width, height, _ = cv2.connectedComponentsWithStats(mask)[2][1:].T
    assert sorted(piece_boxes(mask).tolist()) == sorted(np.column_stack([x, y, x + width, y + height]).tolist())
