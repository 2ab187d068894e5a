"""Contour points, and maps that find them by position.

A contour is (n, 4) float32: x, y and the unit normal into the ink. The top left pixel's centre is 0, 0.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, leaf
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
    root,
    store,
    unzip,
    where,
)

Ink = NDArray[np.uint8]
Ints = NDArray[np.int32]
Gradient = NDArray[np.int16]

MIN_GRADIENT = 52  # Sobel units; a one-pixel line at a sixth of full ink just passes
TURN_BITS = 8
TURN = 1 << TURN_BITS  # a whole turn, in the units of a direction
SAME_DIRECTION = 20  # 28°
DIRECTIONS = 16
BLUR_PX = 0.65  # just enough to smooth the steps of a slanting line
ARCTANGENT_BEND = 0.273  # radians, in the usual quadratic approximation
# Following a line:
STRAIGHT = 0.96  # the least cosine between its normals
LONGEST_GAP_PX = 8  # as a junction leaves
POINTS_AFTER_GAP = 3  # in a row, to believe that this is the same line
STEERING = 0.25  # the weight of each new normal against the last
UNIT_BASE, UNIT_SLOPE = 1.2, 0.256  # give 1 ÷ length from its square, for lengths near 1 + STEERING


def trace(ink: Ink) -> Floats:
    """Return the sub-pixel contour of (height, width) ink."""
    return _ridge(*cv2.spatialGradient(cv2.GaussianBlur(ink, (3, 3), BLUR_PX))).copy()


@leaf
def _strength(gx: Gradient, gy: Gradient, start: int, dx: Lanes, dy: Lanes) -> Lanes:
    """Neighbours' squared gradients. The far edge of a thin line points the other way and counts for nothing."""
    x, y = floats(load(gx, start)), floats(load(gy, start))
    return where(x * dx + y * dy > 0, x * x + y * y, 0)


@kernel
def _ridge(gx: Gradient, gy: Gradient) -> Floats:
    height, width = gx.shape
    points, found = np.empty((height * width, 4), np.float32), np.empty((4, LANES), np.float32)
    n = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1, LANES):
            at = y * width + x
            dx, dy = floats(load(gx, at)), floats(load(gy, at))
            here = dx * dx + dy * dy
            strong = (here >= MIN_GRADIENT**2) & (numbers() < width - 1 - x)
            if not marks(strong):
                continue
            sideways = magnitude(dx) >= magnitude(dy)
            before = where(sideways, _strength(gx, gy, at - 1, dx, dy), _strength(gx, gy, at - width, dx, dy))
            after = where(sideways, _strength(gx, gy, at + 1, dx, dy), _strength(gx, gy, at + width, dx, dy))
            behind = where(where(sideways, dx, dy) > 0, before, after)
            peaks = marks(strong & (here >= max(before, after)) & (here > behind))
            a, b, c = root(before), root(here), root(after)
            shift = 0.5 * (a - c) / (a + c - 2 * b)
            store(found, 0, floats(numbers() + x) + where(sideways, shift, 0))
            store(found, LANES, y + where(sideways, 0, shift))
            store(found, 2 * LANES, dx / b)
            store(found, 3 * LANES, dy / b)
            while peaks:
                for column in range(4):
                    points[np.uint32(n), column] = found[column, np.uint32(first_mark(peaks))]
                n, peaks = n + 1, peaks & (peaks - 1)
    return points[:n]


