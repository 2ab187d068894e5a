"""Fit a pose so that a template's contour lies on a page's.

A pose is a row of the columns below. A template point is mirrored left to right if MIRRORED, stretched by
1 + STRETCH along x and 1 - STRETCH along y, scaled, turned and moved to X, Y; then it is pushed out of its ink by
SWELL pixels, which stands for a heavier pen.
"""

import math

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.contours import Ints, partner
from scip_spot.spotting.kernels import kernel, leaf

Poses = NDArray[np.float64]
X, Y, ANGLE, SCALE, STRETCH, SWELL, MIRRORED, FIT = range(8)
COLUMNS = 8
MAX_STRETCH = 0.2
MAX_SWELL_PX = 2.0


def matrices(poses: Poses) -> NDArray[np.float64]:
    """Return (n, 2, 3) affine maps from template to page."""
    cos, sin = np.cos(poses[:, ANGLE]), np.sin(poses[:, ANGLE])
    wide = poses[:, SCALE] * (1 + poses[:, STRETCH]) * (1 - 2 * poses[:, MIRRORED])
    tall = poses[:, SCALE] * (1 - poses[:, STRETCH])
    return np.stack([cos * wide, -sin * tall, poses[:, X], sin * wide, cos * tall, poses[:, Y]], 1).reshape(-1, 2, 3)


@leaf
def axes(pose: Poses) -> tuple[np.float32, ...]:
    """A pose as `place` takes it."""
    f = np.float32
    return (
        f(pose[X]),
        f(pose[Y]),
        f(math.cos(pose[ANGLE])),
        f(math.sin(pose[ANGLE])),
        f(pose[SCALE]),
        f(pose[STRETCH]),
        f(pose[SWELL]),
    )


@leaf
def place(points: Floats, i: int, pose_axes: tuple[np.float32, ...]) -> tuple[float, float, float, float]:
    """Row i of a contour, already mirrored, in a pose."""
    x, y, cos, sin, scale, stretch, swell = pose_axes
    wide, tall = np.float32(1) + stretch, np.float32(1) - stretch
    u, v, mu, mv = points[i, 0] * scale * wide, points[i, 1] * scale * tall, points[i, 2] * tall, points[i, 3] * wide
    unit = np.float32(1.5) - np.float32(0.5) * (mu * mu + mv * mv)  # close to 1 ÷ length, as that is near 1
    nx, ny = (cos * mu - sin * mv) * unit, (sin * mu + cos * mv) * unit
    return x + cos * u - sin * v - swell * nx, y + sin * u + cos * v - swell * ny, nx, ny


@kernel
def step(
    points: Floats,
    weights: Floats,
    pose: Poses,
    rows: Ints,
    contour: Floats,
    reach: int,
    softness_px: float,
    stiffness: float,
    work: NDArray[np.float32],
) -> np.float32:
    """Improve `pose` in place by one robust least-squares step. Return the weight that found a partner.

    `weights` sum to 1. `stiffness` resists stretch. `work` is (8, 8 + len(points)) scratch space.
    """
    pose_axes = axes(pose)
    cx, cy, cos, sin, scale = pose_axes[:5]
    spread = np.float32(1 / softness_px**2)
    found = extent = np.float32(0)
    n = 8
    for i in range(len(points)):
        x, y, nx, ny = place(points, i, pose_axes)
        extent += weights[i] * (points[i, 0] ** 2 + points[i, 1] ** 2)
        j = partner(rows, contour, x, y, nx, ny, reach)
        if j >= 0:
            found += weights[i]
            off = (contour[j, 0] - x) * nx + (contour[j, 1] - y) * ny
            root = np.float32(math.sqrt(weights[i])) / (np.float32(1) + off * off * spread)
            work[X, n], work[Y, n] = root * nx, root * ny
            work[ANGLE, n] = root * ((x - cx) * ny - (y - cy) * nx)
            work[SCALE, n] = root * ((x - cx) * nx + (y - cy) * ny)
            u, v = points[i, 0] * scale, -points[i, 1] * scale
            work[STRETCH, n] = root * ((cos * u - sin * v) * nx + (sin * u + cos * v) * ny)
            work[SWELL, n], work[6, n] = -root, root * off
            n += 1
    for a in range(6):
        for b in range(a, 7):
            total = np.float32(0)
            for k in range(np.uint32(8), np.uint32(n)):
                total += work[a, k] * work[b, k]
            work[a, b] = total
    extent = extent * scale * scale + 1
    for a in (X, Y):
        work[a, a] += 0.004
    for a in (ANGLE, SCALE):
        work[a, a] += 0.004 * extent
    work[STRETCH, STRETCH] += stiffness * extent
    work[STRETCH, 6] -= stiffness * extent * pose[STRETCH]
    work[SWELL, SWELL] += 0.05
    work[SWELL, 6] -= 0.05 * pose[SWELL]
    for a in range(6):
        for b in range(a + 1, 6):
            ratio = work[a, b] / work[a, a]
            for c in range(b, 7):
                work[b, c] -= ratio * work[a, c]
    for a in range(5, -1, -1):
        for b in range(a + 1, 6):
            work[a, 6] -= work[a, b] * work[b, 6]
        work[a, 6] /= work[a, a]
    for a in (X, Y, ANGLE):
        pose[a] += work[a, 6]
    pose[SCALE] *= 1 + max(-0.15, min(0.15, work[SCALE, 6]))
    pose[STRETCH] = max(-MAX_STRETCH, min(MAX_STRETCH, pose[STRETCH] + work[STRETCH, 6]))
    pose[SWELL] = max(-MAX_SWELL_PX, min(MAX_SWELL_PX, pose[SWELL] + work[SWELL, 6]))
    return found


@kernel
def coverage(points: Floats, weights: Floats, pose: Poses, rows: Ints, contour: Floats, tolerance_px: float) -> float:
    """The weight of the points that have a partner, each less the further off it is."""
    pose_axes = axes(pose)
    total = 0.0
    for i in range(len(points)):
        x, y, nx, ny = place(points, i, pose_axes)
        j = partner(rows, contour, x, y, nx, ny, 2)
        if j >= 0:
            off = (contour[j, 0] - x) * nx + (contour[j, 1] - y) * ny
            total += weights[i] * max(0.0, 1 - (off / tolerance_px) ** 2)
    return total
