"""From a response to frames: peaks, their orientations, and points added on the contour. Detectors share these."""

import math

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import compiled, kernel, leaf
from scip_spot.lanes import LANES, first_mark, floats, ints, load, magnitude, marks, numbers, store, total, where, zeros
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
    contour = view.contour if zoom == 1 else view.contour * np.array([zoom, zoom, 1, 1], np.float32)
    return bucket(contour, height, width, CELL_PX)


def orient(view: View, cells: Cells, places: Floats) -> Floats:
    """Turn (n, 2) places into (m, 4) frames along the dominant contour direction.

    An example or an isolated symbol also gets frames for directions nearly as strong, since a copy may prefer those.
    """
    return _orient(
        places, np.arctan2(cells[0][3], cells[0][2]), *cells, 3 if view.is_example or view.radius_px is None else 1
    )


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


@compiled(forceinline=True)
def _standing_out(response: Floats, y: int, min_contrast: float, columns: NDArray[np.intp]) -> int:
    """List the `columns` of a row's peaks and pits, and return how many. Of equal neighbours the first counts."""
    width, count = response.shape[1], 0
    for x in range(1, width - 1, LANES):
        at = y * width + x
        v = load(response, at)
        stands = (magnitude(v) >= min_contrast) & (numbers() < width - 1 - x)
        if not marks(stands):
            continue
        for away in (-1, -width):
            stands &= (v - load(response, at + away)) * v > 0
        for away in (1, width, -width - 1, -width + 1, width - 1, width + 1):
            stands &= (v - load(response, at + away)) * v >= 0
        left = marks(stands)
        while left:
            columns[count], count, left = x + first_mark(left), count + 1, left & (left - 1)
    return count


@compiled()
def extrema(response: Floats, min_contrast: float, max_elongation: float) -> Floats:
    """Return (n, 2) sub-pixel peaks and pits, less those that slide along a line."""
    height, width = response.shape
    found, columns = np.empty((height * width // 2, 2), np.float32), np.empty(width, np.intp)
    n = 0
    for y in range(1, height - 1):
        for x in columns[: _standing_out(response, y, min_contrast, columns)]:
            v = response[y, x]
            left, right, up, down = response[y, x - 1], response[y, x + 1], response[y - 1, x], response[y + 1, x]
            a, b, c, d = response[y - 1, x - 1], response[y - 1, x + 1], response[y + 1, x - 1], response[y + 1, x + 1]
            xx, yy, xy = left + right - 2 * v, up + down - 2 * v, (a + d - b - c) / 4
            det = xx * yy - xy * xy
            if det <= 0 or (xx + yy) ** 2 * max_elongation > (max_elongation + 1) ** 2 * det:
                continue
            gx, gy = (right - left) / 2, (down - up) / 2
            found[n, 0] = x - max(-0.7, min(0.7, (yy * gx - xy * gy) / det))
            found[n, 1] = y - max(-0.7, min(0.7, (xx * gy - xy * gx) / det))
            n += 1
    return found[:n]


@leaf
def _strongest(votes: NDArray[np.float64]) -> int:
    """As `argmax`, which takes far longer to compile."""
    best = 0
    for b in range(1, len(votes)):
        if votes[b] > votes[best]:
            best = b
    return best


@kernel
def _orient(
    places: Floats, angles: Floats, contour: Floats, starts: NDArray[np.int32], rows: int, columns: int, most: int
) -> Floats:
    """Give each of (n, 2) places a frame for each of its `most` strongest contour directions, the `angles`."""
    bins, reach = 24, 7.0
    frames = np.empty((len(places) * most, 4), np.float32)
    votes, smooth, xs, ys = np.empty(bins), np.empty(bins), contour[0], contour[1]
    lows, shares = np.empty(LANES, np.uint32), np.empty((2, LANES), np.float32)
    n = 0
    for i in range(len(places)):
        x, y = places[i, 0], places[i, 1]
        votes[:] = 0
        top, bottom = span(y, reach, CELL_PX, rows)
        left, right = span(x, reach, CELL_PX, columns)
        for row in range(top, bottom):
            end = starts[row * columns + right]
            for j in range(starts[row * columns + left], end, LANES):
                dx, dy = load(xs, j) - x, load(ys, j) - y
                weight, turn = 1 - (dx * dx + dy * dy) * (1 / reach**2), load(angles, j) * (bins / math.tau) + bins
                onward = turn - floats(ints(turn))
                store(lows, 0, ints(turn))
                store(shares, 0, weight * (1 - onward))
                store(shares, LANES, weight * onward)
                near = marks((weight > 0) & (numbers() < end - j))
                while near:
                    k, near = np.uint32(first_mark(near)), near & (near - 1)
                    votes[lows[k] % np.uint32(bins)] += shares[0, k]
                    votes[(lows[k] + np.uint32(1)) % np.uint32(bins)] += shares[1, k]
        for b in range(bins):
            smooth[b] = votes[b - 1] + 2 * votes[b] + votes[(b + 1) % bins]
        for b in range(bins):
            votes[b] = smooth[b] if smooth[b] > smooth[b - 1] and smooth[b] >= smooth[(b + 1) % bins] else 0
        least = 0.65 * votes[_strongest(votes)]
        for _ in range(most):
            b = _strongest(votes)
            if votes[b] <= least:
                break
            before, after = smooth[b - 1], smooth[(b + 1) % bins]
            angle = (b + 0.5 * (before - after) / (before + after - 2 * smooth[b])) * math.tau / bins
            frames[n, 0], frames[n, 1], frames[n, 2], frames[n, 3] = x, y, SIGMA_PX, angle
            votes[b] = 0
            n += 1
    return frames[:n]


@kernel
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
    blocked = np.empty((height, width), np.uint8)
    blocked[:] = 0
    frames = np.empty((len(points), 4), np.float32)
    reach, xs, ys, nxs, nys = 9.0, contour[0], contour[1], contour[2], contour[3]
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
            bend = sums_x = sums_y = close = zeros()
            top, bottom = span(y, reach, CELL_PX, rows)
            left, right = span(x, reach, CELL_PX, columns)
            for row in range(top, bottom):
                end = starts[row * columns + right]
                for j in range(starts[row * columns + left], end, LANES):
                    dx, dy, mx, my = load(xs, j) - x, load(ys, j) - y, load(nxs, j), load(nys, j)
                    apart, along = where(numbers() < end - j, dx * dx + dy * dy, reach**2), mx * nx + my * ny
                    bend += where(apart < reach**2, 2 * (1 - along * along) - min_bend, 0)
                    beside = (apart < 6.5) & (along > 0.3)
                    sums_x, sums_y = sums_x + where(beside, mx, 0), sums_y + where(beside, my, 0)
                    close = where(beside, close + 1, close)
            sum_x, sum_y, count = total(sums_x), total(sums_y), total(close)
            if count < 3 or sum_x**2 + sum_y**2 < (0.95 * count) ** 2:
                continue
            if total(bend) > 0:
                frames[n, 0], frames[n, 1], frames[n, 2], frames[n, 3] = x, y, SIGMA_PX, math.atan2(sum_y, sum_x)
                n += 1
                clear = spacing_px
        for v in range(max(0, math.ceil(y - clear)), min(height, int(y + clear) + 1)):
            for u in range(max(0, math.ceil(x - clear)), min(width, int(x + clear) + 1), LANES):
                dx = floats(numbers() + u) - x
                within = (dx * dx < clear**2 - (v - y) ** 2) & (numbers() < width - u)
                was = load(blocked, v * width + u)
                store(blocked, v * width + u, where(within, was | side, was))
    return frames[:n]
