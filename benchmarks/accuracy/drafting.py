"""Draw one vector sheet: a clean example of each symbol, copies in every condition, and decoys."""

import cmath
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

import pymupdf
from symbols import DECOYS, TRADES, Stroke, Symbol, box, line

CONDITIONS = ("plain", "resized", "wired", "crossed", "lettered", "hatched", "on grey", "hidden")
SIZES = (0.7, 0.85, 1.25, 1.5)  # of a resized copy
TAGS = ("L2-14", "EF-3", "DN50", "R107", "TYP.", "250 CFM", "+450")
SECOND_CONDITION = 0.6  # the chance that a copy which is not plain draws another condition too
DECOY_COPIES = 4
COLUMNS, ROWS = 13, 9  # of cells, each with one symbol
CELL = 5.0  # in radii, a radius being the symbols' unit
PEN = 0.075  # in radii
BLACK, GREY, WHITE = 0.0, 0.75, 1.0


@dataclass(frozen=True)
class Placed:
    """A symbol on the sheet. `condition` is its main one, and `outline` its points on the page."""

    label: str
    condition: str
    outline: Sequence[complex]


def draw_sheet(page: pymupdf.Page, trade: str, radius: float, random: Random) -> list[Placed]:
    """Size the page and fill it. The examples have the condition "example"."""
    symbols, cell = TRADES[trade], CELL * radius
    page.set_mediabox(pymupdf.Rect(0, 0, (COLUMNS + 1) * cell, (ROWS + 1) * cell))
    middle = complex(page.rect.width, page.rect.height) / 2
    _draw(page, _posed(box(COLUMNS / 2 + 0.25, ROWS / 2 + 0.25), middle, cell), 2 * PEN * radius)
    grid = product(range(1, COLUMNS + 1), range(1, ROWS + 1))
    centres = [complex(x, y) * cell + _jitter(random, 0.4 * radius) for x, y in grid]
    random.shuffle(centres)
    for decoy in DECOYS[trade] * DECOY_COPIES:
        _draw_copy(page, decoy, {"plain"}, centres.pop(), radius, random)
    wanted = [*product(symbols, ("example", *CONDITIONS))]
    wanted += [(random.choice([*symbols]), random.choice(CONDITIONS)) for _ in centres[len(wanted) :]]
    placed = []
    for centre, (label, condition) in zip(centres, wanted, strict=True):
        conditions = {condition}
        if condition not in ("example", "plain") and random.random() < SECOND_CONDITION:
            conditions.add(random.choice(CONDITIONS))
        placed.append(Placed(label, condition, _draw_copy(page, symbols[label], conditions, centre, radius, random)))
    return placed


def _draw_copy(
    page: pymupdf.Page, symbol: Symbol, conditions: Collection[str], at: complex, radius: float, random: Random
) -> list[complex]:
    """Draw the symbol with what lies under and over it, and return the symbol's own points."""
    pen, pose, mirrored = PEN * radius, complex(radius), False
    if "example" not in conditions:
        pose *= _any_turn(random) if random.random() < 0.5 else random.choice((1, 1j, -1, -1j))
        pose *= random.choice(SIZES) if "resized" in conditions else 1
        mirrored = random.random() < 0.3
    strokes = _posed(symbol, at, pose, mirrored)
    if "on grey" in conditions:
        ground = line(*box(2, 2)[0].points, filled=True)
        _draw(page, _posed(ground, at + _jitter(random, 0.2 * radius), radius), pen, GREY)
    _draw(page, strokes, pen)
    if "wired" in conditions:
        _draw(page, _posed(line(-2.2 - 0.8j, -2.2, 2.2, 2.2 + 0.8j), at, pose), pen)
    if "crossed" in conditions:
        pair = line(-2.2, 2.2) + line(-2.2 + 0.45j, 2.2 + 0.45j)
        _draw(page, _posed(pair, at + _jitter(random, 0.4 * radius), radius * _any_turn(random)), pen)
    if "hatched" in conditions:
        hatching = [line(complex(-1.6, k / 2), complex(1.6, k / 2))[0] for k in range(-3, 4)]
        _draw(page, _posed(hatching, at + _jitter(random, 0.25 * radius), radius * _any_turn(random)), 0.7 * pen)
    if "hidden" in conditions:
        # One edge only: what tells a symbol from its look-alikes mostly stays in sight.
        patch = line(0.5 - 1j, 1.7 - 1j, 1.7 + 1j, 0.5 + 1j, filled=True)
        _draw(page, _posed(patch, at, abs(pose) * _any_turn(random)), pen, WHITE)
    if "example" not in conditions:
        start = at + radius * (-1.2 + 0.3j + _jitter(random, 0.5) if "lettered" in conditions else -1 + 2.3j)
        size = radius * (0.9 if "lettered" in conditions else 0.6)
        page.insert_text((start.real, start.imag), random.choice(TAGS), fontsize=size)
    return [point for stroke in strokes for point in stroke.points]


def _posed(strokes: Iterable[Stroke], at: complex, pose: complex, mirrored: bool = False) -> list[Stroke]:
    """`pose` scales and turns."""
    return [
        Stroke(tuple(at + pose * (point.conjugate() if mirrored else point) for point in one.points), one.filled)
        for one in strokes
    ]


def _draw(page: pymupdf.Page, strokes: Iterable[Stroke], pen: float, shade: float = BLACK) -> None:
    shape = page.new_shape()
    for stroke in strokes:
        shape.draw_polyline([(point.real, point.imag) for point in stroke.points])
        fill = (shade,) if stroke.filled else None
        shape.finish(width=pen, color=(shade,), fill=fill, closePath=False, lineCap=1, lineJoin=1)
    shape.commit()


def _any_turn(random: Random) -> complex:
    return cmath.rect(1, random.uniform(0, math.tau))


def _jitter(random: Random, most: float) -> complex:
    return complex(random.uniform(-most, most), random.uniform(-most, most))
