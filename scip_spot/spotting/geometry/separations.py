"""Colour separations: the part of a page's ink that was drawn with one pen.

A symbol is searched in its example's separation, where background and other systems are mostly gone.
"""

from functools import reduce
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.hues import HUES, hue_distance
from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.magnifying import FAINT, is_vector, magnified_ink
from scip_spot.spotting.geometry.pyramid import Pyramid, Window
from scip_spot.spotting.threads import spread

SAME_HUE = 11  # of HUES
HUE_STEP = 6  # hues are rounded to it, so that examples of one colour share a separation
FLOORS = (176, 144, 112, 80)  # tones
# The most that a floor may be, as a share of the tone of an example's strokes. On a scan a finer pen is also paler.
VECTOR_FLOOR, SCAN_FLOOR = 0.72, 0.6
GREY, CEILING = 140, 185  # an example paler than the first tone leaves out lines darker than the second
FLAT = 0.7  # of its tone, over two pixels each way
STROKE_PERCENTILE = 75  # of the tones along an example's edges
OWN_PEN = 0.6  # the share of an example's edges that one colour must have
OWN_SPAN = 0.6  # and the share of the box that it must span; a smaller mark is a detail or a label
BODY_BOXED, ENCLOSED = 0.75, 0.8  # of a body: its share in the box, and the share of its label within it
OWN_PALE = 0.25  # with this much pale edge for its dark edge, beyond what is usual round it, an example is partly pale
WORTH_REMOVING = 0.02  # of a page's ink
USED_HUE = 0.02  # of its coloured ink
SAMPLE_STEP = 7  # between the rows that are looked at, to judge a whole page
STRIP_ROWS = 64  # few enough to stay in the processor's cache
# A page is dithered if this share of its ink is pits: pixels so much paler than their four neighbours.
DITHERED, PIT_DEPTH = 0.003, 48
MASK_REACH_PX = 3  # how far round a pixel a separation looks

_AROUND, _WIDE = np.ones((3, 3), np.uint8), np.ones((5, 5), np.uint8)
_NEIGHBOURS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)


class Separation(NamedTuple):
    """The ink of one `hue`; or with none, every colour and the black lines whose tone reaches the `floor`.

    A grey pen also has a `ceiling`, above which lines are left out.
    When magnified, hairlines are `widened` or else left faint. A `solid` line reaches the floor three pixels across.
    """

    hue: int = 0
    floor: int = 0
    ceiling: int = 0
    widened: bool = True
    solid: bool = False

    def of(self, ink: Ink, hues: Ink | None) -> Ink:
        """Return (height, width) ink, for ink and hues of that shape."""
        if not (self.hue or self.floor or self.ceiling):
            return ink
        kept = np.zeros(ink.shape, np.uint8)

        def keep(top: int) -> None:
            above = min(top, MASK_REACH_PX)
            rows = slice(top - above, top + STRIP_ROWS + MASK_REACH_PX)
            mask = self._mask(ink[rows], None if hues is None else hues[rows])
            np.minimum(ink[top : top + STRIP_ROWS], mask[above:][:STRIP_ROWS], out=kept[top : top + STRIP_ROWS])

        spread(keep, range(0, len(ink), STRIP_ROWS))
        return kept

    def _mask(self, ink: Ink, hues: Ink | None) -> NDArray[Any]:
        """Return (height, width): 255 where the ink is kept."""
        if self.solid:
            return cv2.threshold(cv2.dilate(cv2.erode(ink, _AROUND), _WIDE), self.floor, 255, cv2.THRESH_BINARY)[1]
        if not self.hue:
            mask = cv2.inRange(cv2.dilate(ink, _AROUND), np.array(self.floor + 1), np.array(self.ceiling or 255))
            return mask if hues is None else cv2.max(mask, cv2.threshold(hues, 0, 255, cv2.THRESH_BINARY)[1])
        if hues is None:
            return np.zeros_like(ink)
        # Hues go round a circle, so those near this one may be two ranges. A table would be several times slower.
        low, high = ((self.hue - 1 + away) % HUES + 1 for away in (-SAME_HUE, SAME_HUE))
        ranges = [(low, high)] if low < high else [(low, HUES), (1, high)]
        return reduce(cv2.max, (cv2.inRange(hues, np.array(first), np.array(last)) for first, last in ranges))

    def on(self, page: Page) -> "Separation":
        """The separation to search this page in: all its ink, where this one would take out next to nothing or all."""
        if not self.widened:
            fallback = self._replace(widened=True).on(page)
            return self if is_vector(page) and fallback.hue == self.hue else fallback
        if self == ALL_INK or not (bands := _sampled(page)):
            return ALL_INK
        if self.floor > SCAN_FLOOR * 255 and not is_vector(page):
            return Separation(floor=FLOORS[1]).on(page)

        def inked(rows: NDArray[np.intp]) -> list[Any]:
            ink = page.ink[rows]
            both = self.of(ink, None if page.hues is None else page.hues[rows]), ink
            return [np.count_nonzero(each[1::3] > FAINT) for each in both]

        kept, every = np.sum(spread(inked, bands), axis=0)
        return self if 0 < kept / (every + 1) < 1 - WORTH_REMOVING else ALL_INK

    def pyramid(self, page: Page, magnified: bool) -> Pyramid:
        """If it is `magnified`, the levels below 0 are drawn afresh."""

        def draw(level: int, window: Window) -> Ink:
            return self.of(*magnified_ink(page, 2**-level, window, self.widened))

        return Pyramid(self.of(page.ink, page.hues), draw if magnified else None)


ALL_INK, DARK_INK = Separation(), Separation(floor=FLOORS[1])
SOLID_INK = Separation(floor=235, solid=True)  # which the specks of dither are not


