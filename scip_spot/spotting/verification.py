"""Look closely at each pose: cut the page out in the template's own frame, fit again, and record what is there."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.contours import Ink, follow, partner, point_map, trace
from scip_spot.spotting.fitting import (
    ANGLE,
    COLUMNS,
    FIT,
    MAX_STRETCH,
    MIRRORED,
    SCALE,
    STRETCH,
    SWELL,
    Poses,
    X,
    Y,
    axes,
    coverage,
    matrices,
    place,
    step,
)
from scip_spot.spotting.kernels import kernel, leaf
from scip_spot.spotting.pyramid import Pyramid
from scip_spot.spotting.templates import CELL_PX, EXIT_PX, Template

Bytes = NDArray[np.uint8]
MIN_FIT = 0.42
TONE_STEP_PX = 2
FIT_POINTS = 160
OFFSET_UNITS = 50  # an offset is stored in these parts of a pixel, up to 4 pixels
# Why a template point has no partner: it lies under other ink, on bare paper, or near ink that runs another way.
COVERED, ABSENT, DISPLACED = 253, 254, 255
STRAYS, GROWTHS, PASSERS = range(3)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was seen at n poses, in the template's frame.

    `offsets` is (n, points): how far off each point's partner is, or why it has none. `overruns` is (n, m), 1 where a
    stroke goes on. `extras` is (n, 3, cells): contour that the template does not explain, as STRAYS apart from the
    symbol, GROWTHS joined to it, and PASSERS on lines that leave it. `tones` is (n, samples) of ink on a grid.
    """

    poses: Poses
    offsets: Bytes
    overruns: Bytes
    extras: Bytes
    tones: Bytes

    def __len__(self) -> int:
        return len(self.poses)

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))


def join(parts: list[Evidence]) -> Evidence:
    return Evidence(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Evidence)))


