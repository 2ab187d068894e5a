"""Letters that stay upright while their symbol turns. They are turned back in the patch, so no evidence sees a flaw."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.fitting import ANGLE, MIRRORED, SCALE, Poses
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.prepare.templates import LOOSE, Template

LEAST_SHARE = 0.04  # of a template's contour, for its loose pieces to matter
TURNED = math.radians(12)
SLACK = 0.15  # of the symbol's size: how far letters may sit from where the turn takes them
SAME, BETTER = 0.7, 0.1  # the correlation of upright letters with the example's, and its lead over the turned ones'
BLUR_PX = 1.0
REACH = np.ones((5, 5), np.uint8)


def is_turned(template: Template, poses: Poses) -> NDArray[np.bool_]:
    """Return (n,): the poses in which upright letters would differ from the example's."""
    has_letters = np.mean(template.kinds == LOOSE) > LEAST_SHARE and template.lettering.any()
    return ((np.cos(poses[:, ANGLE]) < math.cos(TURNED)) | (poses[:, MIRRORED] > 0)) & has_letters


def turn_back(pyramid: Pyramid, template: Template, poses: Poses, patches: Ink, finest: int) -> NDArray[np.bool_]:
    """Change those of (n, height, width) `patches` whose letters are the example's, but upright. Return (n,): which."""
    changed, rows = np.zeros(len(poses), bool), np.flatnonzero(is_turned(template, poses))
    if not len(rows):
        return changed
    mask = cv2.dilate((template.lettering > template.lettering.max() // 3).view(np.uint8), REACH)
    x, y, width, height = cv2.boundingRect(mask)
    block, slack = np.s_[y : y + height, x : x + width], round(SLACK * template.size_px * template.zoom)
    letters, mask = _soft(template.ink[block]), mask[block]
    frames = template.frames(poses[rows])
    scales = poses[rows, SCALE, None]
    middle = np.array([width - 1, height - 1]) / 2
    corners = frames @ (x + middle[0], y + middle[1], 1) - scales * (middle + slack)
    upright = np.concatenate([np.eye(2) * scales[..., None], corners[..., None]], axis=2)
    views = pyramid.samples(upright, width + 2 * slack, height + 2 * slack, finest)
    for row, frame, view, to_page in zip(rows, frames, views, upright, strict=True):
        _, best, _, (u, v) = cv2.minMaxLoc(cv2.matchTemplate(_soft(view), letters, cv2.TM_CCOEFF_NORMED))
        patch = patches[row]
        if best < SAME or best < BETTER + cv2.matchTemplate(_soft(patch[block]), letters, cv2.TM_CCOEFF_NORMED).item():
            continue
        to_patch = (
            cv2.invertAffineTransform(frame) @ np.vstack([to_page, (0, 0, 1)]) @ [[1, 0, u], [0, 1, v], [0, 0, 1]]
        )
        is_body = cv2.dilate(template.ink - template.lettering, np.ones((3, 3), np.uint8)) > template.ink.max() // 3
        patch[(cv2.warpAffine(mask, to_patch, patch.shape[::-1]) > 0) & ~is_body] = 0
        np.maximum(patch[block], view[v : v + height, u : u + width] * mask, out=patch[block])
        changed[row] = True
    return changed


def _soft(ink: Ink) -> Ink:
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), BLUR_PX))
