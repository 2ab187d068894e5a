"""Shape context for interest points (Nguyen, Tabbone and Ramos Terrades, DAS 2008)."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel
from scip_spot.lanes import LANES, first_mark, floats, gather, ints, load, marks, numbers, store
from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.buckets import bucket, span

CONTOUR_SAMPLES = 600
CELL_PX = 4.0


@dataclass(frozen=True)
class Scip:
    """A log-polar histogram of contour points round a frame, turned with it. Counts are raised to `power`.

    On an isolated symbol the rings end between α/8 and α (2α with more than three rings), where α is the mean
    distance between contour points. On a sheet α is unknown, so they end between a third of the view's radius and
    all of it; so few points fall there that each is shared between its neighbouring bins.
    """

    name: ClassVar[str] = "scip"
    rings: int = 3
    angles: int = 12
    power: float = 0.5

    def __post_init__(self) -> None:
        if not (2 <= self.rings <= 16 and 4 <= self.angles <= 72 and 0 < self.power <= 1):
            raise ValueError("rings must be from 2 to 16, angles from 4 to 72, and power above 0 and at most 1")

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, rings × angles) unit vectors, ring by ring from the centre."""
        if view.radius_px is None:
            counts = self._isolated(view.contour[:, :2], frames)
        else:
            cells = bucket(view.contour, view.ink.shape[0], view.ink.shape[1], CELL_PX)
            shape = view.radius_px, self.rings, self.angles
            counts = _local(frames, *cells, *shape, _bins(*shape))
        counts **= self.power
        counts /= np.maximum(np.sqrt(np.einsum("ij,ij->i", counts, counts)), 1e-9)[:, None]
        return counts

    def _isolated(self, contour: Floats, frames: Floats) -> Floats:
        counts = np.zeros((len(frames), self.rings * self.angles), np.float32)
        if len(contour) < 2:
            return counts
        sample = np.random.default_rng(0).permutation(contour)[:CONTOUR_SAMPLES].astype(float) @ (1, 1j)
        alpha = np.abs(sample[:, None] - sample).sum() / (len(sample) * (len(sample) - 1))
        offsets = (sample - (frames[:, :2] @ (1, 1j))[:, None]) * np.exp(-1j * frames[:, 3:])
        ring = np.searchsorted(alpha * np.geomspace(0.125, 2 if self.rings > 3 else 1, self.rings), np.abs(offsets))
        sector = np.floor(np.angle(offsets) / math.tau * self.angles).astype(int) % self.angles
        inside = ring < self.rings
        np.add.at(counts, (np.nonzero(inside)[0], (ring * self.angles + sector)[inside]), 1)
        return counts


@lru_cache(maxsize=8)
def _bins(radius_px: float, rings: int, angles: int) -> Floats:
    """Return (n, n, 2): ring and sector as fractions, for offsets in a frame's own axes at a third of a pixel."""
    half = int(3 * radius_px) + 1
    v, u = np.mgrid[-half : half + 1, -half : half + 1]
    ring = np.log(np.maximum(np.hypot(u, v), 0.1) / radius_px) / math.log(3) * (rings - 1) + 0.5
    sector = (np.arctan2(v, u) / math.tau * angles + angles) % angles
    return np.dstack([np.clip(ring, 0, rings - 1), sector]).astype(np.float32)


@kernel
def _local(
    frames: Floats,
    contour: Floats,
    starts: NDArray[np.int32],
    rows: int,
    columns: int,
    radius_px: float,
    rings: int,
    angles: int,
    table: Floats,
) -> Floats:
    half = len(table) // 2
    counts = np.empty((len(frames), rings * angles), np.float32)
    stride, xs, ys = angles + 2, contour[0], contour[1]
    bins = np.empty((rings + 1) * stride, np.float32)
    firsts, shares = np.empty(LANES, np.uint32), np.empty((4, LANES), np.float32)
    for i in range(len(frames)):
        x, y = frames[i, 0], frames[i, 1]
        cos, sin = 3 * math.cos(frames[i, 3]), 3 * math.sin(frames[i, 3])
        bins[:] = 0
        top, bottom = span(y, radius_px, CELL_PX, rows)
        left, right = span(x, radius_px, CELL_PX, columns)
        for row in range(top, bottom):
            end = starts[row * columns + right]
            for j in range(starts[row * columns + left], end, LANES):
                dx, dy = load(xs, j) - x, load(ys, j) - y
                apart = (dx * dx + dy * dy) * (1 / radius_px**2)
                near = marks((apart < 1) & (numbers() < end - j))
                if not near:
                    continue
                at = ints(cos * dy - sin * dx + (half + 0.5)) * len(table) + ints(cos * dx + sin * dy + (half + 0.5))
                ring, sector = gather(table, 2 * at), gather(table, 2 * at + 1)
                outward, onward = ring - floats(ints(ring)), sector - floats(ints(sector))
                # Points fade in at the rim, and at the centre, where their angle means nothing.
                weight = min(min(3 * (1 - apart), 40 * apart), 1)
                store(firsts, 0, ints(ring) * stride + ints(sector))
                store(shares, 0, weight * (1 - outward) * (1 - onward))
                store(shares, LANES, weight * (1 - outward) * onward)
                store(shares, 2 * LANES, weight * outward * (1 - onward))
                store(shares, 3 * LANES, weight * outward * onward)
                while near:
                    k, near = np.uint32(first_mark(near)), near & (near - 1)
                    for corner in range(4):
                        bins[firsts[k] + np.uint32(corner // 2 * stride + corner % 2)] += shares[corner, k]
        for r in range(rings):
            bins[r * stride] += bins[r * stride + angles]
            for a in range(angles):
                counts[i, r * angles + a] = bins[r * stride + a]
    return counts


@hookimpl
def scip_spot_descriptors() -> list[type[Scip]]:
    return [Scip]
