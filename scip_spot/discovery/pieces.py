"""Cutting a page's ink into pieces that may be symbols.

A symbol that stands clear is a connected piece of one pen's ink. One that wires run into is still a body: what is left
once its closed outlines are filled and all that is as thin as a wire is rubbed away.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.hues import HUES, hue_distance
from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.separations import DARK_INK, HUE_STEP, SAME_HUE, Separation

# Pixels of a page as `discover` reads it, which is 300 dpi for a large sheet.
SMALLEST_PX, LARGEST_PX = 13, 330
# For each cut into bodies, the largest hole that is filled and the width that is then rubbed away. Filling a room would
# bury the symbols in it.
CUTS_PX = ((30, 8), (100, 6), (100, 14), (LARGEST_PX, 10), (LARGEST_PX, 30))
RUN_PX, GAP_PX = 61, 9  # a straight line so long is a wire, and leaves such a gap
BAND_PX = 64  # wider than the margin round any piece
INKED = 96  # a tone
MOST_HUES, LEAST_HUE_PX = 6, 2000
MOST_PIECES = 30_000  # of one cut; beyond that, a sample of a texture's is enough
RINGS, SPOKES, HARMONICS = 6, 48, 6
ROUND = 0.07  # how much a round shape may vary round its rings
_SIDE_PX = 48
_AROUND = np.ones((3, 3), np.uint8)

Outline = NDArray[np.int32]


class Freed(Enum):
    """How pieces were freed: not at all, by rubbing wires off them, or by the order of a vector page's strokes."""

    WHOLE = auto()
    RUBBED = auto()
    RUN = auto()


class Pieces(NamedTuple):
    """One cut of one pen's ink.

    `boxes` is (n, 4) in pixels, and `radii` (n,). `shapes` is (n, k), and the same however a piece is turned or
    mirrored. `clutter` is (n,): other ink in and round the box, as a share of the piece's own. `detail` is (n,): the
    length of its edges, in radii. `fullness` is (n,): the share of the box within the outline.
    """

    pen: Separation
    freed: Freed
    boxes: NDArray[np.float64]
    radii: NDArray[np.float64]
    shapes: NDArray[np.float64]
    clutter: NDArray[np.float64]
    detail: NDArray[np.float64]
    fullness: NDArray[np.float64]

    def is_round(self, row: int) -> bool:
        return bool(np.linalg.norm(self.shapes[row].reshape(HARMONICS, -1)[1:], axis=0).mean() < ROUND)


