"""A page described once: for each level and tile, its contour, its frames and their codes."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.kernels import kernel
from scip_spot.lanes import LANES, first_mark, load, marks, numbers, store, where, zeros
from scip_spot.spotting.describe.windows import WINDOW_APRON_PX, page_windows
from scip_spot.spotting.geometry.contours import Ints, points_from, trace
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.threads import spread

RADIUS_PX = 11.0  # of a descriptor, at every level: a quarter to a half of the symbols searched there
TILE_PX = 768
APRON_PX = 20  # round a tile, for its frames' descriptors to look into
# A pose may start at one end of the longest symbol, reach to the other, and then move and grow as it is fitted.
# One margin serves all, so that no symbol's poses depend on which others are sought.
MARGIN_PX = 154
ANGLE_STEPS = 256
FRAME_STEPS = np.array([1 / 8, 1 / 8, 1 / 8, math.tau / ANGLE_STEPS], np.float32)  # to which a page's are rounded


@dataclass(frozen=True, eq=False)
class Tile:
    """(n, 4) `contour`, (m, 4) `frames` and m rows of `codes`, in the level's pixels."""

    contour: Floats
    frames: Floats
    codes: NDArray[Any]

    @cached_property
    def bounds(self) -> tuple[int, ...]:
        """Left, top, right and bottom of the frames, of which there must be some."""
        x, y = self.frames[:, 0], self.frames[:, 1]
        return int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1

    @property
    def weight(self) -> int:
        """How many bytes it holds."""
        return self.contour.nbytes + self.frames.nbytes + self.codes.nbytes


Key = tuple[int, int]  # column and row
Level = dict[Key, Tile]  # blank tiles are absent
Tiles = dict[int, dict[Key, Tile | None]]  # by level, those that have been described; None is blank
Words = dict[Key, tuple[Floats, NDArray[Any]]]  # the frames and codes of a level's tiles


