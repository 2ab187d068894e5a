"""Drawing strokes and text with sub-pixel accuracy."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from training.synthetic.shapes import Part, Path

OVERSAMPLE = 3
FONT_PX = 60


class Canvas:
    """Ink on a square of `side_px`, drawn finer and reduced at the end."""

    def __init__(self, side_px: int, line_px: float, text_width: float = 1, text_tone: int = 255) -> None:
        self.side_px, self.line_px, self.text_width, self.text_tone = side_px, line_px, text_width, text_tone
        self.fine = np.zeros((side_px * OVERSAMPLE,) * 2, np.uint8)

    def draw(self, part: Part, weight: float = 1.0, tone: int = 255) -> None:
        for stroke in part:
            if stroke.filled:
                self.fill(stroke.path, tone)
            width = max(2, round(self.line_px * weight * stroke.weight * OVERSAMPLE) - 1)
            cv2.polylines(self.fine, [_pixels(stroke.path)], False, tone, width)

    def fill(self, path: Path, tone: int) -> None:
        cv2.fillPoly(self.fine, [_pixels(path)], tone)

    def write(self, text: str, centre: complex, height_px: float, turn: complex = 1, bold: int = 0) -> None:
        word = np.hstack([_glyph(letter, bold) for letter in text])
        glyphs = cv2.convertScaleAbs(cv2.resize(word, None, fx=self.text_width, fy=1), alpha=self.text_tone / 255)
        factor = turn * height_px * OVERSAMPLE / (0.72 * FONT_PX)
        reach = int(abs(factor) * np.hypot(*glyphs.shape) / 2) + 1
        x, y = int(centre.real * OVERSAMPLE), int(centre.imag * OVERSAMPLE)
        left, top = max(0, x - reach), max(0, y - reach)
        area = self.fine[top : max(0, y + reach), left : max(0, x + reach)]
        if area.size:
            shift = complex(x - left, y - top) - factor * complex(glyphs.shape[1], glyphs.shape[0]) / 2
            move = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
            np.maximum(area, cv2.warpAffine(glyphs, move, area.shape[::-1]), out=area)

    def ink(self) -> NDArray[np.uint8]:
        """Return (side_px, side_px) ink, 0 for paper."""
        return cv2.resize(self.fine, (self.side_px,) * 2, interpolation=cv2.INTER_AREA).astype(np.uint8)


def _pixels(path: Path) -> NDArray[np.int32]:
    return np.floor(np.column_stack([path.real, path.imag]) * OVERSAMPLE).astype(np.int32)


@cache
def _glyph(letter: str, bold: int) -> NDArray[np.uint8]:
    font = ImageFont.load_default(FONT_PX)
    image = Image.new("L", (int(font.getlength(letter)) + 2 * bold + 2, FONT_PX + 16))
    ImageDraw.Draw(image).text((bold + 1, 0), letter, 255, font, stroke_width=bold)
    return np.asarray(image)
