"""A page in colour, as a person sees it: any part, at any scale and angle."""

import math
from abc import ABC, abstractmethod

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Window = tuple[int, int, int, int]  # x0, y0, x1, y1 in whole pixels

WHITE = (255, 255, 255)
_REACH_PX = 3  # of interpolation


class Painter(ABC):
    """One page, held ready. `stretch` is the true length of a page unit along x and y, the shorter being 1."""

    size: tuple[float, float]
    stretch: tuple[float, float] = (1.0, 1.0)
    finest = math.inf  # the scale past which there is no more to see
    weight: int  # bytes held

    @abstractmethod
    def pixels(self, scale: float, window: Window) -> Pixels:
        """Part of the page, (height, width, 3), at a scale that is a power of two. The window lies on the page."""

    def paint(self, to_page: NDArray[np.float64], size: tuple[int, int]) -> Pixels:
        """An RGB picture of `size` (width, height). `to_page`, (2, 3), takes its coordinates to the page's."""
        wanted = 1 / np.linalg.norm(to_page[:, :2], axis=0).max()
        scale = min(2.0 ** math.ceil(math.log2(wanted) - 1e-9), self.finest)
        to_pixels = to_page * scale
        corners = to_pixels @ [[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]]
        limit = np.ceil(np.multiply(self.size, scale))
        start = np.clip(np.floor(corners.min(axis=1)) - _REACH_PX, 0, limit)
        end = np.clip(np.ceil(corners.max(axis=1)) + _REACH_PX, 0, limit)
        if (end <= start).any():
            return np.full((size[1], size[0], 3), 255, np.uint8)
        source = self.pixels(scale, (int(start[0]), int(start[1]), int(end[0]), int(end[1])))
        to_pixels[:, 2] -= start
        if scale <= wanted * (1 + 1e-9):
            return _warp(source, to_pixels, size)
        # Sampled straight down, thin lines would come and go.
        to_pixels[:, :2] /= 2
        doubled = _warp(source, to_pixels, (2 * size[0], 2 * size[1]))
        return np.asarray(cv2.resize(doubled, size, interpolation=cv2.INTER_AREA), np.uint8)


def _warp(source: Pixels, to_source: NDArray[np.float64], size: tuple[int, int]) -> Pixels:
    # OpenCV puts whole numbers at the centres of pixels, and we at their corners.
    centred = np.column_stack([to_source[:, :2], to_source @ [0.5, 0.5, 1] - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(source, centred, size, flags=flags, borderValue=WHITE), np.uint8)
