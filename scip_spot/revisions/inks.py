"""What the ink of two aligned sheets says about a place, whatever the searches found there."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Text
from scip_spot.revisions.aligning import Overlay, Parts
from scip_spot.revisions.sketches import Ink
from scip_spot.revisions.warps import Floats, Warp

Mask = NDArray[np.bool_]
_LARGEST_PX = 160  # a larger symbol is looked at reduced
_CONTEXT_PX = 40
_NEAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
# Shares of the strokes' darkness: ink, ink enough on the other sheet, and a trace of it.
_INKED, _ENOUGH, _TRACE = 0.5, 0.3, 0.12


@dataclass(frozen=True)
class Patch:
    """The same place on both sheets. `inks` are the old and the new, (side, side), and `matrix` is (2, 3) from the new
    page's coordinates."""

    inks: tuple[Ink, Ink]
    matrix: Floats

    def area(self, *outlines: Floats) -> Mask:
        """The pixels in any of the outlines, each (n, 2) on the new page."""
        mask = np.zeros_like(self.inks[0])
        for outline in outlines:
            cv2.fillPoly(mask, [np.rint(Warp(self.matrix).forward(outline)).astype(np.int32)], 1)
        return cv2.dilate(mask, np.ones((3, 3), np.uint8)) > 0

    def draw(self, outline: Floats, example: Ink) -> Ink:
        """An example's picture as ink, (side, side), laid in an outline of four corners."""
        height, width = example.shape
        corners = np.array([(0.5, 0.5), (width - 1.5, 0.5), (width - 1.5, height - 1.5)], np.float32)
        pose = cv2.getAffineTransform(corners, Warp(self.matrix).forward(outline[:3]).astype(np.float32))
        thick = cv2.dilate(np.invert(example), np.ones((max(1, round(1 / Warp(pose).scale)),) * 2, np.uint8))
        return cv2.warpAffine(thick, pose, self.inks[0].shape)

    def strokes(self, outline: Floats, example: Ink | None, side: int) -> Mask:
        """The pixels along a symbol's own strokes, which leaves out what crosses it; failing that, its whole area."""
        if example is None or len(outline) != 4:
            return self.area(outline)
        levels = self.draw(outline, example)
        drawn = levels > levels.max() / 2
        inked = cv2.dilate(self.inks[side], _NEAR) > _ENOUGH * self.darkness(drawn, side)
        fits = drawn.any() and inked[drawn].mean() > 0.7
        return cv2.dilate(drawn.astype(np.uint8), _NEAR) > 0 if fits else self.area(outline)

    def lacking(self, mask: Mask, side: int, without_trace: bool = False, darkness: float = 0) -> float:
        """The share of one sheet's ink in the mask that the other lacks. `side` is 0 for the old and 1 for the new.

        Ink is judged against the mask's own strokes, or against `darkness` if that is more.
        """
        darkness = max(darkness, self.darkness(mask, side))
        own = mask & (self.inks[side] > _INKED * darkness)
        bare = cv2.dilate(self.inks[1 - side], _NEAR) < (_TRACE if without_trace else _ENOUGH) * darkness
        # Lone pixels are a scan's dirt.
        lacked = (own & bare).astype(np.uint8)
        together = cv2.boxFilter(lacked, -1, (5, 5), normalize=False) > 4
        return float(lacked[together].sum() / max(own.sum(), 1))

    def is_nearby(self, mask: Mask, side: int) -> bool:
        """Whether the other sheet has this ink after all, a little to one side."""
        darkness = self.darkness(mask, side)
        own = (mask & (self.inks[side] > _INKED * darkness)).astype(np.uint8)
        x, y, width, height = cv2.boundingRect(own)
        reach = min(max(width, height) // 3, x, y, len(own) - x - width, len(own) - y - height)
        if not own.any():
            return False
        other = cv2.dilate(self.inks[1 - side], np.ones((3, 3), np.uint8)) > _ENOUGH * darkness
        window = other[y - reach : y + height + reach, x - reach : x + width + reach].astype(np.uint8)
        return bool(cv2.matchTemplate(window, own[y : y + height, x : x + width], cv2.TM_CCORR).max() > 0.9 * own.sum())

    def is_exactly(self, drawn: Ink, side: int) -> bool:
        """Whether the sheet has these strokes, (side, side), and no others among them."""
        x, y, width, height = cv2.boundingRect(drawn)
        pictures = [ink[y : y + height, x : x + width] for ink in (drawn, self.inks[side])]
        ours, theirs = (ink / max(ink.max(), 1) for ink in pictures)
        pairs = ((ours, theirs), (theirs, ours))
        return not any(
            ((one > _INKED) & (cv2.dilate(other, np.ones((3, 3))) < _ENOUGH)).sum() > 2 for one, other in pairs
        )

    def darkness(self, mask: Mask, side: int) -> float:
        """The level of the strokes in the mask."""
        levels = self.inks[side][mask]
        return max(float(np.percentile(levels[levels > 24], 80)), 64) if levels.max(initial=0) > 24 else 255


class Inks:
    """Two pages and their overlay. Coordinates are the pages' own."""

    def __init__(self, old: Page, new: Page, overlay: Overlay) -> None:
        self._pages, self.overlay, self._parts = (old, new), overlay, Parts(overlay)
        self._zooms = np.array(overlay.old.px_per_unit), np.array(overlay.new.px_per_unit)

    def warp_at(self, outline: ArrayLike, side: int) -> Warp:
        """The warp that holds for an outline on the old (0) or the new (1) page."""
        return self._parts.at(np.mean(np.asarray(outline), axis=0) * self._zooms[side], bool(side))

    def forward(self, points: ArrayLike, warp: Warp) -> Floats:
        """Points of the old page, (n, 2), on the new."""
        return (warp.forward(np.asarray(points) * self._zooms[0] - 0.5) + 0.5) / self._zooms[1]

    def back(self, points: ArrayLike, warp: Warp) -> Floats:
        """Points of the new page, (n, 2), on the old."""
        return (warp.back(np.asarray(points) * self._zooms[1] - 0.5) + 0.5) / self._zooms[0]

    def texts(self, side: int) -> Sequence[Text]:
        return self._pages[side].texts

    def is_on_page(self, points: Floats, side: int) -> bool:
        page = self._pages[side]
        return bool(((points >= 0) & (points * page.px_per_unit <= page.ink.shape[::-1])).all())

    def is_cropped(self, side: int) -> bool:
        """Whether the drawing runs off the page."""
        ink = self._pages[side].ink
        return sum(int((edge > 128).sum()) for edge in (ink[0], ink[-1], ink[:, 0], ink[:, -1])) > 8

    def patch(self, outline: Floats, warp: Warp) -> Patch:
        """The ink around points on the new page, (n, 2), at the coarser page's resolution and lined up exactly."""
        old, new = self._pages
        low, high = outline.min(axis=0) * new.px_per_unit, outline.max(axis=0) * new.px_per_unit
        sketch_px = max(new.ink.shape) / max(self.overlay.new.shape)
        old_px = warp.scale * sketch_px * max(self.overlay.old.shape) / max(old.ink.shape)
        step = max(1, old_px, (high - low).max() / _LARGEST_PX)
        size_px, slack = round((high - low).max() / step), max(3, round(2 * sketch_px / step))
        half = size_px + _CONTEXT_PX + slack
        corners = np.array([(0, 0), (2 * half, 0), (0, 2 * half)], np.float32)
        placed = ((low + high) / 2 + (corners - half) * step) / new.px_per_unit
        after = _cut(new, corners, placed, size_px)
        before = _cut(old, corners, self.back(placed, warp), size_px)
        soft = [cv2.GaussianBlur(ink, (0, 0), 1.2) for ink in (before, after)]
        fits = cv2.matchTemplate(soft[0], soft[1][slack:-slack, slack:-slack], cv2.TM_CCORR_NORMED)
        # Along a bare wire every shift fits, and then the least is right.
        offsets = np.arange(-slack, slack + 1) / slack
        x, y = cv2.minMaxLoc(fits - 0.02 * np.hypot.outer(offsets, offsets).astype(np.float32))[3]
        before = np.roll(before, (slack - y, slack - x), axis=(0, 1))
        return Patch((before, after), cv2.getAffineTransform(placed.astype(np.float32), corners))


def _cut(page: Page, corners: NDArray[np.float32], placed: Floats, size_px: int) -> Ink:
    """The square whose three `corners` lie at `placed` on the page, less any fill that is wider than the symbol."""
    side, pixels = int(corners.max()) + 1, placed * page.px_per_unit - 0.5
    reach = np.vstack([pixels, pixels[1] + pixels[2] - pixels[0]])
    (x0, y0), (x1, y1) = np.maximum([reach.min(axis=0) - 4, reach.max(axis=0) + 5], 0).astype(int)
    part: Ink = page.ink[y0:y1, x0:x1]
    if not part.size:
        return np.zeros((side, side), np.uint8)
    matrix = cv2.getAffineTransform((pixels - (x0, y0)).astype(np.float32), corners)
    # Sampling would step over a thin line.
    if (step := round(1 / Warp(matrix).scale)) > 1:
        part = cv2.dilate(part, np.ones((step, step), np.uint8))
    ink = cv2.warpAffine(part, matrix, (side, side))
    return cv2.morphologyEx(ink, cv2.MORPH_TOPHAT, np.ones((size_px + 9 | 1,) * 2, np.uint8))
