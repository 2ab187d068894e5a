"""A page described once: for each level and tile, its contour, its frames and their codes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.spotting.contours import Ints, trace
from scip_spot.spotting.kernels import kernel
from scip_spot.spotting.pyramid import Pyramid
from scip_spot.spotting.windows import WINDOW_APRON_PX, page_windows

RADIUS_PX = 11.0  # of a descriptor, at every level: a quarter to a half of the symbols searched there
TILE_PX = 768
APRON_PX = 20


@dataclass(frozen=True, eq=False)
class Tile:
    """(n, 4) `contour`, (m, 4) `frames` and m rows of `codes`, in the level's pixels."""

    contour: Floats
    frames: Floats
    codes: NDArray[Any]


Level = dict[tuple[int, int], Tile]  # by column and row; blank tiles are absent


def tile_keys(pyramid: Pyramid, level: int) -> Iterator[tuple[int, int]]:
    height, width = pyramid.shape(level)
    return ((column, row) for row in range(-(-height // TILE_PX)) for column in range(-(-width // TILE_PX)))


def describe_tile(pyramid: Pyramid, level: int, key: tuple[int, int], pipeline: Pipeline, model: Model) -> Tile | None:
    height, width = pyramid.shape(level)
    corner = np.array(key) * TILE_PX
    size = np.minimum(TILE_PX, (width, height) - corner)
    apron = WINDOW_APRON_PX if pipeline.by_windows else APRON_PX
    ink = pyramid.crop(level, *(corner - apron), *(size + 2 * apron))
    if not ink.any():
        return None
    view = View(ink, trace(ink), RADIUS_PX)
    # Contours that the page's edge cuts off fall just outside it, and belong to no tile.
    low, high = np.full(2, apron - 0.5), size + apron - 0.5
    frames = page_windows(ink) if pipeline.by_windows else pipeline.detector.detect(view)
    frames = frames.compress(within(frames, low, high), axis=0)
    codes = pipeline.index.encode(model, pipeline.descriptor.describe(view, frames), False)
    shift = np.array([*(corner - apron), 0, 0], np.float32)
    return Tile(view.contour.compress(within(view.contour, low, high), axis=0) + shift, frames + shift, codes)


def surroundings(
    level: Level, key: tuple[int, int], reach_px: float
) -> tuple[Tile, NDArray[np.bool_], NDArray[Any], int]:
    """A tile with room round it for any pose that starts from its frames, of a symbol that reaches so far.

    Return that square, which of its frames are the tile's own, its corner in the level's pixels, and its side.
    """
    margin = int(2.3 * reach_px) + 8
    low, side = np.array(key) * TILE_PX - margin, TILE_PX + 2 * margin
    area = _gather(level, low, low + side)
    return area, within(area.frames, np.full(2, margin - 0.5), np.full(2, margin + TILE_PX - 0.5)), low, side


def _gather(level: Level, low: NDArray[Any], high: NDArray[Any]) -> Tile:
    """All that lies in a rectangle, which must hold a tile's centre; positions count from its corner `low`."""
    (left, top), (right, bottom) = (low // TILE_PX).tolist(), (high // TILE_PX).tolist()
    keys = ((column, row) for row in range(top, bottom + 1) for column in range(left, right + 1))
    tiles = [level[key] for key in keys if key in level]
    bounds = (*map(float, low), *map(float, high - 1))
    frames = [_cut(tile.frames, *bounds) for tile in tiles]
    return Tile(
        np.concatenate([_cut(tile.contour, *bounds)[0] for tile in tiles]),
        np.concatenate([points for points, _ in frames]),
        np.concatenate([tile.codes.take(rows, axis=0) for tile, (_, rows) in zip(tiles, frames, strict=True)]),
    )


@kernel
def _cut(points: Floats, left: float, top: float, right: float, bottom: float) -> tuple[Floats, Ints]:
    """Those of (n, 4) points that lie in a rectangle, counted from its corner, and their rows."""
    x0, y0, x1, y1 = np.float32(left), np.float32(top), np.float32(right), np.float32(bottom)
    rows, count = np.empty(len(points) + 1, np.int32), np.uint32(0)
    for i in range(np.uint32(len(points))):
        rows[count] = i
        count += np.uint32((points[i, 0] >= x0) & (points[i, 0] < x1) & (points[i, 1] >= y0) & (points[i, 1] < y1))
    inside = np.empty((count, 4), np.float32)
    for k in range(count):
        row = np.uint32(rows[k])
        inside[k, 0], inside[k, 1] = points[row, 0] - x0, points[row, 1] - y0
        inside[k, 2], inside[k, 3] = points[row, 2], points[row, 3]
    return inside, rows[:count]


def within(points: Floats, low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of (n, k) points, x and y first, lie in a rectangle."""
    x, y = points[:, 0], points[:, 1]
    return (x >= float(low[0])) & (x < float(high[0])) & (y >= float(low[1])) & (y < float(high[1]))
