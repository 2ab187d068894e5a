"""The ink round one match, cleared of all that is known not to be its lettering."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.ocr import Ink, Window
from scip_spot.drawings.page import MIN_LINE_PX, Page
from scip_spot.records import Box, Match, Point

# Lengths are in pixels of the surroundings, in which capitals are about 28 high.
TALLEST_PX = 64
INKED = 110
_ABOVE_PX, _BESIDE_PX = 170, 260
_RULE_PX = 72  # no stroke of a letter is so long
_THICKEST_RULE_PX = 9


class Look(NamedTuple):
    """A way to see the page: `zoom` times finer than its ink, with text that runs `turns` quarter turns clockwise
    set upright, and without ink paler than `floor` times the symbol's.
    """

    zoom: float
    turns: int = 0
    floor: float = 0.3


class Surroundings:
    """`inside` masks the match's outline. `whole` is the ink without other matches and live text, `ink` is also
    without the symbol, and `unruled` without long straight lines too.
    """

    def __init__(self, page: Page, match: Match, look: Look) -> None:
        self._look, self._scale = look, np.array(page.px_per_unit) * look.zoom
        reach = np.array((_ABOVE_PX, _BESIDE_PX) if look.turns % 2 else (_BESIDE_PX, _ABOVE_PX))
        low, high = np.reshape(match.box, (2, 2)) * self._scale
        self._corner, end = np.floor(low - reach).astype(int), np.ceil(high + reach).astype(int)
        self._size = end - self._corner
        self._seen = np.ascontiguousarray(np.rot90(_drawn(page, look.zoom, (*self._corner, *end)), look.turns))
        self.inside = self._filled([match.polygon])
        self.box = _window(self._to_pixels(match.polygon))
        self.whole = self.ink = self.unruled = self._seen

    @property
    def extent(self) -> Box:
        """In page coordinates."""
        return self.to_page((0, 0, *self._seen.shape[::-1]))

    def clear(self, others: Sequence[Sequence[Point]], live: Sequence[Sequence[Point]]) -> None:
        """Given the outlines of the other matches and of the live texts."""
        strength = max(float(np.percentile(self._seen[self.inside], 98)) if self.inside.any() else 0, 60)
        tones = (np.arange(256) / strength - self._look.floor) / (min(1, 3 * self._look.floor) - self._look.floor)
        ink = (255 * np.clip(tones, 0, 1)).astype(np.uint8)[self._seen] * ~self._filled(live)
        self.whole = _without_bodies(ink, self._filled(others) & ~self.inside, 0)
        size = max(self.box[2] - self.box[0], self.box[3] - self.box[1])
        self.ink = _without_bodies(self.whole, self.inside, 0.6 * size)
        self.unruled = np.minimum(self.ink, _without_rules(self.whole))

    def to_page(self, window: Sequence[float]) -> Box:
        points = np.reshape(window, (2, 2)).astype(float)
        for turn in range(self._look.turns, 0, -1):
            points = np.column_stack([self._size[(turn - 1) % 2] - points[:, 1], points[:, 0]])
        points = (points + self._corner) / self._scale
        return *points.min(axis=0).tolist(), *points.max(axis=0).tolist()

    def _to_pixels(self, outline: Sequence[Point]) -> NDArray[np.float64]:
        points = np.array(outline) * self._scale - self._corner
        for turn in range(self._look.turns):
            points = np.column_stack([points[:, 1], self._size[turn % 2] - points[:, 0]])
        return points

    def _filled(self, outlines: Sequence[Sequence[Point]]) -> NDArray[np.bool_]:
        mask = np.zeros(self._seen.shape, np.uint8)
        for outline in outlines:
            cv2.fillPoly(mask, [np.round(self._to_pixels(outline) - 0.5).astype(np.int32)], (1,))
        return mask > 0


def cut(ink: Ink, window: Window) -> Ink:
    x0, y0, x1, y1 = (max(0, side) for side in window)
    return ink[y0:y1, x0:x1]


def _window(points: NDArray[np.float64]) -> Window:
    (x0, y0), (x1, y1) = points.min(axis=0), points.max(axis=0)
    return round(x0), round(y0), round(x1), round(y1)


def _drawn(page: Page, zoom: float, window: Window) -> Ink:
    """Beyond the page there is paper."""
    x0, y0, x1, y1 = map(int, window)
    if page.magnifier and 1.2 < zoom <= page.magnifier.most_zoom:
        return page.magnifier.draw(zoom, (x0, y0, x1, y1), MIN_LINE_PX)[0]
    left, top, right, bottom = (round(side / zoom) for side in window)
    ink = np.zeros((max(1, bottom - top), max(1, right - left)), np.uint8)
    part = cut(page.ink, (left, top, right, bottom))
    ink[max(0, -top) :, max(0, -left) :][: len(part), : part.shape[1]] = part
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(ink, (x1 - x0, y1 - y0), interpolation=how), np.uint8)


def _without_bodies(ink: Ink, outlined: NDArray[np.bool_], least_px: float) -> Ink:
    """Rub out, within the outlines, the pieces of that size or more. A letter that an outline only clips is spared."""
    if not outlined.any():
        return ink
    count, pieces, stats, _ = cv2.connectedComponentsWithStats((ink > INKED).astype(np.uint8))
    share = np.bincount(pieces[outlined], minlength=count) / np.maximum(stats[:, 4], 1)
    size = stats[:, 2:4].max(axis=1)
    is_spared = (size < least_px) | ((share < 0.3) & (size < TALLEST_PX))
    is_spared[0] = False
    spared = cv2.dilate(is_spared[pieces].astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return ink * (spared | (cv2.dilate(outlined.astype(np.uint8), np.ones((5, 5), np.uint8)) == 0))


def _without_rules(ink: Ink) -> Ink:
    """Level and upright lines go, but not from the strokes that cross them."""
    mask = (ink > INKED // 2).astype(np.uint8)
    shapes = (1, _RULE_PX + 1), (_RULE_PX + 1, 1)
    rules = [cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones(shape, np.uint8)) for shape in shapes]
    across = (3, 1), (1, 3)
    rules = [cv2.dilate(own, np.ones(shape, np.uint8)) for own, shape in zip(rules, across, strict=True)]
    rest = ((ink > INKED) & (rules[0] == 0) & (rules[1] == 0)).astype(np.uint8)
    gone = np.zeros(ink.shape, bool)
    for own, shape in zip(rules, ((_THICKEST_RULE_PX, 1), (1, _THICKEST_RULE_PX)), strict=True):
        gone |= (own > 0) & (cv2.morphologyEx(rest, cv2.MORPH_CLOSE, np.ones(shape, np.uint8)) == 0)
    return ink * ~gone
