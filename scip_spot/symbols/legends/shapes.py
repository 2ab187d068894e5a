"""What a row's picture is: a symbol, perhaps on a stub of pipe, or a sample of a line or a fill."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.symbols.legends.parts import Mask, Rect, bounds, strokes_across

LINE_STYLE = "it is a line style"
MERE_LINES = "it is only a line or two, which would be found everywhere"
SWATCH = "it is a hatch or a fill"
SPECK = "its picture is too small"
_LEAST_PX = 8
_LEAD, _LONG_LEAD = 1.2, 3.5  # letter heights
_PEN = 0.3  # letter heights; a heavier line may be a slim symbol
_STUB = 0.2  # of the body's size


def why_no_symbol(ink: NDArray[np.uint8], letter: float) -> str | None:
    """`ink` is (height, width): the picture alone, without labels. `letter` is the height of the legend's text."""
    mask = (ink > 0).view(np.uint8)
    if max(mask.shape) < max(_LEAST_PX, 0.35 * letter):
        return SPECK
    if _is_line(mask, letter) or _is_heavy_line(ink, letter):
        return LINE_STYLE
    is_stroke = min(mask.shape) < _PEN * letter and max(mask.shape) > 4 * min(mask.shape)
    if is_stroke or _is_bar_on_a_line(mask, letter):
        return MERE_LINES
    return SWATCH if _is_swatch(mask, letter) else None


def without_leads(mask: Mask, letter: float) -> Rect:
    """The part of the picture that is left when long leads are cut to stubs."""
    rect = whole = Rect(0, 0, mask.shape[1], mask.shape[0])
    leads = [_lead(side, letter) for side in (mask, mask[:, ::-1], mask.T, mask.T[:, ::-1])]
    # One short lead is a stem, as on a wall light, and four are cross hairs.
    if sum(lead > _LEAD * letter for lead in leads) not in (2, 3) and max(leads) < _LONG_LEAD * letter:
        return rect
    # A lead at right angles, as on an angle valve, makes the body look larger until it is cut too.
    for _ in range(2):
        x0, x1 = _kept(mask[rect.window], letter)
        rect = rect._replace(x0=rect.x0 + x0, x1=rect.x0 + x1)
        y0, y1 = _kept(mask[rect.window].T, letter)
        rect = rect._replace(y0=rect.y0 + y0, y1=rect.y0 + y1)
    # If next to nothing is left, the lines were the symbol, as in a corner guard.
    return rect if rect.size > 0.6 * letter else whole


