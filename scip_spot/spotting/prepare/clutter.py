"""Rubbing walls, wires and neighbours out of an example on a vector page, where their paths run out of its box."""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.magnifying import FAINT
from scip_spot.spotting.prepare.rubbing import PAST, Flags, Nearby, Points, Segments, rubbed

OUTSIDE = 0.3  # of its length at least, or it may be the symbol's outline drawn in one go with its leads
SAMPLES = 24  # along a line
MOST_LINES = 5000  # round the box; more are a mesh, whose lines all stop short


def without_clutter(ink: Ink, near: Nearby) -> Ink:
    """Return (height, width) `ink`."""
    ends = near.lines.ends
    lines = near.lines.take(((ends.max(axis=1) > 0) & (ends.min(axis=1) < ink.shape[::-1])).all(axis=1))
    if len(lines.ends) > MOST_LINES:
        return ink
    is_clutter, inked = np.zeros(len(lines.ends), bool), cv2.dilate(ink, np.ones((3, 3), np.uint8)) > FAINT
    for rows in lines.by_pen():
        is_clutter[rows] = _clutter_among(lines.take(rows), inked, near)
    return rubbed(ink, near, lines.take(is_clutter), lines.take(~is_clutter)) if is_clutter.any() else ink


def _clutter_among(lines: Segments, inked: Flags, near: Nearby) -> Flags:
    """Return (n,), judged by what shows in the (height, width) mask, since a symbol's own lines may be clipped."""
    points, lengths = _along(lines.ends, np.subtract(inked.shape[::-1], 1))
    outside = near.beyond(points) * inked[tuple(points.astype(int).T[::-1])].T
    far, out = (np.mean(outside > by, axis=1) * lengths for by in (PAST * near.size, 0))

    def runs_out(strokes: NDArray[np.integer]) -> Flags:
        own = np.unique(strokes, return_inverse=True)[1]
        return ((np.bincount(own, far) > 0) & (np.bincount(own, out - OUTSIDE * lengths) > 0))[own]

    return runs_out(lines.owners) | runs_out(_chains(lines))


def _along(ends: Points, last: NDArray[np.intp]) -> tuple[Points, Points]:
    """For (n, 2, 2) ends: (n, SAMPLES, 2) points along the part from 0, 0 to the (2,) `last` pixel, and its length."""
    starts, ways = ends[:, 0], ends[:, 1] - ends[:, 0]
    crossings = np.array([-starts, last - starts]) / np.where(ways == 0, 1e-9, ways)
    first, end = crossings.min(axis=0).max(axis=1).clip(0, 1), crossings.max(axis=0).min(axis=1).clip(0, 1)
    points = starts[:, None] + np.linspace(first, end, SAMPLES, axis=1)[..., None] * ways[:, None]
    return points.clip(0, last), (end - first).clip(0) * np.hypot(*ways.T)


def _chains(lines: Segments) -> NDArray[np.intp]:
    """Return (n,), equal for lines that are joined end to end with no branch. Plotters split a stroke anywhere."""
    # As complex numbers, so that a line that is drawn twice, either way, is one.
    ends, twins = np.unique(np.sort(lines.ends.round(1) @ (1, 1j), axis=1), axis=0, return_inverse=True)
    pieces = shapely.linestrings(ends.real, ends.imag)
    joined, chains = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces))), np.full(len(pieces), -1)
    chain, piece = shapely.STRtree(pieces).query(joined, "covers")
    chains[piece] = chain
    return chains[twins]
