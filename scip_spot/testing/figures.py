"""The views that plugins are tried on: seeded figures in known poses, and awkward views."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.host.protocols import Floats, View
from scip_spot.spotting.describe.levels import RADIUS_PX
from scip_spot.spotting.geometry.contours import Ink, trace

SHAPE = 160, 176  # not square, so that swapping x and y shows
CENTRE = complex(88, 80)
FINE = 4  # figures are drawn this much finer, and reduced
FIGURES = 6


@dataclass(frozen=True)
class Move:
    """A turn in radians and a scale about the view's centre, then a shift in pixels, as x + iy."""

    turn: float = 0
    scale: float = 1
    shift: complex = 0

    def frames(self, frames: Floats) -> Floats:
        """Where (n, 4) frames go."""
        places = (frames[:, :2] @ (1, 1j) - CENTRE) * cmath.rect(self.scale, self.turn) + CENTRE + self.shift
        columns = places.real, places.imag, frames[:, 2] * self.scale, frames[:, 3] + self.turn
        return np.column_stack(columns).astype(np.float32)


STILL = Move()
CLAIMS = {
    "shift": [Move(shift=7 - 5j)],
    "quarter-turn": [Move(turn=math.pi / 2), Move(turn=math.pi)],
    "rotation": [Move(turn=0.6), Move(turn=math.pi / 2), Move(turn=4.0)],
    "scale": [Move(scale=1.5)],
}


def make_view(ink: Ink, *, isolated: bool = False, is_example: bool = False) -> View:
    """The view that a run would make of (height, width) uint8 ink, 0 for paper: a piece of a sheet, or one symbol."""
    ink = np.ascontiguousarray(ink, np.uint8)
    return View(ink, trace(ink), None if isolated else RADIUS_PX, is_example)


def trials(claims: Iterable[str]) -> list[tuple[str, Move, bool]]:
    """Each claim with each of its moves, and whether the view is isolated. On a sheet the host does the scaling."""
    claims = [claims] if isinstance(claims, str) else list(claims)
    if unknown := set(claims) - set(CLAIMS):
        raise ValueError(f"there is no claim {unknown.pop()!r}; choose from: {', '.join(CLAIMS)}")
    return [
        (claim, move, isolated)
        for claim in claims
        for move in CLAIMS[claim]
        for isolated in (False, True)
        if isolated or claim != "scale"
    ]


def corners(seed: int) -> Floats:
    """Return (7, 4) frames on the corners of a figure."""
    random = np.random.default_rng(seed)
    places = CENTRE + random.uniform(14, 34, 7) * np.exp(1j * math.tau * (np.arange(7) + random.uniform(0, 0.7, 7)) / 7)
    return np.column_stack([places.real, places.imag, np.full(7, 4), random.uniform(0, 6, 7)]).astype(np.float32)


def figure(seed: int, move: Move = STILL) -> Ink:
    """A lopsided outline with two chords, a ring and a filled triangle."""
    points = np.rint((move.frames(corners(seed))[:, :2] + 0.5) * FINE - 0.5).astype(np.int32)
    ink, pen = np.zeros(np.multiply(SHAPE, FINE), np.uint8), round(2 * FINE * move.scale)
    cv2.polylines(ink, [points, points[[0, 3]], points[[1, 4 + seed % 2]]], True, (255,), pen)
    cv2.circle(ink, points[2].tolist(), round((5 + seed) * FINE * move.scale), (255,), pen)
    cv2.fillPoly(ink, [np.array([points[5], points[6], (2 * points[5] + points[1]) // 3])], (255,))
    return np.asarray(cv2.resize(ink, SHAPE[::-1], interpolation=cv2.INTER_AREA))


def views_of(name: str, ink: Ink) -> dict[str, View]:
    """The three ways in which a run shows ink."""
    return {
        f"{name} on a sheet": make_view(ink),
        f"{name} as an example": make_view(ink, is_example=True),
        f"{name}, isolated": make_view(ink, isolated=True),
    }


def blank_views() -> dict[str, View]:
    return views_of("a blank view", np.zeros(SHAPE, np.uint8))


def awkward_views() -> dict[str, View]:
    inks = {
        "a view of one pixel": np.full((1, 1), 255),
        "a view of 5 by 5 pixels": np.pad(np.full((1, 1), 255), 2),
        "a view 3 pixels high": np.pad(np.full((1, 40), 255), 1),
        "a view that is all ink": np.full((40, 50), 255),
        "a figure cut off by the edge": figure(0)[70:, :95],
    }
    return {case: view for name, ink in inks.items() for case, view in views_of(name, ink.astype(np.uint8)).items()}