def _columns(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """(width,) each: the top of each column's ink, and the distance from there to its foot, or 0."""
    top = mask.argmax(axis=0)
    return top, (len(mask) - mask[::-1].argmax(axis=0) - top) * mask.any(axis=0)


def _lead(mask: Mask, letter: float) -> int:
    """The length of the plain level line, whole or dashed, with which the picture starts."""
    top, depth = _columns(mask)
    start = np.flatnonzero(depth)[: max(3, int(letter / 2))]
    if not len(start) or (pen := np.median(depth[start])) > _PEN * letter:
        return 0
    drift = np.abs(top + depth / 2 - np.median((top + depth / 2)[start]))
    is_body = (depth > 1.3 * pen + 1.5) | ((depth > 0) & (drift > pen / 2 + 1.5 + 0.03 * np.arange(len(top))))
    is_body |= strokes_across(mask.T) > 1
    return int(is_body.argmax()) if is_body.any() else len(top)


def _kept(mask: Mask, letter: float) -> tuple[int, int]:
    width = mask.shape[1]
    before, after = _lead(mask, letter), _lead(mask[:, ::-1], letter)
    if before + after >= width:
        return 0, width
    body = bounds(np.ascontiguousarray(mask[:, before : width - after]))
    long = max(_LEAD * letter, min(0.9 * body.size, max(body.width, 2.5 * letter), _LONG_LEAD * letter))
    stub = round(_STUB * min(body.size, 1.5 * body.width + letter)) + 1
    before, after = (max(0, lead - stub) if max(before, after) > long else 0 for lead in (before, after))
    return before, width - after


def _is_line(mask: Mask, letter: float) -> bool:
    height, width = mask.shape
    if width < 2 * letter or width < 3 * height:
        return False
    _, depth = _columns(mask)
    if np.percentile(depth, 99.9) < _PEN * letter and strokes_across(mask.T).max() <= 1:
        return True
    # Two or three lines side by side, with nothing that closes their ends.
    if np.mean(mask.any(axis=1)) < 0.8 and height < 1.5 * letter:
        return True
    before, after = _lead(mask, letter), _lead(mask[:, ::-1], letter)
    if before + after >= width:
        return True
    body = mask[:, before : width - after]
    return _repeats(depth, letter) or (before + after > 3 * body.shape[1] and _is_arrowhead(body))


def _is_heavy_line(ink: NDArray[np.uint8], letter: float) -> bool:
    """A long bar, whole or dashed, of one tone. A tube light has a lighter inside or darker ends."""
    height, width = ink.shape
    if height > letter or width < max(8 * height, 3 * letter):
        return False
    weights = ink.sum(axis=0)
    is_full = weights > 0.5 * weights.max()
    dashes = strokes_across(is_full[None].view(np.uint8))[0]
    is_even = np.mean(weights[is_full] > 0.9 * weights.max()) > (0.5 if dashes >= 3 else 0.9)
    return bool(is_even and strokes_across((ink > 0.8 * ink.max()).view(np.uint8).T).max() == 1)


def _is_bar_on_a_line(mask: Mask, letter: float) -> bool:
    before, after = _lead(mask, letter), _lead(mask[:, ::-1], letter)
    return (
        max(before, after) > _LONG_LEAD * letter
        and mask[:, before : mask.shape[1] - after].mean() > 0.8
        and (mask.shape[1] - before - after < 0.3 * len(mask))
    )


def _repeats(depth: NDArray[np.intp], letter: float) -> bool:
    """Whether three or more like marks are spaced evenly along a line, as on a fence or a pneumatic signal."""
    is_mark = depth > 2 * np.percentile(depth[depth > 0], 20) + 2
    edges = np.flatnonzero(np.diff(is_mark, prepend=False, append=False)).reshape(-1, 2)
    if not len(edges):
        return False
    is_apart = edges[1:, 0] - edges[:-1, 1] > 0.6 * letter
    starts = edges[np.append(True, is_apart), 0]
    steps = [second - first for first, second in pairwise(starts)]
    return len(steps) >= 2 and max(steps) < 1.2 * min(steps) and len(depth) > 5 * depth.max()


def _is_arrowhead(body: Mask) -> bool:
    """A filled wedge, longer than it is wide, which shows a line's direction of flow."""
    _, depth = _columns(body)
    taper = np.corrcoef(depth, np.arange(len(depth)))[0, 1] if np.ptp(depth) else 0
    return bool(body.sum() > 0.95 * depth.sum() and abs(taper) > 0.8 and len(depth) > depth.max())


def _is_swatch(mask: Mask, letter: float) -> bool:
    """A wide rectangle, filled evenly and finely all over."""
    height, width = mask.shape
    if width < 3 * letter or height < 1.2 * letter:
        return False
    rim = min(height, width) // 8
    inside = mask[rim : -rim - 1, rim : -rim - 1]
    cover = cv2.resize(inside.astype(np.float32), (4, 2), interpolation=cv2.INTER_AREA)
    hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask)))
    is_fine = max(np.percentile(strokes_across(each), 75) for each in (inside, inside.T)) >= 5 or cover.min() > 0.95
    return bool(hull > 0.85 * mask.size and cover.min() > 0.5 * cover.max() and is_fine)
