"""Finding how bright the paper is at each place, and dividing it out."""

import cv2
import numpy as np
from numpy.typing import NDArray

_CELL_PX = 8
# A shade wider than this both ways is paper: an inch at 300 dpi, so more than a symbol or a wall.
_WINDOW_CELLS = 39
# A broad area darker than this share of the best-lit paper is solid ink, not shade.
_SOLID_SHARE = 0.42
_STRIP_CELLS = 32


def whiten_paper(grey: NDArray[np.uint8]) -> None:
    """Even out light and tint in a (height, width) picture, in place, so that its paper is close to 255."""
    paper = _paper(grey)
    for first in range(0, len(paper), _STRIP_CELLS):
        above = max(0, first - 1)
        cells = paper[above : first + _STRIP_CELLS + 1]
        if cells.min() == 255:
            continue
        strip = grey[first * _CELL_PX : (first + _STRIP_CELLS) * _CELL_PX]
        levels = cv2.resize(cells, None, fx=_CELL_PX, fy=_CELL_PX, interpolation=cv2.INTER_LINEAR)
        cv2.divide(strip, levels[(first - above) * _CELL_PX :][: len(strip), : grey.shape[1]], strip, scale=255)


def _paper(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The paper's level, one value a cell."""
    rows = _STRIP_CELLS * _CELL_PX
    cells = np.vstack([_brightest(grey[top : top + rows]) for top in range(0, len(grey), rows)])
    if cells.max() < 64:
        return np.full_like(cells, 255)  # All ink.
    # Repeating the edge lets light that fades towards it be followed all the way.
    margin = _WINDOW_CELLS // 2
    window = np.ones((_WINDOW_CELLS, _WINDOW_CELLS), np.uint8)
    closed = cv2.morphologyEx(np.pad(cells, margin, mode="edge"), cv2.MORPH_CLOSE, window)
    paper = closed[margin:-margin, margin:-margin]
    solid = paper < _SOLID_SHARE * int(paper.max())
    if solid.any():
        paper[solid] = np.median(paper[~solid])
    # Letting the darker side win leaves no rim of false ink around a shaded area.
    return np.asarray(cv2.erode(paper, np.ones((5, 5), np.uint8)), np.uint8)


def _brightest(strip: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The brightest 2 x 2 mean in each cell: it calms noise, yet sees the paper between hatching."""
    padded = cv2.copyMakeBorder(strip, 0, -len(strip) % _CELL_PX, 0, -strip.shape[1] % _CELL_PX, cv2.BORDER_REPLICATE)
    half = cv2.resize(padded, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    side = _CELL_PX // 2
    return np.asarray(cv2.dilate(half, np.ones((side, side), np.uint8), anchor=(0, 0))[::side, ::side].copy(), np.uint8)
