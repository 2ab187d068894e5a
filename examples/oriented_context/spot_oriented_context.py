"""Shape context whose bins also count which way the contour faces."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from scip_spot.plugin import Floats, View, hookimpl

FRAMES_AT_ONCE = 256  # keeps memory flat on a crowded view
ISOLATED_REACH = 1.2  # in root mean square distances of the contour from its centre


@dataclass(frozen=True)
class OrientedContext:
    """Contour directions, in two rings of sectors round a frame.

    Normals point into the ink, so a filled shape differs from its outline, and a line from one that crosses it.
    """

    name: ClassVar[str] = "oriented-context"
    sectors: int = 6
    directions: int = 6

    def __post_init__(self) -> None:
        if not (2 <= self.sectors <= 16 and 2 <= self.directions <= 16):
            raise ValueError("sectors and directions must be from 2 to 16")

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, 2 × sectors × directions) unit vectors; zeros where no contour is near."""
        counts = np.zeros((len(frames), 2 * self.sectors * self.directions), np.float32)
        if len(view.contour) < 2:
            return counts
        points = view.contour[:, :2]
        reach_px = view.radius_px or ISOLATED_REACH * max(1, math.sqrt(points.var(axis=0).sum()))
        tree = KDTree(points)
        for start in range(0, len(frames), FRAMES_AT_ONCE):
            rows = slice(start, start + FRAMES_AT_ONCE)
            counts[rows] = self._count(frames[rows], view.contour, tree, reach_px)
        # The root stops one long line from drowning the rest.
        return np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))

    def _count(self, frames: Floats, contour: Floats, tree: KDTree, reach_px: float) -> Floats:
        near = KDTree(frames[:, :2]).sparse_distance_matrix(tree, reach_px, output_type="ndarray")
        frame, apart = near["i"], (near["v"] / reach_px).astype(np.float32)
        (x, y, _, angle), (u, v, nx, ny) = frames[frame].T, contour[near["j"]].T
        # Points fade in at the rim, and at the centre, where their bearing means nothing.
        weight = np.clip(np.minimum(3 * (1 - apart), 6 * apart), 0, 1)
        outer = np.clip(2 * apart - 0.6, 0, 1)
        sectors = _shared(np.arctan2(v - y, u - x) - angle, self.sectors)
        directions = _shared(np.arctan2(ny, nx) - angle, self.directions)
        cells = self.sectors * self.directions
        counts = np.zeros((2, len(frames) * cells))
        for sector, of_sector in sectors:
            for direction, of_direction in directions:
                cell, share = frame * cells + sector * self.directions + direction, weight * of_sector * of_direction
                for ring, of_ring in zip(counts, (1 - outer, outer), strict=True):
                    ring += np.bincount(cell, share * of_ring, len(ring))
        return np.hstack(list(counts.reshape(2, len(frames), cells)))


def _shared(angles: Floats, bins: int) -> list[tuple[NDArray[np.intp], Floats]]:
    """The two bins that each angle lies between, with the share of each."""
    place = angles * (bins / math.tau)
    low = np.floor(place)
    first = low.astype(np.intp)
    return [(first % bins, 1 - (place - low)), ((first + 1) % bins, place - low)]


@hookimpl
def scip_spot_descriptors() -> list[type[OrientedContext]]:
    return [OrientedContext]
