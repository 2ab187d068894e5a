"""Telling a legend's pictures from devices, where nobody has said where the legend is.

A legend is a column of different pictures that stand clear, each with a description, and the descriptions in line.
A device left out is worse than a picture counted, so the fewer the rows, the more else must speak for a legend.
"""

import re
from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.spotting.threads import spread
from scip_spot.symbols.legends.alike import count_kinds
from scip_spot.symbols.legends.columns import Column, column_at, is_in_large_type, may_be_a_row
from scip_spot.symbols.legends.facing import Facing, is_wording
from scip_spot.symbols.legends.parts import Line, Rect, overlapping

_MOST_COLUMNS = 120  # that are looked at on one page; a tiled floor passes for rows of lettering everywhere
_AT_ONCE = 8  # boxes that threads share; those after the first of a legend are looked at in vain
USUAL_DPI = 300  # where a file states none
TALLEST_LETTER_MM = 6  # a description's; larger lettering is a title
_LOOK_MM = 40, 80  # the least and most that is looked along for a description
_LOOK_SIZES = 12  # the same within those limits, in sizes of the picture
_LEAD_MM = 15  # the longest stub of pipe or wire that a legend draws on a picture
_GRAZE = 0.2  # of a picture's breadth: how far a rule may reach into its box
_RULE = 0.55  # of the way across its surroundings; a wire that leaves the picture or its edge goes half way
# These are in letter heights.
_NAME_REACH = 22  # from a picture to its description, as when a legend is read
_LARGEST_PICTURE = 16  # beside smaller lettering it is a part with its label
_LEAST_PICTURE = 1.4  # a smaller one may be the number or bullet of a note, and is no evidence
_LONG_NAME = 9  # about a dozen letters, which few tags have
_MANY_KINDS = 4  # different pictures that, with one other sign, make a legend; with two signs, two do
_REPEATS = 2  # rows for each different picture at most; a legend has families, but a plan repeats itself
TITLE = re.compile(r"\W*(\w+\W+){0,3}(l[eé]gend\w*|leyenda|s[yií]mbol\w*|key)\b.{0,20}|.{0,6}(图例|圖例|凡例)", re.I)


def pictures_among(page: Page, boxes: Sequence[Box]) -> list[Box]:
    """The pictures of the legends that any of the boxes lie in, given likeliest first, in page coordinates."""
    if not boxes:
        return []
    facings = [Facing(page, transposed, mirrored) for transposed, mirrored in product((False, True), repeat=2)]
    px_per_mm = (page.dpi or USUAL_DPI) / 25.4
    sides = np.array(boxes).reshape(-1, 4)
    found: list[Box] = []
    columns = 0

    def is_new(box: Box) -> bool:
        return columns < _MOST_COLUMNS and not any(Rect(*each).holds_centre(Rect(*box)) for each in found)

    def look(box: Box) -> tuple[list[Box], int]:
        """The pictures of the legend that the box lies in, and how many columns were looked at."""
        looked_at = 0
        for facing in () if _is_wired(facings[0], box, px_per_mm) else facings:
            picture = facing.rect(box)
            name = description(facing, picture, px_per_mm)
            looked_at += name is not None
            if not name or _is_symbol(name, facing, sides) or not may_be_a_row(facing, picture, name):
                continue
            if (column := column_at(facing, picture, name)) and is_legend(column):
                return [facing.page_box(row.picture) for row in column.rows], looked_at
        return [], looked_at

    for start in range(0, len(boxes), _AT_ONCE):
        batch = list(filter(is_new, boxes[start : start + _AT_ONCE]))
        for box, (pictures, looked_at) in zip(batch, spread(look, batch), strict=True):
            if is_new(box):
                found += pictures
                columns += looked_at
    return found


def _is_symbol(line: Line, facing: Facing, sides: NDArray[np.float64]) -> bool:
    """Whether what passed for unread lettering is strokes of a match. A match on a letter is no larger than it.

    `sides` are the matches' (n, 4) boxes, in page coordinates.
    """
    on_it = map(facing.rect, sides[overlapping(sides, Rect(*facing.page_box(line.rect)))].tolist())
    return not line.words and any(rect.size > _LEAST_PICTURE * line.rect.height for rect in on_it)


def _is_wired(facing: Facing, box: Box, px_per_mm: float) -> bool:
    """Whether its ink runs on farther than a picture's leads do, other than along a rule that it grazes."""
    picture = facing.rect(box)
    part, mask = facing.cut(picture.grown(_LEAD_MM * px_per_mm))
    core = picture.moved(-part.x0, -part.y0).grown(-_GRAZE * min(picture.width, picture.height))
    if not mask[core.window].any():
        return False
    ruled_rows, ruled_columns = (
        cv2.reduce(mask * np.uint8(255), axis, cv2.REDUCE_AVG).ravel() > 255 * _RULE for axis in (1, 0)
    )
    ruled_rows[core.window[0]] = ruled_columns[core.window[1]] = False
    mask[ruled_rows] = mask[:, ruled_columns] = 0
    mask[core.window] = 1
    x, y, width, height = cv2.floodFill(mask, None, (core.window[1].start, core.window[0].start), 2, flags=8)[3]
    return bool(min(x, y) == 0 or x + width == part.width or y + height == part.height)


def description(facing: Facing, picture: Rect, px_per_mm: float) -> Line | None:
    """The nearest wording that is level with the picture and right of it."""
    tallest = min(TALLEST_LETTER_MM * px_per_mm, 2 * picture.size)
    look = min(max(_LOOK_SIZES * picture.size, _LOOK_MM[0] * px_per_mm), _LOOK_MM[1] * px_per_mm)
    part, mask = facing.cut(Rect(picture.x1, picture.y0 - tallest, picture.x1 + look, picture.y1 + tallest))
    beside = [
        line
        for line in facing.lines(part, mask, tallest)
        if picture.size / _LARGEST_PICTURE < line.rect.height <= tallest
        and 0 < line.rect.x0 - picture.x1 < _NAME_REACH * line.rect.height
        and line.rect.gap_y(picture) < line.rect.height / 2
        and is_wording(line)
    ]
    return min(beside, key=lambda line: line.rect.x0 + abs(line.rect.y - picture.y), default=None)


def is_legend(column: Column) -> bool:
    telling = [row for row in column.rows if row.is_free and max(row.body.shape) >= _LEAST_PICTURE * column.letter]
    kinds = count_kinds([row.body for row in telling])
    if kinds < 2 or len(telling) > _REPEATS * kinds or 2 * sum(row.is_free for row in column.rows) <= len(column.rows):
        return False
    names = [row.name for row in column.rows]
    signs = [
        np.median([name.rect.width / name.rect.height for name in names]) >= _LONG_NAME,
        column.is_ruled,
        any(is_in_large_type(line, column) for line in column.headings),
    ]
    if any(TITLE.fullmatch(line.words) for line in column.headings):
        return True
    return sum(map(bool, signs)) >= (1 if kinds >= _MANY_KINDS else 2)
