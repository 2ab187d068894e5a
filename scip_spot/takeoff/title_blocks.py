"""Where a sheet's title block is: a ruled box of small, lettered cells in the corner of its border.

A device left out is worse than a logo counted, so a block with no rules round it is not taken. Lengths are shares of
the sheet.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.geometry.pieces import runs_in
from scip_spot.takeoff.sheet_fields import is_label, quarter_turns, read_fields

Mask = NDArray[np.uint8]  # (height, width), 1 on ink
Runs = NDArray[np.intp]  # (n, 3): where a straight line lies, starts and ends
Window = tuple[int, int, int, int]

_SIDE_PX, _INKED = 3000, 28  # the sheet is looked at no larger, and hairlines are then pale
_MOST_SKEW = 2  # degrees
_SHORTEST_RULE, _SLACK = 0.015, 0.004
_BORDER, _MARGIN = 0.7, 0.1  # a border's least length, and how far it may be from the edge
_SHAPES = (0.17, 1), (1, 0.14), (0.5, 0.25), (0.95, 0.16)  # the widest and tallest: two strips, two blocks
_LARGEST_CELL = 0.045  # by area; a larger one holds notes, a legend or a drawing
_FIELD = 0.06  # the height of a cell for a line or two of text
_STROKES = 5  # across a word
_MOST_TRIED = 60


def title_block(page: Page) -> Box | None:
    """The title block's box in page coordinates, or None. It needs no live text, and takes a fraction of a second."""
    step = math.ceil(max(page.ink.shape) / _SIDE_PX)
    height, width = (side // step for side in page.ink.shape)
    if min(height, width) < 1 / _SLACK:
        return None
    small = cv2.resize(page.ink[: height * step, : width * step], (width, height), interpolation=cv2.INTER_AREA)
    for turns in _ways_up(page):
        mask, to_small = _upright(np.asarray(small >= _INKED).view(np.uint8), turns)
        for window, fields, is_bordered in _blocks(mask):
            box = _on_page(window, np.diag([*np.divide(step, page.px_per_unit), 1]) @ to_small)
            if _is_title_block(page, box, fields, is_bordered):
                return box
    return None


def _ways_up(page: Page) -> list[int]:
    """The quarter turns that may set the sheet upright. A wide sheet is often scanned on its side."""
    if page.texts:
        return list(dict.fromkeys([int(np.bincount([quarter_turns(text) for text in page.texts]).argmax()), 0]))
    return [0, 3, 1] if page.ink.shape[0] > page.ink.shape[1] else [0]


def _upright(mask: Mask, turns: int) -> tuple[Mask, NDArray[np.float64]]:
    """The mask turned and straightened, and the (3, 3) matrix that takes its points back."""
    matrix = np.eye(3)
    for _ in range(turns):
        matrix, mask = np.array([[0, 1, 0], [-1, 0, mask.shape[1]], [0, 0, 1]]) @ matrix, np.rot90(mask)
    mask, size = np.ascontiguousarray(mask), (mask.shape[1], mask.shape[0])
    if skew := _skew(mask):
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), skew, 1)
        mask = np.asarray(cv2.warpAffine(mask * np.uint8(255), turn, size) > 64).view(np.uint8)
        matrix = np.vstack([turn, (0, 0, 1)]) @ matrix
    return mask, np.asarray(np.linalg.inv(matrix), np.float64)


