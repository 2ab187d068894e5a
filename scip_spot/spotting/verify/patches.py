"""Look closely at each pose: cut the page out in the template's own frame, fit again, and record what is there."""

import math

import numpy as np

from scip_spot.spotting.geometry.contours import trace
from scip_spot.spotting.geometry.fitting import (
    ANGLE,
    COLUMNS,
    FIT,
    MAX_STRETCH,
    MIRRORED,
    SCALE,
    STRETCH,
    SWELL,
    Poses,
    X,
    Y,
    as_probes,
    even_probes,
    matrices,
)
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.observations import CELL_PX, COVERED, TONE_STEP_PX, Bytes, Observations
from scip_spot.spotting.prepare.templates import Template, grid_shape
from scip_spot.spotting.verify.inspection import MIN_FIT, inspect

FIT_POINTS = 160


def observe(pyramid: Pyramid, template: Template, poses: Poses) -> Observations:
    """Refine (n, COLUMNS) poses and record what is at each that still fits. Pass a few hundred at most."""
    height, width = template.ink.shape
    rough = poses.copy()
    rough[:, STRETCH] = 0  # patches keep the page's proportions, so strokes keep their width
    to_page = matrices(rough)
    to_page[:, :, 2] -= to_page[:, :, :2] @ (width // 2, height // 2)
    patches = pyramid.samples(to_page, width, height)
    fitted = np.zeros_like(poses)
    fitted[:, [X, Y, SCALE]] = width // 2, height // 2, 1
    fitted[:, STRETCH] = np.clip(poses[:, STRETCH], -MAX_STRETCH, MAX_STRETCH)
    fitted[:, SWELL] = np.clip(poses[:, SWELL] / poses[:, SCALE], -1, 1)
    cells, samples = math.prod(grid_shape(template, CELL_PX)), math.prod(grid_shape(template, TONE_STEP_PX))
    shapes = (len(template.contour),), (len(template.overruns),), (3, cells), (samples,)
    seen = [np.zeros((len(poses), *shape), np.uint8) for shape in shapes]
    if len(poses):
        contour = trace(patches.reshape(-1, width))
        few = template.scattered[:FIT_POINTS]
        probes = (as_probes(template.contour[rows], template.weights[rows]) for rows in (few, slice(None)))
        inspect(patches, contour, fitted, *probes, even_probes(template.overruns), *template.half, *seen)
    refined = fitted.copy()
    refined[:, [X, Y]] = np.einsum("nij,nj->ni", to_page[:, :, :2], fitted[:, [X, Y]]) + to_page[:, :, 2]
    refined[:, ANGLE] = (poses[:, ANGLE] + fitted[:, ANGLE] * (1 - 2 * poses[:, MIRRORED])) % math.tau
    refined[:, SCALE] *= poses[:, SCALE]
    refined[:, SWELL] *= poses[:, SCALE]
    refined[:, MIRRORED] = poses[:, MIRRORED]
    _mark_off_page(pyramid, template, refined, seen[0])
    return Observations(refined.reshape(-1, COLUMNS), *seen).take(refined[:, FIT] >= MIN_FIT)


def _mark_off_page(pyramid: Pyramid, template: Template, poses: Poses, offsets: Bytes) -> None:
    """What lies beyond the sheet's edge is hidden, not missing."""
    size, reach = (
        np.array(pyramid.shape(0)[::-1]),
        poses[:, SCALE, None] * math.hypot(*template.half) * (1 + MAX_STRETCH),
    )
    rows = np.flatnonzero(((poses[:, [X, Y]] < reach) | (poses[:, [X, Y]] > size - reach)).any(axis=1))
    if not len(rows):
        return
    move = matrices(poses[rows])
    places = template.contour[:, :2] @ move[:, :, :2].mT + move[:, None, :, 2]
    offsets[rows] = np.where(((places < -1) | (places > size + 1)).any(axis=2), COVERED, offsets[rows])
