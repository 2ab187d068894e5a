"""Interest points at the extrema of a difference of Gaussians (Lowe, 2004), each with its dominant orientation."""

import math
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import kernel
from scip_spot.lanes import LANES, floats, load, marks, store, zeros
from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.frames import SIGMA_PX, cells_of, extrema, orient, with_added_points, with_enough_points

MIN_CONTRAST = 9.0
MAX_ELONGATION = 6.0
# The two blurs: how far each reaches, and its weights from the centre outwards.
NARROW_PX, WIDE_PX = 4, 7
NARROW = cv2.getGaussianKernel(2 * NARROW_PX + 1, SIGMA_PX)[NARROW_PX:, 0].astype(np.float32)
WIDE = cv2.getGaussianKernel(2 * WIDE_PX + 1, 1.6 * SIGMA_PX)[WIDE_PX:, 0].astype(np.float32)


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
        response = _difference(np.pad(np.ascontiguousarray(view.ink), WIDE_PX, "reflect"), NARROW, WIDE)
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


@kernel
def _difference(padded: NDArray[np.uint8], narrow: Floats, wide: Floats) -> Floats:
    """Return (height, width): one blur less the other, of ink with WIDE_PX more on each side."""
    stride = padded.shape[1]
    response = np.empty((len(padded) - 2 * WIDE_PX, stride - 2 * WIDE_PX), np.float32)
    finer, coarser = np.empty(stride + 2 * LANES, np.float32), np.empty(stride + 2 * LANES, np.float32)
    # Paper is passed over. For each column of lanes, this is the last row of the response that its ink has reached.
    reached = np.empty(stride // LANES + 2, np.intp)
    reached[:] = -1
    for y in range(-2 * WIDE_PX, len(response)):
        for x in range(0, stride, LANES):
            at = (y + WIDE_PX) * stride + x
            if marks(load(padded, at + WIDE_PX * stride) > 0):
                reached[x // LANES] = y + 2 * WIDE_PX
            if not 0 <= y <= reached[x // LANES]:
                store(finer, x, zeros())
                store(coarser, x, zeros())
                continue
            ink = floats(load(padded, at))
            fine, coarse = narrow[0] * ink, wide[0] * ink
            for k in range(1, WIDE_PX + 1):
                ink = floats(load(padded, at - k * stride) + load(padded, at + k * stride))
                coarse += wide[k] * ink
                if k <= NARROW_PX:
                    fine += narrow[k] * ink
            store(finer, x, fine)
            store(coarser, x, coarse)
        for x in range(0, response.shape[1] * (y >= 0), LANES):
            if y > max(reached[x // LANES], reached[x // LANES + 1]):
                store(response, y * response.shape[1] + x, zeros())
                continue
            at = x + WIDE_PX
            rest = narrow[0] * load(finer, at) - wide[0] * load(coarser, at)
            for k in range(1, NARROW_PX + 1):
                rest += narrow[k] * (load(finer, at - k) + load(finer, at + k))
            for k in range(1, WIDE_PX + 1):
                rest -= wide[k] * (load(coarser, at - k) + load(coarser, at + k))
            # Lanes that pass a row's end spill into the next, which is written later.
            store(response, y * response.shape[1] + x, rest)
    return response


@hookimpl
def scip_spot_detectors() -> list[type[Dog]]:
    return [Dog]
