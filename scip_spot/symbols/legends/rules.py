"""A table's rules and frames, told from the long lines that pictures have."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from scip_spot.symbols.legends.parts import Line, Mask, Pieces, Rect, around, groups

# Lengths are in letter heights.
_STRAIGHT = 2.2
_BREAK = 0.8
_LONGER_THAN_A_PICTURE = 30
_ROW_REACH = 6
_NAME_REACH = 18


@dataclass(frozen=True, eq=False)
class Rule:
    """A nearly level line from `start` to `end`, or with x and y swapped a nearly upright one."""

    start: float
    end: float
    slope: float
    offset: float
    thickness: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def at(self, along: float) -> float:
        return self.slope * along + self.offset

    def meets(self, other: "Rule", along: float) -> bool:
        """Whether `other`, which runs the other way, passes this line's point at `along`."""
        across, slack = self.at(along), self.thickness + other.thickness + 1
        return abs(other.at(across) - along) <= slack and other.start - slack <= across <= other.end + slack

    def crosses(self, other: "Rule") -> bool:
        along, slack = other.at(self.at(other.at(other.start))), self.thickness + other.thickness + 1
        return self.start - slack <= along <= self.end + slack and self.meets(other, along)


@dataclass(frozen=True)
class Rules:
    level: Sequence[Rule]
    upright: Sequence[Rule]

    def part_rows(self, one: Rect, other: Rect) -> bool:
        """Whether a level rule runs between the two."""
        return _runs_between(self.level, one.x, one.y, other.x, other.y)

    def part_columns(self, one: Rect, other: Rect) -> bool:
        return _runs_between(self.upright, one.y, one.x, other.y, other.x)

    def part(self, one: Rect, other: Rect) -> bool:
        return self.part_rows(one, other) or self.part_columns(one, other)

    def band(self, rect: Rect) -> tuple[float, float]:
        """The heights of the nearest level rules above and below, infinite where there is none."""
        x = rect.x
        heights = [-np.inf, *sorted([rule.at(x) for rule in self.level if rule.start <= x <= rule.end]), np.inf]
        below = bisect_left(heights, rect.y)
        return heights[below - 1], heights[below]

    def has_crumb(self, rect: Rect) -> bool:
        """Whether a piece is only what is left of a ragged or broken rule."""
        x0, y0, x1, y1 = rect
        return any(
            rule.start - 2 * size <= along <= rule.end + 2 * size
            and max(abs(side - rule.at(along)) for side in sides) <= rule.thickness + 4
            for rules, along, size, sides in (
                (self.level, rect.x, rect.width, (y0, y1)),
                (self.upright, rect.y, rect.height, (x0, x1)),
            )
            for rule in rules
        )

    def removed_from(self, mask: Mask) -> Mask:
        return np.ascontiguousarray(_without(np.ascontiguousarray(_without(mask, self.level).T), self.upright).T)


def _runs_between(rules: Sequence[Rule], x0: float, y0: float, x1: float, y1: float) -> bool:
    x = (x0 + x1) / 2
    return any(rule.start <= x <= rule.end and (rule.at(x0) < y0) != (rule.at(x1) < y1) for rule in rules)


def find_rules(mask: Mask, lines: Sequence[Line], letter: float) -> Rules:
    """A pipe stub or a line style is level with its name. A rule passes between rows, over picture and name alike."""
    level, upright = _straight_lines(mask, letter), _straight_lines(np.ascontiguousarray(mask.T), letter)
    names = [line.rect for line in lines if not line.is_short and line.rect.height > 0.65 * letter]
    bare = Rules([], upright).removed_from(mask)
    across = [r for r in level if r.length > _LONGER_THAN_A_PICTURE * letter or _spans_a_row(r, names, bare, letter)]
    down = [r for r in upright if r.length > _LONGER_THAN_A_PICTURE * letter or _passes_rows(r, names, letter)]
    for _ in range(2):
        down += [r for r in upright if r not in down and sum(map(r.crosses, across)) >= 2]
        across += [
            rule
            for rule in level
            if rule not in across
            and all(any(rule.meets(other, end) for other in down) for end in (rule.start, rule.end))
            and not _is_named(rule, names, letter)
        ]
    return Rules(across, down)


