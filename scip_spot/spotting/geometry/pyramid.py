"""Ink at one level an octave. Level 0 is the page's own resolution, level 1 half of it, level -1 double."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel, leaf
from scip_spot.lanes import LANES, Lanes, floats, gather, ints, numbers, store
from scip_spot.spotting.geometry.contours import Ink

# Halving pales a thin line by half; darkening each level keeps hairlines without closing narrow gaps.
GAIN = 1.4
LEVEL_SIZE_PX = 25  # a symbol is searched at the level where its size is from this to twice this
DRAWN_PX = 512  # the side of a piece of a finer level
MOST_DRAWN = 1000  # pieces that are kept

Window = tuple[int, int, int, int]
ENLARGING = 0.4  # octaves by which a coarser level may be enlarged, before the finer is reduced instead


class Pyramid:
    """Levels are made when first asked for. Those below 0 are enlarged, unless it can `draw` a window of level 0."""

    def __init__(self, ink: Ink, draw: Callable[[int, Window], Ink] | None = None) -> None:
        self._levels = [np.require(ink, requirements=["C", "W"])]  # as kernels take it
        self._lock, self._draw = Lock(), draw
        self._drawn: dict[tuple[int, int, int], Ink] = {}

    def shape(self, level: int) -> tuple[int, int]:
        height, width = self._levels[0].shape
        return math.ceil(height / 2**level), math.ceil(width / 2**level)

    @property
    def weight(self) -> int:
        """How many bytes it holds."""
        return sum(ink.nbytes for ink in (*self._levels, *self._drawn.values()))

    def crop(self, level: int, left: int, top: int, width: int, height: int) -> Ink:
        """Return a rectangle of a level, in its pixels; beyond the page is paper."""
        if level >= 0:
            part = self._level(level)[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)]
            ink = np.zeros((height, width), np.uint8)
            ink[max(0, -top) :, max(0, -left) :][: part.shape[0], : part.shape[1]] = part
            return ink
        if self._draw:
            return assembled(partial(self._piece, level), DRAWN_PX, left, top, width, height)
        step = 2.0**level
        return self.sample(np.array([[step, 0, (left + 0.5) * step], [0, step, (top + 0.5) * step]]), width, height)

    def sample(self, to_page: NDArray[np.float64], width: int, height: int) -> Ink:
        """Return (height, width) ink; the (2, 3) `to_page` takes its pixel centres to the page's pixel coordinates."""
        return self.samples(to_page[None], width, height)[0]

    def samples(self, to_page: NDArray[np.float64], width: int, height: int, finest: int = 0) -> Ink:
        """Return (n, height, width) ink for (n, 2, 3) maps, each from the nearest level, down to the `finest`."""
        areas = np.abs(to_page[:, 0, 0] * to_page[:, 1, 1] - to_page[:, 0, 1] * to_page[:, 1, 0])
        levels = np.maximum(finest if self._draw else 0, np.floor(np.log2(areas) / 2 + ENLARGING)).astype(int)
        moves = to_page / 2.0 ** levels[:, None, None] - (0, 0, 0.5)
        spans = moves[:, :, :2] * (width, height)
        low = np.floor(moves[:, :, 2] + np.minimum(spans, 0).sum(axis=2)).astype(int) - 2
        high = np.ceil(moves[:, :, 2] + np.maximum(spans, 0).sum(axis=2)).astype(int) + 4
        moves[:, :, 2] -= low
        moves = moves.astype(np.float32)
        inks, origins = np.empty((len(moves), height, width), np.uint8), np.zeros_like(low)
        for level in sorted(set(levels.tolist())):
            on_page = np.zeros(len(moves), bool)
            if level >= 0:
                source = self._level(level)
                on_page = (low >= 0).all(axis=1) & (high < source.shape[::-1]).all(axis=1)
                _warp(source, low, moves, np.flatnonzero((levels == level) & on_page), inks)
            for row in np.flatnonzero((levels == level) & ~on_page):
                part = self.crop(level, *low[row].tolist(), *(high[row] - low[row]).tolist())
                _warp(part, origins, moves, np.array([row]), inks)
        return inks

    def _piece(self, level: int, column: int, row: int) -> Ink | None:
        """None for paper."""
        assert self._draw is not None
        side, key = DRAWN_PX >> -level, (level, column, row)
        if (piece := self._drawn.get(key)) is not None:
            return piece
        if not self.crop(0, column * side, row * side, side, side).any():
            return None
        piece = self._draw(level, (column * side, row * side, (column + 1) * side, (row + 1) * side))
        with self._lock:
            self._drawn[key] = piece
            if len(self._drawn) > MOST_DRAWN:
                del self._drawn[next(iter(self._drawn))]
        return piece

    def _level(self, level: int) -> Ink:
        with self._lock:
            while len(self._levels) <= level:
                finer = self._levels[-1]
                if min(finer.shape) < 4:
                    finer = np.pad(finer, ((0, 4), (0, 4)))
                halved = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                self._levels.append(np.asarray(cv2.convertScaleAbs(halved, halved, GAIN)))
            return self._levels[level]


