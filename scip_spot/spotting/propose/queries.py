"""A template described at one size and hand, as a page would show it at the level where that size is searched."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.kernels import kernel
from scip_spot.lanes import LANES, store, where, zeros
from scip_spot.spotting.describe.levels import RADIUS_PX
from scip_spot.spotting.describe.windows import example_windows
from scip_spot.spotting.geometry.contours import DIRECTIONS, Ink, partnered, point_map, points_from, trace
from scip_spot.spotting.geometry.fitting import Probes, even_probes
from scip_spot.spotting.geometry.magnifying import without_chinks
from scip_spot.spotting.geometry.pyramid import Pyramid, level_for
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.prepare.templates import is_crossed, resample

PROBES, FEW, ACROSS = 64, 32, 16
# Off the main direction by this much, as an arrow's barbs are, a stroke fixes the symbol along its length.
ACROSS_ANGLE = math.radians(23)
# A plotter keeps its pen when a symbol is scaled and a photocopier does not, so a query takes a middle way.
PEN_GROWTH = 0.3
LEAST_POINTS, LEAST_ACROSS = 8, 4  # of the contour, and of the probes across it; fewer fix no pose
ONE_LINE, LINE_PX = 0.7, 3  # A contour is one line if this share of it lies so near its middle.
# Made-up hatching: its tone, half the width of its lines, and their pitch when slanting and when square.
HATCH_TONE, HATCH_REACH_PX, SLANTING_PITCH_PX, SQUARE_PITCH_PX = 220, 1.1, 7.5, 7
# A point is steady if so many others within this squared distance face its way, by this cosine.
STEADY_POINTS, STEADY_PX2, STEADY_FACING = 3, 2.9, 0.93
UNSTEADY_TRUST = 0.35
# The squared pixels that a right angle between normals counts for: to pair points, and to spread probes.
PAIRING_TURN_PX2, SPREADING_TURN_PX2 = 4, 40


@dataclass(frozen=True, eq=False)
class Query:
    """Positions are pixels of `level`, from the symbol's centre, and already mirrored.

    `scale` is page pixels for one template pixel. `probes` are well spread contour points; a `few` of them are
    tried first, and those `across` lie off the main direction.
    `frames` is (m, 4), with m rows of `codes`.
    """

    level: int
    scale: float
    mirrored: bool
    few: Probes
    probes: Probes
    across: Probes
    frames: Floats
    codes: NDArray[Any]
    reach_px: float
    slimness: float

    @cached_property
    def anchors(self) -> Floats:
        return anchors_of(self.frames)


def anchors_of(frames: Floats) -> Floats:
    """Return (5, n): x, y, the angle's cosine and sine, and the angle in sixteenths of a turn."""
    angles, anchors = np.ascontiguousarray(frames[:, 3]), np.empty((5, len(frames)), np.float32)
    turns = angles / math.tau
    anchors[0], anchors[1], anchors[4] = frames[:, 0], frames[:, 1], (turns - np.floor(turns)) * DIRECTIONS
    anchors[2], anchors[3] = np.cos(angles), np.sin(angles)
    return anchors


