"""An example made ready for comparison: cleaned, brought to a standard size, and its strokes sorted by trust."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.records import Box
from scip_spot.spotting.geometry.contours import Ink, line_ends, partnered, point_map, trace
from scip_spot.spotting.geometry.fitting import (
    ANGLE,
    COLUMNS,
    SCALE,
    Poses,
    X,
    Y,
    as_probes,
    coverage,
    matrices,
    scratch,
    step,
)
from scip_spot.spotting.geometry.pyramid import Pyramid

STANDARD_PX = 60
FINER_PX = (85, 120)  # for a symbol whose detail merges at the standard size
MAX_ZOOM = 1.6
MAGNIFIED_ZOOM = 1.15  # for a source that is magnified already, where more would only show the plotter's rounding
MARGIN_PX = 12
EXIT_PX = 5  # a line that goes this far beyond the box has left it
INKED = 48
ON_HULL = 0.95  # the share of a contour on its convex hull, above which it is a bare outline
SYMMETRIC = 0.965
SYMMETRY_TOLERANCE_PX = 3.0
SURROUNDINGS = 0.4  # of the symbol's size, kept round its box to show which lines leave it
LEAST_POINTS = 12  # of a contour; fewer are a speck
SLIMMEST = 16  # times as long as wide; beyond it the width no longer counts towards the size
KEPT_CONTOUR = 0.85  # of its length at the finest zoom
# A piece of ink is a neighbour's with less than these shares of itself, and of the largest piece, in the box.
NEIGHBOUR_BOXED, NEIGHBOUR_SIZE = 0.75, 0.25
HAZE = 0.55  # of the darkest tone beside it
# Measuring the pen: the places tried across a stroke, the share of its peak at which it ends, and the strokes taken.
PEN_WALK_PX, PEN_EDGE, PEN_PERCENTILE = np.arange(-1.5, 12, 0.5, dtype=np.float32), 0.3, 35
BODY_LENGTH, LOOSE_EXTENT = 0.13, 0.65  # of the symbol's size: its body's shortest line, and its largest loose piece
TRIMMED_WIRES, TRIM_MARGIN = 0.22, 0.05  # with this share of wire, a box shrinks to within this share of its size
IN_LINE = 0.985  # the least cosine between the normals of one straight edge
LEAD_PX = 8  # a shorter line that leaves the box is the symbol's own
# A stripped picture is made from these shares of crossing, wire and own contour; it keeps ink this near, by its side.
STRIP_CROSSING, STRIP_WIRED, STRIP_OWN, STRIP_REACH = 0.08, 0.35, 0.2, 0.08
# A point faces a narrow gap if ink at these steps along its normal is this share of the first; it then weighs this.
GAP_STEPS_PX, GAP_TONE, GAP_WEIGHT = (1.2, -2.2, -3.0), 0.6, 0.45
# Overruns lie so far past the ends of lines of this length, which bend by less than this sine.
OVERRUN_STEPS_PX, OVERRUN_LINE_PX, OVERRUN_BEND = np.array([6, 8, 10], np.float32), 9, 0.08

# Kinds of contour point, and the weight of each until a symbol's own matches say more.
BODY, DETAIL, LOOSE, LEAD, CROSSING = range(5)
KINDS = ("body", "detail", "loose", "lead", "crossing")
PRIOR_WEIGHTS = np.array([1.0, 0.8, 0.4, 0.5, 0.18], np.float32)


@dataclass(frozen=True, eq=False)
class Template:
    """Template coordinates are pixels of `ink`, counted from its centre, which is the centre of the symbol.

    `ink` is the example with MARGIN_PX of its surroundings; `half` is half the symbol's width and height in it, and
    `zoom` its pixels for one of the example's page. `contour` is (n, 4), with a kind and a weight for each point.
    `overruns` is (m, 4): where a straight stroke would be if it went on past its end.
    `source` is the cleaned example at its page's resolution, with `centre` the symbol's centre in it and
    `pen_px` the width of its thinner lines. Where hatching or wires cross it, `stripped` is `source` without them.
    The symbol looks the same in `turns` positions of a whole turn, and may be its own mirror image.
    """

    ink: Ink
    half: tuple[float, float]
    zoom: float
    contour: Floats
    kinds: NDArray[np.intp]
    weights: Floats
    overruns: Floats
    source: Ink
    centre: tuple[float, float]
    pen_px: float
    stripped: Ink | None
    turns: int
    is_own_mirror: bool

    @property
    def size_px(self) -> float:
        """The symbol's size on the example's page."""
        return symbol_size(*self.half) * 2 / self.zoom

    @property
    def slimness(self) -> float:
        """0 for a square symbol, rising to 1 for one at least twice as long as wide."""
        return min(1.0, max(self.half) / min(self.half) - 1)

    @cached_property
    def nearest_kinds(self) -> NDArray[np.intp]:
        """For each pixel of `ink`, the kind of the nearest contour point."""
        x, y = np.rint(self.contour[:, :2] + np.floor_divide(self.ink.shape[::-1], 2)).astype(int).T
        away = np.ones_like(self.ink)
        away[y, x] = 0
        nearest = cv2.distanceTransformWithLabels(away, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1].astype(
            np.intp
        )
        kinds = np.zeros(nearest.max() + 1, np.intp)
        kinds[nearest[y, x]] = self.kinds
        return kinds[nearest]

    @property
    def inked_places(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The (n,) rows and columns of `source` just within the stroke at each contour point."""
        places = self.contour[:, :2] / self.zoom + self.contour[:, 2:] + self.centre
        x, y = np.clip(places.astype(int), 0, np.subtract(self.source.shape[::-1], 1)).T
        return y, x

    @cached_property
    def lettering(self) -> Ink:
        """`ink` with only its loose pieces within the box, which may be letters."""
        lettering, inner = np.zeros_like(self.ink), np.s_[MARGIN_PX - 1 : 1 - MARGIN_PX, MARGIN_PX - 1 : 1 - MARGIN_PX]
        lettering[inner] = (self.ink * (self.nearest_kinds == LOOSE))[inner]
        return lettering

    def frames(self, poses: Poses) -> NDArray[np.float64]:
        """Return (n, 2, 3) maps from the pixels of `ink` to the page, in each pose."""
        to_page = matrices(poses)
        to_page[:, :, 2] -= to_page[:, :, :2] @ np.floor_divide(self.ink.shape[::-1], 2)
        return to_page

    @cached_property
    def scattered(self) -> NDArray[np.intp]:
        """The rows of `contour`, ordered so that any first few are spread all over it."""
        return scattered(len(self.contour))


