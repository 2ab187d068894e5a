"""The kernels of verification: fit a template to each patch of a page, and sort what is there and what is not."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, leaf, subroutine
from scip_spot.lanes import (
    LANES,
    Lanes,
    first_mark,
    floats,
    gather,
    ints,
    load,
    magnitude,
    marks,
    numbers,
    store,
    total,
    where,
    zeros,
)
from scip_spot.spotting.geometry.contours import TURN_BITS, Ink, Ints, direction, faces, follow, partners, point_map
from scip_spot.spotting.geometry.fitting import (
    FIT,
    FIT_TOLERANCE_PX,
    Axes,
    Poses,
    Probes,
    axes,
    coverage,
    offsets_to,
    place,
    scratch,
    step,
)
from scip_spot.spotting.geometry.pyramid import grid, tone
from scip_spot.spotting.observations import (
    ABSENT,
    CELL_PX,
    COVERED,
    DISPLACED,
    GROWTHS,
    OFFSET_UNITS,
    PASSERS,
    STRAYS,
    TONE_STEP_PX,
    Bytes,
)
from scip_spot.spotting.prepare.templates import EXIT_PX

MIN_FIT = 0.46  # the share of its contour that a pose must find to become a candidate
PAPER, INK, JOINED = range(3)  # the states of a pixel; the last is ink that touches the symbol
SAME_STROKE = 37  # the most that a point's direction may differ from that of the probe that explains it
FIT_STEPS = ((4, 3.0), (3, 2.0), (2, 1.2))  # the reach and softness of each, in pixels
STIFFNESS = 0.015  # slight, since hand-made copies differ in proportions
EXPLAINING_PX = 2.2  # a partner further off is not the symbol's own ink
INKED_SHARE, LEAST_INKED = 0.5, 20.0  # ink is this share of the tone of the symbol's strokes, and at least this tone
OUTSIDE_PX = 0.7  # where to look for ink that covers a contour point
EXIT_BAND_PX = 0.6  # half the width of the band that a line must cross to leave the box
PASSER_PX = 11  # a shorter line that leaves the box is not passing through


@kernel
def inspect(
    patches: Ink,
    stacked: Floats,
    poses: Poses,
    few: Probes,
    probes: Probes,
    beyond: Probes,
    half_width: float,
    half_height: float,
    offsets: Bytes,
    overruns: Bytes,
    extras: Bytes,
    tones: Bytes,
) -> None:
    """Fit each pose to its patch and fill in its row of the last four arrays. `stacked` is all patches' contour."""
    _, height, width = patches.shape
    work, spots = scratch(few.shape[1]), np.empty(LANES, np.int32)
    state, queue = np.empty((height, width), np.uint8), np.empty(height * width + probes.shape[1] + 1, np.int32)
    end = 0
    for n in range(len(patches)):
        start = end
        while end < len(stacked) and stacked[end, 1] < (n + 1) * height - 2:
            end += 1
        while start < end and stacked[start, 1] < n * height + 2:
            start += 1
        if start == end:
            continue
        patch, pose, contour = patches[n], poses[n], stacked[start:end]
        for j in range(len(contour)):
            contour[j, 1] -= n * height
        entries = point_map(contour, height, width)
        for reach, softness in FIT_STEPS:
            step(few, pose, entries, contour, reach, softness, STIFFNESS, work)
        pose[FIT] = coverage(probes, pose, entries, contour, FIT_TOLERANCE_PX)
        if pose[FIT] < MIN_FIT:
            continue
        pose_axes, explained = axes(pose), np.empty(1 + len(contour), np.bool_)
        explained[:] = False
        inked, seeds = _match_points(patch, entries, contour, probes, pose_axes, offsets[n], explained, queue, spots)
        _tell_why_missed(patch, inked, probes, pose_axes, offsets[n])
        _flood(patch, inked, queue, seeds, state.ravel())
        _sort_extras(entries, contour, pose_axes, half_width, half_height, explained, state, extras[n])
        for i in range(0, beyond.shape[1], LANES):
            store(overruns[n], i, partners(entries, *place(beyond, i, pose_axes), 1) >= 0)
        _sample_tones(patch, pose_axes, tones[n])


@leaf
def _tone(patch: Ink, x: Lanes, y: Lanes) -> Lanes:
    height, width = patch.shape
    return where((x >= 0) & (x < width - 1) & (y >= 0) & (y < height - 1), tone(patch, 0, x, y), 0)


