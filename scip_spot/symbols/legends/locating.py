"""The boxes of a page's legends, with or without live text. Lengths are in letter heights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box
from scip_spot.symbols.legends.alike import count_kinds, count_shapes
from scip_spot.symbols.legends.columns import Column, Entry, column_at
from scip_spot.symbols.legends.facing import Facing
from scip_spot.symbols.legends.headings import Headings
from scip_spot.symbols.legends.parts import Rect, around, groups
from scip_spot.symbols.legends.recognising import TALLEST_LETTER_MM, USUAL_DPI, description, is_legend
from scip_spot.symbols.legends.seeds import Sides, runs_of, seeds, small_pieces

_LARGEST_PICTURE_MM = 80
_MOST_FAILURES = 60  # seeds that give no legend, in each of the four ways that a page may face
_NEXT_PART = 25  # between parts of one column: a subheading, and some rows of line styles or abbreviations
_NEXT_COLUMN = 25
_LONGEST_NAME, _MOST_LINES = 120, 12  # of a description
_SPACE, _NEXT_LINE = 2, 1.2
_MARGIN = 0.5
_MANY_SHAPES = 6  # different pictures that make a legend with no other sign
_TURNED_ROWS = 4  # fewer line up by chance, where unread lettering may run any way
_LETTER_SIZED = 1.3
_SHADED = 0.25  # of a picture's box: pixels amid a tone that varies, as only a photograph's do


@dataclass(frozen=True, eq=False)
class _Part:
    """Rows that follow one another. It `is_sure` if they alone show that it is a legend."""

    column: Column
    is_sure: bool

    @property
    def pictures(self) -> Rect:
        return around(row.picture for row in self.column.rows)

    @property
    def rect(self) -> Rect:
        return around([self.pictures, *(row.name.rect for row in self.column.rows)])


def legend_boxes(page: Page) -> list[Box]:
    """A box round each column of pictures with their descriptions, in page coordinates, from left to right."""
    px_per_mm = (page.dpi or USUAL_DPI) / 25.4
    pieces = small_pieces(page.ink, round(_LARGEST_PICTURE_MM * px_per_mm))
    parts: dict[Facing, list[_Part]] = defaultdict(list)
    both = pieces, pieces[:, [1, 0, 3, 2]]
    runs = [runs_of(sides, TALLEST_LETTER_MM * px_per_mm) for sides in both]
    for transposed in (False, True):
        sides, (lettering, in_run), (_, in_cross_run) = both[transposed], runs[transposed], runs[not transposed]
        for mirrored in (False, True):
            facing = Facing(page, transposed, mirrored)
            faced, lines = facing.mirrored(sides), np.concatenate([facing.mirrored(lettering), facing.wording()])
            for part in _parts(facing, seeds(faced, in_run, lines), px_per_mm):
                rows = part.column.rows
                if not (_are_words(rows, faced, in_run, in_cross_run) or _are_photographs(page, facing, rows)):
                    is_clear = facing.is_as_shown or len(rows) >= _TURNED_ROWS or any(row.name.words for row in rows)
                    parts[facing].append(replace(part, is_sure=part.is_sure and is_clear and not _are_low(rows)))
    found = [
        (sum(len(part.column.rows) for part in own), facing.page_box(_whole(facing, own)))
        for facing, faced_parts in _with_headings(page, parts).items()
        for own in _legends(faced_parts)
    ]
    return sorted(_apart(found, page))


def _parts(facing: Facing, pictures: Sequence[Rect], px_per_mm: float) -> Iterator[_Part]:
    seen: list[Rect] = []
    failures = 0
    for picture in pictures:
        if any(rect.holds_centre(picture) for rect in seen):
            continue
        name = description(facing, picture, px_per_mm)
        column = column_at(facing, picture, name) if name else None
        is_sure = column is not None and is_legend(column)
        if column:
            whole = _followed(facing, column) if is_sure or len(column.rows) > 2 else column
            part = _Part(whole, is_sure := is_sure or _is_long(whole))
            # A column's heading is seen only from its first rows.
            seen += [row.picture for row in part.column.rows[0 if is_sure else 1 :]]
            yield part
        if (failures := failures + (not is_sure)) >= _MOST_FAILURES:
            return


def _with_headings(page: Page, parts: dict[Facing, list[_Part]]) -> dict[Facing, list[_Part]]:
    """Under a legend's heading, pictures may be few, small, or alike but for a letter."""
    headings, every = Headings(page), [(facing, part) for facing in parts for part in parts[facing]]
    sure = [Rect(*facing.page_box(part.rect)) for facing, part in every if part.is_sure]
    headed = set()
    for facing, part in sorted(every, key=lambda each: (not each[0].is_as_shown, -len(each[1].column.rows))):
        rows, place = part.column.rows, (facing, part.rect, part.column.letter)
        rect = Rect(*facing.page_box(part.rect))
        if len(rows) < 2 or 2 * sum(row.is_free for row in rows) <= len(rows) or any(rect.gap(r) < 0 for r in sure):
            continue
        if headings.is_under_one(*place) or (not any(row.name.words for row in rows) and headings.reads_one(*place)):
            headed.add(part)
            sure.append(rect)
    return {key: [replace(part, is_sure=True) if part in headed else part for part in parts[key]] for key in parts}


