"""The hue of each pixel. Drafters tell systems apart by it, and ink alone does not keep it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.ink import CACHED_ROWS, Grey

HUES = 180  # round the colour circle. They count from 1, and 0 is black, grey or paper.
LEAST_CHROMA = 28  # of 255, above what JPEG and toned paper give to black ink
LEAST_PURITY = 0.3  # chroma as a share of darkness; a scan smears a thin line's colour more than its tone


def note_hues(rgb: NDArray[np.uint8], darkest: Grey, hues: Grey) -> None:
    """Mark the coloured pixels of (height, width, 3) `rgb` in `hues`, which is otherwise left untouched."""
    for top in range(0, len(rgb), CACHED_ROWS):
        rows = slice(top, top + CACHED_ROWS)
        red, green, blue = cv2.split(rgb[rows])
        chroma = cv2.subtract(cv2.max(cv2.max(red, green), blue), darkest[rows])
        if chroma.max() <= LEAST_CHROMA:
            continue
        least = cv2.max(cv2.convertScaleAbs(cv2.bitwise_not(darkest[rows]), alpha=LEAST_PURITY), LEAST_CHROMA)
        hue = cv2.extractChannel(cv2.cvtColor(rgb[rows], cv2.COLOR_RGB2HSV), 0)
        np.copyto(hues[rows][: len(hue)], hue + 1, where=chroma > least)


def hue_distance(one: NDArray[Any] | int, other: NDArray[Any] | int) -> NDArray[Any]:
    """How far apart hues are, the short way round. Black is as far from a colour as any colour can be."""
    apart = np.abs(np.subtract(one, other, dtype=np.int16))
    return np.where(np.equal(one, 0) == np.equal(other, 0), np.minimum(apart, HUES - apart), HUES // 2)
