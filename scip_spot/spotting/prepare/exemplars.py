"""Symbols made ready to search for. They hold only arrays and numbers, so they can be sent to other processes."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Point
from scip_spot.spotting.geometry.contours import Ink, trace
from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE, Poses, X, Y
from scip_spot.spotting.geometry.magnifying import (
    finest_level,
    is_among_hairlines,
    is_vector,
    magnified_ink,
    magnified_tones,
    without_chinks,
)
from scip_spot.spotting.geometry.pyramid import LEVEL_SIZE_PX, Pyramid, level_for
from scip_spot.spotting.geometry.separations import ALL_INK, SOLID_INK, Separation, separation_of
from scip_spot.spotting.observations import References
from scip_spot.spotting.prepare.close_ups import CloseUp, close_ups, thinnest_line
from scip_spot.spotting.prepare.hatching import without_hatching
from scip_spot.spotting.prepare.masks import Masks, make_masks
from scip_spot.spotting.prepare.paths import Paths, paths_of
from scip_spot.spotting.prepare.templates import (
    MAGNIFIED_ZOOM,
    MAX_ZOOM,
    Template,
    make_template,
    resample,
    source_reach,
    symbol_size,
)

MM_AN_INCH = 25.4
SPARSE_STEP_PX = 32  # between the rows of a quick hash
OTHER_DETAIL = 1.18  # times as much contour, or as little, for an example that is not tiny to be magnified
SOLID_SHARE = 0.95  # of an example's contour
MESH_CONTOUR = 0.92  # A mesh keeps less than this share of its contour when its chinks are closed.
LEAST_ON_PAGE = 0.5  # of a box's area


@dataclass(frozen=True, eq=False)
class Exemplar:
    """One example, prepared. `home` is its page's fingerprint, and `place` its centre there, in pixels.

    Its template is made of its `separation`, drawn `fineness` times finer than that page. `dpi` is the resolution of
    the template's source, or if the example is `sized`, that at which it would have its given size. `box` is in that
    source's pixels. `close_up` is what a close look at it shows. One from a vector page has `paths`.
    """

    template: Template
    masks: Masks
    separation: Separation
    close_up: CloseUp
    box: Box
    fineness: int
    boxed: bool
    to_scale: bool
    sized: bool
    file: str
    dpi: float | None
    home: int
    place: tuple[float, float]
    paths: Paths | None = None
    references: References | None = None

    @property
    def is_occurrence(self) -> bool:
        """Whether it was boxed on a drawing, and so is itself a match and has the symbol's size."""
        return self.boxed and self.to_scale

    @cached_property
    def solid_pen_px(self) -> float:
        """The width of its thinner strokes in template pixels, or 0 unless nearly all are solid black."""
        template = self.template
        solid = SOLID_INK.of(template.source, None)[template.inked_places]
        is_solid = template.weights @ (solid > 0) > SOLID_SHARE and not self.separation.hue
        return bool(is_solid) * template.pen_px * template.zoom

    @cached_property
    def is_mesh(self) -> bool:
        """Whether some of its contour lies in chinks that show only when it is magnified."""
        template = self.template
        if self.fineness == 1:
            return False
        fine, coarse = (
            len(trace(resample(Pyramid(ink), template.centre, template.half, template.zoom, 3)))
            for ink in (template.source, without_chinks(template.source, self.fineness))
        )
        return coarse < MESH_CONTOUR * fine

    def unit_scale(self, page: Page) -> float:
        """Page pixels for a template pixel, where a match is as large as the example."""
        return (page.dpi / self.dpi if page.dpi and self.dpi else 1 / self.fineness) / self.template.zoom

    def is_trusted(self, page: Page) -> bool:
        """Whether its size can be expected on this page."""
        if page.dpi and self.dpi:
            return self.is_occurrence or self.sized
        return self.is_occurrence and (page.file == self.file or _sparse_hash(page) == self.home >> 32)

    def radius_px(self, page: Page) -> float:
        """How far the strokes of a match as large as the example spread. Turning it or a stray wire changes little."""
        points, weights = self.template.contour[:, :2], self.template.weights
        return math.sqrt(weights @ ((points - weights @ points) ** 2).sum(axis=1)) * self.unit_scale(page)


