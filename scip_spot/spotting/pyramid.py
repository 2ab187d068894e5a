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
        step = 2.0**level
        return self.sample(np.array([[step, 0, (left + 0.5) * step], [0, step, (top + 0.5) * step]]), width, height)

    def sample(self, to_page: NDArray[np.float64], width: int, height: int) -> Ink:
        """Return (height, width) ink; the (2, 3) `to_page` takes its pixel centres to the page's pixel coordinates."""
        (a, b, x), (c, d, y) = to_page.tolist()
        level = max(0, math.floor(math.log2(abs(a * d - b * c)) / 2 + 0.4))
        move = np.array([[a, b, x], [c, d, y]]) / 2**level
        move[:, 2] -= 0.5
        # A view of just the part needed, because warpAffine refuses very large sources.
        xs = (move[0, 2], move[0, 0] * width, move[0, 1] * height)
        ys = (move[1, 2], move[1, 0] * width, move[1, 1] * height)
        left, top = (max(0, int(v[0] + min(0, v[1]) + min(0, v[2])) - 2) for v in (xs, ys))
        right, bottom = (max(0, int(v[0] + max(0, v[1]) + max(0, v[2])) + 3) for v in (xs, ys))
        part = self._level(level)[top:bottom, left:right]
        if not part.size:
            return np.zeros((height, width), np.uint8)
        move[:, 2] -= (left, top)
        return np.asarray(cv2.warpAffine(part, move, (width, height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))

    def _level(self, level: int) -> Ink:
        with self._lock:
            while len(self._levels) <= level:
                finer = self._levels[-1]
                if min(finer.shape) < 4:
                    finer = np.pad(finer, ((0, 4), (0, 4)))
                halved = cv2.resize(finer, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                self._levels.append(np.asarray(cv2.convertScaleAbs(halved, alpha=GAIN)))
            return self._levels[level]
