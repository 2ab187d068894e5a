"""Laying an old sheet over a new one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.revisions.records import Alignment
from scip_spot.revisions.sketches import FAINT, INKED, SIDE_PX, Ink, Sketch, picture, unit_descriptors
from scip_spot.revisions.warps import Floats, Warp, refine

Seen = tuple[NDArray[np.bool_], NDArray[np.bool_]]
_TRIES = 5
_WHOLE = 0.96  # with this much explained, no other motion is tried
_ASIDE = np.array([[0, 0, 13], [0, 0, 17]])
_LEAST_FEATURES = 6
_CELL_PX = 40
_RULE_PX, _RULE_STEP = 81, 3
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
        return Alignment(((a, b, c), (d, e, f)), scale, round(turn % 360, 2) % 360, sum(self.shares) / 2)


@dataclass(frozen=True)
class _Detail:
    """A sketch's inked `points`, (n, 2), and how much each says of the drawing and the `frame`."""

    points: Floats
    drawing: Floats
    frame: Floats
    near: Ink
    corners: Floats


@dataclass(frozen=True)
class _Fit:
    """For the old and the new sketch's points, whether the other has ink there, and whether it would `by_chance`."""

    warp: Warp
    seen: Seen
    by_chance: Seen


def align(old: Sketch, new: Sketch) -> Overlay:
    """The best overlay that can be found, which may be worthless: see its `shares`."""
    details, fits = (_detail(old), _detail(new)), []
    for guess in _guesses(old, new):
        fits.append(_fit(old, new, guess))
        if all(len(seen) and seen.mean() > _WHOLE for seen in fits[-1].seen):
            break
    drawing, frame = [each.drawing for each in details], [each.frame for each in details]
    fits.sort(key=lambda fit: -sum(_shares([fit], drawing)))
    kept = fits[:1]
    for fit in fits[1:]:
        gains = (np.subtract(_shares([*kept, fit], each), _shares(kept, each)) for each in (drawing, frame))
        if any(gain.min() > _PART for gain in gains):
            kept.append(fit)
    evenly = [np.ones(len(each)) / max(len(each), 1) for each in drawing]
    return Overlay(old, new, tuple(fit.warp for fit in kept), _shares(kept, drawing), sum(_shares(kept, evenly)) / 2)


def _fit(old: Sketch, new: Sketch, warp: Warp) -> _Fit:
    after, seen = _detail(new), _seen(old, new, warp)
    if seen[1] @ after.drawing + seen[1] @ after.frame > 0.15:
        for may_bend in (False, True, True):
            finer = refine(warp, picture(old), picture(new), after.corners, may_bend)
            also = _seen(old, new, finer)
            # A bend must earn its place, or it would follow what was redrawn.
            if also[1].mean() < seen[1].mean() + (0.005 if may_bend else -0.005):
                continue
            warp, seen = finer, also
            if seen[1].mean() > 0.97:
                break
    return _Fit(warp, seen, _seen(old, new, replace(warp, matrix=warp.matrix + _ASIDE)))


def _shares(fits: Sequence[_Fit], weights: Sequence[Floats]) -> tuple[float, float]:
    """How much of each sketch the fits explain beyond chance, since on a crowded sheet any overlay meets ink."""
    shares = []
    for side, own in enumerate(weights):
        seen = np.any([fit.seen[side] for fit in fits], axis=0) @ own
        chance = np.any([fit.by_chance[side] for fit in fits], axis=0) @ own
        shares.append(float(max(seen - chance, 0) / max(1 - chance, 1e-6)))
    return shares[0], shares[1]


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
            # A mirror image is the handed twin of a plan, not its revision.
            if 0.2 < Warp(matrix).scale < 5 and np.linalg.det(matrix[:, :2]) > 0:
                yield Warp(matrix)
    yield Warp(np.eye(2, 3))


def _seen(old: Sketch, new: Sketch, warp: Warp) -> Seen:
    """For each inked point of the old sketch, and of the new, whether the other has ink there."""
    before, after = _detail(old), _detail(new)
    return _has_ink(after.near, warp.forward(before.points)), _has_ink(before.near, warp.back(after.points))


def _has_ink(near: Ink, points: Floats) -> NDArray[np.bool_]:
    x, y = np.clip(np.rint(points) + 1, 0, np.subtract(near.shape[::-1], 1)).astype(int).T
    return near[y, x] >= FAINT


@lru_cache(maxsize=4)
def _detail(sketch: Sketch) -> _Detail:
    ink = picture(sketch)
    near = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    rules = [cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones(s, np.uint8)) for s in ((1, _RULE_PX), (_RULE_PX, 1))]
    inked = ink >= INKED
    # Long straight lines are the border, or often coincide by chance, so only some of their pixels are taken.
    sampled = np.random.default_rng(0).integers(0, _RULE_STEP, ink.shape, np.uint8) == 0
    points = np.argwhere(inked & ((cv2.max(*rules) < INKED) | sampled))[:, ::-1].astype(float)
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
