"""Pairing pictures with their names. Distances are in letter heights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from scip_spot.symbols.legends.parts import Line, Pieces, Rect, around, groups
from scip_spot.symbols.legends.rules import Rules

_ONE_PICTURE = 0.3
_STRAY_PIECE = 1.2
_NAME_REACH, _CODE_REACH = 22, 8
_NEXT_LINE = 1.0
_TALLEST_ROW = 9


@dataclass(eq=False)
class Row:
    """The pieces of a picture, which `drawn` bounds, the `labels` that belong to it, and the lines of its name."""

    pieces: list[int]
    drawn: Rect
    labels: list[Line] = field(default_factory=list)
    name: list[Line] = field(default_factory=list)

    @property
    def picture(self) -> Rect:
        return around([self.drawn, *(label.rect for label in self.labels)])

    def absorb(self, other: "Row") -> None:
        self.pieces, self.drawn = self.pieces + other.pieces, around([self.drawn, other.drawn])
        self.labels += other.labels


def words_of(lines: Iterable[Line]) -> str:
    """The lines' words in reading order."""
    ordered = sorted(lines, key=lambda line: line.rect.y)
    rects = [line.rect._replace(x0=0, x1=0) for line in ordered]
    levels = groups(ordered, rects, 0, lambda one, other: _are_level(one.rect, other.rect))
    return " ".join(
        line.words for level in levels for line in sorted(level, key=lambda line: line.rect.x) if line.words
    )