def _followed(facing: Facing, column: Column) -> Column:
    """The column with all its rows, beyond those that one look takes in."""
    rows = list(column.rows)
    for end in (0, -1):
        while further := column_at(facing, rows[end].picture, rows[end].name):
            span = around(row.picture for row in rows)
            new = [row for row in further.rows if (row.picture.y > span.y1 if end else row.picture.y < span.y0)]
            if not any(row.is_free for row in new):
                break
            rows = rows + new if end else new + rows
    return column._replace(rows=rows)


def _is_long(column: Column) -> bool:
    """Whether it has too many different pictures to be anything else, however short their names."""
    free = [row.body for row in column.rows if row.is_free and max(row.body.shape) > _LETTER_SIZED * column.letter]
    return len(free) >= max(_MANY_SHAPES, 0.75 * len(column.rows)) and count_shapes(free) >= _MANY_SHAPES


def _legends(parts: Sequence[_Part]) -> list[list[_Part]]:
    """The parts of each column of a legend. One that is not sure needs a sure one above, below or beside it."""

    def are_one_column(one: _Part, other: _Part) -> bool:
        letter, starts = one.column.letter, [part.column.rows[0].name.rect.x0 for part in (one, other)]
        is_in_line = abs(starts[0] - starts[1]) < letter and one.pictures.gap_x(other.pictures) < 0
        return is_in_line and _have_one_type(one, other) and one.rect.gap_y(other.rect) < _NEXT_PART * letter

    def is_next_column(part: _Part, sure: _Part) -> bool:
        letter = sure.column.letter
        is_beside = abs(part.rect.y0 - sure.rect.y0) < 3 * letter and part.rect.gap_x(sure.rect) < _NEXT_COLUMN * letter
        return is_beside and _have_one_type(part, sure) and count_kinds([row.body for row in part.column.rows]) > 1

    free = [part for part in parts if part.is_sure or all(row.is_free for row in part.column.rows)]
    return [
        own
        for own in groups(free, [Rect(0, 0, 0, 0)] * len(free), 0, are_one_column)
        if any(part.is_sure or any(other.is_sure and is_next_column(part, other) for other in free) for part in own)
    ]


def _have_one_type(one: _Part, other: _Part) -> bool:
    heights = [np.median([row.name.rect.height for row in part.column.rows]) for part in (one, other)]
    return bool(max(heights) < 1.35 * min(heights))


def _whole(facing: Facing, parts: Sequence[_Part]) -> Rect:
    """The pictures with the whole of their descriptions, which may run on to the right and over several lines."""
    rows = [row for part in parts for row in part.column.rows]
    names, pictures = [row.name.rect for row in rows], around(row.picture for row in rows)
    letter, first = float(np.median([name.height for name in names])), around(names)
    look = first._replace(x0=first.x0 - 2 * letter, x1=first.x0 + _LONGEST_NAME * letter)
    look = look._replace(y0=first.y0 - 2 * _MOST_LINES * letter, y1=first.y1 + 2 * _MOST_LINES * letter)
    others = [line.rect for line in facing.lines(*facing.cut(look), 2 * letter)]
    others = [rect for rect in others if 0.6 < rect.height / letter < 1.5]
    for name in _end_rows(facing, rows, others, letter):
        names.append(name)
        pictures = around([pictures, pictures._replace(y0=name.y0 - letter / 2, y1=name.y1 + letter / 2)])
    rects = names + others

    def reads_on(one: Rect, other: Rect) -> bool:
        if one.gap_y(other) < -letter / 2:
            return True
        is_near = other.y > pictures.y0 - letter and one.gap_y(other) < _NEXT_LINE * letter
        return is_near and abs(one.x0 - other.x0) < letter

    chains = groups(rects, rects, _SPACE * letter, reads_on)
    described = (rect for chain in chains if chain[0] in names for rect in chain)
    return around([pictures, *described]).grown(_MARGIN * letter)


