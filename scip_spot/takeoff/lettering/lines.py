"""The places in a match's surroundings that may hold a line of text.

Pieces of ink in a row show a lone letter, which the finding network often misses. The network shows a word that other
ink runs into.
"""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import cv2
import numpy as np

from scip_spot.drawings.ocr import Ink, Window
from scip_spot.drawings.ocr_models import lettering_chances
from scip_spot.takeoff.lettering.surroundings import INKED, TALLEST_PX, Surroundings, cut

_SHORTEST_PX = 11
_REACH = 4  # heights of a capital
_SPACE = 0.65  # of a capital's height: the widest gap within a line
_MOST_PIECES = 400  # more are a texture


class Line(NamedTuple):
    """`ink` is upright. It was turned `angle` degrees anticlockwise for that, and its letters are `height` pixels high.

    It is known by pieces that are `free` of all other ink, by pieces `cut` from it, or by the `network`.
    """

    window: Window
    ink: Ink
    height: float
    known_by: Literal["free", "cut", "network"]
    angle: float = 0


def lines_in(seen: Surroundings, is_thorough: bool, is_bubble: bool) -> list[Line]:
    """Those within reach of the match. It `is_bubble` if its symbol is known to have text inside.

    The network takes most of the time, and looks round the match only if the search `is_thorough`.
    """
    lines = [*_rows_of_pieces(seen), *(_found_by_network(seen.ink, seen.unruled) if is_thorough else ())]
    if is_bubble or any(_is_within(line.window, seen.box) and line.known_by == "free" for line in lines):
        # Letters in a bubble often touch it, and went with it.
        inner = seen.whole * seen.inside
        tallest = 0.6 * min(seen.box[2] - seen.box[0], seen.box[3] - seen.box[1])
        lines += [line for line in _found_by_network(inner, inner) if line.height < tallest]
    lines = [line for line in lines if gap(line.window, seen.box) < _REACH * line.height]
    return [line for line in lines if not _may_run_on(line, seen.ink)]


def gap(a: Window, b: Window) -> float:
    return math.hypot(max(0, a[0] - b[2], b[0] - a[2]), max(0, a[1] - b[3], b[1] - a[3]))


def _may_run_on(line: Line, ink: Ink) -> bool:
    """Beyond what is seen. Half a number is worse than none."""
    along = int(abs(line.angle) > 45)
    return min(line.window[along], ink.shape[1 - along] - line.window[along + 2]) < 1.2 * line.height


