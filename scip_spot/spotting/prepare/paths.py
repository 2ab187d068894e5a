"""An example's paths on a vector page, and how those at a pose differ from them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import MIN_LINE_PX, Page
from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import SCALE, Poses
from scip_spot.spotting.geometry.overlays import (
    ANY_WAY,
    EVERY,
    INSIDE_PX,
    LAYERS,
    OWN,
    RIM,
    Lines,
    Overlays,
    overlay,
    spread_out,
)
from scip_spot.spotting.prepare.masks import FAINT_TONE, STROKE_TONE, Masks, distance_to
from scip_spot.spotting.prepare.templates import Template, scattered

# As shares of the example's lines: those with no line close by, none near, and no whole stroke near; and the lines that
# are added inside, in other styles, and on the rim. Then the logs of how much more is drawn, and whether in its style.
DIFFERENCES = ("inexact", "lack", "lack_whole", "added", "added_other", "added_rim", "length", "count", "other_style")
CLOSE_PX, NEAR_PX = 1, 2
SOLID_PX = 2  # beyond half its pen: ink this far from paper is a fill or a mesh, where lines fall anyhow
MOST_PROBES = 256
LEAST_COVERED = 0.4  # of the example's contour. With less near its paths, it is mostly a picture or live text.
LEAST_FOUND = 0.1  # of its lines. A candidate with less is a picture or live text, of which paths say nothing.


@dataclass(frozen=True, eq=False)
class Paths:
    """`lines` is (2, height, width), in the template's frame: all those round the example, and its own.

    `style` and `drawn` are as in `Overlays`, and `covered` is the share of its contour that its own lines account for.
    """

    lines: Lines
    style: int
    drawn: Floats
    covered: float

    @cached_property
    def near(self) -> Lines:
        """(2, height, width): where a line would be taken for one round the example, and for one of its own."""
        return np.array([spread_out(each, NEAR_PX) for each in self.lines])

    @cached_property
    def probes(self) -> tuple[NDArray[np.intp], Lines]:
        """A sample of its own lines: (k, 25) flat places round each, closest first, and its (k,) directions."""
        own, (y, x) = self.lines[1], np.mgrid[-NEAR_PX : NEAR_PX + 1, -NEAR_PX : NEAR_PX + 1].reshape(2, -1)
        places = np.flatnonzero(own)
        places = places[scattered(len(places))[:MOST_PROBES]]
        around = (y * own.shape[1] + x)[np.argsort(np.maximum(abs(x), abs(y)), kind="stable")]
        ways = spread_out(own, 0).ravel()[places]
        return (places[:, None] + around).clip(0, own.size - 1), ways


def paths_of(page: Page, template: Template, masks: Masks, pose: Poses) -> Paths | None:
    """Of the example, which lies at the (1, COLUMNS) pose. Wires and background run out of it, and so drop out."""
    ink, strokes = template.ink, page.strokes
    inked = cv2.dilate((ink > FAINT_TONE * ink.max()).view(np.uint8), np.ones((3, 3), np.uint8))
    if not (strokes and (seen := _overlay(page, template, masks, pose, np.where(inked, ANY_WAY, 0).astype(np.uint16)))):
        return None
    width_px = strokes.widths[np.argmax(strokes.styles == seen.styles[0])] * page.px_per_unit[0] / pose[0, SCALE]
    lines, half_pen_px = seen.lines[0], max(width_px, MIN_LINE_PX * template.zoom) / 2
    is_solid = distance_to(ink <= STROKE_TONE * ink.max()) > half_pen_px + SOLID_PX
    own = (lines[OWN] | lines[RIM]) * inked * (masks.outside <= INSIDE_PX)
    covered = float(np.mean(distance_to(own > 0).ravel()[masks.strokes] <= half_pen_px + NEAR_PX))
    own[(own > 0) & (distance_to(is_solid) <= half_pen_px + SOLID_PX + 1)] = ANY_WAY
    own[is_solid] = 0
    kept = np.array([lines[EVERY] | is_solid * np.uint16(ANY_WAY), own])
    return Paths(kept, int(seen.styles[0]), seen.drawn[0], covered) if own.any() and covered >= LEAST_COVERED else None


def differences(page: Page, template: Template, masks: Masks, paths: Paths | None, poses: Poses) -> Floats:
    """Return (n, DIFFERENCES), which are NaN where either has no paths."""
    if not (paths and len(poses) and (seen := _overlay(page, template, masks, poses, paths.near[1]))):
        return np.full((len(poses), len(DIFFERENCES)), np.nan, np.float32)
    (places, ways), lines = paths.probes, seen.lines.reshape(len(poses), LAYERS, -1)
    every, whole = (each.take(places, axis=1) for each in (lines[:, EVERY], np.bitwise_or.reduce(lines[:, OWN:], 1)))
    close = every[:, :, : (2 * CLOSE_PX + 1) ** 2]
    lacks = [np.mean(np.bitwise_or.reduce(each, axis=2) & ways == 0, axis=1) for each in (close, every, whole)]
    is_new = (lines[:, OWN:] != 0) & (lines[:, OWN:] & paths.near[0].ravel() == 0)
    added = np.count_nonzero(is_new, axis=2).T / np.count_nonzero(paths.lines[1])
    more = np.log((seen.drawn + 1) / (paths.drawn + 1)).T
    table = np.column_stack([*lacks, *added, *more, seen.styles != paths.style]).astype(np.float32)
    table[lacks[1] > 1 - LEAST_FOUND] = np.nan
    return table


def _overlay(page: Page, template: Template, masks: Masks, poses: Poses, symbol: Lines) -> Overlays | None:
    frames = template.frames(poses) / np.reshape(page.px_per_unit, (2, 1))
    return overlay(page.strokes, frames, masks.outside, symbol) if page.strokes else None