def assembled(
    piece_at: Callable[[int, int], Ink | None], side: int, left: int, top: int, width: int, height: int
) -> Ink:
    """Return (height, width) ink, from square pieces that are asked for by column and row. None is paper."""
    ink = np.zeros((height, width), np.uint8)
    columns, rows = (range(at // side, (at + length - 1) // side + 1) for at, length in ((left, width), (top, height)))
    for column, row in product(columns, rows):
        x, y = column * side - left, row * side - top
        if (piece := piece_at(column, row)) is not None:
            part = piece[max(0, -y) : height - y, max(0, -x) : width - x]
            ink[max(0, y) :, max(0, x) :][: part.shape[0], : part.shape[1]] = part
    return ink


def level_for(size_px: float, finest: int) -> int:
    return max(finest, math.floor(math.log2(size_px / LEVEL_SIZE_PX)))


@leaf
def grid(start: int, width: int) -> tuple[Lanes, Lanes]:
    """The columns and rows, as floats, of the cells from `start` on in flat order."""
    along = floats(numbers() + start % width)
    down = floats(ints((along + 0.5) * (1 / width)))
    return along - down * width, down + start // width


@leaf
def tone(ink: Ink, origin: int, x: Lanes, y: Lanes) -> Lanes:
    """The ink between pixels, at places right of and below the pixel that is the `origin` in flat order."""
    u, v = ints(x), ints(y)
    across, down, at = x - floats(u), y - floats(v), origin + v * ink.shape[1] + u
    # The lower pair is read as the last two of four bytes, which exist even at the picture's end.
    above, below = gather(ink, at), gather(ink, at + (ink.shape[1] - 2)) >> 16
    upper = floats(above & 255) + floats((above >> 8 & 255) - (above & 255)) * across
    lower = floats(below & 255) + floats((below >> 8 & 255) - (below & 255)) * across
    return upper + (lower - upper) * down


@kernel
def _warp(
    source: Ink, corners: NDArray[np.intp], moves: NDArray[np.float32], rows: NDArray[np.intp], inks: Ink
) -> None:
    """Fill in these `rows` of `inks`. Their (n, 2, 3) `moves` lead to pixels counted from (n, 2) `corners`."""
    _, height, width = inks.shape
    for row in rows:
        a, b, left = moves[row, 0, 0], moves[row, 0, 1], moves[row, 0, 2]
        c, d, top = moves[row, 1, 0], moves[row, 1, 1], moves[row, 1, 2]
        ink, origin = inks[row], corners[row, 1] * source.shape[1] + corners[row, 0]
        for start in range(0, height * width, LANES):
            x, y = grid(start, width)
            store(ink, start, ints(tone(source, origin, a * x + b * y + left, c * x + d * y + top) + 0.5))
