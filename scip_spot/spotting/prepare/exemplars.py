"""Symbols made ready to search for. They hold only arrays and numbers, so they can be sent to other processes."""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Stroke
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.observations import References
from scip_spot.spotting.prepare.masks import Masks, make_masks
from scip_spot.spotting.prepare.templates import Template, make_template

MM_AN_INCH = 25.4
SPARSE_STEP_PX = 32  # between the rows of a quick hash
LEAST_ON_PAGE = 0.5  # of a box's area


@dataclass(frozen=True, eq=False)
class Exemplar:
    """One example, prepared. `home` is its page's fingerprint, and `place` its centre there, in pixels.

    If it is `sized`, its true size was given, and `dpi` is the resolution at which it would have that size.
    """

    template: Template
    masks: Masks
    boxed: bool
    to_scale: bool
    sized: bool
    file: str
    dpi: float | None
    home: int
    place: tuple[float, float]
    references: References | None = None

    @property
    def is_occurrence(self) -> bool:
        """Whether it was boxed on a drawing, and so is itself a match and has the symbol's size."""
        return self.boxed and self.to_scale

    def unit_scale(self, page: Page) -> float:
        """Page pixels for a template pixel, where a match is as large as the example."""
        return (page.dpi / self.dpi if page.dpi and self.dpi else 1) / self.template.zoom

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
    return fingerprint(page) if _sparse_hash(page) in {exemplar.home >> 32 for exemplar in exemplars} else -1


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


def make_exemplar(example: Example, page: Page, home: int) -> Exemplar:
    made = make_template(_rubbed_out(page, example.erased), box_px(example, page))
    if made is None:
        whose, where = _wording(example, page)
        raise UsageError(f"The example of {whose} on {where} is blank or a mere speck; box a whole symbol.")
    template, place = made
    dpi = 2 * max(template.half) / template.zoom * MM_AN_INCH / example.size_mm if example.size_mm else page.dpi
    boxed, sized = example.box is not None, example.size_mm is not None
    return Exemplar(template, make_masks(template), boxed, example.to_scale, sized, page.file, dpi, home, place)


def _rubbed_out(page: Page, strokes: Sequence[Stroke]) -> Ink:
    """The page's ink, or a copy of it without what the strokes cover."""
    ink = page.ink.copy() if strokes else page.ink
    for radius, path in strokes:
        # The first point comes twice, so that a single click draws a dot.
        points = np.clip(np.multiply([path[0], *path], page.px_per_unit), -(2**24), 2**24).astype(np.int32)
        cv2.polylines(ink, [points], False, 0, round(min(max(2 * radius * max(page.px_per_unit), 1), 2**14)))
    return ink


def _wording(example: Example, page: Page) -> tuple[str, str]:
    return f"'{example.name}'" if example.name else "a look-alike", f"page {page.number} of {page.file}"
