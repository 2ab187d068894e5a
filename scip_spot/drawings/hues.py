"""The hue of each pixel. Drafters tell systems apart by it, and ink alone does not keep it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.ink import Grey

HUES = 180  # round the colour circle. They count from 1, and 0 is black, grey or paper.
LEAST_CHROMA = 28  # of 255, above what JPEG and toned paper give to black ink
LEAST_PURITY = 0.3  # chroma as a share of darkness; a scan smears a thin line's colour more than its tone
_CACHED_PIXELS = 100_000  # few enough to stay in the processor's cache
_FEW_COLOURED = 0.08  # of the pixels


def part_colours(rgb: NDArray[np.uint8], darkest: Grey, hues: Grey) -> None:
    """Fill `darkest` with the darkest channel of (height, width, 3) `rgb`, and mark its coloured pixels in `hues`.

    Both are (height, width), and `hues` is otherwise left untouched.
    """
    step = max(1, _CACHED_PIXELS // rgb.shape[1])
    for top in range(0, len(rgb), step):
        rows = slice(top, top + step)
        red, green, blue = cv2.split(rgb[rows])
        darkest[rows] = least = cv2.min(cv2.min(red, green), blue)
        chroma = cv2.subtract(cv2.max(cv2.max(red, green), blue), least)
        if chroma.max() > LEAST_CHROMA:
            floor = np.maximum(cv2.convertScaleAbs(cv2.bitwise_not(least), alpha=LEAST_PURITY), LEAST_CHROMA)
            _note_hues(rgb[rows], chroma > floor, hues[rows])


def _note_hues(rgb: NDArray[np.uint8], is_coloured: NDArray[np.bool_], hues: Grey) -> None:
    """Picking pixels out is quicker than converting all, unless there are many."""
    if (count := np.count_nonzero(is_coloured)) > _FEW_COLOURED * is_coloured.size:
        np.copyto(hues, cv2.extractChannel(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV), 0) + 1, where=is_coloured)
    elif count:
        at = np.divmod(np.flatnonzero(is_coloured), is_coloured.shape[1])
        hues[at] = cv2.cvtColor(rgb[at][None], cv2.COLOR_RGB2HSV)[0, :, 0] + 1


def hue_distance(one: NDArray[Any] | int, other: NDArray[Any] | int) -> NDArray[Any]:
    """How far apart hues are, the short way round. Black is as far from a colour as any colour can be."""
    apart = np.abs(np.subtract(one, other, dtype=np.int16))
    return np.where(np.equal(one, 0) == np.equal(other, 0), np.minimum(apart, HUES - apart), HUES // 2)
