"""Look closely at each pose: cut the page out in the template's own frame, fit again, and record what is there."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.contours import trace
from scip_spot.spotting.fitting import (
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
from scip_spot.spotting.inspection import COVERED, MIN_FIT, TONE_STEP_PX, Bytes, inspect
from scip_spot.spotting.pyramid import Pyramid
from scip_spot.spotting.templates import CELL_PX, Template

FIT_POINTS = 160


@dataclass(frozen=True, eq=False)
class Evidence:
    """What was seen at n poses, in the template's frame.

    `offsets` is (n, points): how far off each point's partner is, or why it has none. `overruns` is (n, m), 1 where a
    stroke goes on. `extras` is (n, 3, cells): contour that the template does not explain, as STRAYS apart from the
    symbol, GROWTHS joined to it, and PASSERS on lines that leave it. `tones` is (n, samples) of ink on a grid.
    """

    poses: Poses
    offsets: Bytes
    overruns: Bytes
    extras: Bytes
    tones: Bytes

    def __len__(self) -> int:
        return len(self.poses)

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Evidence":
        return Evidence(*(getattr(self, field.name)[rows] for field in fields(self)))


def join(parts: list[Evidence]) -> Evidence:
    return Evidence(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Evidence)))


def grid_shape(template: Template, step_px: int) -> tuple[int, int]:
    height, width = template.ink.shape
    return -(-height // step_px), -(-width // step_px)


def verify(pyramid: Pyramid, template: Template, poses: Poses) -> Evidence:
    """Refine (n, COLUMNS) poses and gather the evidence for each that still fits. Pass a few hundred at most."""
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
    return Evidence(refined.reshape(-1, COLUMNS), *seen).take(refined[:, FIT] >= MIN_FIT)


def _mark_off_page(pyramid: Pyramid, template: Template, poses: Poses, offsets: Bytes) -> None:
    """What lies beyond the sheet's edge is hidden, not missing."""
    size, reach = np.array(pyramid.shape(0)[::-1]), poses[:, SCALE, None] * math.hypot(*template.half) * 1.2
    rows = np.flatnonzero(((poses[:, [X, Y]] < reach) | (poses[:, [X, Y]] > size - reach)).any(axis=1))
    if not len(rows):
        return
    move = matrices(poses[rows])
    places = template.contour[:, :2] @ move[:, :, :2].mT + move[:, None, :, 2]
    offsets[rows] = np.where(((places < -1) | (places > size + 1)).any(axis=2), COVERED, offsets[rows])