def _skew(mask: Mask) -> float:
    """In degrees: the slope along which the ink at the foot of the sheet lines up best."""
    y, x = np.nonzero(mask[round((1 - 2 * _MARGIN) * len(mask)) :, ::8])
    y, x = y[:: 1 + len(y) // 20_000], 8 * x[:: 1 + len(y) // 20_000]

    def sharpness(angle: float) -> float:
        rows = np.rint(y - x * math.tan(math.radians(angle))).astype(int)
        return float(np.square(np.bincount(rows - rows.min(initial=0))).sum())

    return max(sorted((k / 25 for k in range(-25 * _MOST_SKEW, 25 * _MOST_SKEW + 1)), key=abs), key=sharpness)


def _blocks(mask: Mask) -> Iterator[tuple[Window, int, bool]]:
    """Largest first: each ruled box of small cells, how many are lettered fields, and whether it is in a border."""
    height, width = mask.shape
    least, slack = round(_SHORTEST_RULE * max(mask.shape)), max(3, round(_SLACK * max(mask.shape)))
    level, upright = (_straight(each, least, slack) for each in (mask, np.asarray(cv2.transpose(mask), np.uint8)))
    across, down = _runs(level, slack), _runs(upright, slack)
    windows: dict[Window, bool] = {}
    for right, top, low in down[down[:, 0] > (1 - _MARGIN) * width].tolist():
        for foot, left, far in across[across[:, 0] > (1 - _MARGIN) * height].tolist():
            is_long = low - top > _BORDER * height, far - left > _BORDER * width
            if any(is_long) and low + slack > foot > top and far + slack > right > left:
                is_bordered = all(is_long) and max(low - foot, far - right) < 3 * slack
                for window in _boxes_at(across, down, (left, top, right, foot), slack):
                    size = (window[2] - window[0]) / width, (window[3] - window[1]) / height
                    if any(size[0] <= widest and size[1] <= tallest for widest, tallest in _SHAPES):
                        windows[window] = windows.get(window, False) or is_bordered
    rules = level | upright.T
    for x0, y0, x1, y1 in sorted(windows, key=lambda w: (w[0] - w[2]) * (w[3] - w[1]))[:_MOST_TRIED]:
        if fields := _fields(mask[y0:y1, x0:x1], rules[y0:y1, x0:x1], mask.shape):
            yield (x0, y0, x1, y1), fields, windows[x0, y0, x1, y1]


def _straight(mask: Mask, least: int, gap: int) -> Mask:
    """Level lines. Thickened first, a scanned one that wavers is still whole. Cells may be drawn a gap apart."""
    thick = cv2.dilate(mask, np.ones((3, 1), np.uint8))
    long = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, least | 1), np.uint8))
    return np.asarray(cv2.morphologyEx(long, cv2.MORPH_CLOSE, np.ones((1, gap | 1), np.uint8)), np.uint8)


def _runs(level: Mask, slack: int) -> Runs:
    """One for each line, though it is several pixels thick."""
    runs = runs_in(level[::2]) * np.array([2, 1, 1])
    return runs[np.unique(runs // (slack // 2, slack, slack), axis=0, return_index=True)[1]]


def _boxes_at(across: Runs, down: Runs, corner: Window, slack: int) -> Iterator[Window]:
    """The ruled boxes that have this corner, whose two lines span `corner`."""
    left, top, right, foot = corner
    tops = across[(across[:, 0] > top - slack) & (across[:, 0] < foot - 4 * slack) & (across[:, 2] > right - slack)]
    sides = down[(down[:, 0] > left - slack) & (down[:, 0] < right - 8 * slack) & (down[:, 2] > foot - slack)]
    meet = (tops[:, None, 1] < sides[:, 0] + slack) & (sides[:, 1] < tops[:, None, 0] + slack)
    for above, beside in np.argwhere(meet).tolist():
        yield int(sides[beside, 0]), int(tops[above, 0]), right, foot


def _fields(mask: Mask, rules: Mask, sheet: tuple[int, ...]) -> int:
    """How many of a box's cells are low and hold lettering, or 0 if any is too large."""
    fields = 0
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(1 - rules, connectivity=4)[2][1:].tolist():
        if width * height > _LARGEST_CELL * math.prod(sheet):
            return 0
        if height < _FIELD * min(sheet) and width > height > 4:
            strokes = (np.diff(mask[y : y + height, x : x + width], axis=1) == 1).sum(axis=1)
            fields += bool(strokes.max() >= _STROKES > strokes.min())  # Hatching crosses every row.
    return fields


def _on_page(window: Window, matrix: NDArray[np.float64]) -> Box:
    """On a skew scan this is the box within the block, which takes in nothing of the drawing."""
    x0, y0, x1, y1 = window
    across, down = np.sort((matrix @ [(x0, x1, x1, x0), (y0, y0, y1, y1), (1, 1, 1, 1)])[:2]).round(2).tolist()
    return across[1], down[1], across[2], down[2]


def _is_title_block(page: Page, box: Box, fields: int, is_bordered: bool) -> bool:
    """Live text in the box must say so. Without any, only a true border and more fields will do."""
    x0, y0, x1, y1 = box
    own = [t for t in page.texts if 2 * x0 < t.box[0] + t.box[2] < 2 * x1 and 2 * y0 < t.box[1] + t.box[3] < 2 * y1]
    if sum(is_label(text.words) for text in own) >= 2 or read_fields(own, page_size(page), page.texts)[0]:
        return True
    return is_bordered and fields >= 3 and sum(len(text.words) > 2 for text in own) < fields


def page_size(page: Page) -> tuple[float, float]:
    return page.ink.shape[1] / page.px_per_unit[0], page.ink.shape[0] / page.px_per_unit[1]
