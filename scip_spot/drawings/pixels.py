"""Bringing images and arrays of any depth and transparency to plain 8-bit pictures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

_NEARLY_WHITE = 240


def eight_bit(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Finite, non-negative values of any shape as 0 to 255. White is 1, or the top of the bits in use."""
    peak = float(values.max())
    if values.dtype == np.uint8 and peak > 1:
        return values
    # Resampled floats overshoot 1 a little, and 16-bit files often hold 12-bit scans.
    white = 1 if peak < 2 else max(255, 2 ** int(peak).bit_length() - 1)
    result = np.empty(values.shape, np.uint8)
    for top in range(0, len(values), 256):
        result[top : top + 256] = np.clip(values[top : top + 256] * np.float32(255 / white) + 0.5, 0, 255)
    return result


def plain(image: Image.Image) -> Image.Image:
    """The image as it looks on paper, in mode 1, L or RGB."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(eight_bit(np.asarray(image)))
    if image.has_transparency_data:
        return _on_paper(image.convert("RGBA"))
    return image if image.mode in ("1", "L", "RGB") else image.convert("RGB")


def _on_paper(image: Image.Image) -> Image.Image:
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 0 and all(_darkest(paper.getchannel(name)) >= _NEARLY_WHITE for name in "RGB"):
        return ImageChops.invert(alpha)  # White lines on nothing, as exported from a dark theme.
    return paper


def _darkest(channel: Image.Image) -> int:
    return int(np.flatnonzero(channel.histogram())[0])