def scattered(count: int) -> NDArray[np.intp]:
    """So many rows, ordered so that any first few are spread evenly over them all."""
    return np.argsort(np.arange(count) * 0.6180339887 % 1)


def grid_shape(template: Template, step_px: int) -> tuple[int, int]:
    height, width = template.ink.shape
    return -(-height // step_px), -(-width // step_px)


def beyond_box(template: Template) -> NDArray[np.bool_]:
    """Return (height, width): the pixels of its ink that are clear of the symbol's box."""
    beyond, rim = np.ones(template.ink.shape, bool), MARGIN_PX - 2
    beyond[rim:-rim, rim:-rim] = False
    return beyond


def symbol_size(width: float, height: float) -> float:
    """Between the two sides and nearer the longer, so that a slim symbol keeps some thickness at a standard size."""
    long = max(width, height)
    return float((long**2 * max(min(width, height), long / SLIMMEST)) ** (1 / 3))


def source_reach(box: Box) -> int:
    """How many pixels round its box a template's source keeps."""
    return int(SURROUNDINGS * symbol_size(box[2] - box[0], box[3] - box[1])) + MARGIN_PX


def make_template(ink: Ink, box: Box, most_zoom: float = MAX_ZOOM) -> tuple[Template, tuple[float, float]] | None:
    """Return the template of a box in pixels and its centre on the page, or None if it holds no contour."""
    reach = source_reach(box)
    left, top = max(0, round(box[0]) - reach), max(0, round(box[1]) - reach)
    source = ink[top : round(box[3]) + reach, left : round(box[2]) + reach].copy()
    inside = np.s_[
        max(0, round(box[1]) - top) : round(box[3]) - top, max(0, round(box[0]) - left) : round(box[2]) - left
    ]
    if not source[inside].size or source[inside].max() < INKED / 2:
        return None
    inked = min(INKED, int(source[inside].max()) // 2)
    _drop_neighbours(source, inside, inked)
    template = _template_of(source, inside, inked, most_zoom)
    if template and (tight := _without_wires(template, inside)):
        template = _template_of(source, tight, inked, most_zoom) or template
    return (template, (left + template.centre[0], top + template.centre[1])) if template else None


def _without_wires(template: Template, inside: tuple[slice, slice]) -> tuple[slice, slice] | None:
    """A tighter box in the source, where the given one is mostly wires."""
    own = template.contour[template.kinds < LEAD, :2] / template.zoom + template.centre
    if not STRIP_OWN < len(own) / len(template.contour) < 1 - TRIMMED_WIRES:
        return None
    margin = 1 + TRIM_MARGIN * symbol_size(*np.ptp(own, axis=0) + 1)
    (x0, y0), (x1, y1) = np.rint([own.min(axis=0) - margin, own.max(axis=0) + margin]).astype(int).tolist()
    rows, columns = inside
    return np.s_[max(y0, rows.start) : min(y1, rows.stop), max(x0, columns.start) : min(x1, columns.stop)]


def _template_of(source: Ink, inside: tuple[slice, slice], inked: int, most_zoom: float) -> Template | None:
    x, y, width, height = cv2.boundingRect((source[inside] >= inked).astype(np.uint8))
    centre = (inside[1].start + x + width / 2, inside[0].start + y + height / 2)
    pyramid = Pyramid(source)
    zoom = _zoom(pyramid, centre, width, height, most_zoom)
    half = (width * zoom / 2, height * zoom / 2)
    picture = resample(pyramid, centre, half, zoom, MARGIN_PX)
    contour = trace(picture)
    middle = np.array([picture.shape[1] - 1, picture.shape[0] - 1, 0, 0], np.float32) / 2
    own = np.asarray((np.abs(contour - middle)[:, :2] <= np.add(half, 1)).all(axis=1))
    if own.sum() < LEAST_POINTS:
        return None
    ends = line_ends(point_map(contour, *picture.shape), contour)[own]
    exits = (np.abs(ends - middle[:2]) > np.add(half, EXIT_PX)).any(axis=2).sum(axis=1)
    lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
    on_source = ((contour - middle)[own, :2] + 0.5 * contour[own, 2:]) / zoom + centre
    kinds = _kinds(_extents(source, on_source, inked) * zoom, exits, lengths, 2 * symbol_size(*half))
    kinds[_between_leads(contour[own], kinds)] = CROSSING
    weights = PRIOR_WEIGHTS[kinds] * _spacing(contour[own]) * _openness(picture, contour[own])
    overruns = _overruns(contour, own, ends, lengths, picture.shape) - middle
    return Template(
        picture,
        half,
        zoom,
        contour[own] - middle,
        kinds,
        weights / weights.sum(),
        overruns,
        source,
        centre,
        _pen(source, inside),
        _stripped(source, on_source, kinds),
        *_symmetry(contour[own], weights / weights.sum(), picture.shape),
    )


def resample(pyramid: Pyramid, centre: tuple[float, float], half: tuple[float, float], zoom: float, margin: int) -> Ink:
    """Return the ink round `centre` at a zoom; `half` and `margin` are in the result's pixels."""
    width, height = (2 * (int(side) + margin) + 1 for side in half)
    to_page = np.array([[1, 0, centre[0] * zoom - width // 2], [0, 1, centre[1] * zoom - height // 2]]) / zoom
    return pyramid.sample(to_page, width, height)


def _drop_neighbours(source: Ink, inside: tuple[slice, slice], inked: int) -> None:
    """Rub out small pieces of ink that lie mostly outside the box or only reach into its rim."""
    count, labels = cv2.connectedComponents((source >= inked).astype(np.uint8))
    height, width = labels[inside].shape
    core = labels[inside][height // 4 : height - height // 4, width // 4 : width - width // 4]
    total, boxed, central = (np.bincount(part.ravel(), minlength=count) for part in (labels, labels[inside], core))
    foreign = (boxed < NEIGHBOUR_BOXED * total) & (central == 0) & (boxed < NEIGHBOUR_SIZE * boxed[1:].max())
    foreign[0] = False
    near = cv2.dilate(foreign[labels].astype(np.uint8), np.ones((3, 3), np.uint8))
    source[(near > 0) & (foreign[labels] | (labels == 0))] = 0


def _zoom(pyramid: Pyramid, centre: tuple[float, float], width: int, height: int, most_zoom: float) -> float:
    """The least zoom that keeps most of the contour. Lines that merge lose some of its length."""
    zooms = [size / symbol_size(width, height) for size in (STANDARD_PX, *FINER_PX)]
    zooms = [min(zoom, max(min(zooms[0], most_zoom), 1)) for zoom in zooms]
    lengths = [len(trace(resample(pyramid, centre, (width * z / 2, height * z / 2), z, 3))) / z for z in zooms]
    return next(zoom for zoom, length in zip(zooms, lengths, strict=True) if length >= KEPT_CONTOUR * max(lengths))


def _solid(source: Ink, inked: int) -> Ink:
    """1 where a stroke is, pale or dark, without the haze that joins it to a close neighbour."""
    return ((source >= inked) & (source >= HAZE * cv2.dilate(source, np.ones((3, 3), np.uint8)))).astype(np.uint8)


def _pen(source: Ink, inside: tuple[slice, slice]) -> float:
    """Walk across each stroke from its contour, adding up the ink until paper comes again."""
    ink = np.pad(source[inside], 14)
    contour = trace(ink)
    across = contour[:, None, :2] + PEN_WALK_PX[:, None] * contour[:, None, 2:]
    tones = ink[tuple(np.rint(across[..., ::-1]).astype(int).transpose(2, 0, 1))].astype(np.float32)
    peak = tones[:, PEN_WALK_PX <= 2].max(axis=1, keepdims=True) + 1
    ended = np.cumsum((tones < PEN_EDGE * peak) & (PEN_WALK_PX > 1), axis=1) > 1
    return float(np.percentile((tones * ~ended / peak).sum(axis=1) / 2, PEN_PERCENTILE)) if len(contour) else 1.0


def _extents(source: Ink, places: NDArray[np.float64], inked: int) -> NDArray[np.intp]:
    """The longer side of the connected piece of ink nearest to each of (n, 2) places."""
    solid = _solid(source, inked)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(solid)
    _, nearest = cv2.distanceTransformWithLabels(1 - solid, cv2.DIST_L2, 3)
    labels, nearest = labels.astype(np.int32, copy=False), nearest.astype(np.int32, copy=False)
    extents = np.zeros(nearest.max() + 1, np.intp)
    extents[nearest[solid > 0]] = boxes[labels[solid > 0], 2:4].max(axis=1)
    x, y = np.clip(places.astype(int), 0, np.array(source.shape[::-1]) - 1).T
    return extents[nearest[y, x]]


def _kinds(extent: Floats, exits: NDArray[np.intp], lengths: Floats, size: float) -> NDArray[np.intp]:
    kinds = np.where(lengths > BODY_LENGTH * size, BODY, DETAIL)
    kinds[extent < LOOSE_EXTENT * min(size, extent.max())] = LOOSE
    long = lengths > LEAD_PX
    kinds[long & (exits == 1)] = LEAD
    kinds[long & (exits == 2)] = CROSSING
    return kinds


def _between_leads(points: Floats, kinds: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Return (n,): the points on the edge of a line that enters on one side and leaves on the other, as a pipe does."""
    leads = points[kinds >= LEAD][::2]
    apart, normals = leads[:, :2] - points[:, None, :2], leads[:, 2:]
    in_line = (points[:, 2:] @ normals.T > IN_LINE) & (np.abs(np.vecdot(apart, normals)) < 1)
    along = np.vecdot(apart, normals[:, ::-1] * (1, -1))
    return (in_line & (along > 0)).any(axis=1) & (in_line & (along < 0)).any(axis=1) & (kinds < LOOSE)


def _spacing(points: Floats) -> Floats:
    """The length of contour that each point stands for; on a diagonal they lie further apart."""
    return 1 / np.abs(points[:, 2:]).max(axis=1)


def _symmetry(contour: Floats, weights: Floats, shape: tuple[int, ...]) -> tuple[int, bool]:
    """Poses that a symbol's symmetry repeats need not be searched."""
    side = max(shape)
    centred = contour - np.array([*(weights @ contour[:, :2]), 0, 0], np.float32)
    placed = centred + np.array([side // 2, side // 2, 0, 0], np.float32)
    entries, work = point_map(placed, side, side), scratch(len(contour))

    def fits(hand: int, angle: float) -> bool:
        probes, pose = as_probes(centred * np.array([hand, 1, hand, 1], np.float32), weights), np.zeros(COLUMNS)
        pose[[X, Y, ANGLE, SCALE]] = side // 2, side // 2, angle, 1
        step(probes, pose, entries, placed, 2, 2.0, 1.0, work)
        return bool(coverage(probes, pose, entries, placed, SYMMETRY_TOLERANCE_PX) > SYMMETRIC)

    turns = 4 if fits(1, np.pi / 2) else 2 if fits(1, np.pi) else 1
    return turns, any(fits(-1, quarter * np.pi / 2) for quarter in range(4))


def is_crossed(kinds: NDArray[np.intp]) -> bool:
    """Whether so much of a contour with these (n,) kinds is plainly foreign that a clean copy would fit it poorly."""
    return bool(np.mean(kinds == CROSSING) >= STRIP_CROSSING or np.mean(kinds >= LEAD) >= STRIP_WIRED)


def _stripped(source: Ink, places: NDArray[np.float64], kinds: NDArray[np.intp]) -> Ink | None:
    """Keep only the ink whose nearest contour point, of those at (n, 2) `places`, stays inside the box."""
    if np.mean(kinds < LEAD) < STRIP_OWN:
        return None
    pixels = np.clip(places, 0, np.array(source.shape[::-1]) - 1).astype(np.int32)
    (x, y), hull = pixels.T, np.zeros_like(source)
    cv2.fillConvexPoly(hull, cv2.convexHull(pixels[kinds < LEAD]), 1)
    # A heavy pipe's edge ends where it meets the symbol's strokes, so it passes for two leads within the hull.
    if not is_crossed(kinds) and np.mean((kinds >= LEAD) & (hull[y, x] > 0)) < STRIP_CROSSING:
        return None
    distances = []
    for chosen in (kinds < LEAD, kinds >= LEAD):
        away = np.ones_like(source)
        away[y[chosen], x[chosen]] = 0
        distances.append(cv2.distanceTransform(away, cv2.DIST_L2, 3))
    return source * (distances[0] <= distances[1]) * (distances[0] < STRIP_REACH * max(source.shape))


def _openness(picture: Ink, points: Floats) -> Floats:
    """Less for points that face a narrow gap, which a heavier pen or a smaller size would close."""
    steps = np.array(GAP_STEPS_PX, np.float32)[:, None, None]
    x, y = np.rint(points[:, :2] + steps * points[:, 2:]).astype(int).transpose(2, 0, 1)
    inside, *across = picture[y, x]
    return np.where(np.maximum(*across) > GAP_TONE * inside, GAP_WEIGHT, 1).astype(np.float32)


def _overruns(contour: Floats, own: NDArray[np.bool_], ends: Floats, lengths: Floats, shape: tuple[int, ...]) -> Floats:
    normals, ends = contour[own][lengths > OVERRUN_LINE_PX, 2:], ends[lengths > OVERRUN_LINE_PX]
    along = (ends[:, 1] - ends[:, 0]) / lengths[lengths > OVERRUN_LINE_PX, None]
    ways = along[:, None, None] * np.array([-OVERRUN_STEPS_PX, OVERRUN_STEPS_PX])[..., None]
    points = np.concatenate([ends[:, :, None] + ways, np.broadcast_to(normals[:, None, None], ways.shape)], axis=3)
    points = points[np.abs((along * normals).sum(axis=1)) < OVERRUN_BEND].reshape(-1, 4)
    points = points[np.unique(np.rint(points / (2, 2, 1, 1)) @ (1, 4096, 2**24, 2**26), return_index=True)[1]]
    points = points[((points[:, :2] > 4) & (points[:, :2] < (shape[1] - 5, shape[0] - 5))).all(axis=1)]
    return points[~partnered(point_map(contour, *shape), points)]


def is_bare_outline(template: Template) -> bool:
    """Whether it is one convex shape with nothing inside, such as a circle, a square or a dot."""
    points = np.ascontiguousarray(template.contour[:, :2], np.float32)
    hull = cv2.convexHull(points)
    depths = np.array([cv2.pointPolygonTest(hull, point, True) for point in points.tolist()])
    return bool((depths < template.pen_px * template.zoom + 2) @ template.weights > ON_HULL)
