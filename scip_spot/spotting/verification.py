"""Look closely at each pose: cut the page out in the template's own frame, fit again, and record what is there."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numba import njit
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.contours import Ink, partner, point_map, runs, trace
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
from scip_spot.spotting.pyramid import Pyramid
from scip_spot.spotting.templates import CELL_PX, EXIT_PX, Template

Bytes = NDArray[np.uint8]
TONE_STEP_PX = 2
FIT_POINTS = 160
OFFSET_UNITS = 50  # an offset is stored in these parts of a pixel, up to 4 pixels
# Why a template point has no partner: it lies under other ink, on bare paper, or near ink that runs another way.
COVERED, ABSENT, DISPLACED = 253, 254, 255


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was seen at n poses, in the template's frame.

    `offsets` is (n, points): how far off each point's partner is, or why it has none. `overruns` is (n, m), 1 where a
    stroke goes on. `strays` and `passers` are (n, cells): contour that the template does not explain, on lines that
    stay near the symbol and on lines that leave it. `tones` is (n, samples) of ink on a grid.
    """

    poses: Poses
    offsets: Bytes
    overruns: Bytes
    strays: Bytes
    passers: Bytes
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
    """Refine (n, COLUMNS) poses and gather the evidence for each. Memory grows with n: pass a few hundred."""
    height, width = template.ink.shape
    rough = poses.copy()
    rough[:, STRETCH] = 0  # patches keep the page's proportions, so strokes keep their width
    to_page = matrices(rough)
    to_page[:, :, 2] -= to_page[:, :, :2] @ (width // 2, height // 2)
    patches = np.zeros((len(poses), height, width), np.uint8)
    for patch, move in zip(patches, to_page, strict=True):
        patch[:] = pyramid.sample(move, width, height)
    fitted = np.zeros_like(poses)
    fitted[:, [X, Y, SCALE]] = width // 2, height // 2, 1
    fitted[:, STRETCH] = np.clip(poses[:, STRETCH], -MAX_STRETCH, MAX_STRETCH)
    fitted[:, SWELL] = np.clip(poses[:, SWELL] / poses[:, SCALE], -1, 1)
    cells, samples = math.prod(grid_shape(template, CELL_PX)), math.prod(grid_shape(template, TONE_STEP_PX))
    sizes = len(template.contour), len(template.overruns), cells, cells, samples
    seen = [np.zeros((len(poses), size), np.uint8) for size in sizes]
    if len(poses):
        contour = trace(patches.reshape(-1, width))
        rows = np.argsort(np.arange(len(template.contour)) * 0.6180339887 % 1)[:FIT_POINTS]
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
    return Evidence(refined.reshape(-1, COLUMNS), *seen)


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _tone(patch: Ink, x: float, y: float) -> float:
    if not (0 <= x < patch.shape[1] - 1 and 0 <= y < patch.shape[0] - 1):
        return 0.0
    u, v = int(x), int(y)
    upper = patch[v, u] * (u + 1 - x) + patch[v, u + 1] * (x - u)
    lower = patch[v + 1, u] * (u + 1 - x) + patch[v + 1, u + 1] * (x - u)
    return upper * (v + 1 - y) + lower * (y - v)


@njit(cache=True, nogil=True, fastmath=True)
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
    strays: Bytes,
    passers: Bytes,
    tones: Bytes,
) -> None:
    """Fit each pose to its patch and fill in its row of the last five arrays. `stacked` is all patches' contour."""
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
            offsets[n] = ABSENT
            continue
        patch, pose, contour = patches[n], poses[n], stacked[start:end].copy()
        contour[:, 1] -= n * height
        rows = point_map(contour, height, width)
        for reach, softness in ((4, 3.0), (3, 2.0), (3, 1.5), (2, 1.2)):
            step(few, few_weights, pose, rows, contour, reach, softness, 0.015, work)
        pose[FIT] = coverage(points, weights, pose, rows, contour, 2.0)
        pose_axes = axes(pose)
        unexplained = np.ones(len(contour), np.bool_)
        _match_points(patch, rows, contour, points, pose_axes, offsets[n], unexplained)
        for i in range(len(beyond)):
            x, y, nx, ny = place(beyond, i, pose_axes)
            overruns[n, i] = partner(rows, contour, x, y, nx, ny, 1) >= 0

        cx, cy, cos, sin, scale, stretch, _ = pose_axes
        wide, tall = scale * (1 + stretch), scale * (1 - stretch)
        ends = runs(rows, contour, unexplained)
        for j in np.flatnonzero(unexplained):
            leaves = False
            for way in range(2):
                dx, dy = ends[j, way, 0] - cx, ends[j, way, 1] - cy
                leaves |= abs(cos * dx + sin * dy) / wide > half_width + EXIT_PX
                leaves |= abs(cos * dy - sin * dx) / tall > half_height + EXIT_PX
            leaves &= math.hypot(ends[j, 0, 0] - ends[j, 1, 0], ends[j, 0, 1] - ends[j, 1, 1]) > 11
            dx, dy = contour[j, 0] - cx, contour[j, 1] - cy
            u, v = (cos * dx + sin * dy) / wide + width // 2 + 0.5, (cos * dy - sin * dx) / tall + height // 2 + 0.5
            if 0 <= u < width and 0 <= v < height:
                counts = passers if leaves else strays
                counts[n, int(v / CELL_PX) * ((width + CELL_PX - 1) // CELL_PX) + int(u / CELL_PX)] += 1
        k = 0
        for row in range(0, height, TONE_STEP_PX):
            for column in range(0, width, TONE_STEP_PX):
                u, v = (column - width // 2) * wide, (row - height // 2) * tall
                tones[n, k] = _tone(patch, cx + cos * u - sin * v, cy + sin * u + cos * v)
                k += 1


@njit(cache=True, nogil=True, fastmath=True)
def _match_points(
    patch: Ink,
    rows: NDArray[np.int32],
    contour: Floats,
    points: Floats,
    pose_axes: tuple[np.float32, ...],
    offsets: Bytes,
    unexplained: NDArray[np.bool_],
) -> None:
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
            if off < 2.2:
                for v in range(max(0, int(y) - 1), min(height, int(y) + 3)):
                    for u in range(max(0, int(x) - 1), min(width, int(x) + 3)):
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
                for along in (-3, -1, 1, 3):
                    if _tone(patch, x + along * nx, y + along * ny) > inked:
                        offsets[i] = DISPLACED