@subroutine
def _sample_tones(patch: Ink, pose_axes: Axes, tones: Bytes) -> None:
    height, width = patch.shape
    cx, cy, cos, sin, scale, stretch, _ = pose_axes
    columns = (width + TONE_STEP_PX - 1) // TONE_STEP_PX
    for start in range(0, len(tones), LANES):
        column, row = grid(start, columns)
        u = (column * TONE_STEP_PX - width // 2) * (scale * (1 + stretch))
        v = (row * TONE_STEP_PX - height // 2) * (scale * (1 - stretch))
        store(tones, start, ints(_tone(patch, cx + cos * u - sin * v, cy + sin * u + cos * v)))


@subroutine
def _match_points(
    patch: Ink,
    entries: Ints,
    contour: Floats,
    probes: Probes,
    pose_axes: Axes,
    offsets: Bytes,
    explained: NDArray[np.bool_],
    seeds: Ints,
    spots: Ints,
) -> tuple[float, int]:
    """Fill in `offsets`, mark the partners `explained`, counted from 1, and list pixels of their ink in `seeds`.

    Return what counts as inked, and the number of seeds. `spots` is scratch space.
    """
    height, width = patch.shape
    depth = matched = zeros()
    count = 0
    for start in range(0, probes.shape[1], LANES):
        x, y, nx, ny = place(probes, start, pose_axes)
        rows = partners(entries, x, y, nx, ny, 3)
        found, off = (
            (rows >= 0) & (numbers() < probes.shape[1] - start),
            magnitude(offsets_to(contour, rows, x, y, nx, ny)),
        )
        store(offsets, start, where(found, ints(min(off, 4) * OFFSET_UNITS), ABSENT))
        x, y = gather(contour, rows * 4), gather(contour, rows * 4 + 1)
        depth, matched = depth + where(found, _tone(patch, x + nx, y + ny), 0), where(found, matched + 1, matched)
        close = found & (off < EXPLAINING_PX) & (x >= 2) & (x < width - 3) & (y >= 2) & (y < height - 3)
        store(spots, 0, ints(y + ny + 0.5) * width + ints(x + nx + 0.5))
        left = marks(close)
        while left:
            seeds[count], count, left = spots[first_mark(left)], count + 1, left & (left - 1)
        corner, wanted = ints(y - 0.5) * width + ints(x - 0.5), ints(direction(nx, ny) + 0.5)
        for k in range(9):
            entry = gather(entries, corner + (k // 3 * width + k % 3))
            store(spots, 0, where(close & faces(entry, wanted, SAME_STROKE), entry >> TURN_BITS, 0))
            for lane in range(LANES):
                explained[np.uint32(spots[lane])] = True
    return max(LEAST_INKED, INKED_SHARE * total(depth) / max(1.0, total(matched))), count


@subroutine
def _tell_why_missed(patch: Ink, inked: float, probes: Probes, pose_axes: Axes, offsets: Bytes) -> None:
    for start in range(0, probes.shape[1], LANES):
        was = load(offsets, start)
        missed = was > 2 * OFFSET_UNITS
        if not marks(missed):
            continue
        x, y, nx, ny = place(probes, start, pose_axes)
        within, nearby = _tone(patch, x + nx, y + ny), zeros()
        for along in (-3, -1, 3):
            nearby = max(nearby, _tone(patch, x + along * nx, y + along * ny))
        covered = missed & (within > inked) & (_tone(patch, x - OUTSIDE_PX * nx, y - OUTSIDE_PX * ny) > inked)
        displaced = (was == ABSENT) & (max(within, nearby) > inked)
        store(offsets, start, where(covered, COVERED, where(displaced, DISPLACED, was)))


@subroutine
def _flood(patch: Ink, inked: float, queue: Ints, seeds: int, state: Bytes) -> None:
    """Fill in each pixel's `state`. The first so many in the `queue` are the symbol's own."""
    width = patch.shape[1]
    for start in range(0, len(state), LANES):
        store(state, start, floats(load(patch, start)) > inked)
    for k in range(seeds):
        state[queue[k]] = JOINED
    done, end = np.uint32(0), np.uint32(seeds)
    while done < end:
        at, done = queue[done], done + np.uint32(1)
        for way in (-1, 1, -width, width):
            # Beyond the patch it stays where it is, which is not new.
            beside = np.uint64(at + way if np.uint64(at + way) < np.uint64(len(state)) else at)
            is_new = state[beside] == INK
            state[beside] += is_new
            queue[end] = beside
            end += np.uint32(is_new)


@kernel
def _sort_extras(
    entries: Ints,
    contour: Floats,
    pose_axes: Axes,
    half_width: float,
    half_height: float,
    explained: NDArray[np.bool_],
    state: Bytes,
    extras: Bytes,
) -> None:
    height, width = entries.shape
    cx, cy, cos, sin, scale, stretch, _ = pose_axes
    cells, passing = np.empty(len(contour), np.int32), np.empty(len(contour), np.bool_)
    passing[:] = False
    inward, outward = np.empty(height + width, np.int32), np.empty(height + width, np.int32)
    for j in range(len(contour)):
        cells[j] = -1
        if explained[j + 1]:
            continue
        dx, dy = contour[j, 0] - cx, contour[j, 1] - cy
        u, v = (cos * dx + sin * dy) / (scale * (1 + stretch)), (cos * dy - sin * dx) / (scale * (1 - stretch))
        if not passing[j] and abs(max(abs(u) - half_width, abs(v) - half_height) - EXIT_PX) < EXIT_BAND_PX:
            one, other = follow(entries, contour, j, 1, inward), follow(entries, contour, j, -1, outward)
            if one + other > PASSER_PX:
                passing[j] = True
                for k in range(one + other):
                    passing[inward[k] if k < one else outward[k - one]] = True
        u, v = u + width // 2 + 0.5, v + height // 2 + 0.5
        if 0 <= u < width and 0 <= v < height:
            cells[j] = int(v / CELL_PX) * ((width + CELL_PX - 1) // CELL_PX) + int(u / CELL_PX)
    for j in range(len(contour)):
        if cells[j] >= 0:
            x = max(0, min(width - 1, int(contour[j, 0] + contour[j, 2] + 0.5)))
            y = max(0, min(height - 1, int(contour[j, 1] + contour[j, 3] + 0.5)))
            extras[PASSERS if passing[j] else GROWTHS if state[y, x] == JOINED else STRAYS, cells[j]] += 1
