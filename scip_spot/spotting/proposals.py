"""From windows and word pairs to poses that roughly fit, one block of tiles at a time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline
from scip_spot.spotting.contours import DIRECTIONS, TURN, Ints, direction, direction_map, point_map
from scip_spot.spotting.fitting import (
    ANGLE,
    COLUMNS,
    FIT,
    MIRRORED,
    SCALE,
    STRETCH,
    SWELL,
    Poses,
    Probes,
    X,
    Y,
    coverage,
    scratch,
    step,
)
from scip_spot.spotting.kernels import kernel, leaf, subroutine
from scip_spot.spotting.lanes import LANES, Lanes, count_marks, gather, ints, load, marks, numbers
from scip_spot.spotting.levels import Key, Level, surroundings
from scip_spot.spotting.queries import Query
from scip_spot.spotting.starts import starts_in

LENIENT = 0.52  # the least rough fit worth verifying where hidden symbols are looked for
MIN_ACROSS = 0.3  # of the strokes across a symbol's main direction; without them any long line would do
ACROSS_SHARE = 0.2  # of a slim symbol's rough fit
MIN_WINDOW_SCORE = 0.08
SEEN_SLOTS = 32749  # a pose that loses its slot is only fitted twice

Sights = tuple[Lanes, Lanes, Lanes, int]


def propose(
    level: Level, block: Sequence[Key], queries: Sequence[tuple[Query, float]], pipeline: Pipeline, model: Model
) -> list[Poses]:
    """For each query and its least fit, return (n, COLUMNS) poses in page pixels that start from the block's frames."""
    area, own, low, (width, height) = surroundings(level, block, max(query.reach_px for query, _ in queries))
    bits, starts = direction_map(area.contour, height, width), starts_in(area, own, pipeline, model)
    glimpsed = [
        _glimpse(*starts.pairs(query, MIN_WINDOW_SCORE, least <= LENIENT), query.few, query.across, bits, least)
        for query, least in queries
    ]
    if not any(map(len, glimpsed)):
        return [np.empty((0, COLUMNS)) for _ in queries]
    entries, found = point_map(area.contour, height, width), []
    for rough, (query, least) in zip(glimpsed, queries, strict=True):
        probes = query.few, query.probes, query.across
        poses = _fit(rough, *probes, entries, area.contour, least, ACROSS_SHARE * query.slimness)
        if len(poses):
            poses[:, :2] = (poses[:, :2] + low + 0.5) * 2.0**query.level
            poses[:, SCALE] *= query.scale
            poses[:, SWELL] *= 2.0**query.level
            poses[:, MIRRORED] = query.mirrored
        found.append(poses)
    return found


@kernel
def _none_seen(poses: int) -> NDArray[np.int64]:
    return np.zeros(min(SEEN_SLOTS, 16 * poses + 1), np.int64)


@leaf
def _is_repeat(seen: NDArray[np.int64], x: float, y: float, angle: float, misses: int) -> bool:
    """Whether much the same pose was seen before, looking about as good. If not, remember it."""
    cell = (np.int64(x / 3) << 28) + (np.int64(y / 3) << 8) + np.int64(angle / math.tau * 40 + 0.5) % 40
    slot = cell % len(seen)
    if seen[slot] >> 8 == cell and seen[slot] & 255 <= misses + 2:
        return True
    seen[slot] = cell << 8 | misses
    return False


@leaf
def _paired(query: Floats, q: int, page: Floats, p: int) -> tuple[np.float32, ...]:
    """The pose that takes one anchor to the other: x, y, cosine, sine, and the angle in sixteenths of a turn."""
    cos, sin = page[2, p] * query[2, q] + page[3, p] * query[3, q], page[3, p] * query[2, q] - page[2, p] * query[3, q]
    x = page[0, p] - cos * query[0, q] + sin * query[1, q]
    y = page[1, p] - sin * query[0, q] - cos * query[1, q]
    return x, y, cos, sin, page[4, p] - query[4, q] + np.float32(DIRECTIONS + 0.5)


@leaf
def _sights(probes: Probes, start: int) -> Sights:
    """Sixteen probes' places and directions, and a mark for each that exists."""
    directions = direction(load(probes[2], start), load(probes[3], start)) * (DIRECTIONS / TURN)
    return load(probes[0], start), load(probes[1], start), directions, marks(numbers() < probes.shape[1] - start)


@leaf
def _missed(sights: Sights, pose: tuple[np.float32, ...], bits: NDArray[np.uint16]) -> int:
    """Marks for the probes whose direction the page does not have nearby."""
    (u, v, directions, present), (x, y, cos, sin, turn) = sights, pose
    half = np.float32(0.5)
    at = (ints(y + half + sin * u + cos * v) >> 1) * bits.shape[1] + (ints(x + half + cos * u - sin * v) >> 1)
    return marks(gather(bits, at) >> (ints(directions + turn) & DIRECTIONS - 1) & 1 == 0) & present


@subroutine
def _glance(
    pairs: Ints, query: Floats, page: Floats, sights: Sights, bits: NDArray[np.uint16], early: int, most: int
) -> int:
    """Move to the front those of the (n, 3) `pairs` that miss at most so many of the first eight and of all `sights`.

    Their misses are added to the last column. Return how many there are.
    """
    kept = np.uint32(0)
    for k in range(np.uint32(len(pairs))):
        q, p = np.uint32(pairs[k, 0]), np.uint32(pairs[k, 1])
        missed = _missed(sights, _paired(query, q, page, p), bits)
        misses = pairs[k, 2] + count_marks(missed)
        good = (pairs[k, 2] + count_marks(missed & 255) <= early) & (misses <= most)
        pairs[kept, 0], pairs[kept, 1], pairs[kept, 2] = q, p, misses
        kept += np.uint32(good)
    return kept


