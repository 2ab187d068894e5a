"""Where on a whole page a legend may be: things that have lettering beside them, one under another.

This only narrows the page down, so it looks at nothing but the bounds of pieces. Lengths are in letter heights.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from scip_spot.symbols.legends.parts import Rect
from scip_spot.symbols.legends.view import INKED

Sides = NDArray[np.float64]  # (n, 4): x0, y0, x1, y1

_STRIP_PX = 2500  # labelled at a time, which bounds memory
_LEAST_LETTER_PX = 4
_NEIGHBOURS = 3
_SPACE, _LEAST_NAME, _LEAST_PIECES = 1.1, 3, 3
_NAME_REACH, _CLEAR = 22, 0.6  # from a picture to its description
_LEAST_PICTURE, _TALLEST_PICTURE = 0.8, 12
_IN_LINE, _NEXT_ROW = 0.8, 24
_UNLIKE = 0.08  # of a picture's size: between the widths or heights of two that differ


def small_pieces(ink: NDArray[np.uint8], largest: int) -> Sides:
    """The bounds of the connected pieces that are no larger than that many pixels, less specks."""
    found = [np.zeros((0, 4))]
    for top in range(0, len(ink), _STRIP_PX):
        start = max(0, top - 1)
        mask = (ink[start : top + _STRIP_PX + largest + 1] >= INKED).view(np.uint8)
        x, y, width, height = cv2.connectedComponentsWithStats(mask)[2][1:, :4].T
        y, size = y + start, np.maximum(width, height)
        own = (y >= top) & (y < top + _STRIP_PX) & (size <= largest) & (size >= _LEAST_LETTER_PX)
        found.append(np.c_[x, y, x + width, y + height][own])
    return np.concatenate(found)


def runs_of(pieces: Sides, tallest: float) -> tuple[Sides, NDArray[np.bool_]]:
    """The level runs of pieces that may be lettering, and (pieces,): whether each is in one."""
    heights = pieces[:, 3] - pieces[:, 1]
    letters = np.flatnonzero((heights >= _LEAST_LETTER_PX) & (heights <= tallest))
    in_run = np.zeros(len(pieces), np.bool_)
    if len(letters) <= _NEIGHBOURS:
        return np.zeros((0, 4)), in_run
    (x0, y0, x1, y1), height = pieces[letters].T, heights[letters]
    y = (y0 + y1) / 2
    # Stretched, so that the next word is nearer than the next line.
    other = KDTree(np.c_[x0, 2 * y]).query(np.c_[x1, 2 * y], _NEIGHBOURS)[1].ravel()
    one = np.repeat(np.arange(len(letters)), _NEIGHBOURS)
    lower, higher = np.minimum(height[one], height[other]), np.maximum(height[one], height[other])
    follows = (x0[other] - x1[one] < _SPACE * higher) & (x1[other] > x1[one])
    follows &= (np.abs(y[one] - y[other]) < 0.4 * higher) & (higher < 2 * lower)
    links = coo_array((np.ones(follows.sum()), (one[follows], other[follows])), shape=(len(letters),) * 2)
    run = connected_components(links, directed=False)[1]
    sizes, order = np.bincount(run), np.argsort(run, kind="stable")
    firsts = np.cumsum(sizes) - sizes
    top, foot = (np.bincount(run, side) / sizes for side in (y0, y1))
    runs = np.c_[np.minimum.reduceat(x0[order], firsts), top, np.maximum.reduceat(x1[order], firsts), foot]
    is_name = (sizes >= _LEAST_PIECES) & (runs[:, 2] - runs[:, 0] >= _LEAST_NAME * (foot - top))
    in_run[letters] = is_name[run]
    return runs[is_name], in_run


def seeds(pieces: Sides, in_run: NDArray[np.bool_], lines: Sides) -> list[Rect]:
    """Pieces left of lines that are in line with others: first those among the most pieces of other sizes."""
    pairs = np.array(list(_beside(pieces, in_run, lines))).reshape(-1, 8)
    pictures, names = pairs[:, :4], pairs[:, 4:]
    sizes, letters = pictures[:, 2:] - pictures[:, :2], names[:, 3] - names[:, 1]
    support = np.zeros(len(pairs))
    for k, (picture, name, letter) in enumerate(zip(pictures, names, letters, strict=True)):
        starts, ends = (names[:, ::2] - name[::2]).T
        in_line = np.minimum(np.abs(starts), np.abs(starts + ends) / 2) < _IN_LINE * letter
        in_line &= (pictures[:, 0] < picture[2] + letter) & (pictures[:, 2] > picture[0] - letter)
        in_line &= (np.abs(names[:, 1] - name[1]) < _NEXT_ROW * letter) & (np.abs(np.log(letters / letter)) < 0.4)
        unlike = np.abs(sizes[in_line] - sizes[k]).max(axis=1) > _UNLIKE * sizes[k].max()
        support[k] = unlike.sum() + (np.abs(names[in_line, 1] - name[1]) > letter).sum() / len(pairs)
    best = np.argsort(-support, kind="stable")[: np.count_nonzero(support)]
    return list(dict.fromkeys(Rect(*sides) for sides in pictures[best].tolist()))


def _beside(pieces: Sides, in_run: NDArray[np.bool_], lines: Sides) -> Iterator[list[float]]:
    """The sides of a piece and of its line, for each line that starts clear of all else and has one before it."""
    order = np.argsort(pieces[:, 2])
    pieces, in_run = pieces[order], in_run[order]
    tops, ends, feet = (np.ascontiguousarray(side) for side in pieces[:, 1:].T)
    for x0, y0, x1, y1 in lines.tolist():
        letter = y1 - y0
        first, last = ends.searchsorted([x0 - _NAME_REACH * letter, x0 + 1])
        level = first + np.flatnonzero((tops[first:last] < y1 + letter / 4) & (feet[first:last] > y0 - letter / 4))
        if not len(level) or ends[level[-1]] > x0 - _CLEAR * letter:
            continue
        near = pieces[level[ends[level] > ends[level[in_run[level]]].max(initial=0)]]
        width, height = (near[:, 2:] - near[:, :2]).T
        is_figure = (np.minimum(width, height) > letter / 4) & (height < _TALLEST_PICTURE * letter)
        sizes = np.maximum(width, height) * is_figure
        if sizes.max(initial=0) >= _LEAST_PICTURE * letter:
            yield [*near[sizes.argmax()], x0, y0, x1, y1]
