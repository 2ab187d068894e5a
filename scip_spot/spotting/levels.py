"""A page described once: for each level and tile, its contour, its frames and their codes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.spotting.contours import trace
from scip_spot.spotting.pyramid import Pyramid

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
    ink = pyramid.crop(level, *(corner - APRON_PX), *(size + 2 * APRON_PX))
    if not ink.any():
        return None
    view = View(ink, trace(ink), RADIUS_PX)
    # Contours that the page's edge cuts off fall just outside it, and belong to no tile.
    low, high = np.full(2, APRON_PX - 0.5), size + APRON_PX - 0.5
    frames = pipeline.detector.detect(view)
    frames = frames[within(frames, low, high)]
    codes = pipeline.index.encode(model, pipeline.descriptor.describe(view, frames), False)
    shift = np.array([*(corner - APRON_PX), 0, 0], np.float32)
    return Tile(view.contour[within(view.contour, low, high)] + shift, frames + shift, codes)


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
    (left, top), (right, bottom) = low // TILE_PX, high // TILE_PX
    keys = ((column, row) for row in range(top, bottom + 1) for column in range(left, right + 1))
    tiles = [level[key] for key in keys if key in level]
    chosen = [within(tile.frames, low, high - 1) for tile in tiles]
    shift = np.array([*low, 0, 0], np.float32)
    return Tile(
        np.concatenate([tile.contour.compress(within(tile.contour, low, high - 1), axis=0) for tile in tiles]) - shift,
        np.concatenate([tile.frames[rows] for tile, rows in zip(tiles, chosen, strict=True)]) - shift,
        np.concatenate([tile.codes[rows] for tile, rows in zip(tiles, chosen, strict=True)]),
    )


def within(points: Floats, low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of (n, k) points, x and y first, lie in a rectangle."""
    x, y = points[:, 0], points[:, 1]
    return (x >= float(low[0])) & (x < float(high[0])) & (y >= float(low[1])) & (y < float(high[1]))
