"""The rows above and below a picture that has a description beside it. Lengths are in letter heights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.pieces import piece_boxes, runs_in
from scip_spot.symbols.legends.facing import Facing, is_wording
from scip_spot.symbols.legends.parts import Line, Mask, Pieces, Rect, around, groups, overlapping

_UP_AND_DOWN = 30  # looked over each way: four or five rows of a roomy legend
_NAME_SEEN = 24  # of a description; enough to tell a long one
_WIDEST, _TALLEST = 20, 12  # a row's picture, with its leads and its other forms; more is part of a drawing
_ONE_PICTURE = 0.6  # between its pieces; a picture stands clear of all else by this much
_LEVEL = 0.5  # between a picture and the nearest line of its description
_IN_LINE = 0.8  # between the starts, middles or ends of descriptions
_SAME_TYPE = 1.5  # times as tall; lines differ by their capitals and tails
_NEXT_ROW = 12  # between pictures: a description of several lines, or a subheading
_UPRIGHT_RULE = 7  # spans rows, as no stroke of a picture of usual size does
_MOST_PIECES = 400  # in the column of pictures; more is a hatch
_STRIP_MARGIN = 2  # each side of a description, so that a longer one is seen to be longer
_GLANCE_PX = 8  # a letter's least height in a glance
_HEADING_REACH, _HEADING_TYPE = 8, 1.15  # from the nearest picture; times as tall as the descriptions


class Entry(NamedTuple):
    """A row. `body` is its picture's largest piece. It `is_free` if it touches no wall or bus, nor its name."""

    picture: Rect
    name: Line
    body: Mask
    is_free: bool

    def moved(self, across: float, down: float) -> "Entry":
        name = Line(self.name.words, self.name.rect.moved(across, down))
        return self._replace(picture=self.picture.moved(across, down), name=name)


class Column(NamedTuple):
    """Rows from the top down. `headings` are the lines over or under them, and `is_ruled` says that rules part them."""

    rows: list[Entry]
    letter: float
    headings: list[Line]
    is_ruled: bool


def column_at(facing: Facing, picture: Rect, name: Line) -> Column | None:
    """None unless the picture stands clear in a row of its own."""
    letter, reach = name.rect.height, max(_UP_AND_DOWN * name.rect.height, 3 * picture.height)
    left = picture.x0 - _WIDEST * letter / 2
    part, mask = facing.cut(Rect(left, picture.y - reach, name.rect.x0 + _NAME_SEEN * letter, picture.y + reach))
    own, first = (rect.moved(-part.x0, -part.y0) for rect in (picture, name.rect))
    lines = facing.lines(part, mask, 2 * _SAME_TYPE * letter)
    lines = [Line(line.words, line.rect.moved(-part.x0, -part.y0)) for line in lines]
    names = [line for line in lines if line.rect.x0 > own.x1 and is_wording(line) and _is_like(line.rect, first)]
    if len(names) < 2:
        return None
    mask = np.ascontiguousarray(mask[:, : round(first.x0 + 2 * letter)])
    level, upright = _rules(mask, own, first)
    shelf = Rect(own.x0 - letter, 0, own.x1 + letter, len(mask))
    across = [line for line in lines if line.rect.gap_x(shelf) < 0 and is_wording(line) and line not in names]
    across = [line for line in across if not line.is_short and not own.holds_centre(line.rect)]
    bare = mask & ~(level | upright)
    drawn = _outside(_sides(bare), [line.rect.grown(0.5 * line.rect.height) for line in names + across])
    if len(drawn) > _MOST_PIECES:
        return None
    rows, obstacles = [], []
    for chain in groups(drawn, drawn, _ONE_PICTURE * letter, lambda one, other: not _is_ruled_off(level, one, other)):
        rect = around(chain)
        if rect.x1 < shelf.x0 or rect.x0 > first.x0 - letter / 2 or rect.size < letter / 2:
            continue
        is_small = rect.width < _WIDEST * letter and rect.height < _TALLEST * letter and rect.x0 > 0 and rect.y0 > 0
        beside = [line for line in names if line.rect.x0 > rect.x1 and line.rect.gap_y(rect) < _LEVEL * letter]
        if not is_small:
            obstacles.append(rect)
        elif beside and rect.gap_x(shelf) < 0:
            body = max(chain, key=lambda piece: piece.size)
            nearest = min(beside, key=lambda line: abs(line.rect.y - rect.y))
            is_free = nearest.rect.x0 - rect.x1 > _ONE_PICTURE * letter and not upright[body.grown(1).window].any()
            rows.append(Entry(rect, nearest, _spanning(bare[body.window]), is_free))
    rows = _run_through(_one_for_each_name(rows), own, obstacles, letter)
    if not rows:
        return None
    span = around(row.picture for row in rows)
    headings = [
        line
        for line in across
        if 0 < line.rect.gap_y(span) < _HEADING_REACH * letter
        and not any(rect.gap(around([line.rect, span])) < 0 for rect in obstacles)
    ]
    pairs = list(pairwise(rows))
    is_ruled = bool(pairs) and all(_is_ruled_off(level, one.picture, other.picture) for one, other in pairs)
    return Column([row.moved(part.x0, part.y0) for row in rows], letter, headings, is_ruled)


