"""Knowing a legend again on other sheets, by the ink of its pictures and how they lie to one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.prepare.exemplars import Exemplar, Symbol, fingerprint

_LEAST_MOVED = 3  # pictures; fewer may lie so by chance on a plan
_VOTERS, _MOST_SHIFTS = 6, 8
_COARSE_PX = 14  # the usual picture's size while the whole page is looked over
_ROUGHLY, _SAME = 0.6, 0.9  # correlations
_PAPER_PX, _SLACK_PX = 2, 3


class _Picture(NamedTuple):
    """A exemplar's ink at a page's resolution, and where its top left would be on that page, in pixels."""

    ink: Ink
    corner: NDArray[np.intp]


def legend_pictures(page: Page, symbols: Sequence[Symbol]) -> list[Box]:
    """The boxes on this page, in its coordinates, that hold the pictures of the symbols' legends."""
    legends = defaultdict(list)
    for exemplar in (exemplar for symbol in symbols for exemplar in symbol.exemplars):
        if exemplar.boxed and not exemplar.to_scale:
            legends[exemplar.home].append(_picture(exemplar, page))
    own = legends.get(page.once(fingerprint), []) if legends else []
    found = [*own, *(each for pictures in legends.values() for each in _copies(page.ink, pictures))]
    return list(dict.fromkeys(_box(each, page) for each in found))


def _picture(exemplar: Exemplar, page: Page) -> _Picture:
    template = exemplar.template
    half = np.divide(template.half, template.zoom) + _PAPER_PX
    (x0, y0), (x1, y1) = np.rint([template.centre - half, template.centre + half]).astype(int).clip(0)
    zoom = page.dpi / exemplar.dpi if page.dpi and exemplar.dpi and not exemplar.sized else 1 / exemplar.fineness
    corner = np.rint(
        (np.subtract(np.multiply(exemplar.place, exemplar.fineness), template.centre) + np.array([x0, y0])) * zoom
    ).astype(np.intp)
    return _Picture(_resized(template.source[y0:y1, x0:x1], zoom), corner)


def _copies(ink: Ink, pictures: Sequence[_Picture]) -> Iterator[_Picture]:
    """Each picture that is in its old place, then those that have moved together."""
    yield from _seen(ink, pictures, np.zeros(2, np.intp), _SLACK_PX)
    if len(pictures) < _LEAST_MOVED:
        return
    step = max(1, round(float(np.median([max(each.ink.shape) for each in pictures])) / _COARSE_PX))
    for shift in _likely_shifts(ink, pictures, step):
        seen = list(_seen(ink, pictures, shift, _SLACK_PX + 2 * step))
        if len(seen) >= max(_LEAST_MOVED, len(pictures) / 2):
            yield from seen


def _seen(ink: Ink, pictures: Sequence[_Picture], shift: NDArray[np.intp], slack: int) -> Iterator[_Picture]:
    """The pictures that are within `slack` pixels of their shifted places, each where it is."""
    for each in pictures:
        start, end = (each.corner + shift - slack).clip(0), (each.corner + shift + each.ink.shape[::-1] + slack).clip(0)
        part = ink[start[1] : end[1], start[0] : end[0]]
        if _fits_in(each.ink, part):
            _, best, _, at = cv2.minMaxLoc(cv2.matchTemplate(_soft(part), _soft(each.ink), cv2.TM_CCOEFF_NORMED))
            if best > _SAME:
                yield each._replace(corner=start + at)


def _likely_shifts(ink: Ink, pictures: Sequence[_Picture], step: int) -> Iterator[NDArray[np.intp]]:
    """Shifts, in pixels, at which several pictures roughly fit the page when both are `step` times coarser."""
    coarse = _soft(_resized(ink, 1 / step))
    voters = pictures[:: -(-len(pictures) // _VOTERS)]
    first = np.min([each.corner for each in voters], axis=0)
    votes = np.zeros(coarse.shape, np.float32)
    for each in voters:
        small, (x, y) = _soft(_resized(each.ink, 1 / step)), np.rint((each.corner - first) / step).astype(int)
        if _fits_in(small, coarse[y:, x:]):
            fits = cv2.dilate(cv2.matchTemplate(coarse[y:, x:], small, cv2.TM_CCOEFF_NORMED), np.ones((3, 3), np.uint8))
            votes[: fits.shape[0], : fits.shape[1]] += fits * (fits > _ROUGHLY)
    for _ in range(_MOST_SHIFTS):
        _, best, _, at = cv2.minMaxLoc(votes)
        if best < _LEAST_MOVED * _ROUGHLY:
            return
        yield np.multiply(at, step) - first
        cv2.circle(votes, at, _COARSE_PX // 2, 0, cv2.FILLED)


def _fits_in(picture: Ink, part: Ink) -> bool:
    """A picture of one tone correlates with anything."""
    return bool(np.less_equal(picture.shape, part.shape).all() and np.ptp(picture))


def _resized(ink: Ink, zoom: float) -> Ink:
    if min(ink.shape) * zoom < 1:
        return ink[:1, :1]
    return np.asarray(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), np.uint8)


def _soft(ink: Ink) -> Ink:
    """Blurred, since a copy seldom falls on the pixels in the same way."""
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), 1), np.uint8)


def _box(picture: _Picture, page: Page) -> Box:
    (x0, y0), (x1, y1) = np.divide(
        [picture.corner, picture.corner + picture.ink.shape[::-1]], page.px_per_unit
    ).tolist()
    return x0, y0, x1, y1
