"""Fit a pose so that a template's contour lies on a page's.

A pose is a row of the columns below. A template point is mirrored left to right if MIRRORED, stretched by
1 + STRETCH along x and 1 - STRETCH along y, scaled, turned and moved to X, Y; then it is pushed out of its ink by
SWELL pixels, which stands for a heavier pen.
"""

import math

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, leaf, subroutine
from scip_spot.lanes import LANES, Lanes, gather, load, root, store, total, where, zeros
from scip_spot.spotting.geometry.contours import Ints, partners

Poses = NDArray[np.float64]
Probes = Floats
Axes = tuple[np.float32, ...]
X, Y, ANGLE, SCALE, STRETCH, SWELL, MIRRORED, FIT = range(8)
COLUMNS = 8
MAX_STRETCH = 0.2
MAX_SWELL_PX = 2.0
FIT_TOLERANCE_PX = 2.0  # a partner this far off adds nothing to a FIT
MAX_SCALE_STEP = 0.15  # a share of the size, in one step
# Beside weights that sum to 1: a brake for what the partners leave free, and the pull towards the example's pen.
DAMPING, SWELL_STIFFNESS = 0.004, 0.05


def matrices(poses: Poses) -> NDArray[np.float64]:
    """Return (n, 2, 3) affine maps from template to page."""
    cos, sin = np.cos(poses[:, ANGLE]), np.sin(poses[:, ANGLE])
    wide = poses[:, SCALE] * (1 + poses[:, STRETCH]) * (1 - 2 * poses[:, MIRRORED])
    tall = poses[:, SCALE] * (1 - poses[:, STRETCH])
    return np.stack([cos * wide, -sin * tall, poses[:, X], sin * wide, cos * tall, poses[:, Y]], 1).reshape(-1, 2, 3)


def outlines(half: tuple[float, float], poses: Poses) -> NDArray[np.float64]:
    """Return (n, 4, 2): the corners of a template's box, of this `half` size, in each pose."""
    corners = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) * (*half, 1)
    return corners @ matrices(poses).mT


@leaf
def axes(pose: Poses) -> Axes:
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


@kernel
def as_probes(points: Floats, weights: Floats) -> Probes:
    """Return (5, n): the columns of a contour that is to be fitted, and its weights, which are made to sum to 1."""
    probes = np.empty((5, len(points)), np.float32)
    whole = weights.sum()
    for i in range(len(points)):
        for column in range(4):
            probes[column, i] = points[i, column]
        probes[4, i] = weights[i] / whole
    return probes


@kernel
def even_probes(points: Floats) -> Probes:
    weights = np.empty(len(points), np.float32)
    weights[:] = 1
    return as_probes(points, weights)


@leaf
def place(probes: Probes, start: int, pose_axes: Axes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The probes from `start` on, already mirrored, in a pose."""
    x, y, cos, sin, scale, stretch, swell = pose_axes
    wide, tall = np.float32(1) + stretch, np.float32(1) - stretch
    u, v = load(probes[0], start) * (scale * wide), load(probes[1], start) * (scale * tall)
    mu, mv = load(probes[2], start) * tall, load(probes[3], start) * wide
    unit = 1.5 - 0.5 * (mu * mu + mv * mv)  # close to 1 ÷ length, as that is near 1
    nx, ny = (cos * mu - sin * mv) * unit, (sin * mu + cos * mv) * unit
    return x + cos * u - sin * v - swell * nx, y + sin * u + cos * v - swell * ny, nx, ny


@leaf
def offsets_to(contour: Floats, rows: Lanes, x: Lanes, y: Lanes, nx: Lanes, ny: Lanes) -> Lanes:
    """How far along the normals the partners in these rows lie; 0 where there is none."""
    return where(rows >= 0, (gather(contour, rows * 4) - x) * nx + (gather(contour, rows * 4 + 1) - y) * ny, 0)


@kernel
def scratch(most_probes: int) -> Floats:
    """The `work` that `step` needs."""
    return np.empty((8, 2 * LANES + most_probes), np.float32)


@subroutine
def step(
    probes: Probes,
    pose: Poses,
    entries: Ints,
    contour: Floats,
    reach: int,
    softness_px: float,
    stiffness: float,
    work: Floats,
) -> np.float32:
    """Improve `pose` in place by one robust least-squares step. Return the weight that found a partner.

    `stiffness` resists stretch.
    """
    pose_axes = axes(pose)
    cx, cy, cos, sin, scale = pose_axes[:5]
    found = extents = zeros()
    for start in range(0, probes.shape[1], LANES):
        x, y, nx, ny = place(probes, start, pose_axes)
        u, v, weights = load(probes[0], start), load(probes[1], start), load(probes[4], start)
        extents += weights * (u * u + v * v)
        rows = partners(entries, x, y, nx, ny, reach)
        off, weights = offsets_to(contour, rows, x, y, nx, ny), where(rows >= 0, weights, 0)
        found += weights
        pull, at = root(weights) / (1 + off * off * (1 / softness_px**2)), LANES + start
        store(work[X], at, pull * nx)
        store(work[Y], at, pull * ny)
        store(work[ANGLE], at, pull * ((x - cx) * ny - (y - cy) * nx))
        store(work[SCALE], at, pull * ((x - cx) * nx + (y - cy) * ny))
        store(work[STRETCH], at, pull * scale * ((cos * u + sin * v) * nx + (sin * u - cos * v) * ny))
        store(work[SWELL], at, 0 - pull)
        store(work[6], at, pull * off)
    for a in range(6):
        for b in range(a, 7):
            products = zeros()
            for at in range(LANES, LANES + probes.shape[1], LANES):
                products += load(work[a], at) * load(work[b], at)
            work[a, b] = total(products)
    extent = total(extents)
    extent = extent * scale * scale + 1
    for a in (X, Y):
        work[a, a] += DAMPING
    for a in (ANGLE, SCALE):
        work[a, a] += DAMPING * extent
    work[STRETCH, STRETCH] += stiffness * extent
    work[STRETCH, 6] -= stiffness * extent * pose[STRETCH]
    work[SWELL, SWELL] += SWELL_STIFFNESS
    work[SWELL, 6] -= SWELL_STIFFNESS * pose[SWELL]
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
    pose[SCALE] *= 1 + max(-MAX_SCALE_STEP, min(MAX_SCALE_STEP, work[SCALE, 6]))
    pose[STRETCH] = max(-MAX_STRETCH, min(MAX_STRETCH, pose[STRETCH] + work[STRETCH, 6]))
    pose[SWELL] = max(-MAX_SWELL_PX, min(MAX_SWELL_PX, pose[SWELL] + work[SWELL, 6]))
    return total(found)


@subroutine
def coverage(probes: Probes, pose: Poses, entries: Ints, contour: Floats, tolerance_px: float) -> np.float32:
    """The weight of the probes that have a partner, each less the further off it is."""
    pose_axes = axes(pose)
    covered = zeros()
    for start in range(0, probes.shape[1], LANES):
        x, y, nx, ny = place(probes, start, pose_axes)
        rows = partners(entries, x, y, nx, ny, 2)
        off = offsets_to(contour, rows, x, y, nx, ny) * (1 / tolerance_px)
        covered += where(rows >= 0, load(probes[4], start), 0) * max(0, 1 - off * off)
    return total(covered)
