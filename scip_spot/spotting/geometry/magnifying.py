"""Ink finer than a page's own, for small symbols."""

import math

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.pyramid import Pyramid, Window

FINEST_LEVEL = -2  # of a vector page: 1,200 dpi
SCAN_SLACK = 1.35  # a level may be so many times finer than a scan's pixels
FAINT = 32  # a tone below which ink has no contour
HAIRLINE_PX = 0.5
HAIRLINE_TONE = 0.7  # of its true tone, at most, when it is drawn that fine
HAIRLINE_SHARES = (0.03, 0.5)  # of an example's ink
OWN_HAIRLINES = 0.3  # of those in its box
PALED = 1.15  # times as dark as in the page's ink, where it straddles two pixels, a line may be
PLOTTER_STEP_PX = 0.9  # of blur, since a plotter rounds its points to a grid, which shows when magnified

_AROUND = np.ones((3, 3), np.uint8)
_WIDENING = np.array([0.5, 1, 0.5])  # to two pixels, and so to its true tone


def is_vector(page: Page) -> bool:
    return page.magnifier is not None and page.magnifier.most_zoom == math.inf


def magnified_ink(page: Page, zoom: int, window: Window, widened: bool) -> tuple[Ink, Ink]:
    """Tones and hues of a window of the page's pixels, `zoom` times finer.

    Hairlines are drawn fine and faint, and may be `widened` afterwards: MuPDF would make spikes of their mitres.
    """
    (x0, y0, x1, y1), (tones, hues) = window, magnified_tones(page, zoom, window)
    if not (tones.max() or hues.max()):
        return tones, hues
    # The page's own ink has each line's true tone, and none where the paper is only tinted.
    coarse = cv2.dilate(Pyramid(page.ink).crop(0, x0 - 1, y0 - 1, x1 - x0 + 2, y1 - y0 + 2), _AROUND)[1:-1, 1:-1]
    most = cv2.resize(coarse, tones.shape[::-1], interpolation=cv2.INTER_NEAREST)
    if widened:
        thin = cv2.morphologyEx(tones, cv2.MORPH_TOPHAT, _AROUND)
        is_faint = cv2.compare(cv2.dilate(thin, _AROUND), cv2.convertScaleAbs(most, alpha=HAIRLINE_TONE), cv2.CMP_LT)
        wide = cv2.max(tones, cv2.sepFilter2D(cv2.min(thin, is_faint), -1, _WIDENING, _WIDENING))
    else:
        # Chinks in a dense mesh fall differently in every copy.
        wide = cv2.GaussianBlur(cv2.morphologyEx(tones, cv2.MORPH_CLOSE, _AROUND), (5, 5), PLOTTER_STEP_PX)
    if hues.max():
        hues = np.asarray(cv2.copyTo(hues, (tones > FAINT).view(np.uint8), cv2.dilate(hues, _AROUND)), np.uint8)
    return np.asarray(cv2.min(wide, cv2.convertScaleAbs(most, alpha=PALED))), hues


def without_chinks(ink: Ink, zoom: int) -> Ink:
    """Magnified (height, width) ink, with its meshes as solid as the page's own ink has them."""
    return np.asarray(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((zoom + 1, zoom + 1), np.uint8)))


def finest_level(page: Page) -> int:
    """The finest level at which the page has more to show."""
    zoom = min(page.magnifier.most_zoom * SCAN_SLACK, 2.0**-FINEST_LEVEL) if page.magnifier else 1
    return -max(0, math.floor(math.log2(zoom)))


def is_among_hairlines(tones: Ink, widened: Ink, inside: tuple[slice, slice]) -> bool:
    """Whether the symbol `inside` is mostly solid, and clearer without the hairlines in or round it.

    It is not if they are its own: clear of its solid part, and ending within its box, as a switch's lever does.
    """
    inked = widened > widened[inside].max() // 2
    is_hair, area = inked & (tones < HAIRLINE_TONE * widened), max(1, inked[inside].sum())
    solid = cv2.morphologyEx((inked & ~is_hair).view(np.uint8), cv2.MORPH_OPEN, _AROUND)
    count, pieces = cv2.connectedComponents((inked & (cv2.dilate(solid, _AROUND, iterations=2) == 0)).view(np.uint8))
    boxed, whole = (np.bincount(part.ravel(), minlength=count)[1:] for part in (pieces[inside], pieces))
    own, every = boxed[boxed == whole].sum(), is_hair[inside].sum()
    return bool(HAIRLINE_SHARES[0] < every / area < HAIRLINE_SHARES[1] and own < OWN_HAIRLINES * every)


def magnified_tones(page: Page, zoom: int, window: Window) -> tuple[Ink, ...]:
    assert page.magnifier is not None
    x0, y0, x1, y1 = window
    return page.magnifier.draw(zoom, (zoom * x0, zoom * y0, zoom * x1, zoom * y1), HAIRLINE_PX)
