"""A Gaussian scale space, and the choice of scale by the Laplacian (Mikolajczyk and Schmid, IJCV 2004)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.plugin import Floats, View
from scip_spot_plugins.frames import SIGMA_PX, cells_of, extrema, orient, with_added_points, with_enough_points

LAYERS = 3  # scales an octave
BASE_PX = 1.6  # an octave's first scale, in its own pixels
SHEET_LAYERS = range(-2, 3)  # 1.0 to 2.5 px; a sheet's other levels are its other octaves
ISOLATED_LAYERS = range(LAYERS)
SMALLEST_OCTAVE_PX = 12
MIN_LAPLACIAN = 10.0  # of 255
MAX_ELONGATION = 20.0
ADDED_SPACING_PX = 4.5


@dataclass(frozen=True, eq=False)
class Octave:
    """(height, width) ink with one pixel for `step` of the view's, already blurred by `variance` of its own pixels."""

    ink: Floats
    step: int = 1
    variance: float = 0.0

    def blurred(self, sigma: float) -> Floats:
        """The ink at scale `sigma`, in this octave's pixels."""
        return gaussian(self.ink, math.sqrt(max(sigma**2 - self.variance, 0.01)))


def octaves(view: View) -> Iterator[Octave]:
    """The view's ink, halved again and again."""
    octave = Octave(view.ink.astype(np.float32))
    yield octave
    while min(octave.ink.shape) >= 2 * SMALLEST_OCTAVE_PX:
        octave = Octave(np.asarray(cv2.pyrDown(octave.ink), np.float32), 2 * octave.step, (octave.variance + 1) / 4)
        yield octave


def scale_of(layer: float) -> float:
    return BASE_PX * math.pow(2, layer / LAYERS)


def gaussian(image: Floats, sigma: float) -> Floats:
    side = 2 * math.ceil(3.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(image, (side, side), sigma), np.float32)


def derivative(image: Floats, along_x: int, along_y: int) -> Floats:
    """A derivative of order 0 to 2 along each axis, by central differences."""
    scale = 0.5 ** (along_x % 2 + along_y % 2)
    return np.asarray(cv2.Sobel(image, cv2.CV_32F, along_x, along_y, ksize=1, scale=scale), np.float32)


Measure = Callable[[Octave, float], Floats]


def laplace_frames(view: View, measure: Measure, least: float, add_points: bool) -> Floats:
    """Return (n, 4) frames where `measure` has a maximum over place, above `least`, and the Laplacian over scale.

    `measure` gives an octave's (height, width) response at one scale. A frame's radius is the scale chosen.
    """
    found: list[Floats] = [np.empty((0, 4), np.float32)]
    if not len(view.contour):
        return found[0]
    if view.radius_px is None:
        for octave in octaves(view):
            for sigma, places in _points(octave, ISOLATED_LAYERS, measure, least, False):
                zoom = SIGMA_PX / sigma  # so that directions are gathered over a reach that grows with the scale
                frames = orient(view, cells_of(view, zoom), places * zoom)
                frames[:, :3] /= zoom
                found.append(frames)
        return with_enough_points(view, np.vstack(found)) if add_points else np.vstack(found)
    cells = cells_of(view)
    for sigma, places in _points(next(octaves(view)), SHEET_LAYERS, measure, least, view.is_example):
        found.append(orient(view, cells, places))
        found[-1][:, 2] = sigma
    return with_added_points(view, cells, np.vstack(found), ADDED_SPACING_PX) if add_points else np.vstack(found)


def _points(
    octave: Octave, layers: range, measure: Measure, least: float, is_example: bool
) -> Iterator[tuple[float, Floats]]:
    """For each layer, its scale and its (n, 2) places, both in the view's pixels."""
    sigmas = [scale_of(layer) for layer in range(layers.start - 1, layers.stop + 1)]
    laplacians = [np.asarray(cv2.Laplacian(octave.blurred(s), cv2.CV_32F, scale=s**2), np.float32) for s in sigmas]
    # A copy on the page may peak where the example only comes close.
    slack = 0.9 if is_example else 1.0
    for k, sigma in enumerate(sigmas[1:-1]):
        response = measure(octave, sigma)
        places = extrema(response, least, MAX_ELONGATION)
        finer, here, coarser = (np.abs(_sample(laplacian, places)) for laplacian in laplacians[k : k + 3])
        kept = (_sample(response, places) > 0) & (here > MIN_LAPLACIAN) & (here > slack * np.maximum(finer, coarser))
        yield sigma * octave.step, places[kept] * np.float32(octave.step)


def _sample(image: Floats, places: Floats) -> Floats:
    """The (n,) values at (n, 2) places, which lie inside the outermost pixels, by bilinear interpolation."""
    (x, y), (u, v) = places.astype(np.intp).T, (places % 1).T
    above, below = ((1 - u) * image[row, x] + u * image[row, x + 1] for row in (y, y + 1))
    return np.asarray((1 - v) * above + v * below)