def may_be_a_row(facing: Facing, picture: Rect, name: Line) -> bool:
    """Two glances that rule out most devices for a fraction of the cost of `column_at`."""
    return _stands_clear(facing, picture, name.rect) and _has_fellow(facing, picture, name.rect)


def is_in_large_type(heading: Line, column: Column) -> bool:
    return heading.rect.height > _HEADING_TYPE * max(row.name.rect.height for row in column.rows)


def _stands_clear(facing: Facing, picture: Rect, name: Rect) -> bool:
    """Whether, in coarse pixels, it is no part of anything too large for a row."""
    step, reach = max(1, int(name.height / _GLANCE_PX)), (_TALLEST + _ONE_PICTURE) * name.height
    left = picture.x0 - _WIDEST * name.height / 2
    part, mask = facing.cut(Rect(left, picture.y - reach, name.x0 + 2 * name.height, picture.y + reach), step)
    own, first = (Rect(*(side / step for side in rect.moved(-part.x0, -part.y0))) for rect in (picture, name))
    level, upright = _rules(mask, own, first)
    sides = _sides(mask & ~(level | upright))
    letter, whole = first.height, Rect(own.x, own.y, own.x, own.y)
    chain, unseen = [whole], sides[:, 0] < first.x0 - letter / 2
    for rect in chain:
        for k in np.flatnonzero(unseen & overlapping(sides, rect.grown(_ONE_PICTURE * letter - 1))).tolist():
            if (other := Rect(*sides[k].tolist())).holds_centre(own) or not _is_ruled_off(level, rect, other):
                unseen[k], whole = False, around([whole, other])
                chain.append(other)
        is_small = whole.width <= _WIDEST * letter and whole.height <= _TALLEST * letter
        if not is_small or whole.x0 <= 0 or whole.x1 > first.x0 + letter:
            return False
    return True


def _has_fellow(facing: Facing, picture: Rect, name: Rect) -> bool:
    """Whether a strip little wider than the description holds another in line with it."""
    reach = max(_UP_AND_DOWN * name.height, 3 * picture.height)
    strip = name.grown(_STRIP_MARGIN * name.height)._replace(y0=picture.y - reach, y1=picture.y + reach)
    lines = facing.lines(*facing.cut(strip), 2 * _SAME_TYPE * name.height)
    return any(is_wording(line) and _is_like(line.rect, name) and not name.holds_centre(line.rect) for line in lines)


def _sides(mask: Mask) -> NDArray[np.intp]:
    """(pieces, 4): x0, y0, x1, y1, from the top down."""
    sides = piece_boxes(mask).astype(np.intp)
    return sides[np.lexsort(sides.T[:2])]


