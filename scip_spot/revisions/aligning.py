"""Laying an old sheet over a new one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.revisions.records import Alignment
from scip_spot.revisions.sketches import SIDE_PX, Ink, Sketch, picture, unit_descriptors
from scip_spot.revisions.warps import Floats, Warp, refine

_TRIES = 5
_LEAST_FEATURES = 6
_INKED, _FAINT = 112, 32
_CELL_PX = 40
_RULE_PX = 81
# A part of the drawing that moved as one is aligned by itself if it is this share of the whole.
_PART = 0.2
_BORDER, _TITLE_BLOCK = 0.06, 0.2  # their depth, as shares of the sheet


@dataclass(frozen=True, eq=False)
class Overlay:
    """Two sketches lined up. `warps` has one for each part that moved as a whole, the drawing's first.

    `shares` of the old and the new drawing are on the other sheet. `likeness` is the same for all ink, with the title
    block, and tells near-identical sheets apart.
    """

    old: Sketch
    new: Sketch
    warps: tuple[Warp, ...]
    shares: tuple[float, float]
    likeness: float

    @property
    def alignment(self) -> Alignment:
        main, dpis = self.warps[0], (self.old.dpi, self.new.dpi)
        linear = main.matrix[:, :2] * self.old.px_per_unit
        shift = main.matrix[:, 2] + 0.5 - main.matrix[:, :2].sum(axis=1) / 2
        (a, b, c), (d, e, f) = (np.column_stack([linear, shift]) / np.c_[list(self.new.px_per_unit)]).tolist()
        scale = main.scale * dpis[0] / dpis[1] if dpis[0] and dpis[1] else math.sqrt(abs(a * e - b * d))
        turn = math.degrees(math.atan2(main.matrix[1, 0] - main.matrix[0, 1], main.matrix[0, 0] + main.matrix[1, 1]))
        return Alignment(((a, b, c), (d, e, f)), scale, round(turn, 2) % 360, sum(self.shares) / 2)


@dataclass(frozen=True)
class _Detail:
    """A sketch's inked `points`, (n, 2), but for long rules, and how much each says of the drawing and the `frame`."""

    points: Floats
    drawing: Floats
    frame: Floats
    near: Ink
    corners: NDArray[np.float32]


def align(old: Sketch, new: Sketch) -> Overlay:
    """The best overlay that can be found, which may be worthless: see its `shares`."""
    before, after = _detail(old), _detail(new)
    options = []
    for guess in _guesses(old, new):
        warp, seen = guess, _seen(old, new, guess)
        if seen[1] @ after.drawing + seen[1] @ after.frame > 0.15:
            for may_bend in (False, True, True):
                warp = refine(warp, picture(old), picture(new), after.corners, may_bend)
                seen = _seen(old, new, warp)
                if seen[1].mean() > 0.97:
                    break
        options.append((warp, *seen))
        if min(seen[0].mean(), seen[1].mean()) > 0.93:
            break
    options.sort(key=lambda option: -(option[1] @ before.drawing + option[2] @ after.drawing))
    warps, kept, found = [options[0][0]], options[0][1], options[0][2]
    for warp, also_kept, also_found in options[1:]:
        gains = [(also_kept & ~kept, before), (also_found & ~found, after)]
        if any(min(gain @ getattr(detail, what) for gain, detail in gains) > _PART for what in ("drawing", "frame")):
            warps, kept, found = [*warps, warp], kept | also_kept, found | also_found
    likeness = (kept.sum() + found.sum()) / max(len(kept) + len(found), 1)
    return Overlay(old, new, tuple(warps), (float(kept @ before.drawing), float(found @ after.drawing)), likeness)


