"""A smooth map from one picture to another: an affine one, and the slight bend that a scanner adds."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import ArrayLike, NDArray

from scip_spot.revisions.sketches import Ink

Floats = NDArray[Any]
_DEGREE = 10  # along each axis, since paper feeds unevenly
_LEAST_POINTS = 150
_STRAIGHT_PX = 0.45
_GRID_PX = 20


@dataclass(frozen=True, eq=False)
class Warp:
    """`matrix` is (2, 3). `bend` is (terms, 2), for places on the new picture within `span`, (2, 2) low and high."""

    matrix: Floats
    bend: Floats | None = None
    span: Floats | None = None

    @property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.matrix[:, :2])))

    def forward(self, points: ArrayLike) -> Floats:
        """Old points, (n, 2), on the new picture."""
        placed = np.asarray(points) @ self.matrix[:, :2].T + self.matrix[:, 2]
        return placed + self._offsets(placed + self._offsets(placed))

    def back(self, points: ArrayLike) -> Floats:
        """New points, (n, 2), on the old picture."""
        placed = np.asarray(points, float)
        return (placed - self._offsets(placed) - self.matrix[:, 2]) @ np.linalg.inv(self.matrix[:, :2]).T

    def draw(self, old: Ink, shape: tuple[int, ...]) -> Ink:
        """The old picture as it lies on a new one of that shape."""
        height, width = shape
        flat = cv2.warpAffine(old, self.matrix, (width, height))
        if self.bend is None:
            return flat
        rows, columns = height // _GRID_PX + 1, width // _GRID_PX + 1
        grid = np.dstack(np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows))
        coarse = self._offsets(grid.reshape(-1, 2) * (width, height)).reshape(grid.shape).astype(np.float32)
        offsets = cv2.resize(-coarse, (width, height))
        return cv2.remap(flat, offsets, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)

    def _offsets(self, points: Floats) -> Floats:
        return np.zeros(2) if self.bend is None or self.span is None else _terms(points, self.span) @ self.bend


def refine(warp: Warp, old: Ink, new: Ink, corners: Floats, may_bend: bool) -> Warp:
    """Fit the warp to where the new picture's `corners`, (n, 2), are seen in the old one."""
    if len(corners) < 8:
        return warp
    ours, theirs = [cv2.GaussianBlur(ink, (0, 0), 1.5) for ink in (new, warp.draw(old, new.shape))]
    seen, found, faults = cv2.calcOpticalFlowPyrLK(ours, theirs, corners, None, winSize=(25, 25), maxLevel=1)
    good = (found.ravel() == 1) & (faults.ravel() < 14)
    sources, targets = warp.back(seen[good]), corners[good].astype(float)
    if len(targets) < 8:
        return warp
    matrix, fitting = cv2.estimateAffine2D(sources, targets, ransacReprojThreshold=1.5)
    if matrix is None or fitting.sum() < 8 or np.abs(matrix - warp.matrix)[:, :2].max() > 0.04 * warp.scale:
        return warp
    misses = targets - Warp(matrix).forward(sources)
    if not may_bend or len(targets) < _LEAST_POINTS or np.percentile(np.hypot(*misses.T), 80) < _STRAIGHT_PX:
        return Warp(matrix)
    span = np.array([targets.min(axis=0), targets.max(axis=0) + 1])
    terms, weights = _terms(targets, span), np.ones(len(targets))
    for slack in (4, 2, 1, 0.7, 0.5, 0.5):
        bend = np.linalg.solve(terms.T * weights @ terms + 0.3 * np.eye(terms.shape[1]), terms.T * weights @ misses)
        weights = 1 / (1 + ((misses - terms @ bend) ** 2).sum(axis=1) / slack**2) ** 2
    return Warp(matrix, bend, span)


def _terms(points: Floats, span: Floats) -> Floats:
    """(n, terms) polynomials, which stay level outside the span."""
    x, y = (chebvander(axis, _DEGREE) for axis in np.clip(2 * (points - span[0]) / (span[1] - span[0]) - 1, -1, 1).T)
    return np.hstack([x, y[:, 1:], (x[:, 1:3, None] * y[:, None, 1:3]).reshape(-1, 4)])
