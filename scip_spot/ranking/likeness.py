"""Verification for isolated symbols. Each one's centre and spread give a start, so only the angle is searched."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel
from scip_spot.spotting.geometry.contours import Ink, Ints, point_map, trace
from scip_spot.spotting.geometry.fitting import ANGLE, COLUMNS, SCALE, SWELL, X, Y, coverage, even_probes, scratch, step
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.propose.queries import LEAST_POINTS

RADIUS_PX = 36  # of the circle that encloses a figure
SIDE_PX = 112
POINTS = 128
TURNS = 24
START_SCALE = 0.97  # a little small, since an incomplete query's circle is tighter than the whole one's
ROUGH_PROBES, ROUGH_TOLERANCE_PX, TURNS_KEPT = 32, 3.0, 4
SOFTNESS, TOLERANCE_PX = 0.6, 1.6  # of a close fit; the softness is a share of each step's reach
REVERSE_SHARE = 0.2  # of a likeness, for what the other has besides


@dataclass(frozen=True, eq=False)
class Figure:
    """A symbol at a standard size: its (n, 4) contour, that contour's map, and a sample counted from the centre."""

    contour: Floats
    entries: Ints
    sample: Floats


def make_figure(ink: Ink) -> Figure | None:
    inked = cv2.findNonZero((ink > ink.max() // 3).astype(np.uint8))
    if inked is None:
        return None
    (x, y), radius = cv2.minEnclosingCircle(cv2.convexHull(inked))
    scale = (radius + 1) / RADIUS_PX
    to_page = np.array([[scale, 0, x + 0.5 - scale * SIDE_PX / 2], [0, scale, y + 0.5 - scale * SIDE_PX / 2]])
    contour = trace(Pyramid(ink).sample(to_page, SIDE_PX, SIDE_PX))
    if len(contour) < LEAST_POINTS:
        return None
    sample = np.random.default_rng(0).permutation(contour)[:POINTS] - np.array(
        [SIDE_PX / 2, SIDE_PX / 2, 0, 0], np.float32
    )
    return Figure(contour, point_map(contour, SIDE_PX, SIDE_PX), sample)


def likeness(query: Figure, other: Figure, mirror: bool) -> float:
    """From 0 to 1. Mostly how much of the query the other has, as a query may be incomplete; a little the reverse."""
    return max(
        _best_fit(
            query.sample, query.entries, query.contour, other.sample * hand, other.entries, other.contour, hand[0] < 0
        )
        for hand in np.array([[1, 1, 1, 1], [-1, 1, -1, 1]], np.float32)[: 1 + mirror]
    )


@kernel
def _best_fit(
    query: Floats,
    query_entries: Ints,
    query_contour: Floats,
    other: Floats,
    entries: Ints,
    contour: Floats,
    mirrored: bool,
) -> float:
    """`other` is the other's sample, already mirrored if the query is to be."""
    query = query.copy()
    if mirrored:
        query[:, 0], query[:, 2] = -query[:, 0], -query[:, 2]
    few, probes, theirs, work = (
        even_probes(query[:ROUGH_PROBES]),
        even_probes(query),
        even_probes(other),
        scratch(POINTS),
    )
    poses, fits = np.zeros((TURNS, COLUMNS)), np.zeros(TURNS)
    for turn in range(TURNS):
        pose = poses[turn]
        pose[X], pose[Y], pose[ANGLE], pose[SCALE] = SIDE_PX / 2, SIDE_PX / 2, math.tau * turn / TURNS, START_SCALE
        for reach in (8, 5):
            step(few, pose, entries, contour, reach, float(reach), 1.0, work)
        fits[turn] = coverage(few, pose, entries, contour, ROUGH_TOLERANCE_PX)
    best = 0.0
    for turn in np.argsort(-fits)[:TURNS_KEPT]:
        pose, back = poses[turn], np.zeros(COLUMNS)
        for reach in (5, 3, 2):
            step(probes, pose, entries, contour, reach, SOFTNESS * reach, 1.0, work)
        cos, sin = math.cos(pose[ANGLE]) / pose[SCALE], math.sin(pose[ANGLE]) / pose[SCALE]
        dx, dy, hand = SIDE_PX / 2 - pose[X], SIDE_PX / 2 - pose[Y], -1 if mirrored else 1
        back[X], back[Y] = SIDE_PX / 2 + hand * (cos * dx + sin * dy), SIDE_PX / 2 + cos * dy - sin * dx
        back[ANGLE], back[SCALE], back[SWELL] = -hand * pose[ANGLE], 1 / pose[SCALE], -pose[SWELL]
        reverse = coverage(theirs, back, query_entries, query_contour, TOLERANCE_PX)
        best = max(
            best, (1 - REVERSE_SHARE) * coverage(probes, pose, entries, contour, TOLERANCE_PX) + REVERSE_SHARE * reverse
        )
    return best
