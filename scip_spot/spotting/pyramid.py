"""Ink at one level an octave. Level 0 is the page's own resolution, level 1 half of it, level -1 double."""

import math
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.contours import Ink

# Halving pales a thin line by half; darkening each level keeps hairlines without closing narrow gaps.
GAIN = 1.4


class Pyramid:
    """Levels are made when first asked for."""

    def __init__(self, ink: Ink) -> None:
        self._levels = [ink]
        self._lock = Lock()

    def shape(self, level: int) -> tuple[int, int]:
        height, width = self._levels[0].shape
        return math.ceil(height / 2**level), math.ceil(width / 2**level)

    def crop(self, level: int, left: int, top: int, width: int, height: int) -> Ink:
        """Return a rectangle of a level, in its pixels; beyond the page is paper."""
        if level >= 0:
            part = self._level(level)[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)]
            ink = np.zeros((height, width), np.uint8)
            ink[max(0, -top) :, max(0, -left) :][: part.shape[0], : part.shape[1]] = part
            return ink
        step = 2.0**level
        return self.sample(np.array([[step, 0, (left + 0.5) * step], [0, step, (top + 0.5) * step]]), width, height)

    def sample(self, to_page: NDArray[np.float64], width: int, height: int) -> Ink:
        """Return (height, width) ink; the (2, 3) `to_page` takes its pixel centres to the page's pixel coordinates."""
        return self.samples(to_page[None], width, height)[0]

    def samples(self, to_page: NDArray[np.float64], width: int, height: int) -> Ink:
        """Return (n, height, width) ink for (n, 2, 3) maps, each from the level nearest to its scale."""
        areas = np.abs(to_page[:, 0, 0] * to_page[:, 1, 1] - to_page[:, 0, 1] * to_page[:, 1, 0])
        levels = np.maximum(0, np.floor(np.log2(areas) / 2 + 0.4)).astype(int)
        moves = to_page / 2.0 ** levels[:, None, None] - (0, 0, 0.5)
        # Each is cut from a view of just the part needed, because warpAffine refuses very large sources.
        spans = moves[:, :, :2] * (width, height)
        low = np.maximum(0, (moves[:, :, 2] + np.minimum(spans, 0).sum(axis=2)).astype(int) - 2)
        high = np.maximum(0, (moves[:, :, 2] + np.maximum(spans, 0).sum(axis=2)).astype(int) + 3)
        moves[:, :, 2] -= low
        inks = np.zeros((len(moves), height, width), np.uint8)
        for ink, move, level, (left, top), (right, bottom) in zip(
            inks, moves, levels.tolist(), low.tolist(), high.tolist(), strict=True
        ):
            part = self._level(level)[top:bottom, left:right]
            if part.size:
                cv2.warpAffine(part, move, (width, height), ink, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return inks

    def _level(self, level: int) -> Ink:
        with self._lock:
            while len(self._levels) <= level:
                finer = self._levels[-1]
                if min(finer.shape) < 4:
                    finer = np.pad(finer, ((0, 4), (0, 4)))
                halved = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                self._levels.append(np.asarray(cv2.convertScaleAbs(halved, alpha=GAIN)))
            return self._levels[level]
