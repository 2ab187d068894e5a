"""Rubbing hatching or a grid out of an example on a vector page, whose paths show which lines belong to that."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.magnifying import FAINT
from scip_spot.spotting.prepare.rubbing import PAST, Flags, Nearby, Points, Segments, drawn, nearby, rubbed

LEAST_LINES = 4  # Hatching is so many parallel lines in one pen and at one pitch, which run out of the box.
GRID_PAST = 0.02  # for further lines in that pen, since walls may stop a grid's other way close to the box
WIDEST_PITCH = 0.7  # of the box; a cell that is as large as the box may be the symbol's outline
SHOWN = 0.6  # of their length round the box
MOST_BETWEEN = 3  # other parallel lines within one pitch
ANGLE_STEPS = 360  # in half a turn
PITCH_SLACK, SAME_LINE_PX = 0.025, 0.7  # as a share of the pitch, and across a line
LEAST_SHARE, LEAST_LEFT = 0.15, 0.05  # of the ink in the box: what is worth rubbing out, and what a symbol must keep


def without_hatching(page: Page, box: Box, ink: Ink, corner: tuple[int, int], fineness: int) -> Ink:
    """Return (height, width) `ink`, which starts at a `corner` and is so many times finer than the page's pixels.

    The `box` and the corner are in the page's pixels.
    """
    if not (near := nearby(page, box, corner, fineness)):
        return ink
    is_hatch = np.zeros(len(near.lines.ends), bool)
    for rows in near.lines.by_pen():
        lines = near.lines.take(rows)
        if len(rows) >= LEAST_LINES and (found := _hatching_among(lines, ink, near, PAST)).any():
            is_hatch[rows] = found | _hatching_among(lines, ink, near, GRID_PAST)
    if not is_hatch.any():
        return ink
    left = rubbed(ink, near, near.lines.take(is_hatch), near.lines.take(~is_hatch))
    after, before = (np.count_nonzero(each[near.inside] > FAINT) for each in (left, ink))
    return left if LEAST_LEFT * before < after < (1 - LEAST_SHARE) * before else ink


def _hatching_among(lines: Segments, ink: Ink, near: Nearby, past: float) -> Flags:
    """Return (n,), by those that go so far `past` the box, as a share of its size. What lies within is its own."""
    ways, outside = lines.ends[:, 1] - lines.ends[:, 0], near.beyond(lines.ends).max(axis=1)
    runs_out = (outside > past * near.size) & (np.hypot(*ways.T) > 2 * PAST * near.size)
    angles = np.arctan2(ways[:, 1], ways[:, 0])
    steps, found = np.rint(angles / np.pi * ANGLE_STEPS).astype(int) % ANGLE_STEPS, np.zeros(len(ways), bool)
    for step in np.flatnonzero(np.bincount(steps[runs_out], minlength=1) >= LEAST_LINES):
        long = np.flatnonzero(runs_out & (steps == step))
        normal = np.array([-np.sin(angles[long[0]]), np.cos(angles[long[0]])])
        offsets = (lines.ends - near.low) @ normal
        ruled = _evenly_spaced(offsets[long].mean(axis=1), WIDEST_PITCH * np.abs(normal) @ (near.high - near.low))
        if len(ruled):
            is_ruled = (_distances(offsets, ruled).max(axis=1) < SAME_LINE_PX) & (outside > 0)
            found |= is_ruled & _show_outside(lines.take(is_ruled), ink, near)
    return found


def _show_outside(lines: Segments, ink: Ink, near: Nearby) -> bool:
    """A symbol's own hatching is often drawn far too long, and clipped to its outline."""
    mask = drawn(ink.shape, lines)
    mask[near.inside] = 0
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
