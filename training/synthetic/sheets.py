"""Whole sheets: families of symbols among clutter, with the place of every copy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box, Point
from training.synthetic import clutter
from training.synthetic.canvas import BLACK, PT_A_PX, Canvas, Colour
from training.synthetic.drills import HABITS, SIBLING_DRILLS, drilled, tidied
from training.synthetic.families import random_shape, sibling
from training.synthetic.placing import bounds, draw_symbol, place
from training.synthetic.plotting import replotted
from training.synthetic.shapes import Shape, Stroke, arc, closed_body, line, moved
from training.synthetic.styles import Style, any_colour, any_grey, random_style

HABIT_SHARES = {"piped": 0.5, "leaders": 0.2, "junctions": 0.7}  # of the copies that have it, as the example does


@dataclass(frozen=True, eq=False)
class Kind:
    """One device. Those of a `family` share a body. A `twin` is that kind's shape, resized or in colour."""

    shape: Shape
    radius_px: float
    colour: Colour
    family: int
    twin: int | None = None


@dataclass(frozen=True)
class Instance:
    """A copy of a kind, in pixels. It `is_clear` unless it was damaged, and a grey one `is_background`.

    `origin` is the middle of its body, which the `centre` of its bounds leaves as parts are added.
    """

    kind: int
    centre: Point
    origin: Point
    radius_px: float
    is_clear: bool
    is_background: bool


@dataclass(frozen=True, eq=False)
class Sheet:
    """`examples` boxes the first copy of each kind that has any, in the page's coordinates."""

    page: Page
    style: Style
    kinds: Sequence[Kind]
    instances: Sequence[Instance]
    examples: dict[int, Box]