def _outside(sides: NDArray[np.intp], rects: Sequence[Rect]) -> list[Rect]:
    """Those of (n, 4) rectangles that none of `rects` holds."""
    (x0, y0, x1, y1), (left, top, right, foot) = sides.T[..., None], np.array(rects).T
    is_held = ((left <= x0) & (top <= y0) & (x1 <= right) & (y1 <= foot)).any(axis=1)
    return [Rect(*each) for each in sides[~is_held].tolist()]


def _spanning(mask: Mask) -> Mask:
    """The piece whose bounds are the mask's, without the others that reach in."""
    pieces = Pieces(mask)
    largest = max(pieces.rects, key=lambda k: pieces.rects[k].width + pieces.rects[k].height)
    return np.equal(pieces.labels, largest).view(np.uint8)


def _rules(mask: Mask, picture: Rect, name: Rect) -> tuple[Mask, Mask]:
    """Level lines that run on into the descriptions, and long upright ones. One through the picture is a wire."""
    letter = name.height
    level = _straight(mask, round(max(4 * letter, (name.x0 - picture.x) / 2)))
    upright = _transposed(_straight(_transposed(mask), round(max(_UPRIGHT_RULE * letter, 1.5 * picture.height))))
    core = picture.grown(-0.25 * min(picture.width, picture.height))
    for lines, start in ((level, name.x0 + letter), (upright, 0)):
        for outline in cv2.findContours(lines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            if x + width <= start or Rect(x, y, x + width, y + height).gap(core) < 0:
                cv2.drawContours(lines, [outline], 0, 0, cv2.FILLED)
    return level, upright


def _straight(mask: Mask, length: int) -> Mask:
    """The ink's level runs of that length, with their edges. Thickened first, a skew hairline still has some."""
    runs, lines = runs_in(np.asarray(cv2.dilate(mask, np.ones((3, 1), np.uint8)), np.uint8)), np.zeros_like(mask)
    _, starts, ends = runs.T
    is_cut = (starts == 0) | (ends == mask.shape[1])  # As much again may lie beyond the mask.
    for row, start, end in runs[ends - starts > np.where(is_cut, length // 2, length // 2 * 2)].tolist():
        lines[row, start:end] = 1
    return lines


def _transposed(mask: Mask) -> Mask:
    return np.asarray(cv2.transpose(mask), np.uint8)


def _is_ruled_off(level: Mask, one: Rect, other: Rect) -> bool:
    top, foot = sorted((int(one.y), int(other.y)))
    return bool(level[top:foot, int(one.x)].any())


def _is_like(name: Rect, first: Rect) -> bool:
    """Whether it is in the same type, and in line with the first."""
    offset = min(abs(name.x0 - first.x0), abs(name.x - first.x), abs(name.x1 - first.x1))
    return offset < _IN_LINE * first.height and 1 / _SAME_TYPE < name.height / first.height < _SAME_TYPE


def _one_for_each_name(rows: Sequence[Entry]) -> list[Entry]:
    """From the top down. Things beside one line are one picture."""
    merged = []
    for name in dict.fromkeys(row.name for row in rows):
        own = [row for row in rows if row.name is name]
        largest = max(own, key=lambda row: max(row.body.shape))
        merged.append(largest._replace(picture=around(row.picture for row in own)))
    return sorted(merged, key=lambda row: row.picture.y)


def _run_through(rows: Sequence[Entry], picture: Rect, obstacles: Sequence[Rect], letter: float) -> list[Entry]:
    """The rows that follow on from the picture's own, with no part of a drawing between them."""
    runs: list[list[Entry]] = []
    for row in rows:
        if runs and row.picture.gap_y(last := runs[-1][-1].picture) < _NEXT_ROW * letter:
            both = around([last, row.picture])
            if not any(rect.gap(both) < 0 for rect in obstacles):
                runs[-1].append(row)
                continue
        runs.append([row])
    return next((run for run in runs if any(row.picture.holds_centre(picture) for row in run)), [])
