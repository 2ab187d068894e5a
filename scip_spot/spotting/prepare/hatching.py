"""Rubbing hatching or a grid out of an example on a vector page, whose paths show which lines belong to that."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.magnifying import FAINT

# Hatching is so many parallel lines in one pen and at one pitch, which leave the box by this share of its size.
LEAST_LINES, PAST = 4, 0.15
GRID_PAST = 0.02  # for further lines in that pen, since walls may stop a grid's other way close to the box
WIDEST_PITCH = 0.7  # of the box; a cell that is as large as the box may be the symbol's outline
SHOWN = 0.6  # of their length round the box
MOST_BETWEEN = 3  # other parallel lines within one pitch
ANGLE_STEPS = 360  # in half a turn
PITCH_SLACK, SAME_LINE_PX = 0.025, 0.7  # as a share of the pitch, and across a line
LEAST_SHARE, LEAST_LEFT = 0.15, 0.05  # of the ink in the box: what is worth rubbing out, and what a symbol must keep
THINNEST_PX, RUBBED_PX, SPARED_PX = 2, 2.5, 0.5  # a line's width, and how much wider it is rubbed out or spared
_SHIFT = 4  # bits of a pixel, as OpenCV takes points

Points = NDArray[np.float64]
Flags = NDArray[np.bool_]


def without_hatching(page: Page, box: Box, ink: Ink, corner: tuple[int, int], fineness: int) -> Ink:
    """Return (height, width) `ink`, which starts at a `corner` and is so many times finer than the page's pixels.

    The `box` and the corner are in the page's pixels.
    """
    if not (strokes := page.strokes):
        return ink
    ends = np.reshape(box, (2, 2))
    segments = strokes.segments_near(*(ends + np.ptp(ends, axis=0).max() * np.array([[-1], [1]])) / page.px_per_unit)
    lines = (strokes.points[segments[:, None] + (0, 1)] * np.array(page.px_per_unit) - corner) * fineness
    owners, (low, high) = strokes.grid.owners[segments], (ends - corner) * fineness
    widths, is_hatch = strokes.widths[owners] * page.px_per_unit[0] * fineness, np.zeros(len(lines), bool)
    stroked = np.flatnonzero(widths >= 0)
    styles = strokes.styles[owners[stroked]]
    for rows in np.split(stroked[np.argsort(styles)], np.flatnonzero(np.diff(np.sort(styles))) + 1):
        if len(rows) >= LEAST_LINES and (found := _hatching_among(lines[rows], ink, low, high, PAST)).any():
            is_hatch[rows] = found | _hatching_among(lines[rows], ink, low, high, GRID_PAST)
    if not is_hatch.any():
        return ink
    kept = ~_drawn(ink.shape, lines[is_hatch], widths[is_hatch], RUBBED_PX)
    # Paths follow curves only roughly, and pictures not at all, so what goes on past a line is joined up again.
    across = np.ones((math.ceil(np.median(_pens(widths[is_hatch], RUBBED_PX))) + 2 | 1,) * 2, np.uint8)
    bridged = np.asarray(cv2.morphologyEx(ink & kept, cv2.MORPH_CLOSE, across), np.uint8)
    kept |= _drawn(ink.shape, lines[~is_hatch], widths[~is_hatch], SPARED_PX)
    fills = [strokes.points[slice(*strokes.starts[k : k + 2])] for k in np.unique(owners[widths < 0])]
    texts = np.reshape([text.box for text in page.texts], (-1, 4))[:, [(0, 1), (2, 1), (2, 3), (0, 3)]]
    for outline in ((each * np.array(page.px_per_unit) - corner) * fineness for each in (*fills, *texts)):
        if np.maximum(low - outline, outline - high).max() < 2 * PAST * max(high - low):
            cv2.fillPoly(kept, [_fixed(outline)], 255, shift=_SHIFT)
    left = np.minimum(ink, kept | bridged)
    (x0, y0), (x1, y1) = np.rint([low, high]).astype(int)
    after, before = (np.count_nonzero(each[y0:y1, x0:x1] > FAINT) for each in (left, ink))
    return left if LEAST_LEFT * before < after < (1 - LEAST_SHARE) * before else ink


def _hatching_among(lines: Points, ink: Ink, low: Points, high: Points, past: float) -> Flags:
    """Return (n,) for the (n, 2, 2) ends of lines, and a box with these corners. What lies within that is its own."""
    ways, size = lines[:, 1] - lines[:, 0], max(high - low)
    outside = np.maximum(low - lines, lines - high).max(axis=(1, 2))
    runs_out = (outside > past * size) & (np.hypot(*ways.T) > 2 * PAST * size)
    angles = np.arctan2(ways[:, 1], ways[:, 0])
    steps, found = np.rint(angles / np.pi * ANGLE_STEPS).astype(int) % ANGLE_STEPS, np.zeros(len(lines), bool)
    for step in np.flatnonzero(np.bincount(steps[runs_out], minlength=1) >= LEAST_LINES):
        long = np.flatnonzero(runs_out & (steps == step))
        normal = np.array([-np.sin(angles[long[0]]), np.cos(angles[long[0]])])
        offsets = (lines - low) @ normal
        ruled = _evenly_spaced(offsets[long].mean(axis=1), WIDEST_PITCH * np.abs(normal) @ (high - low))
        if len(ruled):
            is_ruled = (_distances(offsets, ruled).max(axis=1) < SAME_LINE_PX) & (outside > 0)
            found |= is_ruled & _show_outside(lines[is_ruled], ink, low, high)
    return found


def _show_outside(lines: Points, ink: Ink, low: Points, high: Points) -> bool:
    """A symbol's own hatching is often drawn far too long, and clipped to its outline."""
    mask = np.zeros_like(ink)
    cv2.polylines(mask, list(_fixed(lines)), False, 255, shift=_SHIFT)
    (x0, y0), (x1, y1) = np.rint([low, high]).astype(int)
    mask[y0:y1, x0:x1] = 0
    return bool(np.count_nonzero(ink[mask > 0] > FAINT) > SHOWN * np.count_nonzero(mask))


