"""Symbols made ready to search for. They hold only arrays and numbers, so they can be sent to other processes."""

import math
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Sizes, Stroke
from scip_spot.spotting.contours import Ink
from scip_spot.spotting.masks import Masks, make_masks
from scip_spot.spotting.templates import Template, make_template
from scip_spot.spotting.trials import Precedent

TRUSTED_SIZES = (0.5, 2.0)
UNTRUSTED_SIZES = (0.25, 4.0)
STEPS_AN_OCTAVE = 4
SMALLEST_PX = 8
TINY_PX = 17  # a smaller example is searched on the page enlarged
MM_AN_INCH = 25.4
GLANCE_STEP_PX = 32


@dataclass(frozen=True, eq=False)
class Pattern:
    """One example, prepared. `home` identifies its page by content and `place` is its centre there, in pixels.

    If it is `sized`, its true size was given, and `dpi` is the resolution at which it would have that size.
    If it is `in_legend`, what lies at its place is only a picture of the symbol.
    """

    template: Template
    masks: Masks
    boxed: bool
    file: str
    dpi: float | None
    home: int
    place: tuple[float, float]
    sized: bool = False
    in_legend: bool = False
    precedent: Precedent | None = None

    def unit_scale(self, page: Page) -> float:
        """Page pixels for a template pixel, where a match is as large as the example."""
        return (page.dpi / self.dpi if page.dpi and self.dpi else 1) / self.template.zoom

    def is_trusted(self, page: Page) -> bool:
        if page.dpi and self.dpi:
            return self.boxed or self.sized
        return self.boxed and (page.file == self.file or _glance(page) == self.home >> 32)

    def sizes(self, page: Page, asked: Sizes | None) -> Sizes:
        """The least and greatest size to search, as multiples of the example."""
        return asked or (TRUSTED_SIZES if self.is_trusted(page) else UNTRUSTED_SIZES)

    def size_px(self, page: Page) -> float:
        """The size on the page of a match as large as the example."""
        return self.template.size_px * self.template.zoom * self.unit_scale(page)

    def is_searchable(self, page: Page, size: float) -> bool:
        return SMALLEST_PX <= self.size_px(page) * size <= 2 * max(page.ink.shape)

    def finest_level(self, page: Page) -> int:
        return -1 if self.size_px(page) < TINY_PX else 0

    def radius_px(self, page: Page) -> float:
        """How far the strokes of a match as large as the example spread. Turning it or a stray wire changes little."""
        points, weights = self.template.contour[:, :2], self.template.weights
        return math.sqrt(weights @ ((points - weights @ points) ** 2).sum(axis=1)) * self.unit_scale(page)


@dataclass(frozen=True, eq=False)
class Symbol:
    """All the examples of one name, or one nameless look-alike."""

    name: str
    patterns: tuple[Pattern, ...]

    def example_sizes(self, page: Page) -> list[float]:
        """Each example's size as a multiple of the symbol's, which is that of the first boxed or sized example."""
        yardstick = next((pattern for pattern in self.patterns if pattern.boxed or pattern.sized), self.patterns[0])
        return [pattern.radius_px(page) / yardstick.radius_px(page) for pattern in self.patterns]


def fingerprint(page: Page) -> int:
    return zlib.crc32(np.ascontiguousarray(page.ink).data) | _glance(page) << 32


def home_among(page: Page, patterns: Iterable[Pattern]) -> int:
    """The page's fingerprint, or -1 where a glance shows that it is the home of none of the patterns."""
    return fingerprint(page) if _glance(page) in {pattern.home >> 32 for pattern in patterns} else -1


def _glance(page: Page) -> int:
    return zlib.crc32(page.ink[::GLANCE_STEP_PX].tobytes()) | page.ink.shape[1] << 32


def box_px(example: Example, page: Page) -> Box:
    """The part of the example's box that is on the page, which must be most of it."""
    height, width = page.ink.shape
    per_x, per_y = page.px_per_unit
    x0, y0, x1, y1 = example.box or (0, 0, width / per_x, height / per_y)
    box = (max(0, x0 * per_x), max(0, y0 * per_y), min(width, x1 * per_x), min(height, y1 * per_y))
    if not (
        box[0] < box[2]
        and box[1] < box[3]
        and (box[2] - box[0]) * (box[3] - box[1]) > 0.5 * (x1 - x0) * (y1 - y0) * per_x * per_y
    ):
        size = f"{width / per_x:.0f} × {height / per_y:.0f}"
        whose, where = _wording(example, page)
        raise UsageError(f"The box of {whose} is off {where}, which is {size}; give x0,y0,x1,y1 from its top left.")
    return box


def make_pattern(example: Example, page: Page, home: int) -> Pattern:
    made = make_template(_rubbed_out(page, example.erased), box_px(example, page))
    if made is None:
        whose, where = _wording(example, page)
        raise UsageError(f"The example of {whose} on {where} is blank or a mere speck; box a whole symbol.")
    template, place = made
    dpi = 2 * max(template.half) / template.zoom * MM_AN_INCH / example.size_mm if example.size_mm else page.dpi
    boxed, sized = example.box is not None and example.to_scale, example.size_mm is not None
    in_legend = example.box is not None and not example.to_scale
    return Pattern(template, make_masks(template), boxed, page.file, dpi, home, place, sized, in_legend)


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


def size_steps(least: float, greatest: float) -> list[float]:
    """Sizes to describe the example at. Fitting bridges half a step, and the example's own size is exactly a step."""
    low, high = (round(math.log2(size) * STEPS_AN_OCTAVE) for size in (least, greatest))
    return [2 ** (step / STEPS_AN_OCTAVE) for step in range(low, high + 1)]