def make_query(
    target: Target, size: float, mirrored: bool, pipeline: Pipeline, model: Model, thorough: bool = False
) -> Query | None:
    """Return None where nothing of the template is left at that size. A `thorough` query expects hatching."""
    template, scale, fineness = target.template, target.unit_scale * size, target.exemplar.fineness
    # A symbol that is scaled up keeps its pen, and the usual level would blur such fine lines.
    is_fine = (target.varies and size > 1) or target.shows_mesh
    level = level_for(template.size_px * template.zoom * scale / (1 + is_fine), target.finest_level)
    factor, enlarged = scale / 2**level, template.zoom * scale
    half = (template.half[0] * factor, template.half[1] * factor)

    def drawn(source: Ink) -> Ink:
        source = without_chinks(source, fineness) if target.exemplar.is_mesh and level >= 0 else source
        ink = resample(Pyramid(source), template.centre, half, template.zoom * factor, int(RADIUS_PX) + 3)
        ink = _repen(
            ink,
            template.pen_px * enlarged / 2**level,
            template.pen_px * (enlarged * fineness) ** PEN_GROWTH / fineness / 2**level,
        )
        return np.ascontiguousarray(ink[:, ::-1]) if mirrored else ink

    inks = [drawn(source) for source in (template.source, template.stripped) if source is not None]
    views = [View(ink, trace(ink), RADIUS_PX, is_example=True) for ink in inks]
    middle = np.array([inks[0].shape[1] // 2, inks[0].shape[0] // 2, 0, 0], np.float32)
    contour = (_own_contour(*views) if len(views) > 1 and is_crossed(template.kinds) else views[0].contour) - middle
    contour = contour[(np.abs(contour[:, :2]) <= np.add(half, 1)).all(axis=1)]
    if len(contour) < LEAST_POINTS:
        return None
    if pipeline.by_windows:
        found = [example_windows(contour) + middle] * len(views)
    else:
        if thorough:
            views += [View(ink, trace(ink), RADIUS_PX) for ink in _hatched(inks[-1])]
        on_strokes = cv2.dilate(inks[-1], np.ones((3, 3), np.uint8)) > inks[-1].max() // 3
        found = []
        for view in views:
            frames = pipeline.detector.detect(view)
            frames = frames[(np.abs(frames - middle)[:, :2] <= np.add(half, 2)).all(axis=1)]
            if not view.is_example:
                frames = frames[on_strokes[tuple(np.rint(frames[:, 1::-1]).astype(int).T)]]
            found.append(frames)
    vectors = [pipeline.descriptor.describe(view, frames) for view, frames in zip(views, found, strict=True)]
    frames = np.concatenate(found)
    if not len(frames):
        return None
    hand = np.array([-1, 1, -1, 1] if mirrored else [1, 1, 1, 1], np.float32)
    probes = contour[_spread_out(contour, _trust(contour * hand, template.contour, template.weights, factor), PROBES)]
    codes = pipeline.index.encode(model, np.concatenate(vectors), True)
    across = np.abs(probes[:, 2:] @ _main_normal(probes)) < math.cos(ACROSS_ANGLE)
    across &= across.sum() >= LEAST_ACROSS
    few, every, crosswise = map(even_probes, (probes[:FEW], probes, probes[across][:ACROSS]))
    reach_px = math.hypot(*half)
    return Query(level, scale, mirrored, few, every, crosswise, frames - middle, codes, reach_px, template.slimness)


def _own_contour(whole: View, stripped: View) -> Floats:
    """Return (n, 4): the stripped contour, less the edges that stripping has made."""
    own = stripped.contour[partnered(point_map(whole.contour, *whole.ink.shape), stripped.contour)]
    # Where a grid is the symbol's outline, what is left may be one line, which would fit anywhere along another.
    return own if len(own) and not _is_one_line(own) else whole.contour


def _main_normal(points: Floats) -> NDArray[np.float64]:
    """Return (2,) for (n, 4) contour points, up to its sign."""
    angle = np.angle(np.mean((points[:, 2] + 1j * points[:, 3]) ** 2)) / 2
    return np.array([math.cos(angle), math.sin(angle)])


def _is_one_line(points: Floats) -> bool:
    offsets = points[:, :2] @ _main_normal(points)
    return bool(np.mean(np.abs(offsets - np.median(offsets)) < LINE_PX) > ONE_LINE)


def _hatched(ink: Ink) -> list[Ink]:
    """The ink under lines and grids. Words are too local to ignore hatching, so a query has to foresee it."""
    y, x = np.mgrid[: ink.shape[0], : ink.shape[1]].astype(np.float32)

    def ruled(along: Floats, pitch_px: float) -> Ink:
        return (HATCH_TONE * np.clip(HATCH_REACH_PX - np.abs(along % pitch_px - pitch_px / 2), 0, 1)).astype(np.uint8)

    rising, falling = ruled((x + y) / math.sqrt(2), SLANTING_PITCH_PX), ruled((x - y) / math.sqrt(2), SLANTING_PITCH_PX)
    grids = [np.maximum(ruled(x, SQUARE_PITCH_PX), ruled(y, SQUARE_PITCH_PX)), np.maximum(rising, falling)]
    return [np.maximum(ink, lines) for lines in (rising, falling, *grids)]


def _repen(ink: Ink, pen_px: float, wanted_px: float) -> Ink:
    """Thicken or thin the strokes. Below two pixels a change of width only shows as a change of tone."""
    change = (max(wanted_px, 2) - max(pen_px, 2)) / 2
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    for done in range(math.ceil(abs(change))):
        share = min(1, abs(change) - done)
        ink = np.asarray(
            cv2.addWeighted(ink, 1 - share, (cv2.dilate if change > 0 else cv2.erode)(ink, cross), share, 0)
        )
    return ink


@kernel
def _trust(points: Floats, contour: Floats, weights: Floats, factor: float) -> Floats:
    """The weight of the template point nearest to each point; corners, whose normals waver, get less."""
    trust = np.empty(len(points), np.float32)
    for start in range(0, len(points), LANES):
        x, y, nx, ny = points_from(points, start)
        best, weight, agree = zeros() + 1e9, zeros(), zeros()
        for j in range(len(contour)):
            dx, dy = contour[j, 0] * factor - x, contour[j, 1] * factor - y
            apart = dx * dx + dy * dy + PAIRING_TURN_PX2 * (1 - contour[j, 2] * nx - contour[j, 3] * ny)
            best, weight = min(apart, best), where(apart < best, weights[j], weight)
        for j in range(len(points)):
            dx, dy = points[j, 0] - x, points[j, 1] - y
            agree = where(
                (dx * dx + dy * dy < STEADY_PX2) & (points[j, 2] * nx + points[j, 3] * ny > STEADY_FACING),
                agree + 1,
                agree,
            )
        store(trust, start, where(agree >= STEADY_POINTS, weight, UNSTEADY_TRUST * weight))
    return trust


@kernel
def _spread_out(points: Floats, trust: Floats, count: int) -> NDArray[np.intp]:
    """Rows of `points`, each the furthest in place and direction from those before it, so denser where trusted."""
    chosen = np.empty(min(count, len(points)), np.intp)
    room = np.empty(len(points), np.float32)
    for j in range(len(points)):
        room[j] = 1e4
    for k in range(len(chosen)):
        i = 0
        for j in range(len(points)):
            i = j if room[j] * trust[j] > room[i] * trust[i] else i
        chosen[k] = i
        for j in range(len(points)):
            apart = (points[j, 0] - points[i, 0]) ** 2 + (points[j, 1] - points[i, 1]) ** 2
            room[j] = min(
                room[j],
                math.sqrt(
                    apart + SPREADING_TURN_PX2 * max(0, 1 - points[j, 2] * points[i, 2] - points[j, 3] * points[i, 3])
                ),
            )
    return chosen