def _evenly_spaced(offsets: Points, widest: float) -> Points:
    """Those of the (n,) offsets that are among LEAST_LINES in a row at one pitch, in order."""
    offsets = np.sort(offsets)
    offsets = offsets[np.diff(offsets, prepend=-np.inf) > SAME_LINE_PX]
    found = np.zeros(len(offsets), bool)
    for skip in range(1, MOST_BETWEEN + 2):
        pitches = (offsets[skip:] - offsets[:-skip])[:, None]
        rows = offsets[:-skip, None] + pitches * np.arange(LEAST_LINES)
        is_even = (_distances(rows, offsets) < PITCH_SLACK * pitches) & (pitches < widest)
        found[_nearest(rows[is_even.all(axis=1)], offsets)] = True
    return offsets[found]


def _nearest(values: Points, ordered: Points) -> NDArray[np.intp]:
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, values)


def _distances(values: Points, ordered: Points) -> Points:
    return np.abs(values - ordered[_nearest(values, ordered)])


def _pens(widths: NDArray[np.float32], wider_px: float) -> NDArray[np.intp]:
    return np.rint(np.maximum(widths, THINNEST_PX) + wider_px).astype(np.intp)


def _drawn(shape: tuple[int, ...], lines: Points, widths: NDArray[np.float32], wider_px: float) -> Ink:
    mask, pens = np.zeros(shape, np.uint8), _pens(widths.clip(max=max(shape)), wider_px)
    for pen in np.unique(pens).tolist():
        cv2.polylines(mask, list(_fixed(lines[pens == pen])), False, 255, pen, shift=_SHIFT)
    return mask


def _fixed(points: Points) -> NDArray[np.int32]:
    return np.rint((points - 0.5).clip(-(2**24), 2**24) * 2**_SHIFT).astype(np.int32)
