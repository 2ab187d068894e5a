"""A vector page's strokes, laid over a template as centre lines.

Each pixel holds a bit for each direction in which a line runs through it. Pen widths, and lines that cross or merge
in the ink, then play no part.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.strokes import CELL_PT, Strokes
from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, subroutine

Lines = NDArray[np.uint16]
DIRECTIONS = 16
ANY_WAY = 2**DIRECTIONS - 1
# All lines; whole strokes within the hull, in the symbol's styles and in others; and in its styles, out to the rim.
EVERY, OWN, OTHER, RIM = range(LAYERS := 4)
INSIDE_PX, RIM_PX = 3.5, 11  # from the hull
SHORT_PX = 2.5  # A plotter's rounding leaves a shorter segment no direction.
OWN_STYLE = 0.15  # of the length that the commonest style has on the symbol
MOST_STYLES = 16


class Overlays(NamedTuple):
    """At n poses: (n, LAYERS, height, width) `lines`, and the (n,) commonest `styles` on the symbol, or 0.

    `drawn` is (n, 2): the length in pixels and the number of the OWN and RIM segments in the hull, repeats included.
    """

    lines: Lines
    styles: NDArray[np.intp]
    drawn: Floats


def overlay(strokes: Strokes, frames: NDArray[np.float64], outside: Floats, symbol: Lines) -> Overlays:
    """`frames` are (n, 2, 3) maps from a template's pixels to page coordinates.

    `outside` is each pixel's distance from the template's hull, and `symbol` has the lines that are the symbol's.
    """
    (height, width), grid, count = outside.shape, strokes.grid, len(frames)
    linear = np.linalg.inv(frames[:, :, :2])
    backs = np.concatenate([linear, 0.5 - linear @ frames[:, :, 2:]], axis=2)
    corners = frames @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]] // CELL_PT
    last = grid.columns - 1, (len(grid.starts) - 1) // grid.columns - 1
    windows = np.clip([corners.min(axis=2), corners.max(axis=2)], 0, last).astype(np.intp)
    made = Overlays(
        np.zeros((count, LAYERS, height, width), np.uint16), np.zeros(count, np.intp), np.zeros((count, 2), "f")
    )
    seen, reaches = np.zeros(len(strokes.points), np.int32), np.zeros((len(strokes.styles), 2), np.float32)
    most = int(np.diff(grid.starts).max() * np.prod(windows[1] - windows[0] + 1, axis=1).max(initial=0))
    near, tally = np.empty((min(most, len(seen)), 6), np.float32), np.empty((MOST_STYLES, 2), np.intp)
    for k, window in enumerate(np.hstack(windows).tolist()):
        found = _gather(strokes.points, strokes.starts, *grid, *window, backs[k], outside, k + 1, seen, reaches, near)
        made.styles[k] = _paint(near[:found], strokes.styles, outside, symbol, tally, made.lines[k], made.drawn[k])
    return made


def spread_out(lines: Lines, reach_px: int) -> Lines:
    """(height, width) lines, each also in the pixels so near, and in the two next directions."""
    padded = np.pad(lines | lines << 1 | lines >> 1 | lines << DIRECTIONS - 1 | lines >> DIRECTIONS - 1, reach_px)
    for axis in (0, 1):
        padded = np.bitwise_or.reduce(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach_px + 1, axis), axis=2)
    return padded


@kernel
def _gather(
    points: Floats,
    starts: NDArray[np.intp],
    columns: int,
    cells: NDArray[np.intp],
    segments: NDArray[np.int32],
    owners: NDArray[np.int32],
    left: int,
    top: int,
    right: int,
    bottom: int,
    back: NDArray[np.float64],
    outside: Floats,
    visit: int,
    seen: NDArray[np.int32],
    reaches: Floats,
    near: Floats,
) -> int:
    """Fill `near` with the segments of those cells: their ends in the template, their stroke, and its reach.

    That is how far the stroke gets from the hull. `seen` and `reaches` note what this `visit` has done.
    """
    count = 0
    for row in range(top, bottom + 1):
        for entry in range(cells[row * columns + left], cells[row * columns + right + 1]):
            i = segments[entry]
            stroke = owners[i]
            if seen[i] == visit:
                continue
            seen[i] = visit
            if reaches[stroke, 0] != visit:
                reach = 0.0
                for j in range(starts[stroke], starts[stroke + 1]):
                    x = back[0, 0] * points[j, 0] + back[0, 1] * points[j, 1] + back[0, 2]
                    y = back[1, 0] * points[j, 0] + back[1, 1] * points[j, 1] + back[1, 2]
                    is_within = 0 <= x < outside.shape[1] and 0 <= y < outside.shape[0]
                    reach = max(reach, outside[int(y), int(x)] if is_within else 2 * RIM_PX)
                    if reach > RIM_PX:
                        break
                reaches[stroke, 0], reaches[stroke, 1] = visit, reach
            for side in range(4):
                j, axis = i + side // 2, side % 2
                near[count, side] = back[axis, 0] * points[j, 0] + back[axis, 1] * points[j, 1] + back[axis, 2]
            near[count, 4], near[count, 5] = stroke, reaches[stroke, 1]
            count += 1
    return count


@kernel
def _paint(
    near: Floats,
    styles: NDArray[np.intp],
    outside: Floats,
    symbol: Lines,
    tally: NDArray[np.intp],
    lines: Lines,
    drawn: Floats,
) -> int:
    """Return the commonest style on the symbol. `tally` is room for each style and its length there."""
    count, commonest, most = 0, 0, 0
    for i in range(len(near)):
        on = _line(near, i, lines, EVERY, symbol)
        if on and near[i, 5] <= RIM_PX:
            style, k = styles[int(near[i, 4])], 0
            while k < count and tally[k, 0] != style:
                k += 1
            if k == count < MOST_STYLES:
                tally[k, 0], tally[k, 1], count = style, 0, count + 1
            if k < count:
                tally[k, 1] += on
                if tally[k, 1] > most:
                    commonest, most = style, tally[k, 1]
    for i in range(len(near)):
        is_own = False
        for k in range(count):
            is_own |= tally[k, 0] == styles[int(near[i, 4])] and tally[k, 1] > OWN_STYLE * most
        if is_own and near[i, 5] <= RIM_PX:
            _line(near, i, lines, OWN if near[i, 5] <= INSIDE_PX else RIM, symbol)
            x, y = int(near[i, 0] + near[i, 2]) // 2, int(near[i, 1] + near[i, 3]) // 2
            if outside[min(y, len(outside) - 1), min(x, outside.shape[1] - 1)] <= INSIDE_PX:
                drawn[0] += math.sqrt((near[i, 2] - near[i, 0]) ** 2 + (near[i, 3] - near[i, 1]) ** 2)
                drawn[1] += 1
        elif near[i, 5] <= INSIDE_PX:
            _line(near, i, lines, OTHER, symbol)
    return commonest


@subroutine
def _line(near: Floats, i: int, lines: Lines, layer: int, symbol: Lines) -> int:
    """Draw segment i. Return how many of its pixels are on the symbol's lines."""
    height, width = symbol.shape
    x, y, dx, dy = near[i, 0], near[i, 1], near[i, 2] - near[i, 0], near[i, 3] - near[i, 1]
    length, bit, on = math.sqrt(dx * dx + dy * dy) + 1e-6, ANY_WAY, 0
    if length > SHORT_PX:
        bit = 1 << int(math.atan2(dy, dx) / math.pi * DIRECTIONS + DIRECTIONS + 0.5) % DIRECTIONS
    # Only the stretch that passes the template is walked.
    middle, half = ((width / 2 - x) * dx + (height / 2 - y) * dy) / length, (width + height) / 2
    for step in range(int(min(max(middle - half, 0), length + 1)), int(max(min(middle + half, length) + 1, 0))):
        along, down = x + dx * step / length, y + dy * step / length
        if 0 <= along < width and 0 <= down < height:
            lines[layer, int(down), int(along)] |= bit
            on += symbol[int(down), int(along)] & bit != 0
    return on