def pens_of(page: Page) -> list[Separation]:
    """The commonest colours, dark lines, and where that leaves much out, all the ink."""
    pens = list(dict.fromkeys([DARK_INK.on(page), Separation()]))
    if page.hues is not None:
        counts = np.bincount(page.hues[::3][page.ink[::3] > INKED], minlength=HUES + 1) * 3
        steps, hues = np.arange(1, HUES + 1, HUE_STEP), np.arange(HUES + 1)
        for _ in range(MOST_HUES):
            near = (hue_distance(steps[:, None], hues) <= HUE_STEP // 2) @ counts
            if near.max() < LEAST_HUE_PX:
                break
            pens.append(Separation(int(steps[near.argmax()])))
            counts[hue_distance(pens[-1].hue, hues) <= SAME_HUE] = 0
    return pens


def cuts_of(page: Page, pen: Separation) -> Iterator[Pieces]:
    """The whole pieces, then those cut off straight wires, then the bodies."""
    ink = pen.of(page.ink, page.hues)
    # Most colours are in few places, so the blank bands between those are left out.
    ys, xs = _near_ink(ink.max(axis=1)), _near_ink(ink.max(axis=0))
    ink = ink.take(ys, axis=0) if len(ys) < len(ink) else ink
    for cut in _cuts(ink.take(xs, axis=1) if len(xs) < ink.shape[1] else ink, pen):
        left, top = cut.boxes[:, :2].astype(np.intp).T
        yield cut._replace(boxes=cut.boxes + np.tile(np.column_stack([xs[left] - left, ys[top] - top]), 2))


def _near_ink(tones: Ink) -> NDArray[np.intp]:
    """For the (n,) darkest tones of rows or columns: those in the first band, or in or beside one that has ink."""
    inked = np.flatnonzero(tones) // BAND_PX
    return np.flatnonzero(np.isin(np.arange(len(tones)) // BAND_PX, np.r_[0, inked - 1, inked, inked + 1]))


def _cuts(ink: Ink, pen: Separation) -> Iterator[Pieces]:
    mask = cv2.threshold(ink, INKED if pen != Separation() else INKED // 2, 255, cv2.THRESH_BINARY)[1]
    outers, holes = _outlines(mask)
    yield _measured(ink, pen, Freed.WHOLE, outers)
    yield _measured(ink, pen, Freed.RUBBED, _off_wires(mask, outers))
    sizes, done = np.array([max(cv2.boundingRect(hole)[2:]) for hole in holes]), 0
    for largest, width in CUTS_PX:
        for k in np.flatnonzero((done < sizes) & (sizes <= largest)):
            cv2.fillPoly(mask, [holes[k]], 255)
        done, half = largest, cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        filled = cv2.threshold(half, 127, 255, cv2.THRESH_BINARY)[1]
        rubber = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width // 2, width // 2))
        bodies, _ = _outlines(cv2.morphologyEx(filled, cv2.MORPH_OPEN, rubber))
        yield _measured(ink, pen, Freed.RUBBED, [2 * body for body in bodies])


def _off_wires(mask: NDArray[Any], outers: Sequence[Outline]) -> list[Outline]:
    """What is left of the large pieces without their straight runs. An open symbol on a wire has no body."""
    large = mask.copy()
    for outline in outers:
        if max(cv2.boundingRect(outline)[2:]) <= 2 * RUN_PX:
            cv2.fillPoly(large, [outline], 0)
    runs = cv2.morphologyEx(large, cv2.MORPH_OPEN, np.ones((1, RUN_PX), np.uint8))
    cv2.max(runs, cv2.morphologyEx(large, cv2.MORPH_OPEN, np.ones((RUN_PX, 1), np.uint8)), dst=runs)
    cv2.subtract(large, cv2.dilate(runs, _AROUND), dst=large)
    # Closing joins the parts on either side of a wire again.
    return _outlines(cv2.morphologyEx(large, cv2.MORPH_CLOSE, np.ones((GAP_PX, GAP_PX), np.uint8)))[0]


def _outlines(mask: NDArray[Any]) -> tuple[list[Outline], list[Outline]]:
    """Those of the connected pieces, and those of their holes."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outers, holes = list[Outline](), list[Outline]()
    for outline, parent in zip(outlines, links[0, :, 3] if outlines else (), strict=True):
        (outers if parent < 0 else holes).append(np.asarray(outline, np.int32))
    return outers, holes


def _measured(ink: Ink, pen: Separation, freed: Freed, outlines: list[Outline]) -> Pieces:
    sized = [each for each in outlines if SMALLEST_PX <= max(cv2.boundingRect(each)[2:]) <= LARGEST_PX]
    return pieces_of(pen, freed, [_within(ink, each) for each in sized[:: len(sized) // MOST_PIECES + 1]])


def _within(ink: Ink, outline: Outline) -> NDArray[np.float64] | None:
    rectangle = cv2.boundingRect(outline)
    window = window_round(*rectangle)
    around, offset = ink[window], (-window[1].start, -window[0].start)
    inside = np.zeros_like(around)
    cv2.drawContours(inside, [outline], 0, 255, cv2.FILLED, offset=offset)
    cv2.drawContours(inside, [outline], 0, 255, 3, offset=offset)
    return measures(rectangle, around, cv2.min(around, inside), inside, cv2.contourArea(outline))


def pieces_of(pen: Separation, freed: Freed, rows: Sequence[NDArray[np.float64] | None]) -> Pieces:
    """From what `measures` gave for each."""
    table = np.reshape([row for row in rows if row is not None], (-1, 8 + RINGS * HARMONICS))
    return Pieces(pen, freed, table[:, :4], table[:, 4], table[:, 8:], *table[:, 5:8].T)


def window_round(x: int, y: int, width: int, height: int) -> tuple[slice, slice]:
    margin = 2 + max(width, height) // 6
    return np.s_[max(0, y - margin) : y + height + margin, max(0, x - margin) : x + width + margin]


def measures(
    rectangle: Sequence[int], around: Ink, own: NDArray[Any], inside: NDArray[Any], area: float
) -> NDArray[np.float64] | None:
    """One piece's, or None if it has no ink. `rectangle` is its x, y, width and height, and `area` its outline's.

    The pictures are of the window round it: all the pen's ink, its `own`, and a mask of what is `inside` its outline.
    """
    (x, y, width, height), body = rectangle, cv2.moments(inside, True)
    if not (amount := cv2.sumElems(own)[0]):
        return None
    centre, radius = (
        np.array([body["m10"], body["m01"]]) / body["m00"],
        np.sqrt((body["mu20"] + body["mu02"]) / body["m00"]),
    )
    # Twice the radius of gyration holds nearly all of any shape.
    zoom = _SIDE_PX / (4 * radius)
    small = (
        cv2.resize(own, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        if zoom < 1 and min(own.shape) * zoom > 2
        else own
    )
    zoom = small.shape[1] / own.shape[1]
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(
        small, (4 * RINGS, SPOKES), ((centre + 0.5) * zoom - 0.5).tolist(), 1.9 * radius * zoom, flags
    )
    rings = polar.reshape(SPOKES, RINGS, 4).mean(axis=2) / own.max()
    shape = np.abs(np.fft.rfft(rings, axis=0)[:HARMONICS]) / SPOKES
    edges = cv2.sumElems(cv2.morphologyEx(own, cv2.MORPH_GRADIENT, _AROUND))[0] / (2 * int(own.max()))
    clutter = cv2.sumElems(around)[0] / amount - 1
    return np.r_[
        x,
        y,
        x + width,
        y + height,
        radius,
        clutter,
        edges / radius,
        area / max(1, (width - 1) * (height - 1)),
        shape.ravel(),
    ]