class Layout:
    """`rows` have a picture and a name, `nameless` only a picture, and `texts` only lines of text."""

    def __init__(
        self, pieces: Pieces, drawn: Sequence[int], lines: Sequence[Line], rules: Rules, letter: float
    ) -> None:
        """`drawn` are the pieces that are no lettering."""
        self._rules, self._letter, self._free = rules, letter, list(lines)
        self._band = cache(rules.band)  # Each picture is tried with every line.
        rects = pieces.rects
        chains = groups(
            drawn, [rects[k] for k in drawn], _ONE_PICTURE * letter, lambda a, b: not rules.part(rects[a], rects[b])
        )
        self.nameless = [Row(chain, around(rects[k] for k in chain)) for chain in chains]
        self.rows: list[Row] = []
        self._take_labels()
        self._side, other_side = sorted((1, -1), key=self._fit_of)  # 1 where names are right of their pictures
        self._pair(self._side)
        self._pair(other_side)
        self._take_strays()
        self._take_further_lines()
        self.texts = groups(self._free, [line.rect for line in self._free], _NAME_REACH * letter, self._read_on)

    def _take_labels(self) -> None:
        """Text within a picture is part of it, and so is a short text close by."""
        for line in list(self._free):
            near = [row for row in self.nameless if self._is_label(line, row.drawn)]
            if near:
                min(near, key=lambda row: row.drawn.gap(line.rect)).labels.append(line)
                self._free.remove(line)

    def _is_label(self, line: Line, drawn: Rect) -> bool:
        rect = line.rect
        if drawn.gap(rect) > self._letter or drawn.size < 0.5 * self._letter or self._rules.part(drawn, rect):
            return False
        if drawn.holds_centre(rect):
            return drawn.width > rect.width and drawn.height < _TALLEST_ROW * self._letter
        # A short text beside a picture is its name, unless there is a longer one.
        return line.is_short and any(
            not other.is_short and self._reaches(around([drawn, rect]), other.rect) for other in self._free
        )

    def _reaches(self, picture: Rect, text: Rect) -> bool:
        """Whether the text could be the picture's name."""
        if not 0 <= picture.gap_x(text) < _NAME_REACH * self._letter:
            return False
        above, below = self._band(picture)
        # In a ruled row of ordinary height, the name may be at the top and the picture at the foot.
        is_in_row = below - above < min(_TALLEST_ROW * self._letter, picture.height + 4 * self._letter)
        return (is_in_row or picture.gap_y(text) < 0.4 * self._letter) and not self._rules.part_rows(picture, text)

    def _nearest_name(self, row: Row, side: int) -> Line | None:
        picture = row.picture
        beside = [ln for ln in self._free if (ln.rect.x - picture.x) * side > 0 and self._reaches(picture, ln.rect)]
        beside = [ln for ln in beside if not ln.is_short or picture.gap_x(ln.rect) < _CODE_REACH * self._letter]
        if not beside:
            return None
        nearest = min(picture.gap_x(line.rect) for line in beside)
        column = [line for line in beside if picture.gap_x(line.rect) < nearest + 4 * self._letter]
        name = min(column, key=lambda line: abs(line.rect.y - picture.y) + 0.2 * picture.gap_x(line.rect))
        # What lies beyond another row's picture, or beyond a far abbreviation, belongs to that row.
        between = Rect(min(picture.x1, name.rect.x1), name.rect.y0, max(picture.x0, name.rect.x0), name.rect.y1)
        others = [other.drawn for other in self.rows] + [line.rect for line in self._free if line not in column]
        return None if any(other.gap(between) < 0 for other in others) else name

    def _fit_of(self, side: int) -> tuple[int, float]:
        """Less for the side that has names for more pictures, and then for the one where they are nearer."""
        gaps = {
            name: row.picture.gap_x(name.rect)
            for row in self.nameless
            if row.drawn.size > 0.5 * self._letter and (name := self._nearest_name(row, side)) and not name.is_short
        }
        return -len(gaps), sum(gaps.values())

    def _pair(self, side: int) -> None:
        claims: dict[Line, list[Row]] = {}
        for row in self.nameless:
            if name := self._nearest_name(row, side):
                claims.setdefault(name, []).append(row)
        for name, rivals in claims.items():
            first, *others = sorted(
                rivals, key=lambda row: (row.drawn.size < 0.5 * self._letter, row.drawn.gap(name.rect))
            )
            for other in others:
                if first.picture.gap(other.picture) < 4 * self._letter and not self._rules.part(
                    first.drawn, other.drawn
                ):
                    first.absorb(other)
                    self.nameless.remove(other)
            first.name.append(name)
            self.nameless.remove(first)
            self._free.remove(name)
            self.rows.append(first)
        # The upper and lower pieces of one picture may each have taken a line of one name.
        chains = groups(self.rows, [row.name[0].rect for row in self.rows], _NEXT_LINE * self._letter, self._are_one)
        for first, *others in chains:
            for other in others:
                first.absorb(other)
                first.name += other.name
        self.rows = [chain[0] for chain in chains]

    def _are_one(self, one: Row, other: Row) -> bool:
        above, below = self._band(one.drawn)
        shared = sum(above < row.drawn.y < below and row.drawn.gap_x(one.drawn) < self._letter for row in self.rows)
        is_ruled = below - above < 6 * self._letter and shared == 2
        is_close = one.drawn.gap(other.drawn) < self._letter and not self._rules.part(one.drawn, other.drawn)
        return is_close and (is_ruled or one.drawn.gap_y(other.drawn) < 0)

    def _take_strays(self) -> None:
        for stray in sorted(self.nameless, key=lambda row: -row.drawn.size):
            near = [row for row in self.rows if row.picture.gap(stray.drawn) < _STRAY_PIECE * self._letter]
            near = [
                r for r in near if stray.drawn.size < 1.5 * r.drawn.size and not self._rules.part(r.drawn, stray.drawn)
            ]
            if near:
                min(near, key=lambda row: row.picture.gap(stray.drawn)).absorb(stray)
                self.nameless.remove(stray)

    def _take_further_lines(self) -> None:
        """Give each name the rest of its text, the nearest lines first."""
        while True:
            offers = [
                (part.rect.gap(line.rect), k, row, line)
                for row in self.rows
                for part in row.name
                for k, line in enumerate(self._free)
                if part.rect.gap_y(line.rect) < 2 * self._letter and self._continues(row, part, line)
            ]
            if not offers:
                return
            # Lines at about the least distance are taken together, which saves a round for each.
            offers.sort(key=lambda offer: offer[:2])
            for gap, _, row, line in offers:
                if gap <= offers[0][0] + 0.1 * self._letter and line in self._free:
                    row.name.append(line)
                    self._free.remove(line)

    def _continues(self, row: Row, part: Line, line: Line) -> bool:
        last, rect, letter = part.rect, line.rect, self._letter
        if _are_level(last, rect):
            if last.gap_x(rect) < 1.5 * letter and not self._rules.part(last, rect):
                return True
            # A column of codes or numbers may stand between the pictures and their descriptions.
            is_beyond = (rect.x - last.x) * (last.x - row.drawn.x) > 0 and last.gap_x(rect) < 10 * letter
            between = around([last, rect])
            is_clear = not any(other.drawn.gap(between) < 0 for other in self.rows)
            return is_beyond and is_clear and all(own.is_short for own in row.name) and not line.is_short
        is_aligned = min(abs(last.x0 - rect.x0), abs(last.x - rect.x), abs(last.x1 - rect.x1)) < 2 * letter
        if not is_aligned or last.gap_x(rect) > 0 or self._rules.part(last, rect):
            return False
        above, below = self._band(last)
        if below - above < _TALLEST_ROW * letter and sum(self._shares_cell(last, own) for own in self.rows) == 1:
            return True
        # Text in the column of pictures, such as an abbreviation, starts a row of its own.
        column = row.picture.grown(letter)
        if any(
            _are_level(rect, other.rect) and other.rect.gap_x(column) < 0 for other in self._free if other is not line
        ):
            return False
        # A name grows upwards only while that centres it on its picture: a heading would not.
        name = around(own.rect for own in row.name)
        is_in_place = rect.y > last.y or (rect.y0 + name.y1) / 2 > row.picture.y - 0.6 * letter
        return is_in_place and last.gap_y(rect) < _NEXT_LINE * letter and rect.height < 1.5 * max(last.height, letter)

    def _shares_cell(self, rect: Rect, row: Row) -> bool:
        return row.name[0].rect.gap_x(rect) < 0 and not self._rules.part(rect, row.name[0].rect)

    def _read_on(self, one: Line, other: Line) -> bool:
        first = min(one, other, key=lambda line: line.rect.x * self._side)
        is_near = first.is_short or one.rect.gap_x(other.rect) < _CODE_REACH * self._letter
        return is_near and _are_level(one.rect, other.rect) and not self._rules.part_rows(one.rect, other.rect)


def _are_level(one: Rect, other: Rect) -> bool:
    return one.gap_y(other) < -0.5 * min(one.height, other.height)