def _is_within(inner: Window, outer: Window) -> bool:
    return inner[0] >= outer[0] and inner[1] >= outer[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def _rows_of_pieces(seen: Surroundings) -> Iterator[Line]:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((seen.unruled > INKED).astype(np.uint8))
    boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    is_whole = (boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < pieces.shape[::-1]).all(axis=1) & (stats[:, 4] >= 4)
    lost = (seen.whole > INKED) & (pieces == 0)
    touched = np.unique(pieces[cv2.dilate(lost.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0])
    # Text that runs up the page lies level once it is turned.
    turned = np.column_stack([-boxes[:, 3], boxes[:, 0], -boxes[:, 1], boxes[:, 2]])
    for angle, upright in ((0, boxes), (-90, turned)):
        letters, signs = _letters(upright, stats[:, 4], is_whole)
        for row in _rows(upright, letters, signs):
            wide, high = (upright[np.intersect1d(row, letters)] @ [[-1, 0], [0, -1], [1, 0], [0, 1]]).sum(axis=0)
            if angle and wide > high:  # Letters are higher than wide, so these are upright, one over another.
                continue
            (x0, y0), (x1, y1) = boxes[row, :2].min(axis=0).tolist(), boxes[row, 2:].max(axis=0).tolist()
            wider = x0 - 1, y0 - 1, x1 + 1, y1 + 1
            own = np.isin(pieces[y0 - 1 : y1 + 1, x0 - 1 : x1 + 1], row).astype(np.uint8)
            if len(row) > 1 or not (angle or (_is_stroke(own) and not _is_within(wider, seen.box))):
                ink = cut(seen.unruled, wider) * cv2.dilate(own, np.ones((3, 3), np.uint8))
                height = float((upright[row, 3] - upright[row, 1]).max())
                known_by: Literal["free", "cut"] = "cut" if np.isin(row, touched).any() else "free"
                yield Line((x0, y0, x1, y1), np.rot90(ink, angle // 90), height, known_by, angle)


def _letters(boxes: np.ndarray, areas: np.ndarray, is_whole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pieces that could be letters, and the smaller ones that could be signs."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    is_small = is_whole & (height <= TALLEST_PX) & (width < 2.5 * TALLEST_PX)
    is_solid = (areas > 0.85 * width * height) & (width > 0.4 * height)
    letters = np.flatnonzero(is_small & (height >= _SHORTEST_PX) & (width < 4 * height) & ~is_solid)
    if len(letters) > _MOST_PIECES:
        return letters[:0], letters[:0]
    low, high = boxes[letters, None, :2], boxes[letters, None, 2:]
    is_frame = np.any(np.all((low < boxes[letters, :2]) & (high > boxes[letters, 2:]), axis=2), axis=1)
    letters = letters[~is_frame]
    return letters, np.setdiff1d(np.flatnonzero(is_small & (height < 0.7 * TALLEST_PX)), letters)


def _is_stroke(piece: Ink) -> bool:
    """A dash or the end of an arc, which would be read as 1."""
    hull = cv2.convexHull(cv2.findNonZero(piece))
    short, long = sorted(cv2.minAreaRect(hull)[1])
    return long > 5 * short or (long > 3 * short and int(piece.sum()) > 0.8 * cv2.contourArea(hull))


def _rows(boxes: np.ndarray, letters: np.ndarray, signs: np.ndarray) -> Iterator[list[int]]:
    """Letters side by side, with the hyphens, points and commas between them."""
    rows: list[list[int]] = []
    for k in letters[np.argsort(boxes[letters, 0], kind="stable")].tolist():
        x0, y0, _, y1 = boxes[k].tolist()
        for row in rows:
            _, top, right, bottom = boxes[row[-1]].tolist()
            short, tall = sorted((y1 - y0, bottom - top))
            if x0 - right > 2 * tall or min(y1, bottom) - max(y0, top) < 0.7 * short or tall > 1.7 * short:
                continue
            own = boxes[signs]
            between = (own[:, 0] >= right - 2) & (own[:, 2] <= x0 + 2) & (own[:, 1] >= top - 2)
            between &= own[:, 3] <= bottom + 0.35 * tall
            if x0 - right < (2 * _SPACE if between.any() else _SPACE) * tall:
                row += [*signs[between].tolist(), k]
                break
        else:
            rows.append([k])
    for row in rows:
        # A sign before or after, as in +48", and the dot of an i.
        (x0, y0), (x1, y1), own = boxes[row, :2].min(axis=0), boxes[row, 2:].max(axis=0), boxes[signs]
        slack = 0.35 * (y1 - y0)
        is_by = (own[:, 2] > x0 - slack) & (own[:, 0] < x1 + slack) & (own[:, 1] >= y0 - 2) & (own[:, 3] <= y1)
        is_by &= (own[:, 2:] - own[:, :2]).max(axis=1, initial=0) < 2 * slack
        yield [*row, *signs[is_by & (len(row) > 1)].tolist()]


def _found_by_network(ink: Ink, unruled: Ink) -> Iterator[Line]:
    x, y, width, height = cv2.boundingRect((unruled > INKED).astype(np.uint8))
    if min(width, height) < _SHORTEST_PX:
        return
    x, y = max(0, x - 16), max(0, y - 16)
    part = unruled[y : y + height + 32, x : x + width + 32]
    chances = lettering_chances(np.asarray(cv2.resize(part, None, None, 0.5, 0.5, cv2.INTER_AREA), np.uint8))
    for core in cv2.findContours((chances > 0.3).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (across, down), (long, tall), angle = cv2.minAreaRect(core)
        if long < tall:
            long, tall, angle = tall, long, angle + 90
        angle = (angle + 100) % 180 - 100  # Text is read from the bottom or the right.
        if long < 2 * tall or min(abs(angle), 90 - abs(angle)) < 10:
            left, top, long, tall = cv2.boundingRect(core)
            across, down, angle = left + (long - 1) / 2, top + (tall - 1) / 2, 0
            if tall > 1.3 * long:
                long, tall, angle = tall, long, -90
        # The network marks a line's core, shrunk by an amount that goes with its area over its perimeter.
        grown = 1.5 * long * tall / max(long + tall, 1)
        size = round(2 * (long + grown)), round(2 * (tall + grown))
        if not _SHORTEST_PX <= size[1] <= 1.5 * TALLEST_PX:
            continue
        centre = x + 2 * across + 0.5, y + 2 * down + 0.5
        turn = cv2.getRotationMatrix2D(centre, angle, 1)
        turn[:, 2] = np.round(turn[:, 2] + np.divide(size, 2) - 0.5 - centre)
        cuts = [np.asarray(cv2.warpAffine(each, turn, size), np.uint8) for each in (unruled, ink)]
        left, top, long, tall = cv2.boundingRect((cuts[0] > INKED).astype(np.uint8))
        corners = np.array([[[left + u, top + v] for u in (0, long) for v in (0, tall)]], np.float32)
        placed = cv2.transform(corners, cv2.invertAffineTransform(turn))[0].round().astype(int)
        window = (*placed.min(axis=0).tolist(), *placed.max(axis=0).tolist())
        if tall >= _SHORTEST_PX and min(window[:2]) > 1 and window[2] < ink.shape[1] - 1 and window[3] < len(ink) - 1:
            for each in cuts[: 1 if np.array_equal(cuts[0], cuts[1]) else 2]:
                yield Line(window, each, tall, "network", angle)
