"""An example's paths on a vector page, and how those at a pose differ from them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import Poses
from scip_spot.spotting.geometry.overlays import ANY_WAY, EVERY, INSIDE_PX, OTHER, OWN, RIM, Lines, Overlays, overlay, spread_out
from scip_spot.spotting.prepare.masks import FAINT_TONE, Masks, distance_to
from scip_spot.spotting.prepare.templates import Template

# As shares of the example's lines: those that lack a line close by, any near, and a whole stroke near; the lines that
# are added inside, on the rim and in other styles. Then the logs of how much more is drawn, and whether in its style.
DIFFERENCES = ("inexact", "lack", "lack_whole", "added", "added_rim", "added_other", "length", "count", "other_style")
CLOSE_PX, NEAR_PX = 1, 2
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
        """(2, height, width): where a line would be taken for one of `lines`."""
        return np.array([spread_out(each, NEAR_PX) for each in self.lines])

    @cached_property
    def probes(self) -> tuple[NDArray[np.intp], Lines]:
        """A sample of its own lines: (k, 25) flat places round each, the closest nine first, and its (k,) ways."""
        own, (y, x) = self.lines[1], np.mgrid[-NEAR_PX : NEAR_PX + 1, -NEAR_PX : NEAR_PX + 1].reshape(2, -1)
        places = np.flatnonzero(own)
        places = places[np.argsort(np.arange(len(places)) * 0.6180339887 % 1)[:MOST_PROBES]]
        around = (y * own.shape[1] + x)[np.argsort(np.maximum(abs(x), abs(y)), kind="stable")]
        return (places[:, None] + around).clip(0, own.size - 1), spread_out(own, 0).ravel()[places]


def paths_of(page: Page, template: Template, masks: Masks, pose: Poses) -> Paths | None:
    """Of the example, which lies at the (1, COLUMNS) pose. Wires and background run out of it, and so drop out."""
    inked = cv2.dilate((template.ink > FAINT_TONE * template.ink.max()).view(np.uint8), np.ones((3, 3), np.uint8))
    if not (seen := _overlay(page, template, masks, pose, inked * np.uint16(ANY_WAY))):
        return None
    own = (seen.lines[0, OWN] | seen.lines[0, RIM]) * inked * (masks.outside <= INSIDE_PX)
    away = distance_to(own > 0).ravel()[masks.strokes] - min(template.pen_px * template.zoom, 8) / 2
    covered = float(np.mean(away <= NEAR_PX)) if own.any() else 0
    paths = Paths(np.array([seen.lines[0, EVERY], own]), int(seen.styles[0]), seen.drawn[0], covered)
    return paths if covered >= LEAST_COVERED else None


def differences(page: Page, template: Template, masks: Masks, paths: Paths | None, poses: Poses) -> Floats:
    """Return (n, DIFFERENCES), which are NaN where either has no paths."""
    if not (paths and len(poses) and (seen := _overlay(page, template, masks, poses, paths.near[1]))):
        return np.full((len(poses), len(DIFFERENCES)), np.nan, np.float32)
    (places, ways), lines = paths.probes, seen.lines.reshape(len(poses), 4, -1)
    every, whole = lines[:, EVERY].take(places, axis=1), (lines[:, OWN] | lines[:, OTHER] | lines[:, RIM]).take(places, 1)
    close = every[:, :, : (2 * CLOSE_PX + 1) ** 2]
    lacks = [(np.bitwise_or.reduce(each, axis=2) & ways == 0).mean(axis=1) for each in (close, every, whole)]
    is_new = (lines[:, OWN:] != 0) & (lines[:, OWN:] & paths.near[0].ravel() == 0)
    own, other, rim = np.count_nonzero(is_new, axis=2).T / np.count_nonzero(paths.lines[1])
    more = np.log((seen.drawn + 1) / (paths.drawn + 1)).T
    table = np.column_stack([*lacks, own, rim, other, *more, seen.styles != paths.style]).astype(np.float32)
    table[lacks[1] > 1 - LEAST_FOUND] = np.nan
    return table


def _overlay(page: Page, template: Template, masks: Masks, poses: Poses, symbol: Lines) -> Overlays | None:
    frames = template.frames(poses) / np.reshape(page.px_per_unit, (2, 1))
    return page.strokes and overlay(page.strokes, frames, masks.outside, symbol)
