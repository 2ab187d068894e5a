"""From a response to frames: peaks, their orientations, and points added on the contour. Detectors share these."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from scip_spot.plugin import Floats, View
from scip_spot_plugins.buckets import bucket, span

SIGMA_PX = 1.7  # the radius of the frames made here
MIN_BEND = 0.02
CELL_PX = 4.0
ENOUGH_POINTS = 24

Cells = tuple[Floats, NDArray[np.int32], int, int]


def cells_of(view: View, zoom: float = 1.0) -> Cells:
    """The contour of a view, enlarged by `zoom` and sorted into cells."""
    height, width = (math.ceil(side * zoom) for side in view.ink.shape)
    return bucket(view.contour * np.array([zoom, zoom, 1, 1], np.float32), height, width, CELL_PX)


def orient(view: View, cells: Cells, places: Floats) -> Floats:
    """Turn (n, 2) places into (m, 4) frames along the dominant contour direction.

    An example or an isolated symbol also gets frames for directions nearly as strong, since a copy may prefer those.
    """
    return _orient(places, *cells, 3 if view.is_example or view.radius_px is None else 1)


def with_added_points(view: View, cells: Cells, frames: Floats, spacing_px: float) -> Floats:
    """The (n, 4) frames of a sheet, and more on bent contours wherever no other lies within `spacing_px`."""
    height, width = view.ink.shape
    if view.is_example:
        added = _bends(view.contour, *cells, frames[:0], height, width, spacing_px / 2.5, MIN_BEND / 2, True)
    else:
        added = _bends(view.contour, *cells, frames, height, width, spacing_px, MIN_BEND, False)
    return np.vstack([frames, added])


def with_enough_points(view: View, frames: Floats) -> Floats:
    """The (n, 4) frames of an isolated symbol and, if they are few, more spread over its contour."""
    if len(frames) >= ENOUGH_POINTS:
        return frames
    x, y, nx, ny = view.contour[np.linspace(0, len(view.contour) - 1, ENOUGH_POINTS).astype(int)].T
    return np.vstack([frames, np.column_stack([x, y, np.full_like(x, SIGMA_PX), np.arctan2(ny, nx)])])


@njit(cache=True, nogil=True)
def extrema(response: Floats, min_contrast: float, max_elongation: float) -> Floats:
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