def _end_rows(facing: Facing, rows: Sequence[Entry], lines: Sequence[Rect], letter: float) -> Iterator[Rect]:
    """The names of further rows at the column's pitch, which a short name or an odd picture kept out of it."""
    shelf, names = around(row.picture for row in rows), sorted((row.name.rect for row in rows), key=lambda r: r.y)
    pitch = float(np.median(np.diff([name.y for name in names]))) if names[1:] else 0
    for last, way in ((names[0], -1), (names[-1], 1)):
        for line in sorted(lines, key=lambda line: way * line.y):
            if abs(line.x0 - last.x0) < letter / 2 and letter < way * (line.y - last.y) < 1.5 * pitch:
                beside = facing.cut(line._replace(x0=shelf.x0 - letter / 2, x1=min(shelf.x1, line.x0 - letter)))[1]
                if beside.any() and not beside[:, 0].any() and not shelf.y0 < line.y < shelf.y1:
                    yield (last := line)


def _are_words(
    rows: Sequence[Entry], pieces: Sides, in_run: NDArray[np.bool_], in_cross_run: NDArray[np.bool_]
) -> bool:
    """Whether the pictures are lettering, as in a table of revisions, or the whole is a paragraph seen sideways."""
    centres, sizes = (pieces[:, :2] + pieces[:, 2:]) / 2, (pieces[:, 2:] - pieces[:, :2]).max(axis=1)

    def within(rect: Rect) -> NDArray[np.intp]:
        return np.flatnonzero(((centres > rect[:2]) & (centres < rect[2:])).all(axis=1))

    spelling = np.concatenate([within(row.name.rect) for row in rows])
    if not any(row.name.words for row in rows) and in_cross_run[spelling].sum() > in_run[spelling].sum():
        return True
    worded = 0
    for row in rows:
        own = within(row.picture)
        worded += bool(len(own) and in_run[own[sizes[own].argmax()]])
    return 3 * worded > 2 * len(rows)


def _are_low(rows: Sequence[Entry]) -> bool:
    """Whether most pictures are no larger than a code of two or three letters."""
    sizes = (np.divide((row.picture.height, max(row.body.shape) / 2), row.name.rect.height) for row in rows)
    return 3 * sum(bool(size.max() < _LETTER_SIZED) for size in sizes) > 2 * len(rows)


def _are_photographs(page: Page, facing: Facing, rows: Sequence[Entry]) -> bool:
    """Whether this is a schedule of products, whose pictures are on no plan."""
    shaded = 0
    for row in rows:
        ink = page.ink[Rect(*page.to_pixels(facing.page_box(row.picture))).window]
        kernel = np.ones((5, 5), np.uint8)
        least, most = cv2.erode(ink, kernel), cv2.dilate(ink, kernel)
        shaded += bool(np.mean((least > 16) & (most < 240) & (most > least)) > _SHADED)
    return 2 * shaded > len(rows)


def _apart(found: Sequence[tuple[int, Box]], page: Page) -> Iterator[Box]:
    """Between two columns of pictures, names pass for those of either: the reading with more rows is kept."""
    height, width = np.divide(page.ink.shape, page.px_per_unit[::-1]).tolist()
    kept: list[Rect] = []
    for _, box in sorted(found, key=lambda each: -each[0]):
        rect = Rect(*box)
        if not any(_overlap(rect, other) > 0.2 for other in kept):
            kept.append(rect)
            x0, y0, x1, y1 = np.clip(box, 0, (width, height) * 2).round(2).tolist()
            yield x0, y0, x1, y1


def _overlap(one: Rect, other: Rect) -> float:
    """As a share of the smaller."""
    shared = max(0, -one.gap_x(other)) * max(0, -one.gap_y(other))
    return shared / min(one.width * one.height, other.width * other.height)
