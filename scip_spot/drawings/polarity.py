"""Telling a negative from a drawing that is merely dark."""

import cv2
import numpy as np
from numpy.typing import NDArray

_REDUCED_PX = 768
_NEIGHBOURHOOD_PX = 31
_SHEET_PX = 1000
# Outline squared over area: about 16 for a disc or square, and this for a line ten times as long as wide.
_STROKE_ELONGATION = 48


def is_negative(grey: NDArray[np.uint8]) -> bool:
    """Whether a (height, width) picture shows pale strokes on a darker ground.

    Being mostly dark is not enough: so is a tightly cropped solid symbol, and a sheet on a black scanner bed.
    """
    step = -(-max(grey.shape) // _REDUCED_PX)
    size = max(1, grey.shape[1] // step), max(1, grey.shape[0] // step)
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    # A median keeps broad areas and drops strokes, so what it removes shows which way the strokes go.
    ground = cv2.medianBlur(small, _NEIGHBOURHOOD_PX)
    paler, darker = cv2.subtract(small, ground), cv2.subtract(ground, small)
    if cv2.norm(paler, cv2.NORM_L2SQR) <= 2 * cv2.norm(darker, cv2.NORM_L2SQR):
        return False
    strokes = small > (2 * np.median(small) + small.max()) / 3
    outline = np.count_nonzero(np.diff(strokes, axis=0)) + np.count_nonzero(np.diff(strokes, axis=1))
    if outline**2 < _STROKE_ELONGATION * np.count_nonzero(strokes):
        return False
    if max(grey.shape) >= _SHEET_PX:
        return True  # A scanned negative may have a white margin.
    edge = np.concatenate([strokes[0], strokes[-1], strokes[:, 0], strokes[:, -1]])
    return bool(np.mean(edge) < 0.2)
