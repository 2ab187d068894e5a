"""From windows and word pairs to poses that roughly fit, one block of tiles at a time."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel
from scip_spot.spotting.describe.levels import DescribedInk, Key, Level, surroundings
from scip_spot.spotting.geometry.contours import Ints, direction_map, point_map
from scip_spot.spotting.geometry.fitting import (
    ANGLE,
    COLUMNS,
    FIT,
    FIT_TOLERANCE_PX,
    MIRRORED,
    SCALE,
    SWELL,
    Poses,
    Probes,
    X,
    Y,
    coverage,
    scratch,
    step,
)
from scip_spot.spotting.propose.prefilter import MIN_ACROSS, is_repeat, none_seen, prefilter
from scip_spot.spotting.propose.queries import Query
from scip_spot.spotting.propose.starts import starts_in

LENIENT = 0.52  # the least rough fit worth verifying where hidden symbols are looked for
ACROSS_SHARE = 0.2  # of a slim symbol's rough fit
CLEAR_FIT = 0.76  # of a symbol in plain view
MIN_WINDOW_SCORE, CLEAR_WINDOW_SCORE = 0.05, 0.2  # the least, at those two fits
# The two steps of a rough fit: `step`'s softness in pixels and stiffness, and the margin over the least fit to go on.
FIRST_SOFTNESS_PX, FIRST_STIFFNESS, FIRST_MARGIN = 3.0, 0.15, -0.05
SECOND_SOFTNESS_PX, SECOND_STIFFNESS, SECOND_MARGIN = 2.0, 0.05, 0.03


def poses_in(
    page: DescribedInk, level: Level, block: Sequence[Key], queries: Sequence[tuple[Query, float]]
) -> list[Poses]:
    """For each query and its least fit, return (n, COLUMNS) poses in page pixels that start from the block's frames."""
    area, own, low, (width, height) = surroundings(level, block)
    starts = starts_in(area, own, page.pipeline, page.model)
    bits = cache(lambda: direction_map(area.contour, height, width))

    def passing(query: Query, least: float) -> Floats:
        least_score = np.interp(least, (LENIENT, CLEAR_FIT), (MIN_WINDOW_SCORE, CLEAR_WINDOW_SCORE))
        pairs = starts.pairs(query, float(least_score), least <= LENIENT)
        if not len(pairs[0]):
            return np.empty((0, 4), np.float32)
        # The copies let go of the kernels' spare rows.
        return prefilter(*pairs, query.few, query.across, bits(), least).copy()

    passed = [passing(*each) for each in queries]
    if not any(map(len, passed)):
        return [np.empty((0, COLUMNS)) for _ in queries]
    entries, found = point_map(area.contour, height, width), []
    for rough, (query, least) in zip(passed, queries, strict=True):
        probes = query.few, query.probes, query.across
        poses = _fit(rough, *probes, entries, area.contour, least, ACROSS_SHARE * query.slimness).copy()
        if len(poses):
            poses[:, :2] = (poses[:, :2] + low + 0.5) * 2.0**query.level
            poses[:, SCALE] *= query.scale
            poses[:, SWELL] *= 2.0**query.level
            poses[:, MIRRORED] = query.mirrored
        found.append(poses)
    return found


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
    """Fit what `prefilter` found, giving up early, and return the poses that reach the `least` fit."""
    found, count, seen, work = np.empty((len(rough), COLUMNS)), 0, none_seen(len(rough)), scratch(probes.shape[1])
    for k in range(len(rough)):
        pose = found[count]
        pose[:] = 0
        pose[X], pose[Y], pose[ANGLE], pose[SCALE] = rough[k, 0], rough[k, 1], rough[k, 2], 1
        if step(few, pose, entries, contour, 2, FIRST_SOFTNESS_PX, FIRST_STIFFNESS, work) < least + FIRST_MARGIN:
            continue
        if is_repeat(seen, pose[X], pose[Y], pose[ANGLE] + math.tau, int(rough[k, 3])):
            continue
        if step(probes, pose, entries, contour, 2, SECOND_SOFTNESS_PX, SECOND_STIFFNESS, work) < least + SECOND_MARGIN:
            continue
        pose[FIT] = coverage(probes, pose, entries, contour, FIT_TOLERANCE_PX)
        if pose[FIT] < least:
            continue
        if across.shape[1]:
            # Few as they may be, these strokes alone fix a slim symbol along its length.
            held = coverage(across, pose, entries, contour, FIT_TOLERANCE_PX)
            if held < MIN_ACROSS:
                continue
            pose[FIT] = (1 - across_share) * pose[FIT] + across_share * held
        count += 1
    return found[:count]
