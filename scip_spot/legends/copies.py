"""Knowing a legend again on other sheets, by the ink of its pictures and how they lie to one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box, Point
from scip_spot.spotting.contours import Ink
from scip_spot.spotting.symbols import Pattern, Symbol, fingerprint

_LEAST_MOVED = 3  # pictures; fewer may lie so by chance on a plan
_VOTERS, _MOST_SHIFTS = 6, 8
_COARSE_PX = 14  # the usual picture's size while the whole page is looked over
_ROUGHLY, _SAME = 0.6, 0.9  # correlations
_PAPER_PX, _SLACK_PX = 2, 3


class _Picture(NamedTuple):
    """A pattern's ink at a page's resolution, and where its top left would be on that page, in pixels."""

    pattern: Pattern
    ink: Ink
    corner: NDArray[np.intp]


def find_copies(page: Page, symbols: Sequence[Symbol]) -> tuple[Sequence[Symbol], list[Box]]:
    """The symbols as if their legends had been read from the copies on this page, and the box of each picture there."""
    legends = defaultdict(list)
    for pattern in (pattern for symbol in symbols for pattern in symbol.patterns if pattern.in_legend):
        legends[pattern.home].append(_picture(pattern, page))
    found = [each for pictures in legends.values() for each in _copies(page.ink, pictures)]
    if not found:
        return symbols, []
    home = fingerprint(page)
    moved = {
        each.pattern: replace(each.pattern, home=home, place=_centre(each))
        for each in reversed(found)
        if each.pattern.home != home
    }
    symbols = [replace(symbol, patterns=tuple(moved.get(p, p) for p in symbol.patterns)) for symbol in symbols]
    return symbols, [_box(each, page) for each in found]


def _picture(pattern: Pattern, page: Page) -> _Picture:
    template = pattern.template
    half = np.divide(template.half, template.zoom) + _PAPER_PX
    (x0, y0), (x1, y1) = np.rint([template.centre - half, template.centre + half]).astype(int).clip(0)
    zoom = page.dpi / pattern.dpi if page.dpi and pattern.dpi and not pattern.sized else 1
    corner = np.rint((np.subtract(pattern.place, template.centre) + np.array([x0, y0])) * zoom).astype(np.intp)
    return _Picture(pattern, _resized(template.source[y0:y1, x0:x1], zoom), corner)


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


def _centre(picture: _Picture) -> Point:
    x, y = (picture.corner + np.divide(picture.ink.shape[::-1], 2)).tolist()
    return x, y


def _box(picture: _Picture, page: Page) -> Box:
    (x0, y0), (x1, y1) = np.divide(
        [picture.corner, picture.corner + picture.ink.shape[::-1]], page.px_per_unit
    ).tolist()
    return x0, y0, x1, y1
