"""Rubbing out the rules and neighbours round a picture."""

import cv2
import numpy as np

from scip_spot.records import Stroke
from scip_spot.symbols.legends.parts import Mask, Rect
from scip_spot.symbols.legends.view import View

_CLEAR_PX = 2.0  # left round the picture, for the grey edges of its lines


def strokes_round(view: View, own: Mask, rect: Rect) -> tuple[Stroke, ...]:
    """Dabs that cover all ink within `rect` of the view but `own`, which is the size of `rect`."""
    room = cv2.distanceTransform(1 - own, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).round(2)  # Its last digits vary.
    rows, columns = rect.window
    # Lines are wider in the page's own ink than in a magnified view.
    ink = cv2.dilate(view.ink[rows, columns], np.ones((2 * view.zoom - 1,) * 2, np.uint8))
    clear = _CLEAR_PX + view.zoom - 1
    left = ((ink > 16) & (room > clear + 0.5)).astype(np.uint8)
    y, x = np.nonzero(left)
    dabs = []
    # The farthest ink allows the largest dab, which covers much of the rest.
    for k in np.argsort(-room[y, x], kind="stable").tolist():
        if left[y[k], x[k]]:
            radius = max(int(room[y[k], x[k]] - clear), 1)
            cv2.circle(left, (int(x[k]), int(y[k])), radius - 1, 0, cv2.FILLED)
            centre = view.page_point(float(columns.start + x[k] + 0.5), float(rows.start + y[k] + 0.5))
            dabs.append((round(radius / max(view.px_per_unit), 2), (centre,)))
    return tuple(dabs)
