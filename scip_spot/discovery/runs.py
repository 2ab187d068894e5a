"""Cutting a vector page into runs: strokes that touch, were drawn one after another, and are so elsewhere too.

A CAD program draws each symbol in one go, so its run is free of the walls, ducts and wires that its ink touches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from scip_spot.discovery.boxes import Boxes, sides
from scip_spot.discovery.pieces import LARGEST_PX, SMALLEST_PX, Freed, Pieces, measures, pieces_of, window_round
from scip_spot.drawings.page import Page
from scip_spot.drawings.strokes import Strokes
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.separations import Separation

LOOK_BACK = 8  # strokes
TOUCH_PX = 3
STEP_PX = 2  # to which lengths are rounded, since a plotter rounds its points
MOST_RUNS = 10_000  # of one cut; beyond that, a sample of a texture's is enough
OWN_PEN = 0.6  # of a run's ink
BURIED = 0.7  # the tone just outside a run, as a share of its own
STRAIGHT = 1.3  # a run no longer than so many times its diagonal is a mere line


def cuts_of_runs(page: Page, strokes: Strokes, pens: Sequence[Separation]) -> Iterator[Pieces]:
    """Each run is a piece of the first of the `pens` that has most of its ink."""
    in_pixels = replace(strokes, points=strokes.points * page.px_per_unit, widths=strokes.widths * page.px_per_unit[0])
    rows = {pen: list[NDArray[np.float64] | None]() for pen in pens}
    for run in _runs(in_pixels):
        if found := _measured(page, in_pixels, run, pens):
            rows[found[0]].append(found[1])
    return (pieces_of(pen, Freed.RUN, own) for pen, own in rows.items())


def _runs(strokes: Strokes) -> Iterator[NDArray[np.intp]]:
    """The rows of each: those of any styles, then those of one style that are not the same."""
    points, firsts = strokes.points, strokes.starts[:-1]
    boxes = np.hstack([np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)])
    steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
    steps[firsts] = 0
    lengths = np.add.reduceat(steps, firsts)
    middles = np.add.reduceat(steps[:, None] * (points + np.roll(points, 1, axis=0)) / 2, firsts)
    middles = np.where(lengths[:, None] > 0, middles / np.maximum(lengths, 1e-9)[:, None], boxes[:, :2])
    links, seen = _links(boxes, lengths, middles), set[tuple[int, int]]()
    for own in (links, links[:, np.equal(*strokes.styles[links])]):
        _, labels = connected_components(coo_array((np.ones(own.shape[1], bool), own), (len(boxes),) * 2), False)
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        spans = np.maximum.reduceat(boxes[order, 2:], starts) - np.minimum.reduceat(boxes[order, :2], starts)
        is_sized = (spans.max(axis=1) >= SMALLEST_PX) & (spans.max(axis=1) <= LARGEST_PX)
        kept = np.flatnonzero(is_sized & (np.bincount(labels, lengths) > STRAIGHT * np.hypot(*spans.T)))
        ends = np.r_[starts[1:], len(order)]
        for k in kept[:: len(kept) // MOST_RUNS + 1]:
            if (key := (order[starts[k]], ends[k] - starts[k])) not in seen:
                seen.add(key)
                yield order[starts[k] : ends[k]]


def _links(boxes: Boxes, lengths: NDArray[np.float64], middles: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return (2, m): strokes that belong together. A wire's length and place differ from one copy to the next."""
    is_small, links = sides(boxes).max(axis=1) <= LARGEST_PX, []
    for back in range(1, LOOK_BACK + 1):
        gaps = np.maximum(boxes[back:, :2] - boxes[:-back, 2:], boxes[:-back, :2] - boxes[back:, 2:])
        a = np.flatnonzero((np.maximum(*gaps.T) <= TOUCH_PX) & is_small[back:] & is_small[:-back])
        b, recurs = a + back, np.zeros(len(a), bool)
        pair = np.array([lengths[a], lengths[b], np.hypot(*(middles[a] - middles[b]).T)]) / STEP_PX
        for shift in (0, 0.5):  # Equal lengths may be rounded apart, but seldom both ways.
            keys = np.array([1 << 40, 1 << 20, 1]) @ (pair + shift).astype(np.int64)
            _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
            recurs |= counts[kinds] > 1
        links.append(np.array([a, b])[:, recurs])
    return np.hstack(links)


def _measured(
    page: Page, strokes: Strokes, run: NDArray[np.intp], pens: Sequence[Separation]
) -> tuple[Separation, NDArray[np.float64] | None] | None:
    """None if it is off the page or hidden."""
    lines = [strokes.points[strokes.starts[k] : strokes.starts[k + 1]].astype(np.int32) for k in run]
    hull, reach = cv2.convexHull(np.concatenate(lines)), round(max(1, strokes.widths[run].max() / 2))
    x, y, width, height = np.add(cv2.boundingRect(hull), (-reach, -reach, 2 * reach, 2 * reach)).tolist()
    if min(x, y) < 0 or x + width > page.ink.shape[1] or y + height > len(page.ink):
        return None
    window = window_round(x, y, width, height)
    ink, corner = page.ink[window], np.array([window[1].start, window[0].start], np.int32)
    drawn, body = np.zeros_like(ink), np.zeros_like(ink)
    for line, line_px in zip(lines, strokes.widths[run], strict=True):
        cv2.polylines(drawn, [line - corner], False, 255, max(3, round(line_px) + 1))
        if line_px < 0:
            cv2.fillPoly(drawn, [line - corner], 255)
    cv2.fillPoly(body, [hull - corner], 255)
    whole = cv2.sumElems(cv2.min(ink, drawn))[0]
    for pen in pens:
        around = pen.of(ink, None if page.hues is None else page.hues[window])
        if cv2.sumElems(own := cv2.min(around, drawn))[0] > OWN_PEN * whole:
            if _is_buried(around, drawn):
                return None
            area = sum(map(cv2.contourArea, cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]))
            return pen, measures((x, y, width, height), around, own, cv2.max(body, drawn), area)
    return None


def _is_buried(ink: Ink, drawn: Ink) -> bool:
    """Whether the ink goes on past most of its edge, as it does round the triangles that a fill is made of."""
    rim = cv2.subtract(cv2.dilate(drawn, np.ones((3, 3), np.uint8)), drawn)
    return cv2.mean(ink, rim)[0] > BURIED * cv2.mean(ink, drawn)[0]
