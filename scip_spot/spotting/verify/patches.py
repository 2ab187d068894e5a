"""Look closely at each pose: cut the page out in the template's own frame, fit again, and record what is there."""

import math

import numpy as np

from scip_spot.spotting.geometry.contours import Ink, trace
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
from scip_spot.spotting.observations import CELL_PX, COVERED, TONE_STEP_PX, Bytes, Observations, join, tight_hits
from scip_spot.spotting.prepare.templates import DETAIL, LOOSE, Template, grid_shape
from scip_spot.spotting.verify.inspection import MIN_FIT, inspect
from scip_spot.spotting.verify.lettering import is_turned, turn_back

FIT_POINTS = 160
BODY_THERE, LETTERS_THERE = 0.7, 0.85  # shares of their contour


def observe(pyramid: Pyramid, template: Template, poses: Poses, finest: int = 0) -> Observations:
    """Refine (n, COLUMNS) poses and record what is at each that still fits. Pass a few hundred at most."""
    seen = _observe(pyramid, template, poses, _patches(pyramid, template, poses, finest))
    # Where the body is there and its letters are not, they may have stayed upright.
    hits = tight_hits(seen.offsets)
    body, letters = (hits @ mask / max(1, mask.sum()) for mask in (template.kinds <= DETAIL, template.kinds == LOOSE))
    rows = np.flatnonzero(is_turned(template, seen.poses) & (body > BODY_THERE) & (letters < LETTERS_THERE))
    if len(rows):
        poses = seen.poses[rows]
        patches = _patches(pyramid, template, poses, finest)
        changed = turn_back(pyramid, template, _unstretched(poses), patches, finest)
        seen = join([seen, _observe(pyramid, template, poses[changed], patches[changed])])
    return seen


def _unstretched(poses: Poses) -> Poses:
    """Patches keep the page's proportions, so that strokes keep their width."""
    return poses * (np.arange(COLUMNS) != STRETCH)


def _patches(pyramid: Pyramid, template: Template, poses: Poses, finest: int) -> Ink:
    return pyramid.samples(template.frames(_unstretched(poses)), template.ink.shape[1], len(template.ink), finest)


def _observe(pyramid: Pyramid, template: Template, poses: Poses, patches: Ink) -> Observations:
    (height, width), to_page = template.ink.shape, template.frames(_unstretched(poses))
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
    size = np.array(pyramid.shape(0)[::-1])
    reach = poses[:, SCALE, None] * math.hypot(*template.half) * (1 + MAX_STRETCH)
    rows = np.flatnonzero(((poses[:, [X, Y]] < reach) | (poses[:, [X, Y]] > size - reach)).any(axis=1))
    if not len(rows):
        return
    move = matrices(poses[rows])
    places = template.contour[:, :2] @ move[:, :, :2].mT + move[:, None, :, 2]
    offsets[rows] = np.where(((places < -1) | (places > size + 1)).any(axis=2), COVERED, offsets[rows])
