"""Contour points, and maps that find them by position.

A contour is (n, 4) float32: x, y and the unit normal into the ink. The top left pixel's centre is 0, 0.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.kernels import kernel, leaf

Ink = NDArray[np.uint8]
Ints = NDArray[np.int32]

MIN_GRADIENT = 52  # Sobel units; a one-pixel line at a sixth of full ink just passes
SAME_DIRECTION = math.cos(math.radians(28))
DIRECTIONS = 16


def trace(ink: Ink) -> Floats:
    """Return the sub-pixel contour of (height, width) ink."""
    return _ridge(*cv2.spatialGradient(cv2.GaussianBlur(ink, (3, 3), 0.65)))


@leaf
def _power(gx: int, gy: int, dx: float, dy: float) -> np.float32:
    """A neighbour's squared gradient. The far edge of a thin line points the other way and counts for nothing."""
    x, y = np.float32(gx), np.float32(gy)
    return x * x + y * y if x * dx + y * dy > 0 else np.float32(0)


@kernel
def _ridge(gx: NDArray[np.int16], gy: NDArray[np.int16]) -> Floats:
    height, width = gx.shape
    points = np.empty((height * width, 4), np.float32)
    peaks, columns = np.zeros(width, np.uint8), np.empty(width, np.int32)
    n = 0
    for y in range(1, height - 1):
        # A pass without branches, which the processor runs many pixels at a time, picks the few worth a closer look.
        for x in range(np.uint32(1), np.uint32(width - 1)):
            dx, dy, one = np.float32(gx[y, x]), np.float32(gy[y, x]), np.uint32(1)
            here = dx * dx + dy * dy
            left, right = _power(gx[y, x - one], gy[y, x - one], dx, dy), _power(gx[y, x + one], gy[y, x + one], dx, dy)
            up, down = _power(gx[y - 1, x], gy[y - 1, x], dx, dy), _power(gx[y + 1, x], gy[y + 1, x], dx, dy)
            rival = max(left, right) if abs(dx) >= abs(dy) else max(up, down)
            peaks[x] = (here >= MIN_GRADIENT**2) & (here >= rival)
        count = 0
        for x in range(np.uint32(width)):
            columns[np.uint32(count)] = x
            count += peaks[x]
        for k in range(count):
            x = columns[k]
            dx, dy = np.float32(gx[y, x]), np.float32(gy[y, x])
            here = dx * dx + dy * dy
            u, v = (1 if dx > 0 else -1, 0) if abs(dx) >= abs(dy) else (0, 1 if dy > 0 else -1)
            behind = _power(gx[y - v, x - u], gy[y - v, x - u], dx, dy)
            ahead = _power(gx[y + v, x + u], gy[y + v, x + u], dx, dy)
            if here <= behind:
                continue
            a, b, c = math.sqrt(behind), math.sqrt(here), math.sqrt(ahead)
            shift = 0.5 * (a - c) / (a + c - 2 * b)
            points[n, 0], points[n, 1], points[n, 2], points[n, 3] = x + shift * u, y + shift * v, dx / b, dy / b
            n += 1
    return points[:n].copy()


@kernel
def point_map(contour: Floats, height: int, width: int) -> Ints:
    """Return (height, width): 1 + the row of the contour point in each pixel, or 0.

    Lines are two pixels thick, so that a walk along a normal cannot slip through one.
    """
    rows = np.zeros((height, width), np.int32)
    for i in range(len(contour)):
        x, y = contour[i, 0], contour[i, 1]
        if 0 <= x < width - 1 and 0 <= y < height - 1:
            u, v = int(x + 0.5), int(y + 0.5)
            rows[v, u] = i + 1
            if abs(contour[i, 2]) >= abs(contour[i, 3]):
                u += 1 if x >= u else -1
            else:
                v += 1 if y >= v else -1
            if not rows[v, u]:
                rows[v, u] = i + 1
    return rows


def direction_map(contour: Floats, height: int, width: int) -> NDArray[np.uint16]:
    """Return (height, width) bit sets: which of 16 directions the contour has within two pixels."""
    return _spread(contour, np.arctan2(contour[:, 3], contour[:, 2]), height, width)


@kernel
def _spread(contour: Floats, angles: Floats, height: int, width: int) -> NDArray[np.uint16]:
    bits = np.zeros((height, width), np.uint16)
    for i in range(len(contour)):
        x, y = contour[i, 0], contour[i, 1]
        if 2 <= x < width - 3 and 2 <= y < height - 3:
            low = int((angles[i] / math.tau + 1) * DIRECTIONS) % DIRECTIONS
            mask = np.uint16(1 << low | 1 << (low + 1) % DIRECTIONS)
            for v in range(int(y) - 1, int(y) + 3):
                for u in range(int(x) - 1, int(x) + 3):
                    bits[v, u] |= mask
    return bits


@leaf
def partner(rows: Ints, contour: Floats, x: float, y: float, nx: float, ny: float, reach: int) -> int:
    """The row of the nearest point along the normal that faces the same way, or -1."""
    if not (reach <= x < rows.shape[1] - reach - 1 and reach <= y < rows.shape[0] - reach - 1):
        return -1
    for k in range(2 * reach + 1):
        step = np.float32((k + 1) >> 1 if k & 1 else -(k >> 1))
        found = rows[np.uint32(y + step * ny + np.float32(0.5)), np.uint32(x + step * nx + np.float32(0.5))]
        if found:
            j = np.uint32(found - 1)
            if contour[j, 2] * nx + contour[j, 3] * ny > SAME_DIRECTION:
                return found - 1
    return -1


@leaf
def follow(rows: Ints, contour: Floats, i: int, way: int, visited: Ints) -> int:
    """Walk from point i along its nearly straight line, across junctions, one `way` (1 or -1).

    Put the rows passed in `visited`, and return how many there are.
    """
    x, y, nx, ny = contour[i, 0], contour[i, 1], contour[i, 2], contour[i, 3]
    count = sure = gap = 0
    while count < len(visited):
        x, y = x + np.float32(way) * ny, y - np.float32(way) * nx
        j = partner(rows, contour, x, y, nx, ny, 1)
        aside = (contour[j, 0] - x) * nx + (contour[j, 1] - y) * ny
        if j < 0 or abs(aside) > 1 or contour[j, 2] * nx + contour[j, 3] * ny < 0.96:
            gap, count = gap + 1, sure
            if gap > 8:
                break
            continue
        x, y = x + np.float32(0.5) * aside * nx, y + np.float32(0.5) * aside * ny
        nx, ny = nx + np.float32(0.25) * contour[j, 2], ny + np.float32(0.25) * contour[j, 3]
        length = np.sqrt(nx * nx + ny * ny)
        nx, ny = nx / length, ny / length
        if nx * contour[i, 2] + ny * contour[i, 3] < 0.96:
            break
        visited[count] = j
        count += 1
        # After a gap it takes three points in a row to believe that this is the same line.
        if not gap or count - sure >= 3:
            gap, sure = 0, count
    return sure


@kernel
def line_ends(rows: Ints, contour: Floats) -> Floats:
    """Return (n, 2, 2): the two ends of the line that each point lies on."""
    ends = np.zeros((len(contour), 2, 2), np.float32)
    visited = np.empty(rows.shape[0] + rows.shape[1], np.int32)
    for i in range(len(contour)):
        for way in range(2):
            count = follow(rows, contour, i, 2 * way - 1, visited)
            last = visited[count - 1] if count else i
            ends[i, way, 0], ends[i, way, 1] = contour[last, 0], contour[last, 1]
    return ends