class Parts:
    """Which of an overlay's warps holds at a place: the one that alone explains the most ink around it."""

    def __init__(self, overlay: Overlay) -> None:
        self._warps, self._maps = overlay.warps, []
        if len(overlay.warps) == 1:
            return
        seen = [_seen(overlay.old, overlay.new, warp) for warp in overlay.warps]
        for side, sketch in enumerate((overlay.old, overlay.new)):
            explained, (x, y) = np.array([each[side] for each in seen]), _detail(sketch).points.T
            edges = [np.arange(0, length + _CELL_PX / 2, _CELL_PX / 2) for length in sketch.shape]
            votes = [np.histogram2d(y, x, edges, weights=own & (explained.sum(axis=0) == 1))[0] for own in explained]
            spread = [cv2.GaussianBlur(each, (0, 0), 2) + 0.1 * cv2.GaussianBlur(each, (0, 0), 8) for each in votes]
            self._maps.append(np.argmax(spread, axis=0))

    def at(self, point: Floats, on_new: bool) -> Warp:
        """`point` is in the pixels of the old or the new sketch."""
        if not self._maps:
            return self._warps[0]
        parts = self._maps[on_new]
        row, column = np.clip(point[::-1] // (_CELL_PX / 2), 0, np.subtract(parts.shape, 1)).astype(int)
        return self._warps[parts[row, column]]


def _guesses(old: Sketch, new: Sketch) -> Iterator[Warp]:
    """Each motion that many features share, and then that of the paper's edges, which needs no features."""
    if min(len(old.points), len(new.points)) >= _LEAST_FEATURES:
        alike = unit_descriptors(new) @ unit_descriptors(old).T
        nearest = alike.argmax(axis=1)
        rows = np.flatnonzero(alike.argmax(axis=0)[nearest] == np.arange(len(nearest)))
        sources, targets = old.points[nearest[rows]], new.points[rows]
        for _ in range(_TRIES):
            if len(sources) < _LEAST_FEATURES:
                break
            matrix, fitting = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=6, maxIters=5000)
            if matrix is None or fitting.sum() < _LEAST_FEATURES:
                break
            # Letting the axes stretch apart takes in the features that a scan or a "fit to page" has put off.
            near = np.hypot(*(Warp(matrix).forward(sources) - targets).T) < 40
            free, also = cv2.estimateAffine2D(sources[near], targets[near], ransacReprojThreshold=4)
            rest = fitting.ravel() == 0
            if free is not None and also.sum() > 1.2 * fitting.sum() and np.linalg.cond(free[:, :2]) < 1.15:
                matrix, rest[np.flatnonzero(near)[also.ravel() == 1]] = free, False
            sources, targets = sources[rest], targets[rest]
            if 0.2 < Warp(matrix).scale < 5:
                yield Warp(matrix)
    yield Warp(np.eye(2, 3))


def _seen(old: Sketch, new: Sketch, warp: Warp) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each inked point of the old sketch, and of the new, whether the other has ink there."""
    before, after = _detail(old), _detail(new)
    return _has_ink(after.near, warp.forward(before.points)), _has_ink(before.near, warp.back(after.points))


def _has_ink(near: Ink, points: Floats) -> NDArray[np.bool_]:
    x, y = np.clip(np.rint(points) + 1, 0, np.subtract(near.shape[::-1], 1)).astype(int).T
    return near[y, x] >= _FAINT


@lru_cache(maxsize=4)
def _detail(sketch: Sketch) -> _Detail:
    ink = picture(sketch)
    near = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    # Borders, walls and wires coincide by chance, so they are no evidence.
    rules = [cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones(s, np.uint8)) for s in ((1, _RULE_PX), (_RULE_PX, 1))]
    inked = ink >= _INKED
    fine = inked & (cv2.max(*rules) < _INKED)
    points = np.argwhere(fine if fine.any() else inked)[:, ::-1].astype(float)
    points = points[:: len(points) // 40_000 + 1]
    drawing = frame = np.zeros(0)
    if len(points):
        low, high = np.percentile(np.argwhere(inked)[::3, ::-1], (0.3, 99.7), axis=0)
        depth = (np.minimum(points - low, high - points) / (high - low + 1)).min(axis=1)
        # A crowded place counts for little more than a sparse one.
        cells = (points // _CELL_PX).astype(int) @ (1, SIDE_PX)
        counts = np.bincount(cells)[cells]
        weights = 1 / np.maximum(counts, np.median(counts))
        drawing = weights * np.select([depth < _BORDER, depth < _TITLE_BLOCK], [0.02, 0.15], 1)
        frame = weights * np.where(depth < _BORDER, 1, 1e-6)
        drawing, frame = drawing / drawing.sum(), frame / frame.sum()
    half = cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    corners = cv2.goodFeaturesToTrack(half, 900, 0.03, 12, blockSize=5)
    corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2) * 2
    return _Detail(points, drawing, frame, np.pad(near, 1), corners)