@kernel
def _glimpse(
    of_query: Ints,
    of_page: Ints,
    query: Floats,
    page: Floats,
    few: Probes,
    across: Probes,
    bits: NDArray[np.uint16],
    least: float,
) -> Floats:
    """Each pair gives a whole pose. Return (n, 4) for those that pass a glance and are new: x, y, angle and misses."""
    pairs = np.zeros((len(of_query), 3), np.int32)
    for k in range(len(pairs)):
        pairs[k, 0], pairs[k, 1] = of_query[k], of_page[k]
    allowed = int((1 - least) * few.shape[1] * 0.85 + 1)
    for start in range(0, few.shape[1], LANES):
        early, most = [min(allowed, int(allowed * (start + more) / few.shape[1] + 1.5)) for more in (8, LANES)]
        pairs = pairs[: _glance(pairs, query, page, _sights(few, start), bits, early, most)]
    found, count, seen, crosswise = np.empty((len(pairs), 4), np.float32), 0, _none_seen(len(pairs)), _sights(across, 0)
    for k in range(len(pairs)):
        x, y, cos, sin, turn = pose = _paired(query, pairs[k, 0], page, pairs[k, 1])
        if _is_repeat(seen, x, y, turn / DIRECTIONS * math.tau, pairs[k, 2]):
            continue
        if across.shape[1] - count_marks(_missed(crosswise, pose, bits)) >= MIN_ACROSS * across.shape[1]:
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, math.atan2(sin, cos), pairs[k, 2]
            count += 1
    return found[:count].copy()


@kernel
def _fit(
    rough: Floats,
    few: Probes,
    probes: Probes,
    across: Probes,
    entries: Ints,
    contour: Floats,
    least: float,
    across_share: float,
) -> Poses:
    """Fit what `_glimpse` found, giving up early, and return the poses that reach the `least` fit."""
    found, count, seen, work = np.zeros((len(rough), COLUMNS)), 0, _none_seen(len(rough)), scratch(probes.shape[1])
    for k in range(len(rough)):
        pose = found[count]
        pose[X], pose[Y], pose[ANGLE], pose[SCALE], pose[STRETCH], pose[SWELL] = (
            rough[k, 0],
            rough[k, 1],
            rough[k, 2],
            1,
            0,
            0,
        )
        if step(few, pose, entries, contour, 2, 3.0, 0.15, work) < least - 0.05:
            continue
        if _is_repeat(seen, pose[X], pose[Y], pose[ANGLE] + math.tau, int(rough[k, 3])):
            continue
        if step(probes, pose, entries, contour, 2, 2.0, 0.05, work) < least + 0.03:
            continue
        pose[FIT] = coverage(probes, pose, entries, contour, 2.0)
        if pose[FIT] < least:
            continue
        if across.shape[1]:
            # Few as they may be, these strokes alone fix a slim symbol along its length.
            held = coverage(across, pose, entries, contour, 2.0)
            if held < MIN_ACROSS:
                continue
            pose[FIT] = (1 - across_share) * pose[FIT] + across_share * held
        count += 1
    return found[:count].copy()


@kernel
def thin_out(poses: Poses, size_px: float, turns: int, most: int, slack: float) -> NDArray[np.intp]:
    """Rows of the best poses: at one place and size at most `most`, all differently turned or mirrored.

    `size_px` and `turns` are the template's. A pose whose fit is more than `slack` below its place's best is dropped.
    """
    kept = [np.intp(0) for _ in range(0)]
    if not len(poses):
        return np.array(kept)
    cell_px = max(16.0, 0.2 * size_px * poses[:, SCALE].max())
    columns = ((poses[:, X] - poses[:, X].min()) / cell_px).astype(np.intp) + 1
    rows = ((poses[:, Y] - poses[:, Y].min()) / cell_px).astype(np.intp) + 1
    # Each cell chains the poses kept in it, from `last` through `previous`.
    last = np.full((rows.max() + 2, columns.max() + 2), -1)
    previous = np.full(len(poses), -1)
    for i in np.argsort(-poses[:, FIT], kind="mergesort"):
        column, row = columns[i], rows[i]
        rivals = 0
        for neighbour in range(9):
            j = last[row + neighbour // 3 - 1, column + neighbour % 3 - 1]
            while j >= 0:
                apart = math.hypot(poses[i, X] - poses[j, X], poses[i, Y] - poses[j, Y]) / (size_px * poses[i, SCALE])
                ratio = abs(math.log(poses[i, SCALE] / poses[j, SCALE]))
                if apart < 0.2 and ratio < 0.2:
                    alike = poses[i, MIRRORED] == poses[j, MIRRORED] and math.cos(
                        turns * (poses[i, ANGLE] - poses[j, ANGLE])
                    ) > math.cos(0.2 * turns)
                    same = apart < 0.08 and ratio < 0.07
                    if poses[i, FIT] < poses[j, FIT] - (slack if same else 2 * slack) or (alike and same):
                        rivals = most
                    rivals += same
                j = previous[j]
        if rivals < most:
            kept.append(i)
            previous[i] = last[row, column]
            last[row, column] = i
    return np.array(kept)
