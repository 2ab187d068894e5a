"""Painting from pixels, which are kept at every half size."""

import math

import cv2
import numpy as np
from PIL import Image

from scip_spot.drawings.image import RasterDrawing
from scip_spot.drawings.painter import Painter, Pixels, Window

_STRIP_ROWS = 256


class Halvings:
    """A picture in mode 1, L or RGB, at full size and at every half of that."""

    def __init__(self, picture: Image.Image) -> None:
        width, height = picture.size
        self._is_packed = picture.mode == "1"
        channels = (3,) if picture.mode == "RGB" else ()
        sample = picture.resize((64, 64), Image.Resampling.NEAREST).convert("L")
        on_dark = bool(np.median(np.asarray(sample)) < 100)
        full = np.empty((height, -(-width // 8) if self._is_packed else width, *channels), np.uint8)
        half = np.empty((-(-height // 2), -(-width // 2), *channels), np.uint8)
        for top in range(0, height, _STRIP_ROWS):
            strip = picture.crop((0, top, width, min(height, top + _STRIP_ROWS)))
            rows = np.asarray(strip.convert("L") if self._is_packed else strip)
            full[top : top + _STRIP_ROWS] = np.packbits(rows, axis=1) if self._is_packed else rows
            half[top // 2 : (top + _STRIP_ROWS) // 2] = _halve(rows, on_dark)
        self._levels = [full, half]
        while max(self._levels[-1].shape[:2]) > 1:
            self._levels.append(_halve(self._levels[-1], on_dark))
        self.weight = sum(level.nbytes for level in self._levels)

    def pixels(self, scale: float, window: Window) -> Pixels:
        """Part of the picture, (height, width, 3), at a scale of 1, 1/2, 1/4 and so on."""
        x0, y0, x1, y1 = window
        level = self._levels[min(round(-math.log2(scale)), len(self._levels) - 1)]
        if scale == 1 and self._is_packed:
            part = np.unpackbits(level[y0:y1, x0 // 8 : -(-x1 // 8)], axis=1)[:, x0 % 8 :][:, : x1 - x0] * np.uint8(255)
        else:
            part = level[y0:y1, x0:x1]
        return part if part.ndim == 3 else np.dstack([part] * 3)


class ImagePainter(Painter):
    """A page of a PNG, JPEG or TIFF file."""

    finest = 1.0

    def __init__(self, drawing: RasterDrawing, number: int) -> None:
        self.size = drawing.page_size(number)
        x_dpi, y_dpi = drawing.dpi(number) or (1.0, 1.0)
        self.stretch = max(x_dpi, y_dpi) / x_dpi, max(x_dpi, y_dpi) / y_dpi
        self._halvings = Halvings(drawing.picture(number))
        self.weight = self._halvings.weight

    def pixels(self, scale: float, window: Window) -> Pixels:
        return self._halvings.pixels(scale, window)


def _halve(pixels: Pixels, on_dark: bool) -> Pixels:
    """Each 2 x 2 block as one pixel. A plain mean would fade a hairline to nothing in four steps."""
    even = cv2.copyMakeBorder(pixels, 0, len(pixels) % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE)
    mean = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    spread = (cv2.dilate if on_dark else cv2.erode)(even, np.ones((2, 2), np.uint8), anchor=(0, 0))
    strongest = cv2.resize(spread, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.addWeighted(mean, 0.5, strongest, 0.5, 0), np.uint8)
