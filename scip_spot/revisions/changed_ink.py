"""A picture of two aligned sheets, coloured where only one has ink."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.drawing import RENDER_DPI, Drawing
from scip_spot.drawings.image import RasterDrawing
from scip_spot.revisions.aligning import Overlay
from scip_spot.revisions.sketches import FAINT, SIDE_PX, Ink, Sketch
from scip_spot.revisions.warps import Warp

REMOVED, ADDED, KEPT = (220, 30, 30), (0, 150, 60), (175, 175, 175)
_DPI = 130
_MOST_ZOOM = 3  # times a sketch's side
_NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))  # Two plots of one line never quite coincide.
_TRACE = 0.25  # of a stroke's darkness: as much on the other sheet is the same stroke


def changed_ink(overlay: Overlay, old: Drawing, new: Drawing) -> NDArray[np.uint8]:
    """(height, width, 3) RGB, in the shape of the new sheet."""
    zoom = float(np.clip(_DPI / (overlay.new.dpi or _DPI / 2), 1, _MOST_ZOOM))
    before, after = _ink(old, overlay.old, zoom), _ink(new, overlay.new, zoom)
    main, *others = (_zoomed(warp, zoom) for warp in overlay.warps)
    near_new, near_old, rest = cv2.dilate(after, _NEAR), np.zeros_like(after), before.copy()
    # A part that was aligned by itself, such as a border round a plan that moved, has not changed.
    for warp in (main, *others):
        near_old = np.maximum(near_old, cv2.dilate(warp.draw(before, after.shape), _NEAR))
    for warp in others:
        there = cv2.warpAffine(near_new, warp.matrix, before.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        rest[~_lacks(there, before)] = 0
    drawn = main.draw(rest, after.shape)
    picture = _tints(KEPT)[after]
    for ink, other, colour in ((drawn, near_new, REMOVED), (after, near_old, ADDED)):
        alone = _lacks(other, ink)
        picture[alone] = _tints(colour)[2 * ink[alone].clip(max=127)]
    return picture


def _lacks(other: Ink, ink: Ink) -> NDArray[np.bool_]:
    return np.logical_and(ink > FAINT, other < cv2.convertScaleAbs(ink, alpha=_TRACE))


def _tints(colour: tuple[int, int, int]) -> NDArray[np.uint8]:
    """(256, 3), from paper to that colour."""
    return np.linspace((255, 255, 255), colour, 256).round().astype(np.uint8)


def _ink(drawing: Drawing, sketch: Sketch, zoom: float) -> Ink:
    """The sketch's page at `zoom` times its size."""
    number = sketch.name.page
    dpi = (
        RENDER_DPI if isinstance(drawing, RasterDrawing) else 1.5 * zoom * SIDE_PX * 72 / max(drawing.page_size(number))
    )
    height, width = (round(side * zoom) for side in sketch.shape)
    return cv2.resize(drawing.read(number, dpi).ink, (width, height), interpolation=cv2.INTER_AREA)


def _zoomed(warp: Warp, zoom: float) -> Warp:
    """The same warp between pictures that are both `zoom` times as large."""
    linear, half = warp.matrix[:, :2], np.full(2, (zoom - 1) / 2)
    matrix = np.column_stack([linear, zoom * warp.matrix[:, 2] + half - linear @ half])
    return Warp(matrix) if warp.bend is None or warp.span is None else Warp(matrix, zoom * warp.bend, zoom * warp.span)