def is_dithered(page: Page) -> bool:
    """Whether a scanner has turned its greys into black specks, which no tone tells from its lines."""

    def pits(rows: NDArray[np.intp]) -> tuple[Any, Any]:
        ink = page.ink[rows]
        depths = cv2.subtract(cv2.erode(ink, _NEIGHBOURS), ink)[1::3]
        return np.count_nonzero(depths > PIT_DEPTH), np.count_nonzero(ink[1::3] > FAINT)

    if is_vector(page):
        return False
    pitted, inked = np.sum([(0, 0), *spread(pits, _sampled(page))], axis=0)
    return bool(pitted > DITHERED * inked)


def _sampled(page: Page) -> list[NDArray[np.intp]]:
    """The rows that a page is judged by, a strip at a time. Each comes between its two neighbours."""
    rows = np.arange(0, len(page.ink) - 2, SAMPLE_STEP)[:, None] + np.arange(3)
    return [rows[at : at + STRIP_ROWS // 3].ravel() for at in range(0, len(rows), STRIP_ROWS // 3)]


def usual_separations(page: Page) -> list[Separation]:
    """Those in which the page is searched for a black example, a pale one, or one in any colour that it uses much."""
    wanted = [ALL_INK, *(Separation(floor=floor) for floor in FLOORS[:2])]
    if page.hues is not None:
        hues = page.hues[::SAMPLE_STEP]
        counts = np.bincount(_stepped(hues[hues > 0].astype(int)))
        wanted += map(Separation, np.flatnonzero(counts > USED_HUE * counts.sum()).tolist())
    return list(dict.fromkeys(each.on(page) for each in wanted))


def _stepped(hues: NDArray[np.intp]) -> NDArray[np.intp]:
    return (hues - 1 + HUE_STEP // 2) // HUE_STEP * HUE_STEP % HUES + 1


def _encloses(outer: NDArray[np.bool_], inner: NDArray[np.bool_], boxed: NDArray[np.bool_]) -> bool:
    """Of (height, width) masks: whether a piece of `outer` keeps to the box, and goes round the `inner` there."""
    count, pieces = cv2.connectedComponents(outer.view(np.uint8))
    within, whole = (np.bincount(part.ravel(), minlength=count) for part in (pieces[boxed], pieces))
    body = (outer & (within > BODY_BOXED * whole).take(pieces.astype(np.intp))).view(np.uint8)
    filled = np.zeros_like(body)
    cv2.drawContours(filled, cv2.findContours(body, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED)
    return bool(filled[inner & boxed].mean() > ENCLOSED)


def separation_of(ink: Ink, hues: Ink, inside: tuple[slice, slice], is_crisp: bool) -> Separation:
    """The pen of the symbol that is `inside` a (height, width) piece of a page, which `is_crisp` unless scanned.

    Edges vote, the more the nearer to the middle. What is as common round the box as in it is not the symbol's.
    """
    peak, boxed = cv2.dilate(ink, _AROUND), np.zeros(ink.shape, bool)
    boxed[inside] = True
    edges = (ink > 0.6 * peak) & (cv2.erode(ink, _AROUND) < VECTOR_FLOOR * peak) & (peak > FAINT)
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in ink[inside].shape), indexing="ij")
    weights = np.zeros(ink.shape)
    weights[inside] = 1.25 - np.maximum(x**2, y**2)
    weights[~boxed] = -weights.sum() / max(np.count_nonzero(~boxed), np.count_nonzero(boxed))

    def votes(chosen: NDArray[np.bool_]) -> float:
        return max(0.0, float(weights[edges & chosen].sum()))

    seen = np.unique(hues[edges & boxed & (hues > 0)]).astype(int)
    if len(seen):
        steps = np.unique(_stepped(seen)).tolist()
        hue = max(steps, key=lambda each: votes(hue_distance(hues, each) <= HUE_STEP // 2))
        own = hue_distance(hues, hue) <= SAME_HUE
        spans = np.divide(cv2.boundingRect((edges & own)[inside].astype(np.uint8))[:1:-1], ink[inside].shape)
        rest = votes(~own & (peak > SCAN_FLOOR * ink[inside].max()))
        if votes(own) > OWN_PEN * (votes(own) + rest) and spans.max() > OWN_SPAN:
            # What is written in a body may have more edges than that has.
            others = (each for each in steps if hue_distance(np.array(each), hue) > 2 * SAME_HUE)
            bodies = (each for each in others if _encloses(hue_distance(hues, each) <= SAME_HUE, own & edges, boxed))
            return Separation(next(bodies, hue))
    if not (edges & boxed).any():
        return ALL_INK
    tone = np.percentile(
        peak[edges & boxed & (peak > SCAN_FLOOR * ink[inside].max())].tolist() or [0], STROKE_PERCENTILE
    )
    # A fine black line is grey too on a scan, but has no flat top.
    is_flat = (
        is_crisp
        or np.count_nonzero(cv2.erode(ink, np.ones((2, 2), np.uint8))[inside] > FLAT * tone) > edges[inside].sum() / 8
    )
    ceiling = CEILING * bool(tone < GREY and is_flat)
    for floor in FLOORS:
        is_pale = (peak <= floor) & (hues == 0) & (ink > FAINT)
        # Pale ink that runs out of the box is background.
        _, pieces = cv2.connectedComponents(is_pale.view(np.uint8))
        is_own = is_pale & ~np.isin(pieces, pieces[is_pale & ~boxed])
        if floor <= (VECTOR_FLOOR if is_crisp else SCAN_FLOOR) * tone and votes(is_own) <= OWN_PALE * votes(~is_pale):
            return Separation(floor=floor, ceiling=ceiling)
    return Separation(ceiling=ceiling)
