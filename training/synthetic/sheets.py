"""Whole sheets in the manner of schematics, building plans and loosely drawn diagrams."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from scip_spot.records import Box, Point
from training.synthetic import clutter
from training.synthetic.canvas import Canvas
from training.synthetic.shapes import Path, Shape, Stroke, arc, line, look_alike, random_shape, random_word, rectangle


@dataclass(frozen=True)
class Instance:
    """A placed symbol. `centre` and `diagonal_px` are those of its box before it was turned.

    It `is_clear` unless it was damaged or stands in the clutter of a plan.
    """

    symbol: int
    centre: Point
    diagonal_px: float
    radius_px: float
    is_clear: bool


@dataclass(frozen=True, eq=False)
class Sheet:
    """`ink` is (height, width) uint8. Positions are in its pixels.

    `examples` boxes the first instance of each symbol. `models` draws each alone, at another size.
    """

    ink: NDArray[np.uint8]
    instances: tuple[Instance, ...]
    examples: dict[int, Box]
    models: dict[int, NDArray[np.uint8]]


@dataclass(frozen=True)
class _Style:
    is_plan: bool
    size_px: float
    line_px: float
    text_px: float
    hidden_share: float
    looseness: float
    turned_share: float
    resized_share: float
    repeat_share: float
    wire_tone: int
    abutting_share: float


def make_sheet(seed: int, small: bool = False) -> Sheet:
    """A `small` sheet holds one family of symbols at one size, and little else."""
    rng = np.random.default_rng(seed)
    style = _style(rng)
    if small:
        style = replace(style, resized_share=0, size_px=min(style.size_px, 90))
    shapes = _distinct_shapes(
        rng, style, int(rng.integers(1, 4) if small else rng.integers(7, 14)), 0.8 if small else 0.3
    )
    radii = [style.size_px / 2 * rng.uniform(0.6, 1.35) for _ in shapes]
    for number, shape in enumerate(shapes):
        # Look-alikes share a body, and so its size.
        radii[number] = next(
            r for r, other in zip(radii, shapes, strict=True) if other.parts[0][0].path is shape.parts[0][0].path
        )
    pitch, columns = style.size_px * rng.uniform(1.4 if style.is_plan else 1.9, 2.6), 6 if small else 11
    canvas = Canvas(int(pitch * (columns + 1)), style.line_px, rng.uniform(0.75, 1.25), rng.choice([255, 255, 190]))
    spots = [pitch * complex(1 + k % columns, 1 + k // columns) for k in rng.permutation(columns**2)]
    wanted = [(n, k) for n in range(len(shapes)) for k in range(rng.choice([1, 2, 3, 3, 4, 6, 9, 14, 24]))][
        : columns * (columns - 2)
    ]
    for at in spots[len(wanted) :][: 6 if small else None]:
        clutter.scatter(rng, canvas, at, pitch * 0.5, style.text_px)
    for at in spots[: rng.integers(columns + 3) if style.is_plan else rng.integers(3)]:
        clutter.backdrop(rng, canvas, at + pitch * rng.random() * clutter.any_turn(rng), style.size_px)
    instances, examples = [], {}
    # Some symbols are nearly always drawn on a wire, under their tag or in hatching.
    habits = [rng.choice(clutter.ADDED) if rng.random() < 0.1 else "" for _ in shapes]
    other_sizes = rng.choice([0.6, 0.75, 0.85, 1.15, 1.25, 1.5, 1.7, 1.95], (len(shapes), 2))
    for (number, copy), at in zip(wanted, spots, strict=False):
        at += pitch * rng.uniform(0, 0.5 if style.is_plan else 0.15) * clutter.any_turn(rng)
        is_resized = copy > 0 and rng.random() < style.resized_share
        radius_px = radii[number] * (rng.choice(other_sizes[number]) if is_resized else 1)
        # Surroundings repeat too: one room copied many times, one value on many parts.
        scene = np.random.default_rng(
            [seed, number, int(rng.integers(3 if rng.random() < style.repeat_share else 10**6))]
        )
        is_turned = rng.random() < style.turned_share * (0.2 if copy == 0 else 1)
        turn = clutter.any_turn(rng) if is_turned else clutter.quarter_turn(rng)
        points = _place(rng, scene, canvas, style, shapes[number], at, radius_px, turn)
        x0, y0, x1, y1 = _bounds(points / turn, style.line_px / 2)
        centre = complex(x0 + x1, y0 + y1) / 2 * turn
        is_clear = False
        if copy == 0:
            examples[number] = _bounds(points, style.line_px + style.size_px * rng.choice([0.03, 0.06, 0.1, 0.25]))
        if copy == 0 and rng.random() < 0.12:
            clutter.hide(rng, canvas, points, style.text_px, rng.choice([*clutter.ADDED] * 2 + ["erased"]))
        elif habits[number] and rng.random() < (0.5 if copy == 0 else 0.85):
            same = np.random.default_rng([seed, number]) if habits[number] == "crossed" else rng
            clutter.hide(same, canvas, points, style.text_px, habits[number])
        elif copy and rng.random() < style.hidden_share:
            clutter.hide(rng, canvas, points, style.text_px, rng.choice(clutter.DAMAGE))
        else:
            is_clear = not style.is_plan
        instances.append(Instance(number, (centre.real, centre.imag), np.hypot(x1 - x0, y1 - y0), radius_px, is_clear))
    ink = canvas.ink()
    if rng.random() < 0.25:
        ink = ink[:, : max(int(pitch * (columns + 0.1)), *(int(box[2]) for box in examples.values()))].copy()
    models = {
        n: _model(shape, radii[n] * rng.uniform(0.7, 2), style.line_px * rng.uniform(0.4, 1.5))
        for n, shape in enumerate(shapes)
    }
    return Sheet(clutter.scan(rng, ink) if rng.random() < 0.35 else ink, tuple(instances), examples, models)


def _style(rng: Generator) -> _Style:
    is_plan = rng.random() < 0.4
    size_px = np.exp(rng.uniform(3.6, 5.1)) if is_plan else rng.uniform(28, 62)
    return _Style(
        is_plan=is_plan,
        size_px=size_px,
        line_px=rng.uniform(1.3, 3.2 if not is_plan or rng.random() < 0.25 else 2),
        text_px=size_px * (rng.uniform(0.15, 0.35) if is_plan else rng.uniform(0.28, 0.5)),
        hidden_share=rng.choice([0.03, 0.1, 0.25, 0.6] if is_plan else [0, 0, 0.03, 0.25, 0.85]),
        looseness=rng.uniform(0.5, 1) if rng.random() < (0.1 if is_plan else 0.35) else 0,
        turned_share=rng.choice([0.02, 0.15, 1] if is_plan else [0, 0.02, 0.02, 0.5]),
        resized_share=rng.choice([0.03, 0.15, 0.5] if is_plan else [0, 0, 0.03, 0.3]),
        repeat_share=rng.choice([0, 0.5, 0.9]),
        wire_tone=int(rng.choice([255, 255, 170])),
        abutting_share=rng.choice([0.1, 0.3, 0.8]),
    )


def _distinct_shapes(rng: Generator, style: _Style, count: int, related: float) -> list[Shape]:
    shapes: list[Shape] = []
    pictures: list[NDArray[np.uint8]] = []
    for _ in range(count):
        is_relative = shapes and rng.random() < related
        shape = (
            look_alike(rng, shapes[rng.integers(len(shapes))]) if is_relative else random_shape(rng, not style.is_plan)
        )
        picture = _thumbnail(shape)
        if all(_differ(picture, other) for other in pictures):
            shapes.append(shape)
            pictures.append(picture)
    return shapes


def _thumbnail(shape: Shape) -> NDArray[np.uint8]:
    """The shape stretched to fill a square, since two that differ only in proportions cannot be told apart."""
    picture = _model(replace(shape, fixed_text=""), 30, 1.5)
    x, y, width, height = cv2.boundingRect(picture)
    return (cv2.resize(picture[y : y + height, x : x + width], (48, 48), interpolation=cv2.INTER_AREA) > 60).astype(
        np.uint8
    )


def _differ(a: NDArray[np.uint8], b: NDArray[np.uint8]) -> bool:
    def beyond(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> int:
        return int((one > cv2.dilate(other, np.ones((5, 5), np.uint8))).sum())

    turned = (np.ascontiguousarray(np.rot90(face, k)) for face in (b, b[::-1]) for k in range(4))
    return all(beyond(a, c) + beyond(c, a) > 0.05 * a.sum() for c in turned)


def _model(shape: Shape, radius_px: float, line_px: float) -> NDArray[np.uint8]:
    canvas = Canvas(int(2 * radius_px * np.abs(shape.points).max() + 12), line_px)
    centre = canvas.side_px * (0.5 + 0.5j)
    canvas.draw(tuple(replace(s, path=centre + s.path * radius_px) for part in shape.parts for s in part))
    if shape.fixed_text:
        canvas.write(shape.fixed_text, centre, _label_height(shape, shape.fixed_text) * radius_px)
    return canvas.ink()


def _label_height(shape: Shape, text: str) -> float:
    return min(shape.label, 2.1 / len(text))


def _place(
    rng: Generator,
    scene: Generator,
    canvas: Canvas,
    style: _Style,
    shape: Shape,
    at: complex,
    radius_px: float,
    turn: complex,
) -> Path:
    """Draw one instance, with the wires, walls and text that `scene` chooses. Return points along its own strokes."""
    wide, tall = radius_px * np.exp(rng.normal(0, 0.085 * style.looseness, 2)) * (1, rng.choice([1, -1]))
    wobble = rng.normal(0, 0.02 * style.looseness, 4)

    def posed(path: Path) -> Path:
        x, y = path.real, path.imag
        x, y = x + wobble[0] * np.cos(2 * x) + wobble[1] * y, y + wobble[2] * np.cos(2 * y) + wobble[3] * x * y
        return at + turn * (x * wide + 1j * y * tall)

    strokes = tuple(replace(stroke, path=posed(stroke.path)) for part in shape.parts for stroke in part)
    points = np.concatenate([np.linspace(s.path[:-1], s.path[1:], 1 + 80 // len(s.path)).ravel() for s in strokes])
    if style.is_plan and scene.random() < style.abutting_share / 3:
        pitch, tilt = (
            max(scene.uniform(0.25, 0.7), 5 * style.line_px / radius_px),
            scene.choice([1, np.exp(0.25j * np.pi)]),
        )
        for offset in np.arange(-1.7, 1.7, pitch) + scene.random() * pitch:
            canvas.draw(
                tuple(Stroke(posed(way * (np.array([-1.9, 1.9]) + 1j * offset))) for way in (tilt, 1j * tilt)), 0.8
            )
    if style.is_plan and scene.random() < 0.35:
        hull = cv2.convexHull(np.column_stack([points.real, points.imag]).astype(np.float32))
        canvas.fill(hull.reshape(-1, 2) @ np.array([1, 1j]), 0)
    for stroke in _fittings(scene, style, shape):
        canvas.draw((replace(stroke, path=posed(stroke.path)),), 0.85, style.wire_tone)
    canvas.draw(strokes, float(np.exp(rng.normal(0, 0.35 * style.looseness))))
    if shape.label:
        text = shape.fixed_text or random_word(scene, 4)
        upright = turn if shape.fixed_text or shape.label < 0.8 else 1
        height = _label_height(shape, text) * radius_px
        rows = (-0.7j, 0.7j) if shape.label < 0.5 and not shape.fixed_text and np.ptp(shape.points.imag) > 1.5 else (0,)
        for row in rows:
            canvas.write(text, at + row * height * upright, height, upright, int(len(shape.parts[0][0].path) % 2))
            text = random_word(scene, 4)
    for _ in range(scene.integers(3)):
        _, y0, x1, y1 = _bounds(points, style.text_px * scene.uniform(-0.3 if style.is_plan else 0.6, 1.2))
        beside = scene.choice([complex(at.real, y0), complex(at.real, y1), complex(x1 + style.text_px, at.imag)])
        canvas.write(random_word(scene if scene.random() < 0.5 else rng, 4), beside, style.text_px)
    return points


def _fittings(scene: Generator, style: _Style, shape: Shape) -> Iterator[Stroke]:
    """Wires, walls and leaders, in the shape's own coordinates."""
    for pin in shape.pins:
        on_axis = shape.points[np.abs(shape.points.imag) < 0.05].real * pin.real
        start = pin * min(1, on_axis.max(initial=0.3)) if len(shape.parts[0]) == 4 else pin
        end = pin * scene.uniform(1.4, 3.2)
        yield line(start, end, end + scene.choice([0, 1j, -1j]) * scene.uniform(1, 3))
        if scene.random() < 0.15:
            yield Stroke(arc(end, 0.17).path, filled=True)
    if not style.is_plan:
        return
    for side in (1, -1, 1j):
        if scene.random() < style.abutting_share / 2:
            thickness = scene.uniform(0.08, 0.3)
            edge = (shape.points / side).real.min() - scene.choice([0, 0, 0.1])
            wall = rectangle(thickness, scene.uniform(0.6, 3), edge - thickness)
            yield Stroke(wall.path * side, scene.random() < 0.5)
    for _ in range(scene.choice([0, 0, 0, 0, 1, 2])):
        bend = arc(2.5j, 2.5, -90, -10).path if scene.random() < 0.5 else np.array([0, 3 + 0j])
        yield Stroke(bend * clutter.any_turn(scene))


def _bounds(points: Path, margin_px: float) -> Box:
    x, y = points.real, points.imag
    return x.min() - margin_px, y.min() - margin_px, x.max() + margin_px, y.max() + margin_px
