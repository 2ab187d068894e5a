"""Interest points at the extrema of a difference of Gaussians (Lowe, 2004), each with its dominant orientation."""

import math
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.frames import SIGMA_PX, cells_of, extrema, orient, with_added_points, with_enough_points

MIN_CONTRAST = 9.0
MAX_ELONGATION = 6.0


@dataclass(frozen=True)
class Dog:
    """Difference of Gaussians.

    Circles and bars have few extrema, and clutter moves those they have. `add_points` therefore also puts a frame
    on bent contours, wherever no other lies within `spacing_px`.
    """

    name: ClassVar[str] = "dog"
    add_points: bool = True
    spacing_px: float = 4.5

    def __post_init__(self) -> None:
        if not 1 <= self.spacing_px <= 100:
            raise ValueError("spacing_px must be from 1 to 100")

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle."""
        if not len(view.contour):
            return np.empty((0, 4), np.float32)
        if view.radius_px is None:
            return self._isolated(view)
        # A sheet is searched one octave at a time, so one pair of blurs is its whole scale space.
        ink = view.ink.astype(np.float32)
        response = cv2.GaussianBlur(ink, (9, 9), SIGMA_PX) - cv2.GaussianBlur(ink, (15, 15), 1.6 * SIGMA_PX)
        lenience = 0.7 if view.is_example else 1.0
        places = extrema(response, MIN_CONTRAST * lenience, MAX_ELONGATION / lenience)
        cells = cells_of(view)
        frames = orient(view, cells, places)
        return with_added_points(view, cells, frames, self.spacing_px) if self.add_points else frames

    def _isolated(self, view: View) -> Floats:
        keypoints = cv2.SIFT.create().detect(cv2.GaussianBlur(255 - view.ink, (0, 0), 1.5))
        rows = sorted((*k.pt, k.size / 2, math.radians(k.angle)) for k in keypoints)
        frames = np.array(rows, np.float32).reshape(-1, 4)
        return with_enough_points(view, frames) if self.add_points else frames


@hookimpl
def scip_spot_detectors() -> list[type[Dog]]:
    return [Dog]