def _straight_lines(mask: Mask, letter: float) -> list[Rule]:
    """Thin level lines, joined across small breaks."""
    # Thickened first, a skew hairline still has long level runs.
    thick = cv2.dilate(mask, np.ones((3, 1), np.uint8))
    straight = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, int(_STRAIGHT * letter) | 1), np.uint8))
    runs = Pieces(np.asarray(straight, np.uint8))
    fitted = {k: rule for k in runs.rects if (rule := _fit(mask, runs, [k])) and rule.thickness < 0.6 * letter}

    def in_line(first: int, second: int) -> bool:
        one, other = fitted[first], fitted[second]
        x = max(one.start, other.start)
        return abs(one.at(x) - other.at(x)) <= 2 + one.thickness / 2

    chains = groups(list(fitted), [runs.rects[k] for k in fitted], _BREAK * letter, in_line)
    return [rule for chain in chains if (rule := _fit(mask, runs, chain) if chain[1:] else fitted[chain[0]])]


def _fit(mask: Mask, runs: Pieces, chain: list[int]) -> Rule | None:
    rect = around(runs.rects[k] for k in chain)
    ink = runs.mask(chain, rect) & mask[rect.window]
    depths = ink.sum(axis=0)
    if not depths.any():
        return None
    thickness = float(np.median(depths[depths > 0]))
    # Where something touches the line, it is thicker and its middle is off.
    plain = np.flatnonzero((depths > 0) & (depths <= thickness + 1))
    if len(plain) < 2:
        return None
    middles = (np.arange(len(ink)) + 0.5) @ ink[:, plain] / depths[plain]
    slope, offset = np.polyfit(plain + rect.x0, middles + rect.y0, 1).tolist()
    return Rule(rect.x0, rect.x1, slope, offset, thickness)


def _spans_a_row(rule: Rule, names: Sequence[Rect], bare: Mask, letter: float) -> bool:
    for name in names:
        y, is_over = rule.at(name.x), rule.start - letter <= name.x0 and name.x1 <= rule.end + letter
        if is_over and name.height / 2 < abs(y - name.y) < _ROW_REACH * letter and not _is_boxed(name, bare, letter):
            top, bottom = name.y0 - letter / 2, name.y1 + letter / 2
            top, bottom = (max(top, y + letter / 3), bottom) if y < name.y else (top, min(bottom, y - letter / 3))
            left = Rect(rule.start + letter / 3, top, name.x0 - letter / 2, bottom)
            right = Rect(name.x1 + letter / 2, top, rule.end - letter / 3, bottom)
            if rule.length > name.width + 3 * letter and (bare[left.window].any() or bare[right.window].any()):
                return not _is_named(rule, names, letter) or rule.length > _NAME_REACH * letter
    return False


def _is_boxed(name: Rect, bare: Mask, letter: float) -> bool:
    """Whether ink lies close on both sides, as round a word in a picture."""
    sides = name._replace(x0=name.x0 - letter, x1=name.x0 - 2), name._replace(x0=name.x1 + 2, x1=name.x1 + letter)
    return all(bare[side.window].any() for side in sides)


def _is_named(rule: Rule, names: Sequence[Rect], letter: float) -> bool:
    return any(
        name.y0 <= rule.at(name.x) <= name.y1
        and 0 < max(name.x0 - rule.end, rule.start - name.x1) < _NAME_REACH * letter
        for name in names
    )


def _passes_rows(rule: Rule, names: Sequence[Rect], letter: float) -> bool:
    beside = [n.y for n in names if rule.start < n.y < rule.end and abs(rule.at(n.y) - n.x) < n.width + 20 * letter]
    return bool(beside) and max(beside) - min(beside) > 5 * letter


def _without(mask: Mask, rules: Sequence[Rule]) -> Mask:
    """The mask less level rules."""
    left = mask.copy()
    for rule in rules:
        x = np.arange(max(0, int(rule.start) - 2), min(mask.shape[1], int(rule.end) + 2))
        half = int(rule.thickness / 2 + 2)
        y = np.floor(rule.slope * x + rule.offset).astype(int) + np.arange(-half, half + 1)[:, None]
        left[np.clip(y, 0, len(mask) - 1), x] = 0
    return left