@dataclass(frozen=True, eq=False)
class Symbol:
    """All the examples of one name, or one nameless look-alike."""

    name: str
    exemplars: tuple[Exemplar, ...]


def fingerprint(page: Page) -> int:
    return zlib.crc32(np.ascontiguousarray(page.ink).data) | _sparse_hash(page) << 32


def home_among(page: Page, exemplars: Iterable[Exemplar]) -> int:
    """The page's fingerprint, or -1 where a quick hash shows that it is the home of none of the exemplars."""
    return page.once(fingerprint) if _sparse_hash(page) in {exemplar.home >> 32 for exemplar in exemplars} else -1


def _sparse_hash(page: Page) -> int:
    return zlib.crc32(page.ink[::SPARSE_STEP_PX].tobytes()) | page.ink.shape[1] << 32


def box_px(example: Example, page: Page) -> Box:
    """The part of the example's box that is on the page, which must be most of it."""
    height, width = page.ink.shape
    per_x, per_y = page.px_per_unit
    x0, y0, x1, y1 = example.box or (0, 0, width / per_x, height / per_y)
    box = (max(0, x0 * per_x), max(0, y0 * per_y), min(width, x1 * per_x), min(height, y1 * per_y))
    if not (
        box[0] < box[2]
        and box[1] < box[3]
        and (box[2] - box[0]) * (box[3] - box[1]) > LEAST_ON_PAGE * (x1 - x0) * (y1 - y0) * per_x * per_y
    ):
        size = f"{width / per_x:.0f} × {height / per_y:.0f}"
        whose, where = _wording(example, page)
        raise UsageError(f"The box of {whose} is off {where}, which is {size}; give x0,y0,x1,y1 from its top left.")
    return box


def make_exemplar(example: Example, page: Page, home: int, pen: Separation | None = None) -> Exemplar:
    """The example's own `pen` is picked out, unless the page holds just that already. A small one is magnified."""
    box = box_px(example, page)
    made = _cut_out(example, page, box, 1, pen)
    size_px = made[0].size_px if made else symbol_size(box[2] - box[0], box[3] - box[1])
    fineness = (
        2 ** -min(level_for(size_px, finest_level(page)), max(-1, finest_level(page)))
        if size_px < 2 * LEVEL_SIZE_PX
        else 1
    )
    if fineness > 1:
        fine = _cut_out(example, page, box, fineness, pen)
        gain = _length_px(fine[0]) / fineness / _length_px(made[0]) if made and fine else math.inf
        if size_px >= LEVEL_SIZE_PX and 1 / OTHER_DETAIL < gain < OTHER_DETAIL:
            fineness = 1
        else:
            made = fine
    if made is None:
        whose, where = _wording(example, page)
        raise UsageError(f"The example of {whose} on {where} is blank or a mere speck; box a whole symbol.")
    template, place, separation, source_box = made
    dpi = page.dpi and page.dpi * fineness
    if example.size_mm:
        dpi = 2 * max(template.half) / template.zoom * MM_AN_INCH / example.size_mm
    masks, close_up, paths = examined(page, template, own_pose(template, place, fineness), separation, fineness)
    boxed, sized = example.box is not None, example.size_mm is not None
    drawn = template, masks, separation, close_up, source_box, fineness
    return Exemplar(*drawn, boxed, example.to_scale, sized, page.file, dpi, home, place, paths)


def own_pose(template: Template, place: Point, fineness: int) -> Poses:
    """Return (1, COLUMNS): where a template lies on the page that it was cut from."""
    pose = np.zeros((1, COLUMNS))
    pose[0, [X, Y, SCALE]] = *place, 1 / template.zoom / fineness
    return pose