@leaf
def points_from(contour: Floats, start: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The columns of an (n, 4) array's rows from `start` on."""
    at = 4 * start
    evens, odds = unzip(load(contour, at), load(contour, at + LANES))
    later_evens, later_odds = unzip(load(contour, at + 2 * LANES), load(contour, at + 3 * LANES))
    (x, nx), (y, ny) = unzip(evens, later_evens), unzip(odds, later_odds)
    return x, y, nx, ny


@leaf
def direction(nx: Lanes, ny: Lanes) -> Lanes:
    """The angle of normals, as floats from 0 to TURN, good to a quarter of a degree."""
    across, down = magnitude(nx), magnitude(ny)
    slope = min(across, down) / max(max(across, down), 1e-6)
    angle = slope * (TURN / 8 + ARCTANGENT_BEND * TURN / math.tau * (1 - slope))
    angle = where(down > across, TURN / 4 - angle, angle)
    angle = where(nx < 0, TURN / 2 - angle, angle)
    return where(ny < 0, TURN - angle, angle)


@kernel
def point_map(contour: Floats, height: int, width: int) -> Ints:
    """Return (height, width): 0, or for the contour point in a pixel TURN × (1 + its row) + its direction.

    Lines are two pixels thick, so that a walk along a normal cannot slip through one.
    """
    entries, spots = np.empty(height * width, np.int32), np.empty((3, LANES), np.int32)
    entries[:] = 0
    for start in range(0, len(contour), LANES):
        x, y, nx, ny = points_from(contour, start)
        inside = marks((x >= 0) & (x < width - 1) & (y >= 0) & (y < height - 1) & (numbers() < len(contour) - start))
        u, v = ints(x + 0.5), ints(y + 0.5)
        sideways = magnitude(nx) >= magnitude(ny)
        onward = where(sideways, x - floats(u), y - floats(v)) >= 0
        at, stride = v * width + u, where(sideways, numbers() * 0 + 1, width)
        store(spots, 0, at)
        store(spots, LANES, where(onward, at + stride, at - stride))
        store(spots, 2 * LANES, (numbers() + start + 1) * TURN + (ints(direction(nx, ny) + 0.5) & TURN - 1))
        while inside:
            k, inside = np.uint32(first_mark(inside)), inside & (inside - 1)
            beside, entry = np.uint32(spots[1, k]), spots[2, k]
            entries[np.uint32(spots[0, k])] = entry
            entries[beside] += entry * (entries[beside] == 0)
    return entries.reshape(height, width)


@kernel
def direction_map(contour: Floats, height: int, width: int) -> NDArray[np.uint16]:
    """Return a bit set for each cell of 2 × 2 pixels: which of 16 directions the contour has in or beside it."""
    rows, columns = height // 2 + 1, width // 2 + 1
    bits, spots = np.empty(rows * columns, np.uint16), np.empty((2, LANES), np.int32)
    bits[:] = 0
    for start in range(0, len(contour), LANES):
        x, y, nx, ny = points_from(contour, start)
        inside = marks((x >= 1) & (x < width - 1) & (y >= 1) & (y < height - 1))
        low = ints(direction(nx, ny) * (DIRECTIONS / TURN))
        store(spots, 0, (ints(y - 0.5) >> 1) * columns + (ints(x - 0.5) >> 1))
        store(spots, LANES, 1 << (low & DIRECTIONS - 1) | 1 << (low + 1 & DIRECTIONS - 1))
        while inside:
            k, inside = np.uint32(first_mark(inside)), inside & (inside - 1)
            bits[np.uint32(spots[0, k])] |= spots[1, k]
    # Each point has marked the first of the four cells round it.
    across = np.empty(len(bits), np.uint16)
    across[0] = bits[0]
    for at in range(np.uint64(1), np.uint64(len(bits))):
        across[at] = bits[at] | bits[at - np.uint64(1)]
    for at in range(np.uint64(columns)):
        bits[at] = across[at]
    for at in range(np.uint64(columns), np.uint64(len(bits))):
        bits[at] = across[at] | across[at - np.uint64(columns)]
    return bits.reshape(rows, columns)


@leaf
def faces(entries: Lanes, wanted: Lanes, slack: int) -> Lanes:
    """Whether a point map's entries hold a point within `slack` of the `wanted` direction."""
    return (entries != 0) & (entries - wanted + slack & TURN - 1 <= 2 * slack)


@leaf
def partners(entries: Ints, x: Lanes, y: Lanes, nx: Lanes, ny: Lanes, reach: int) -> Lanes:
    """The rows of the nearest points along the normals that face the same way, or -1."""
    height, width = entries.shape
    inside = (x >= reach) & (x < width - reach - 1) & (y >= reach) & (y < height - reach - 1)
    x, y, wanted = where(inside, x, reach) + 0.5, where(inside, y, reach) + 0.5, ints(direction(nx, ny) + 0.5)
    found = numbers() * 0
    for k in range(2 * reach, -1, -1):
        step = (k + 1) >> 1 if k & 1 else -(k >> 1)
        entry = gather(entries, ints(y + step * ny) * width + ints(x + step * nx))
        found = where(faces(entry, wanted, SAME_DIRECTION), entry, found)
    return where(inside, found >> TURN_BITS, 0) - 1


def partnered(entries: Ints, points: Floats) -> NDArray[np.bool_]:
    """Return (n,): which of (n, 4) points have a partner within two pixels."""
    return _partner_rows(entries, points) >= 0


@kernel
def _partner_rows(entries: Ints, points: Floats) -> Ints:
    rows = np.empty(len(points), np.int32)
    for start in range(0, len(points), LANES):
        store(rows, start, partners(entries, *points_from(points, start), 2))
    return rows


@leaf
def _next_on_line(entries: Ints, contour: Floats, x: float, y: float, nx: float, ny: float) -> int:
    """The row of a point within a pixel along the normal that faces much the same way, or -1."""
    if 1 <= x < entries.shape[1] - 2 and 1 <= y < entries.shape[0] - 2:
        for step in (np.float32(0), np.float32(1), np.float32(-1)):
            entry = entries[np.uint32(y + step * ny + np.float32(0.5)), np.uint32(x + step * nx + np.float32(0.5))]
            j = np.uint32((entry >> TURN_BITS) - 1)
            if entry and contour[j, 2] * nx + contour[j, 3] * ny > math.cos(SAME_DIRECTION / TURN * math.tau):
                return int(j)
    return -1


@leaf
def follow(entries: Ints, contour: Floats, i: int, way: int, visited: Ints) -> int:
    """Walk from point i along its nearly straight line, across junctions, one `way` (1 or -1).

    Put the rows passed in `visited`, and return how many there are.
    """
    x, y, nx, ny = contour[i, 0], contour[i, 1], contour[i, 2], contour[i, 3]
    count = sure = gap = 0
    while count < len(visited):
        x, y = x + np.float32(way) * ny, y - np.float32(way) * nx
        j = _next_on_line(entries, contour, x, y, nx, ny)
        aside = (contour[j, 0] - x) * nx + (contour[j, 1] - y) * ny
        if j < 0 or abs(aside) > 1 or contour[j, 2] * nx + contour[j, 3] * ny < STRAIGHT:
            gap, count = gap + 1, sure
            if gap > LONGEST_GAP_PX:
                break
            continue
        x, y = x + np.float32(0.5) * aside * nx, y + np.float32(0.5) * aside * ny
        nx, ny = nx + np.float32(STEERING) * contour[j, 2], ny + np.float32(STEERING) * contour[j, 3]
        unit = np.float32(UNIT_BASE) - np.float32(UNIT_SLOPE) * (nx * nx + ny * ny)
        nx, ny = nx * unit, ny * unit
        if nx * contour[i, 2] + ny * contour[i, 3] < STRAIGHT:
            break
        visited[count] = j
        count += 1
        if not gap or count - sure >= POINTS_AFTER_GAP:
            gap, sure = 0, count
    return sure


@kernel
def line_ends(entries: Ints, contour: Floats) -> Floats:
    """Return (n, 2, 2): the two ends of the line that each point lies on."""
    ends = np.empty((len(contour), 2, 2), np.float32)
    visited = np.empty(entries.shape[0] + entries.shape[1], np.int32)
    for i in range(len(contour)):
        for way in range(2):
            count = follow(entries, contour, i, 2 * way - 1, visited)
            last = visited[count - 1] if count else i
            ends[i, way, 0], ends[i, way, 1] = contour[last, 0], contour[last, 1]
    return ends