def grid_shape(template: Template, step_px: int) -> tuple[int, int]:
    height, width = template.ink.shape
    return -(-height // step_px), -(-width // step_px)


def verify(pyramid: Pyramid, template: Template, poses: Poses) -> Evidence:
    """Refine (n, COLUMNS) poses and gather the evidence for each that still fits. Pass a few hundred at most."""
    height, width = template.ink.shape
    rough = poses.copy()
    rough[:, STRETCH] = 0  # patches keep the page's proportions, so strokes keep their width
    to_page = matrices(rough)
    to_page[:, :, 2] -= to_page[:, :, :2] @ (width // 2, height // 2)
    patches = pyramid.samples(to_page, width, height)
    fitted = np.zeros_like(poses)
    fitted[:, [X, Y, SCALE]] = width // 2, height // 2, 1
    fitted[:, STRETCH] = np.clip(poses[:, STRETCH], -MAX_STRETCH, MAX_STRETCH)
    fitted[:, SWELL] = np.clip(poses[:, SWELL] / poses[:, SCALE], -1, 1)
    cells, samples = math.prod(grid_shape(template, CELL_PX)), math.prod(grid_shape(template, TONE_STEP_PX))
    shapes = (len(template.contour),), (len(template.overruns),), (3, cells), (samples,)
    seen = [np.zeros((len(poses), *shape), np.uint8) for shape in shapes]
    if len(poses):
        contour = trace(patches.reshape(-1, width))
        rows = template.scattered[:FIT_POINTS]
        few = template.contour[rows], template.weights[rows] / template.weights[rows].sum()
        _inspect(
            patches, contour, fitted, *few, template.contour, template.weights, template.overruns, *template.half, *seen
        )
    refined = fitted.copy()
    refined[:, [X, Y]] = np.einsum("nij,nj->ni", to_page[:, :, :2], fitted[:, [X, Y]]) + to_page[:, :, 2]
    refined[:, ANGLE] = (poses[:, ANGLE] + fitted[:, ANGLE] * (1 - 2 * poses[:, MIRRORED])) % math.tau
    refined[:, SCALE] *= poses[:, SCALE]
    refined[:, SWELL] *= poses[:, SCALE]
    refined[:, MIRRORED] = poses[:, MIRRORED]
    _mark_off_page(pyramid, template, refined, seen[0])
    return Evidence(refined.reshape(-1, COLUMNS), *seen).take(refined[:, FIT] >= MIN_FIT)


def _mark_off_page(pyramid: Pyramid, template: Template, poses: Poses, offsets: Bytes) -> None:
    """What lies beyond the sheet's edge is hidden, not missing."""
    size, reach = np.array(pyramid.shape(0)[::-1]), poses[:, SCALE, None] * math.hypot(*template.half) * 1.2
    rows = np.flatnonzero(((poses[:, [X, Y]] < reach) | (poses[:, [X, Y]] > size - reach)).any(axis=1))
    move = matrices(poses[rows])
    places = np.einsum("nij,kj->nki", move[:, :, :2], template.contour[:, :2]) + move[:, None, :, 2]
    offsets[rows] = np.where(((places < -1) | (places > size + 1)).any(axis=2), COVERED, offsets[rows])


@leaf
def _tone(patch: Ink, x: float, y: float) -> np.float32:
    if not (0 <= x < patch.shape[1] - 1 and 0 <= y < patch.shape[0] - 1):
        return np.float32(0)
    u, v, f = np.uint32(x), np.uint32(y), np.float32
    across, down, one = f(x) - f(u), f(y) - f(v), np.uint32(1)
    upper = f(patch[v, u]) + (f(patch[v, u + one]) - f(patch[v, u])) * across
    lower = f(patch[v + one, u]) + (f(patch[v + one, u + one]) - f(patch[v + one, u])) * across
    return upper + (lower - upper) * down


@kernel
def _inspect(
    patches: Ink,
    stacked: Floats,
    poses: Poses,
    few: Floats,
    few_weights: Floats,
    points: Floats,
    weights: Floats,
    beyond: Floats,
    half_width: float,
    half_height: float,
    offsets: Bytes,
    overruns: Bytes,
    extras: Bytes,
    tones: Bytes,
) -> None:
    """Fit each pose to its patch and fill in its row of the last four arrays. `stacked` is all patches' contour."""
    _, height, width = patches.shape
    work = np.empty((8, 8 + len(few)), np.float32)
    end = 0
    for n in range(len(patches)):
        start = end
        while end < len(stacked) and stacked[end, 1] < (n + 1) * height - 2:
            end += 1
        while start < end and stacked[start, 1] < n * height + 2:
            start += 1
        if start == end:
            continue
        patch, pose, contour = patches[n], poses[n], stacked[start:end].copy()
        contour[:, 1] -= n * height
        rows = point_map(contour, height, width)
        for reach, softness in ((4, 3.0), (3, 2.0), (2, 1.2)):
            step(few, few_weights, pose, rows, contour, reach, softness, 0.015, work)
        pose[FIT] = coverage(points, weights, pose, rows, contour, 2.0)
        if pose[FIT] < MIN_FIT:
            continue
        pose_axes = axes(pose)
        unexplained, joined = np.ones(len(contour), np.bool_), np.zeros((height, width), np.bool_)
        inked = _match_points(patch, rows, contour, points, pose_axes, offsets[n], unexplained, joined)
        _flood(patch, inked, joined)
        _sort_extras(rows, contour, pose_axes, half_width, half_height, unexplained, joined, extras[n])
        for i in range(len(beyond)):
            x, y, nx, ny = place(beyond, i, pose_axes)
            overruns[n, i] = partner(rows, contour, x, y, nx, ny, 1) >= 0
        cx, cy, cos, sin, scale, stretch, _ = pose_axes
        wide, tall, k = scale * (1 + stretch), scale * (1 - stretch), 0
        for row in range(0, height, TONE_STEP_PX):
            for column in range(0, width, TONE_STEP_PX):
                u, v = (column - width // 2) * wide, (row - height // 2) * tall
                tones[n, k] = _tone(patch, cx + cos * u - sin * v, cy + sin * u + cos * v)
                k += 1


@leaf
def _match_points(
    patch: Ink,
    rows: NDArray[np.int32],
    contour: Floats,
    points: Floats,
    pose_axes: tuple[np.float32, ...],
    offsets: Bytes,
    unexplained: NDArray[np.bool_],
    joined: NDArray[np.bool_],
) -> float:
    """Fill in `offsets`, clear the `unexplained` partners and mark their ink `joined`. Return what counts as inked."""
    height, width = patch.shape
    depth = matched = 0.0
    for i in range(len(points)):
        x, y, nx, ny = place(points, i, pose_axes)
        j = partner(rows, contour, x, y, nx, ny, 3)
        offsets[i] = ABSENT
        if j >= 0:
            off = abs((contour[j, 0] - x) * nx + (contour[j, 1] - y) * ny)
            offsets[i] = min(4.0, off) * OFFSET_UNITS
            x, y = contour[j, 0], contour[j, 1]
            depth, matched = depth + _tone(patch, x + nx, y + ny), matched + 1
            if off < 2.2 and 2 <= x < width - 3 and 2 <= y < height - 3:
                joined[int(y + ny + 0.5), int(x + nx + 0.5)] = True
                for v in range(np.uint32(y - 0.5), np.uint32(y + 2.5)):
                    for u in range(np.uint32(x - 0.5), np.uint32(x + 2.5)):
                        k = rows[v, u] - 1
                        if k >= 0 and contour[k, 2] * nx + contour[k, 3] * ny > 0.6:
                            unexplained[k] = False
    inked = max(20.0, 0.5 * depth / max(1.0, matched))
    for i in range(len(points)):
        if offsets[i] > 2 * OFFSET_UNITS:
            x, y, nx, ny = place(points, i, pose_axes)
            if _tone(patch, x + nx, y + ny) > inked and _tone(patch, x - 0.7 * nx, y - 0.7 * ny) > inked:
                offsets[i] = COVERED
            elif offsets[i] == ABSENT:
                for along in range(-3, 4, 2):
                    if _tone(patch, x + along * nx, y + along * ny) > inked:
                        offsets[i] = DISPLACED
    return inked


@kernel
def _flood(patch: Ink, inked: float, joined: NDArray[np.bool_]) -> None:
    """Spread `joined` through the ink that touches it."""
    width = patch.shape[1]
    ink, reached = patch.ravel(), joined.ravel()
    queue, count = np.empty(len(ink), np.int32), 0
    for at in range(len(ink)):
        queue[min(count, at)] = at
        count += reached[at]
    while count:
        count -= 1
        at = queue[count]
        for beside in (at - 1, at + 1, at - width, at + width):
            if 0 <= beside < len(ink) and ink[beside] > inked and not reached[beside]:
                reached[beside], queue[count] = True, beside
                count += 1


@kernel
def _sort_extras(
    rows: NDArray[np.int32],
    contour: Floats,
    pose_axes: tuple[np.float32, ...],
    half_width: float,
    half_height: float,
    unexplained: NDArray[np.bool_],
    joined: NDArray[np.bool_],
    extras: Bytes,
) -> None:
    height, width = rows.shape
    cx, cy, cos, sin, scale, stretch, _ = pose_axes
    cells, passing = np.full(len(contour), -1), np.zeros(len(contour), np.bool_)
    inward, outward = np.empty(height + width, np.int32), np.empty(height + width, np.int32)
    for j in range(len(contour)):
        if not unexplained[j]:
            continue
        dx, dy = contour[j, 0] - cx, contour[j, 1] - cy
        u, v = (cos * dx + sin * dy) / (scale * (1 + stretch)), (cos * dy - sin * dx) / (scale * (1 - stretch))
        if not passing[j] and abs(max(abs(u) - half_width, abs(v) - half_height) - EXIT_PX) < 0.6:
            one, other = follow(rows, contour, j, 1, inward), follow(rows, contour, j, -1, outward)
            if one + other > 11:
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
            extras[PASSERS if passing[j] else GROWTHS if joined[y, x] else STRAYS, cells[j]] += 1