def examined(
    page: Page, template: Template, pose: Poses, separation: Separation, fineness: int
) -> tuple[Masks, CloseUp, Paths | None]:
    """Of a template that was cut from the page at this (1, COLUMNS) pose."""
    masks, line_px = make_masks(template), thinnest_line(separation, fineness > 1)
    unit_scale = 1 / template.zoom / fineness
    (close_up,) = close_ups(page, template, pose, template.ink[None], Pyramid(page.ink), line_px, unit_scale)
    return masks, close_up, paths_of(page, template, masks, pose)


def template_in(ink: Ink, box: Box, separation: Separation) -> tuple[Template, Point, Box] | None:
    """The template of a box in the (height, width) ink of a separation, its centre there, and the box in its source."""
    if not (made := make_template(ink, box, MAX_ZOOM if separation.widened else MAGNIFIED_ZOOM)):
        return None
    (template, (x, y)), (x0, y0, x1, y1) = made, box
    dx, dy = round(x - template.centre[0]), round(y - template.centre[1])
    return template, (x, y), (x0 - dx, y0 - dy, x1 - dx, y1 - dy)


def _length_px(template: Template) -> float:
    return len(template.contour) / template.zoom


def _cut_out(
    example: Example, page: Page, box: Box, fineness: int, pen: Separation | None
) -> tuple[Template, Point, Separation, Box] | None:
    """The template of a box in pixels, its centre on the page, its separation, and the box in its source."""
    reach, (height, width) = source_reach(box) + 1, page.ink.shape
    left, top = max(0, round(box[0]) - reach), max(0, round(box[1]) - reach)
    right, bottom = min(width, round(box[2]) + reach), min(height, round(box[3]) + reach)
    ink = page.ink[top:bottom, left:right].copy()
    hues = np.zeros_like(ink) if page.hues is None else page.hues[top:bottom, left:right]
    widened = True
    if fineness > 1:
        (fine, _), (ink, hues) = (
            magnified_ink(page, fineness, (left, top, right, bottom), wide) for wide in (False, True)
        )
        raw = magnified_tones(page, fineness, (left, top, right, bottom))[0]
        own = np.s_[
            round((box[1] - top) * fineness) : round((box[3] - top) * fineness),
            round((box[0] - left) * fineness) : round((box[2] - left) * fineness),
        ]
        widened = not (ink[own].size and is_among_hairlines(raw, ink, own))
        ink = ink if widened else fine
    ink = without_hatching(page, box, ink, (left, top), fineness)
    for radius, path in example.erased:
        # The first point comes twice, so that a single click draws a dot.
        points = np.clip((np.multiply([path[0], *path], page.px_per_unit) - (left, top)) * fineness, -(2**24), 2**24)
        width_px = 2 * radius * max(page.px_per_unit) * fineness
        cv2.polylines(ink, [points.astype(np.int32)], False, 0, round(min(max(width_px, 1), 2**14)))
    # The nudge keeps a side that lies on half a pixel rounding the same way after the shift.
    x0, y0, x1, y1 = (
        (side + 1e-6 * (round(side) - side) - at) * fineness for side, at in zip(box, (left, top) * 2, strict=True)
    )
    inside = np.s_[round(y0) : round(y1), round(x0) : round(x1)]
    separation = (
        ALL_INK if pen or not ink[inside].size else separation_of(ink, hues, inside, widened and is_vector(page))
    )
    # Only a box shows that the drafter chose grey. A whole file may just be pale.
    separation = pen or separation._replace(widened=widened, ceiling=separation.ceiling * (example.box is not None))
    if not (made := template_in(ink if pen else separation.of(ink, hues), (x0, y0, x1, y1), separation)):
        return None
    template, (x, y), source_box = made
    return template, (left + x / fineness, top + y / fineness), separation, source_box


def _wording(example: Example, page: Page) -> tuple[str, str]:
    return f"'{example.name}'" if example.name else "a look-alike", f"page {page.number} of {page.file}"
