"""Interest points at the extrema of a difference of Gaussians (Lowe, 2004), each with its dominant orientation."""

import math
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.buckets import bucket, span

SIGMA_PX = 1.7
MIN_CONTRAST = 9.0
MAX_ELONGATION = 6.0
MIN_BEND = 0.02
CELL_PX = 4.0
ENOUGH_POINTS = 24


@dataclass(frozen=True)
class Dog:
    """Difference of Gaussians.

    Circles and bars have few extrema, and clutter moves those they have. `add_points` therefore also puts a frame
    on bent contours, wherever no other lies within `spacing_px`.
    """

    name: ClassVar[str] = "dog"
    add_points: bool = True
    spacing_px: float = 4.5

    def __post_init__(self) -> None:
        if not 1 <= self.spacing_px <= 100:
            raise ValueError("spacing_px must be from 1 to 100")

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle."""
        if not len(view.contour):
            return np.empty((0, 4), np.float32)
        if view.radius_px is None:
            return self._isolated(view)
        # A sheet is searched one octave at a time, so one pair of blurs is its whole scale space.
        height, width = view.ink.shape
        ink = view.ink.astype(np.float32)
        response = cv2.GaussianBlur(ink, (9, 9), SIGMA_PX) - cv2.GaussianBlur(ink, (15, 15), 1.6 * SIGMA_PX)
        lenience = 0.7 if view.is_example else 1.0
        places = _extrema(response, MIN_CONTRAST * lenience, MAX_ELONGATION / lenience)
        cells = bucket(view.contour, height, width, CELL_PX)
        frames = _orient(places, *cells, 3 if view.is_example else 1)
        if not self.add_points:
            return frames
        if view.is_example:
            added = _bends(view.contour, *cells, frames[:0], height, width, self.spacing_px / 2.5, MIN_BEND / 2, True)
        else:
            added = _bends(view.contour, *cells, frames, height, width, self.spacing_px, MIN_BEND, False)
        return np.vstack([frames, added])

    def _isolated(self, view: View) -> Floats:
        keypoints = cv2.SIFT.create().detect(cv2.GaussianBlur(255 - view.ink, (0, 0), 1.5))
        rows = sorted((*k.pt, k.size / 2, math.radians(k.angle)) for k in keypoints)
        frames = np.array(rows, np.float32).reshape(-1, 4)
        if not self.add_points or len(frames) >= ENOUGH_POINTS:
            return frames
        x, y, nx, ny = view.contour[np.linspace(0, len(view.contour) - 1, ENOUGH_POINTS).astype(int)].T
        return np.vstack([frames, np.column_stack([x, y, np.full_like(x, SIGMA_PX), np.arctan2(ny, nx)])])


@njit(cache=True, nogil=True)
def _extrema(response: Floats, min_contrast: float, max_elongation: float) -> Floats:
    """Return (n, 2) sub-pixel peaks and pits, less those that slide along a line."""
    height, width = response.shape
    found = np.empty((height * width // 2, 2), np.float32)
    n = 0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            v = response[y, x]
            if abs(v) < min_contrast:
                continue
            left, right, up, down = response[y, x - 1], response[y, x + 1], response[y - 1, x], response[y + 1, x]
            if (v - left) * v <= 0 or (v - right) * v < 0 or (v - up) * v <= 0 or (v - down) * v < 0:
                continue
            a, b, c, d = response[y - 1, x - 1], response[y - 1, x + 1], response[y + 1, x - 1], response[y + 1, x + 1]
            if (v - a) * v < 0 or (v - b) * v < 0 or (v - c) * v < 0 or (v - d) * v < 0:
                continue
            xx, yy, xy = left + right - 2 * v, up + down - 2 * v, (a + d - b - c) / 4
            det = xx * yy - xy * xy
            if det <= 0 or (xx + yy) ** 2 * max_elongation > (max_elongation + 1) ** 2 * det:
                continue
            gx, gy = (right - left) / 2, (down - up) / 2
            found[n, 0] = x - max(-0.7, min(0.7, (yy * gx - xy * gy) / det))
            found[n, 1] = y - max(-0.7, min(0.7, (xx * gy - xy * gx) / det))
            n += 1
    return found[:n].copy()


@njit(cache=True, nogil=True, fastmath=True)
def _orient(places: Floats, contour: Floats, starts: NDArray[np.int32], rows: int, columns: int, most: int) -> Floats:
    """Give each of (n, 2) places a frame for each of its `most` strongest contour directions."""
    bins, reach = 24, 7.0
    frames = np.empty((len(places) * most, 4), np.float32)
    turns = np.empty(len(contour), np.float32)
    turns[:] = -1
    votes, smooth = np.zeros(bins), np.zeros(bins)
    n = 0
    for i in range(len(places)):
        x, y = places[i, 0], places[i, 1]
        votes[:] = 0
        top, bottom = span(y, reach, CELL_PX, rows)
        left, right = span(x, reach, CELL_PX, columns)
        for row in range(top, bottom):
            for j in range(starts[row * columns + left], starts[row * columns + right]):
                weight = 1 - ((contour[j, 0] - x) ** 2 + (contour[j, 1] - y) ** 2) / reach**2
                if weight > 0:
                    if turns[j] < 0:
                        turns[j] = (math.atan2(contour[j, 3], contour[j, 2]) / math.tau + 1) * bins
                    low = int(turns[j])
                    votes[low % bins] += weight * (low + 1 - turns[j])
                    votes[(low + 1) % bins] += weight * (turns[j] - low)
        for b in range(bins):
            smooth[b] = votes[b - 1] + 2 * votes[b] + votes[(b + 1) % bins]
        for b in range(bins):
            votes[b] = smooth[b] if smooth[b] > smooth[b - 1] and smooth[b] >= smooth[(b + 1) % bins] else 0
        least = 0.65 * votes.max()
        for _ in range(most):
            b = int(votes.argmax())
            if votes[b] <= least:
                break
            before, after = smooth[b - 1], smooth[(b + 1) % bins]
            angle = (b + 0.5 * (before - after) / (before + after - 2 * smooth[b])) * math.tau / bins
            frames[n, 0], frames[n, 1], frames[n, 2], frames[n, 3] = x, y, SIGMA_PX, angle
            votes[b] = 0
            n += 1
    return frames[:n].copy()


@njit(cache=True, nogil=True, fastmath=True)
def _bends(
    points: Floats,
    contour: Floats,
    starts: NDArray[np.int32],
    rows: int,
    columns: int,
    taken: Floats,
    height: int,
    width: int,
    spacing_px: float,
    min_bend: float,
    both_sides: bool,
) -> Floats:
    """Frames on those contour points that lie on a smooth stretch and have a bend or a junction near."""
    # One bit a quadrant of directions, so that with `both_sides` a stroke's two edges do not block each other.
    blocked = np.zeros((height, width), np.uint8)
    frames = np.empty((len(points), 4), np.float32)
    reach = 9.0
    n = 0
    for i in range(-len(taken), len(points)):
        x, y = (taken[i, 0], taken[i, 1]) if i < 0 else (points[i, 0], points[i, 1])
        side, clear = 255, spacing_px / 2
        if i >= 0:
            nx, ny = points[i, 2], points[i, 3]
            if both_sides:
                side = 1 << (2 * (nx + 0.4 * ny > 0) + (ny - 0.4 * nx > 0))
            if blocked[int(y + 0.5), int(x + 0.5)] & side:
                continue
            bend = count = sum_x = sum_y = close = 0.0
            top, bottom = span(y, reach, CELL_PX, rows)
            left, right = span(x, reach, CELL_PX, columns)
            for row in range(top, bottom):
                for j in range(starts[row * columns + left], starts[row * columns + right]):
                    apart = (contour[j, 0] - x) ** 2 + (contour[j, 1] - y) ** 2
                    if apart < reach**2:
                        along = contour[j, 2] * nx + contour[j, 3] * ny
                        bend += 1 - along * along
                        count += 1
                        if apart < 6.5 and along > 0.3:
                            sum_x, sum_y, close = sum_x + contour[j, 2], sum_y + contour[j, 3], close + 1
            if close < 3 or math.hypot(sum_x, sum_y) < 0.95 * close:
                continue
            if 2 * bend > min_bend * count:
                frames[n, 0], frames[n, 1], frames[n, 2], frames[n, 3] = x, y, SIGMA_PX, math.atan2(sum_y, sum_x)
                n += 1
                clear = spacing_px
        for v in range(max(0, math.ceil(y - clear)), min(height, int(y + clear) + 1)):
            for u in range(max(0, math.ceil(x - clear)), min(width, int(x + clear) + 1)):
                if (u - x) ** 2 + (v - y) ** 2 < clear**2:
                    blocked[v, u] |= side
    return frames[:n].copy()


@hookimpl
def scip_spot_detectors() -> list[type[Dog]]:
    return [Dog]
