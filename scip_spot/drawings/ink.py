"""From a picture of a page to its ink: 0 on paper, 255 in the page's dark lines, grey in between."""

from collections.abc import Callable
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.paper import whiten_paper
from scip_spot.drawings.polarity import is_negative

Grey = NDArray[np.uint8]
Pick = Literal["darkest", "brightest"]

_CACHED_ROWS = 32  # few enough to stay in the processor's cache
_STRIP_ROWS = 256
_LIGHT_GROUND = 200
_BLACK_GROUND = 64
# Contrast is stretched no further than this, or the grain of a blank page would become ink.
_MIN_CONTRAST = 40
# JPEG ringing around a line, as a share of the line's darkness.
_RINGING = 0.07
# In a picture smaller than this, a dot of a pixel or two may be part of the symbol.
_MIN_SCAN_PX = 300


def brightest_channel(rgb: NDArray[np.uint8], out: Grey) -> None:
    """Fill `out`, (height, width), from `rgb`, (height, width, 3)."""
    for top in range(0, len(rgb), _CACHED_ROWS):
        red, green, blue = cv2.split(rgb[top : top + _CACHED_ROWS])
        cv2.max(cv2.max(red, green), blue, out[top : top + _CACHED_ROWS])


def to_ink(channel: Callable[[Pick], Grey], scanned: bool) -> tuple[Grey, Grey]:
    """The ink of a page, (height, width), and the (256,) ink that each level of its darkest channel gives.

    `channel` makes a new (height, width) array of each pixel's darkest or brightest colour, which is then worked
    on in place. Only a `scanned` page is cleared of noise and specks.
    """
    ink, is_inverted = _positive(channel)
    whiten_paper(ink)
    cv2.bitwise_not(ink, ink)
    table = _contrast_table(ink, scanned)
    if (table != np.arange(256)).any():
        cv2.LUT(ink, table, ink)
    if scanned and max(ink.shape) >= _MIN_SCAN_PX:
        _remove_specks(ink)
    return ink, table if is_inverted else table[::-1].copy()


def _positive(channel: Callable[[Pick], Grey]) -> tuple[Grey, bool]:
    grey = channel("darkest")
    ground = np.median(_sample(grey))
    if ground >= _LIGHT_GROUND:
        return grey, False
    # On black, a coloured line shows only in its brightest channel. On a blueprint the darkest has most contrast.
    lit = channel("brightest") if ground < _BLACK_GROUND else grey
    if np.median(_sample(lit)) >= _BLACK_GROUND:
        lit = grey
    return (np.invert(lit, out=lit), True) if is_negative(lit) else (grey, False)


def _sample(grey: Grey) -> Grey:
    """About 250 x 250 pixels spread evenly over the picture."""
    step = max(1, round(grey.size**0.5 / 250))
    return grey[::step, ::step]


def _contrast_table(ink: Grey, scanned: bool) -> Grey:
    """For each level, (256,), what it becomes: noise 0, the dark ink 255."""
    offset, noise = _grain(ink) if scanned else (0.0, 0.0)
    levels = np.arange(256) - offset
    counts = np.zeros(256)
    for top in range(0, len(ink), _STRIP_ROWS):
        counts += cv2.calcHist([ink[top : top + _STRIP_ROWS : 2]], [0], None, [256], [0, 256]).ravel()
    inked = np.cumsum(counts * (levels > 1.5 * noise + 8))
    # The very darkest pixels of a scan are dirt and noise.
    dark = levels[np.searchsorted(inked, inked[-1] * (0.97 if scanned else 0.998))] if inked[-1] else levels[-1]
    dark = max(dark, _MIN_CONTRAST, min(3 * noise, levels[-1]))
    floor = min(max(noise, _RINGING * dark), dark / 3) if scanned else 0
    # Levels rise twice as fast just above the floor, so a pale line keeps its full strength.
    kept = np.minimum(levels, 2 * (levels - floor))
    return np.clip(np.rint(kept * 255 / dark), 0, 255).astype(np.uint8)


def _grain(ink: Grey) -> tuple[float, float]:
    """The usual level of bare paper, and how far above that its noise reaches."""
    tiles = [tile for band in np.array_split(_sample(ink).astype(np.int16), 4) for tile in np.array_split(band, 4, 1)]
    measured = []
    for tile in tiles:
        light = tile < 96
        # Steps between neighbours, unlike levels, do not take a pale fill for noise. Their median is about one sigma.
        steps = np.abs(np.diff(tile, axis=1))[light[:, 1:] & light[:, :-1]]
        if steps.size >= 50:
            measured.append((np.median(tile[light]), np.median(steps)))
    if not measured:
        return 0.0, 0.0
    # Evening out the light makes the dim side of a page the noisiest, so that side sets the figure.
    level, sigma = np.percentile(measured, 80, axis=0).tolist()
    return min(level, 4 * sigma + 2), 4.5 * sigma


def _remove_specks(ink: Grey) -> None:
    """Clear, in place, spots up to 2 x 2 pixels that have no other ink within two pixels."""
    reach = 3
    for top in range(0, len(ink), _STRIP_ROWS):
        above = max(0, top - reach)
        inked = cv2.threshold(ink[above : top + _STRIP_ROWS + reach], 0, 1, cv2.THRESH_BINARY)[1]
        near, far = (
            cv2.boxFilter(inked, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
            for side in (3, 2 * reach + 1)
        )
        strip = ink[top : top + _STRIP_ROWS]
        strip *= ((near != far) | (far > 4))[top - above :][: len(strip)]
