"""From windows and word pairs to poses that roughly fit, one tile at a time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline
from scip_spot.spotting.contours import DIRECTIONS, Ints, direction_map, point_map
from scip_spot.spotting.fitting import ANGLE, COLUMNS, FIT, MIRRORED, SCALE, SWELL, Poses, X, Y, coverage, step
from scip_spot.spotting.kernels import kernel, leaf
from scip_spot.spotting.levels import Level, surroundings
from scip_spot.spotting.queries import Query
from scip_spot.spotting.starts import starts_in

LENIENT = 0.52  # the least rough fit worth verifying where hidden symbols are looked for
MIN_ACROSS = 0.3  # of the strokes across a symbol's main direction; without them any long line would do
ACROSS_SHARE = 0.2  # of a slim symbol's rough fit
MIN_WINDOW_SCORE = 0.08
GLANCE = 32  # probes in the first check
SEEN_SLOTS = 32749  # a pose that loses its slot is only fitted twice


def propose(
    level: Level, key: tuple[int, int], queries: Sequence[tuple[Query, float]], pipeline: Pipeline, model: Model
) -> list[Poses]:
    """For each query and its least fit, return (n, COLUMNS) poses in page pixels that start from this tile's frames."""
    area, own, low, side = surroundings(level, key, max(query.reach_px for query, _ in queries))
    if not own.any():
        return [np.empty((0, COLUMNS)) for _ in queries]
    maps = direction_map(area.contour, side, side), point_map(area.contour, side, side), area.contour
    starts = starts_in(area, own, pipeline, model)
    found = []
    for query, least in queries:
        poses = _try_pairs(
            *starts.pairs(query, MIN_WINDOW_SCORE, least <= LENIENT),
            query.probes,
            query.directions,
            query.across,
            *maps,
            least,
            ACROSS_SHARE * query.slimness,
        )
        poses[:, [X, Y]] = (poses[:, [X, Y]] + low + 0.5) * 2.0**query.level
        poses[:, SCALE] *= query.scale
        poses[:, SWELL] *= 2.0**query.level
        poses[:, MIRRORED] = query.mirrored
        found.append(poses)
    return found


@leaf
def _is_repeat(
    seen: NDArray[np.int64], seen_misses: NDArray[np.int8], x: float, y: float, angle: float, stage: int, misses: int
) -> bool:
    """Whether much the same pose has reached this stage before, looking about as good. If not, remember it."""
    cell = (np.int64(x / 3) << 32) + (np.int64(y / 3) << 12) + (stage << 8) + np.int64(angle / math.tau * 40 + 0.5) % 40
    slot = cell % SEEN_SLOTS
    if seen[slot] == cell and seen_misses[slot] <= misses + 2:
        return True
    seen[slot], seen_misses[slot] = cell, misses
    return False


@kernel
def _try_pairs(
    of_query: Ints,
    of_page: Ints,
    query: Floats,
    page: Floats,
    probes: Floats,
    directions: Floats,
    across: NDArray[np.bool_],
    bits: NDArray[np.uint16],
    rows: Ints,
    contour: Floats,
    least: float,
    across_share: float,
) -> Poses:
    """Each pair gives a whole pose. Glance at it, giving up early; fit those that pass and are new."""
    found = [np.empty(COLUMNS) for _ in range(0)]
    seen, seen_misses = np.zeros(SEEN_SLOTS, np.int64), np.zeros(SEEN_SLOTS, np.int8)
    glance = min(GLANCE, len(probes))
    allowed = int((1 - least) * glance * 0.85 + 1)
    weights = np.full(len(probes), 1 / len(probes), np.float32)
    few = np.full(glance, 1 / glance, np.float32)
    work, pose = np.empty((8, 8 + len(probes)), np.float32), np.empty(COLUMNS)
    half = np.float32(0.5)
    crosswise = np.flatnonzero(across)[:16]
    crossing, even = probes[crosswise], np.full(len(crosswise), 1 / max(1, len(crosswise)), np.float32)
    for k in range(len(of_query)):
        q, p = np.uint32(of_query[k]), np.uint32(of_page[k])
        cos, sin = (
            page[p, 2] * query[q, 2] + page[p, 3] * query[q, 3],
            page[p, 3] * query[q, 2] - page[p, 2] * query[q, 3],
        )
        x = page[p, 0] - cos * query[q, 0] + sin * query[q, 1]
        y = page[p, 1] - sin * query[q, 0] - cos * query[q, 1]
        turn = page[p, 4] - query[q, 4] + np.float32(DIRECTIONS + 0.5)
        misses = 0
        for start in range(0, glance, 8):
            for i in range(np.uint32(start), np.uint32(min(glance, start + 8))):
                u = np.uint32(x + half + cos * probes[i, 0] - sin * probes[i, 1])
                v = np.uint32(y + half + sin * probes[i, 0] + cos * probes[i, 1])
                misses += 1 - (bits[v, u] >> (np.uint32(directions[i] + turn) & 15) & 1)
            if misses > min(allowed, allowed * (start + 8) / glance + 1.5):
                misses = glance
                break
        if misses > allowed:
            continue
        if _is_repeat(seen, seen_misses, x, y, turn / DIRECTIONS * math.tau, 0, misses):
            continue
        hits = np.float32(0)
        for i in crosswise:
            u = np.uint32(x + half + cos * probes[i, 0] - sin * probes[i, 1])
            v = np.uint32(y + half + sin * probes[i, 0] + cos * probes[i, 1])
            hits += bits[v, u] >> (np.uint32(directions[i] + turn) & 15) & 1
        if hits < MIN_ACROSS * len(crosswise):
            continue
        pose[:] = 0
        pose[X], pose[Y], pose[ANGLE], pose[SCALE] = x, y, math.atan2(sin, cos), 1
        if step(probes[:glance], few, pose, rows, contour, 2, 3.0, 0.15, work) < least - 0.05:
            continue
        if _is_repeat(seen, seen_misses, pose[X], pose[Y], pose[ANGLE] + math.tau, 1, misses):
            continue
        if step(probes, weights, pose, rows, contour, 2, 2.0, 0.05, work) < least + 0.03:
            continue
        pose[FIT] = coverage(probes, weights, pose, rows, contour, 2.0)
        if pose[FIT] < least:
            continue
        if len(crosswise):
            # Few as they may be, these strokes alone fix a slim symbol along its length.
            held = coverage(crossing, even, pose, rows, contour, 2.0)
            if held < MIN_ACROSS:
                continue
            pose[FIT] = (1 - across_share) * pose[FIT] + across_share * held
        found.append(pose.copy())
    poses = np.empty((len(found), COLUMNS))
    for k in range(len(found)):
        poses[k] = found[k]
    return poses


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
