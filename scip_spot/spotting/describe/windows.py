"""Frames for a descriptor of whole windows, which take the place of a detector's interest points.

A page has discs of a few fixed radii on a grid, whatever the symbol. An example has one of those radii, at every angle.
Stores keep a page's windows, so raise `vocabulary.REVISION` after changing them.
"""

import math

import cv2
import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.contours import Ink

STRIDES_PX = {14: 6, 20: 6, 28: 8}  # by radius; each divides a tile's side
WINDOW_APRON_PX = max(STRIDES_PX) + 1
HELD = 0.9  # the share of an example's contour that its window should hold; a wider one takes in more clutter
SHEET_TURNS = 48
ISOLATED_TURNS = 360
SWEEP_PX = 3  # between the places tried in a window; the prefilter forgives half of that
SWEEP_ARC_PX = 4.5  # between the angles tried, at the corner of the symbol's box
INKED_REACH = 0.9  # of a radius: a window with no ink nearer than this is blank


def page_windows(ink: Ink) -> Floats:
    """Return (n, 4) frames: the windows that hold ink, with none centred on the apron round it."""
    to_ink = cv2.distanceTransform((ink == 0).view(np.uint8), cv2.DIST_L2, 3)
    to_ink = to_ink[WINDOW_APRON_PX:-WINDOW_APRON_PX, WINDOW_APRON_PX:-WINDOW_APRON_PX]
    frames = []
    for radius, stride in STRIDES_PX.items():
        rows, columns = np.nonzero(to_ink[::stride, ::stride] < INKED_REACH * radius)
        x, y = columns * stride + WINDOW_APRON_PX, rows * stride + WINDOW_APRON_PX
        frames.append(np.column_stack([x, y, np.full(len(x), radius), np.zeros(len(x))]))
    return np.concatenate(frames).astype(np.float32)


def example_windows(contour: Floats) -> Floats:
    """Return (n, 4) frames for a contour round 0, 0: one window, also where a page's grid might put it instead."""
    apart = np.hypot(contour[:, 0], contour[:, 1])
    reach = np.quantile(apart, HELD)
    radius = next((radius for radius in STRIDES_PX if radius >= reach), max(STRIDES_PX))
    # A long symbol may have nothing in its middle.
    centre = contour[apart.argmin(), :2] if apart.min() > INKED_REACH * radius - 1 else np.zeros(2)
    places = centre + np.array([(0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]) * STRIDES_PX[radius] / 3
    return np.concatenate([_turned(x, y, radius, SHEET_TURNS) for x, y in places])


def isolated_window(ink: Ink, is_query: bool) -> Floats:
    """Return the one frame that holds all the ink, a query's at every angle, or none for paper."""
    points = cv2.findNonZero(ink)
    if points is None:
        return np.empty((0, 4), np.float32)
    (x, y), radius = cv2.minEnclosingCircle(cv2.convexHull(points))
    return _turned(x, y, radius + 1, ISOLATED_TURNS if is_query else 1)


def sweep(example: Floats, reach_px: float, windows: Floats) -> tuple[Floats, Floats]:
    """The poses that lay an example's (4,) window on a page's (n, 4), for a symbol that reaches so far from its centre.

    Return the example's frame at each angle, and frames all over the page's windows; any one of each make a pose.
    """
    x, y, radius, _ = example.tolist()
    stride = STRIDES_PX[round(radius)]
    count = math.ceil(stride / SWEEP_PX)
    steps = (np.arange(count) - (count - 1) / 2) * stride / count
    offsets = np.array([(across, down, 0, 0) for down in steps for across in steps], np.float32)
    # A multiple of eight, so that the angles at which most symbols are drawn are among those tried.
    turns = 8 * max(4, math.ceil(math.tau * (reach_px + math.hypot(x, y)) / SWEEP_ARC_PX / 8))
    return _turned(x, y, radius, turns), (windows[:, None] + offsets).reshape(-1, 4)


def _turned(x: float, y: float, radius: float, turns: int) -> Floats:
    return np.array([(x, y, radius, math.tau * k / turns) for k in range(turns)], np.float32)