def make_sheet(seed: int, small: bool = False, drill: str = "") -> Sheet:
    """A `small` sheet holds a family or two of symbols, and little else."""
    rng = np.random.default_rng(seed)
    style = random_style(rng)
    kinds = _kinds(
        rng, style, int(rng.choice([1, 2, 2, 3, 3, 4, 6]) if small else rng.integers(7, 14)), 0.6 if small else 0.3
    )
    if drill:
        style, kinds, counts = tidied(rng, style, drill), [], []
        for shape, count in drilled(rng, drill):
            kind = Kind(shape, style.size_px / 2, style.symbol_pen, 0)
            differs = (_differ(shape, other.shape, _pen_share(style, kind)) for other in kinds)
            if drill not in SIBLING_DRILLS or all(differs):
                kinds.append(kind)
                counts.append(count)
    pitch = style.spacing * style.size_px * rng.uniform(1.5 if style.is_plan else 1.9, 3.1)
    columns = 6 if small else 11
    canvas = Canvas(int(pitch * (columns + 1)), style.line_px, style.font, rng.uniform(0.75, 1.2))
    canvas.grid_px = 0.5 if style.size_px > 12 and rng.random() < 0.2 else canvas.grid_px
    spots = [pitch * complex(1 + k % columns, 1 + k // columns) for k in rng.permutation(columns**2)]
    wanted = [(n, k) for n in range(len(kinds)) for k in range(rng.choice([1, 1, 2, 3, 4, 6, 9, 14, 20]))]
    wanted = [(n, k) for n, count in enumerate(counts) for k in range(count)] if drill else wanted
    wanted = sorted(wanted, key=lambda each: each[1])[: columns * (columns - 2)]
    _background(rng, canvas, style, kinds, spots, len(wanted), pitch)
    canvas.pen = style.symbol_pen
    for at in spots[-8:] if drill in ("notes", "shaded") else ():
        clutter.notes(rng, canvas, at, pitch * 0.6, style.size_px * rng.choice([1, 1, 1.8]) * rng.uniform(0.9, 1.1))

    instances, examples = [], {}
    # Some symbols are nearly always drawn on a wire, under their tag or in hatching; some lie in rows that touch.
    habits = [rng.choice([*clutter.ADDED, *["labelled"] * 4]) if rng.random() < 0.1 else "" for _ in kinds]
    packings = [
        rng.choice([1, 1, 0.85, 0.7]) * (style.is_plan and rng.random() < 0.18 and not each.shape.parts[0][0].filled)
        for each in kinds
    ]
    if drill:
        habits, packings = [drill * (drill in HABITS)] * len(kinds), [int(drill == "rows")] * len(kinds)
        habits[1:] = ["" if drill == "junctions" and rng.random() < 0.75 else each for each in habits[1:]]
    other_sizes = rng.choice([0.6, 0.75, 0.85, 1.15, 1.25, 1.5, 1.7, 1.95, 1.1 + 1.7 * style.is_plan], (len(kinds), 2))
    if drill == "scaled":
        other_sizes = np.exp(rng.uniform(np.log(0.55), np.log(1.8), (len(kinds), 20)))
    is_grey = max(style.symbol_pen) == min(style.symbol_pen) > 0.45
    has_existing, by_system = (
        style.kind == "trade" and rng.random() < share for share in (0.8 if is_grey else 0.2, 0.08)
    )
    for (number, copy), at in zip(wanted, spots, strict=False):
        kind, colour = kinds[number], kinds[number].colour
        at += pitch * rng.uniform(0, {"plan": 0.5, "trade": 0.25}.get(style.kind, 0.15)) * clutter.any_turn(rng)
        is_resized = (
            copy > 0 and rng.random() < style.resized_share and (not is_plain(kind.shape) or style.kind != "trade")
        )
        radius_px = kind.radius_px * (rng.choice(other_sizes[number]) if is_resized else 1)
        # Surroundings repeat too: one room copied many times, one value on many parts.
        scene = np.random.default_rng(
            [seed, number, int(rng.integers(3 if rng.random() < style.repeat_share else 10**6))]
        )
        is_turned = rng.random() < style.turned_share * (0.2 if copy == 0 else 1)
        turn = clutter.any_turn(rng) if is_turned else clutter.quarter_turn(rng)
        turn = 1 if kind.shape.rows and (copy == 0 or number % 2) else turn
        is_background = bool(copy and has_existing and rng.random() < 0.4)
        if is_background:
            colour = BLACK if is_grey else any_grey(rng)
            is_background = max(kind.colour) > min(kind.colour) or abs(colour[0] - kind.colour[0]) > 0.35
            colour = colour if is_background else kind.colour
        elif by_system and copy and colour == BLACK and all(each.twin is None for each in kinds):
            colour = any_colour(rng)
        step = (
            turn
            * radius_px
            * np.ptp(kind.shape.points.real if number % 3 else kind.shape.points.imag + 0.05)
            * packings[number]
        )
        for k in range(rng.integers(1, 4) if packings[number] and (packings[number] == 1 or copy) else 1):
            here = at + k * step * (1 if number % 3 else 1j)
            points = place(rng, scene, canvas, style, kind.shape, here, radius_px, turn, colour)
            canvas.pen = [style.wire_pen, style.text_pen, style.background_pen][rng.integers(3)]
            damage = _damage(rng, style, copy, habits[number])
            if damage == "piped":
                canvas.draw((line(here - turn * pitch / 2, here + turn * pitch / 2),), 2 + seed % 3 / 2, colour)
            elif damage == "junctions":
                rim = points[np.argmax(((points - here) / clutter.quarter_turn(rng) / (1 + 1j)).real)]
                canvas.draw((Stroke(arc(rim, radius_px * (0.2 + seed % 4 / 25)).path, filled=True),), 1, colour)
            elif damage:
                # The same label or line often lies the same way over many copies.
                same = (
                    np.random.default_rng([seed, number, int(rng.integers(3))])
                    if damage in ("labelled", "crossed") and seed % 2
                    else rng
                )
                clutter.hide(same, canvas, points, style.text_px, damage)
            x0, y0, x1, y1 = bounds(points / turn, 0)
            centre = complex(x0 + x1, y0 + y1) / 2 * turn
            instances.append(
                Instance(
                    number, (centre.real, centre.imag), (here.real, here.imag), radius_px, not damage, is_background
                )
            )
            if copy == k == 0:
                x0, y0, x1, y1 = bounds(points, style.line_px + style.size_px * rng.choice([0.03, 0.06, 0.1, 0.2]))
                examples[number] = x0 * PT_A_PX, y0 * PT_A_PX, x1 * PT_A_PX, y1 * PT_A_PX
    page = (
        canvas.scan("sheet", rng, keeps_tone=has_existing or is_grey or by_system)
        if style.is_scanned
        else canvas.page("sheet")
    )
    copies = [(complex(*each.centre), each.radius_px) for each in instances]
    page = replotted(np.random.default_rng([seed, 2]), page, copies, style.picture_share)
    return Sheet(page, style, kinds, instances, examples)


def picture_of(rng: Generator, sheet: Sheet, kind: Kind, zoom: float, weight: float) -> tuple[Page, Box]:
    """The kind alone, as a legend or a detail shows it, and its box."""
    radius_px, style = kind.radius_px * zoom, sheet.style
    canvas = Canvas(
        int(2 * radius_px * (np.abs(kind.shape.points).max() + abs(kind.shape.label_at) + 0.5) + 40),
        style.line_px * weight,
        style.font,
    )
    colour = BLACK if kind.twin is None and rng.random() < 0.1 and max(kind.colour) > min(kind.colour) else kind.colour
    points = draw_symbol(rng, canvas, kind.shape, canvas.side_px * (0.5 + 0.5j), radius_px, 1, colour)
    x0, y0, x1, y1 = (PT_A_PX * side for side in bounds(points, canvas.line_px + 3))
    return canvas.scan("picture", rng) if style.is_scanned and zoom < 3 and rng.random() < 0.7 else canvas.page(
        "picture"
    ), (x0, y0, x1, y1)


def _damage(rng: Generator, style: Style, copy: int, habit: str) -> str:
    if habit == "spoilt":
        return "" if copy else str(rng.choice([*clutter.ADDED, "erased", "erased", "erased", "labelled"]))
    if habit in HABIT_SHARES:
        return habit * (copy == 0 or rng.random() < HABIT_SHARES[habit])
    if copy == 0 and rng.random() < (0.07 if style.kind == "trade" else 0.12):
        return str(rng.choice([*clutter.ADDED] * 3 + ["erased"]))
    if habit and rng.random() < ((0.45 if copy else 0) if habit in ("labelled", "shaded") else 0.85 if copy else 0.5):
        return habit
    if copy and rng.random() < style.hidden_share:
        on_trade_sheets = [*clutter.ADDED * 2, *["labelled"] * 4, "erased", "shaded"]
        return str(rng.choice(on_trade_sheets if style.kind == "trade" else clutter.DAMAGE))
    return ""


def _background(
    rng: Generator,
    canvas: Canvas,
    style: Style,
    kinds: Sequence[Kind],
    spots: Sequence[complex],
    used: int,
    pitch: float,
) -> None:
    """All that is no symbol. The first so many `spots` are `used` by symbols."""
    canvas.pen, busy = style.background_pen, rng.choice([0.3, 0.6, 1])
    for at in spots[: int(rng.integers(4)) if style.kind == "trade" else 0]:
        clutter.paving(rng, canvas, at, pitch * rng.uniform(1, 3), style.size_px)
    for at in spots[: int(rng.integers(9 if style.is_plan else 3) * busy)]:
        clutter.backdrop(rng, canvas, at + pitch * rng.random() * clutter.any_turn(rng), style.size_px)
    for at in spots[used:][: int(busy * (10 + len(kinds) * 3))]:
        canvas.pen = [style.symbol_pen, style.wire_pen, style.text_pen, style.background_pen][rng.integers(4)]
        kind = kinds[int(rng.integers(len(kinds)))]
        if style.kind == "trade" and rng.random() < (0.6 if is_plain(kind.shape) else 0.2):
            canvas.pen = style.symbol_pen if rng.random() < 0.7 else style.text_pen
            clutter.notes(
                rng,
                canvas,
                at,
                pitch * 0.55,
                min(2 * kind.radius_px * rng.choice([1, 1, rng.uniform(0.6, 1.6)]), pitch),
            )
        elif style.kind == "trade" and rng.random() < 0.3:
            # Furniture and dimension dots are plain shapes too, but of any size.
            radius_px = kind.radius_px * rng.choice([rng.uniform(0.4, 0.8), rng.uniform(1.25, 2.1)])
            body = kind.shape.parts[0] if is_plain(kind.shape) else closed_body(rng)
            canvas.draw(moved(body, radius_px * clutter.quarter_turn(rng), at), rng.uniform(0.6, 1.2))
        else:
            clutter.scatter(rng, canvas, at, pitch * 0.5, style.text_px)


def is_plain(shape: Shape) -> bool:
    return len(shape.parts) == len(shape.parts[0]) == 1 and not shape.rows and np.isclose(*shape.points[[0, -1]]).item()


def _kinds(rng: Generator, style: Style, count: int, related: float) -> list[Kind]:
    kinds: list[Kind] = []
    for _ in range(count):
        number = int(rng.integers(len(kinds))) if kinds and rng.random() < related else None
        if number is None:
            shape = random_shape(rng, not style.is_plan, style.kind == "trade")
            if max(style.symbol_pen) > min(style.symbol_pen) and shape.parts[1:] and rng.random() < 0.15:
                shape = replace(
                    shape, parts=(*shape.parts[:-1], tuple(replace(each, colour=BLACK) for each in shape.parts[-1]))
                )
            slim = 1 + (np.ptp(shape.points.imag) < 0.8 and style.is_plan) * rng.random()
            kind = Kind(shape, style.size_px / 2 * rng.uniform(0.65, 1.3) * slim, style.symbol_pen, len(kinds))
        elif (
            style.kind == "trade"
            and rng.random() < (0.6 if is_plain(kinds[number].shape) else 0.15)
            and all(each.twin is None for each in kinds)
        ):
            kind, colour = replace(kinds[number], twin=number), any_colour(rng)
            in_colour = (
                not style.is_scanned
                and rng.random() < 0.6
                and np.corrcoef(colour, np.add(kind.colour, (0, 0, 1e-6)))[0, 1] < 0.4
            )
            kinds.append(
                replace(kind, colour=colour)
                if in_colour
                else replace(kind, radius_px=kind.radius_px * rng.choice([0.6, 0.75, 0.87, 1.15, 1.3, 1.6]))
            )
            continue
        else:
            kind = replace(kinds[number], shape=sibling(rng, kinds[number].shape), twin=None)
        if all(_differ(kind.shape, other.shape, _pen_share(style, kind)) for other in kinds):
            kinds.append(kind)
    return kinds


def _pen_share(style: Style, kind: Kind) -> float:
    """The width of a line as it shows, as a share of the kind's radius."""
    return max(style.line_px + 1.2 * style.is_scanned, 0.5) / kind.radius_px


def _differ(one: Shape, other: Shape, pen: float) -> bool:
    """Whether the eye can tell them apart, as they lie, and however they are turned or stretched."""
    if one.rows != other.rows and all(row.isalpha() for row in (*one.rows[:1], *other.rows[:1])):
        return True

    def beyond(ink: NDArray[np.uint8], rest: NDArray[np.uint8]) -> int:
        return int((ink > cv2.dilate(rest, np.ones((5, 5), np.uint8))).sum())

    for a, b in ([_thumbnail(shape, pen, stretched) for shape in (one, other)] for stretched in (False, True)):
        turned = (np.ascontiguousarray(np.rot90(face, k)) for face in (b, b[::-1]) for k in range(4))
        if any(beyond(a, c) + beyond(c, a) < max(10, 0.035 * a.sum()) for c in turned):
            return False
    return True


def _thumbnail(shape: Shape, pen: float, stretched: bool) -> NDArray[np.uint8]:
    points, picture = np.column_stack([shape.points.real, shape.points.imag]), np.zeros((96, 96), np.uint8)
    middle, half = (
        ((points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2 + 1e-6) if stretched else (0, 1)
    )
    for stroke in (stroke for part in shape.parts for stroke in part):
        path = np.rint((np.column_stack([stroke.path.real, stroke.path.imag]) - middle) / half * 26 + 47.5).astype(
            np.int32
        )
        cv2.polylines(picture, [path], False, 1, max(1, round(26 * pen * stroke.weight)))
        if stroke.filled:
            cv2.fillPoly(picture, [path], 1)
    return picture