class DescribedInk:
    """One separation. Each tile is described when first needed, unless its words are `stored`, and kept in `tiles`."""

    def __init__(
        self,
        pyramid: Pyramid,
        pipeline: Pipeline,
        model: Model,
        stored: Callable[[int], Words | None] | None = None,
        tiles: Tiles | None = None,
    ) -> None:
        self.pyramid, self.pipeline, self.model, self._stored = pyramid, pipeline, model, stored
        self._levels = {} if tiles is None else tiles

    def level(self, number: int, only: Collection[Key] | None = None) -> Level:
        """All of it, or `only` those tiles."""
        rows, columns = (-(-side // TILE_PX) for side in self.pyramid.shape(number))
        keys = [(column, row) for row in range(rows) for column in range(columns)]
        keys = keys if only is None else [key for key in keys if key in only]
        known = self._levels.setdefault(number, {})
        if new := [key for key in keys if key not in known]:
            words = self._stored(number) if self._stored and number >= 0 else None
            known |= zip(new, spread(lambda key: self._tile(number, key, words), new), strict=True)
        return {key: tile for key in keys if (tile := known[key])}

    def words(self, number: int) -> Words:
        return {key: (tile.frames, tile.codes) for key, tile in self.level(number).items()}

    def _tile(self, level: int, key: Key, words: Words | None) -> Tile | None:
        if words is not None and key not in words:
            return None
        pipeline, (height, width) = self.pipeline, self.pyramid.shape(level)
        corner = np.array(key) * TILE_PX
        size = np.minimum(TILE_PX, (width, height) - corner)
        apron = WINDOW_APRON_PX if pipeline.by_windows else APRON_PX
        ink = self.pyramid.crop(level, *(corner - apron), *(size + 2 * apron))
        if not cv2.hasNonZero(ink):
            return None
        view = View(ink, trace(ink), RADIUS_PX)
        # Contours that the page's edge cuts off fall just outside it, and belong to no tile.
        low, high = np.full(2, apron - 0.5), size + apron - 0.5
        shift = np.array([*(corner - apron), 0, 0], np.float32)
        contour = view.contour.compress(within(view.contour, low, high), axis=0) + shift
        if words is not None:
            return Tile(contour, *words[key])
        frames = page_windows(ink) if pipeline.by_windows else pipeline.detector.detect(view)
        frames = frames.compress(within(frames, low, high), axis=0)
        codes = pipeline.index.encode(self.model, pipeline.descriptor.describe(view, frames), False)
        return Tile(contour, _rounded(frames) + shift, codes)


def _rounded(frames: Floats) -> Floats:
    """As a store keeps them, so that it gives what a direct search does."""
    steps = np.rint(frames / FRAME_STEPS)
    steps[:, 2] = steps[:, 2].clip(0, np.iinfo(np.int16).max)
    steps[:, 3] %= ANGLE_STEPS
    return steps * FRAME_STEPS


def tiles_near(places: Floats, reach_px: float, level: int) -> set[Key]:
    """The tiles of a level that lie within reach of (n, 2) places, all in the page's pixels."""
    corners = places[:, None] + reach_px * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    return set(map(tuple, (corners.reshape(-1, 2) // (TILE_PX * 2.0**level)).astype(int).tolist()))


def blocks(level: Level) -> list[list[Key]]:
    """The tiles that have frames, in squares of up to four, which are searched as one to spread the fixed costs."""
    squares = defaultdict(list)
    for (column, row), tile in level.items():
        if len(tile.frames):
            squares[column // 2, row // 2].append((column, row))
    return list(squares.values())


def surroundings(
    level: Level, block: Sequence[Key]
) -> tuple[Tile, NDArray[np.bool_], tuple[int, int], tuple[int, int]]:
    """A block's frames with room round them for any pose that starts there.

    Return that area, which of its frames are the block's own, its corner in the level's pixels, and its size.
    """
    x0, y0, x1, y1 = zip(*(level[key].bounds for key in block), strict=True)
    left, top, right, bottom = min(x0) - MARGIN_PX, min(y0) - MARGIN_PX, max(x1) + MARGIN_PX, max(y1) + MARGIN_PX
    keys = product(range(left // TILE_PX, right // TILE_PX + 1), range(top // TILE_PX, bottom // TILE_PX + 1))
    tiles = [level[key] for key in dict.fromkeys([*block, *keys]) if key in level]
    contour = np.empty((sum(len(tile.contour) for tile in tiles), 4), np.float32)
    frames = np.empty((sum(len(tile.frames) for tile in tiles), 4), np.float32)
    rows, codes = np.empty(max(len(contour), len(frames)), np.int32), []
    points = taken = 0
    for tile in tiles:
        # Traced points come row by row of pixels, so most need not be looked at.
        first, last = (bisect_left(tile.contour[:, 1], y) for y in (top - 2, bottom + 2))
        points += _cut(tile.contour[first:last], left, top, right - 1, bottom - 1, contour[points:], rows)
        count = _cut(tile.frames, left, top, right - 1, bottom - 1, frames[taken:], rows)
        codes.append(tile.codes.take(rows[:count], axis=0))
        taken += count
    area = Tile(contour[:points], frames[:taken], np.concatenate(codes))
    own = np.arange(taken) < sum(len(level[key].frames) for key in block)
    return area, own, (left, top), (right - left, bottom - top)


@kernel
def _cut(points: Floats, left: int, top: int, right: int, bottom: int, inside: Floats, rows: Ints) -> int:
    """Put those of (n, 4) points that lie in a rectangle `inside`, counted from its corner, and note their `rows`.

    Return how many there are.
    """
    last, count = len(points), np.uint32(0)
    corner = np.float32(left), np.float32(top), np.float32(0), np.float32(0)
    shifts = where(numbers() & 3 == 0, zeros() + left, where(numbers() & 3 == 1, zeros() + top, 0))
    for start in range(0, last, LANES):
        x, y, _, _ = points_from(points, start)
        wanted = marks((x >= left) & (x < right) & (y >= top) & (y < bottom) & (numbers() < last - start))
        if wanted == (1 << LANES) - 1:
            for at in range(0, 4 * LANES, LANES):
                store(inside, 4 * count + at, load(points, 4 * start + at) - shifts)
            store(rows, count, numbers() + start)
            count, wanted = count + np.uint32(LANES), 0
        while wanted:
            row, wanted = np.uint32(start + first_mark(wanted)), wanted & (wanted - 1)
            point = points[row, 0], points[row, 1], points[row, 2], points[row, 3]
            for column in range(4):
                inside[count, column] = point[column] - corner[column]
            rows[count] = row
            count += np.uint32(1)
    return int(count)


def within(points: Floats, low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of (n, k) points, x and y first, lie in a rectangle."""
    x, y = points[:, 0], points[:, 1]
    return (x >= float(low[0])) & (x < float(high[0])) & (y >= float(low[1])) & (y < float(high[1]))
