"""Histograms of gradient directions on a grid (Lowe, IJCV 2004)."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scip_spot.kernels import compiled
from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.scale_space import BASE_PX, LAYERS, octaves, scale_of

CELLS = 4  # a side
DIRECTIONS = 8
REACH = (CELLS + 1) / 2  # in cells: a gradient counts up to half a cell outside the grid
FINEST_LAYER = -LAYERS
MIN_GRADIENT = 0.05  # of 255; skipping the blur's faint skirts leaves little of a drawing to add up


@dataclass(frozen=True)
class Sift:
    """SIFT: 4 × 4 cells of 8 gradient directions round a frame, turned with it. Entries are capped at `clip`.

    On an isolated symbol a cell is `magnification` times the frame's radius, and the ink is blurred to that radius.
    On a sheet the grid reaches as far as the view's radius, whatever the frame's, and the blur keeps that ratio.
    """

    name: ClassVar[str] = "sift"
    magnification: float = 3.0
    clip: float = 0.2

    def __post_init__(self) -> None:
        if not (2 <= self.magnification <= 12 and 0 < self.clip <= 1):
            raise ValueError("magnification must be from 2 to 12, and clip above 0 and at most 1")

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, 128) unit vectors, by row, column and direction in the frame's own axes."""
        frames = np.array(frames, np.float32)
        if view.radius_px is None:
            counts = self._isolated(view, frames)
        else:
            frames[:, 2] = sigma = view.radius_px / REACH / self.magnification
            counts = _histograms(next(octaves(view)).blurred(sigma), frames, float(self.magnification))
        return _unit(np.minimum(_unit(counts), self.clip))

    def _isolated(self, view: View, frames: Floats) -> Floats:
        counts = np.zeros((len(frames), CELLS * CELLS * DIRECTIONS), np.float32)
        pyramid = list(octaves(view))
        layers = np.rint(LAYERS * np.log2(np.maximum(frames[:, 2], scale_of(FINEST_LAYER)) / BASE_PX)).astype(int)
        for layer in np.unique(layers).tolist():
            octave = pyramid[min(max(0, layer // LAYERS), len(pyramid) - 1)]
            shrunk = frames[layers == layer] / np.array([octave.step] * 3 + [1], np.float32)
            ink = octave.blurred(scale_of(layer) / octave.step)
            counts[layers == layer] = _histograms(ink, shrunk, float(self.magnification))
        return counts


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9), np.float32)


@compiled(fastmath=True)
def _histograms(ink: Floats, frames: Floats, magnification: float) -> Floats:
    """Return (n, 128) sums of gradients, each shared between its neighbouring rows, columns and directions."""
    height, width = ink.shape
    strength, turns = np.zeros((height, width), np.float32), np.zeros((height, width), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            gx, gy = ink[y, x + 1] - ink[y, x - 1], ink[y + 1, x] - ink[y - 1, x]
            if gx * gx + gy * gy > MIN_GRADIENT**2:
                strength[y, x] = math.sqrt(gx * gx + gy * gy)
                turns[y, x] = math.atan2(gy, gx) / math.tau * DIRECTIONS
    counts = np.zeros((len(frames), CELLS, CELLS, DIRECTIONS), np.float32)
    bins = np.zeros((CELLS + 3, CELLS + 3, DIRECTIONS), np.float32)
    for i in range(len(frames)):
        cx, cy, cell_px = frames[i, 0], frames[i, 1], max(magnification * frames[i, 2], 0.1)
        cos, sin = math.cos(frames[i, 3]) / cell_px, math.sin(frames[i, 3]) / cell_px
        back = 2 * DIRECTIONS - frames[i, 3] / math.tau % 1 * DIRECTIONS
        reach = REACH * cell_px**2 * (abs(cos) + abs(sin))
        left, right = max(0, int(cx - reach)), min(width, int(cx + reach) + 1)
        # The window is a Gaussian half as wide as the grid, and so a product of one for x and one for y.
        fade = -2 / (CELLS * cell_px) ** 2
        across = np.exp(fade * (np.arange(left, right) - cx) ** 2)
        bins[:] = 0
        for y in range(max(0, int(cy - reach)), min(height, int(cy + reach) + 1)):
            down = math.exp(fade * (y - cy) ** 2)
            for x in range(left, right):
                if not strength[y, x]:
                    continue
                u, v = cos * (x - cx) + sin * (y - cy) + REACH, cos * (y - cy) - sin * (x - cx) + REACH
                if 0 < u < 2 * REACH and 0 < v < 2 * REACH:
                    turn, weight = turns[y, x] + back, strength[y, x] * down * across[x - left]
                    column, row, direction = int(u), int(v), int(turn)
                    for r in range(2):
                        for c in range(2):
                            share = weight * abs(row + 1 - r - v) * abs(column + 1 - c - u)
                            bins[row + r, column + c, direction % DIRECTIONS] += share * (direction + 1 - turn)
                            bins[row + r, column + c, (direction + 1) % DIRECTIONS] += share * (turn - direction)
        for r in range(CELLS):
            for c in range(CELLS):
                for d in range(DIRECTIONS):
                    counts[i, r, c, d] = bins[r + 1, c + 1, d]
    return counts.reshape(len(frames), CELLS * CELLS * DIRECTIONS)


@hookimpl
def scip_spot_descriptors() -> list[type[Sift]]:
    return [Sift]
