"""Drawing one copy of a symbol, with the wires, walls and text that go with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from scip_spot.records import Box
from training.synthetic import clutter
from training.synthetic.canvas import WHITE, Canvas, Colour
from training.synthetic.families import spelt
from training.synthetic.shapes import Path, Shape, Stroke, arc, line, random_word, rectangle
from training.synthetic.styles import Style


def draw_symbol(
    rng: Generator,
    canvas: Canvas,
    shape: Shape,
    at: complex,
    radius_px: float,
    turn: complex = 1,
    colour: Colour | None = None,
    weight: float = 1,
    posed: Callable[[Path], Path] | None = None,
) -> Path:
    """Return points along its strokes and round its letters."""
    posed = posed or (lambda path: at + turn * radius_px * path)
    strokes = tuple(replace(stroke, path=posed(stroke.path)) for part in shape.parts for stroke in part)
    canvas.draw(strokes, weight, colour)
    points = [np.linspace(s.path[:-1], s.path[1:], 1 + 80 // len(s.path)).ravel() for s in strokes]
    height, upright = shape.label * radius_px, 1 if shape.stays_upright else turn
    for k, row in enumerate(shape.rows):
        centre = complex(posed(np.array([shape.label_at + 0j]))[0]) + 1.5j * height * upright * (
            k - (len(shape.rows) - 1) / 2
        )
        canvas.write(spelt(rng, row), centre, height, upright, 0, colour)
        points.append(posed(np.array([shape.label_at + 0j])) + turn * height * rectangle(0.4 * len(row), 0.5).path)
    return np.concatenate(points)


def place(
    rng: Generator,
    scene: Generator,
    canvas: Canvas,
    style: Style,
    shape: Shape,
    at: complex,
    radius_px: float,
    turn: complex,
    colour: Colour,
) -> Path:
    """`scene` chooses the surroundings, so that they can repeat. Return points along the symbol's own strokes."""
    wide, tall = (
        radius_px * np.exp(rng.normal(0, 0.085 * style.looseness, 2)) * (1, rng.choice([1, 1 if shape.rows else -1]))
    )
    wobble = rng.normal(0, 0.02 * style.looseness, 4)

    def posed(path: Path) -> Path:
        x, y = path.real, path.imag
        x, y = x + wobble[0] * np.cos(2 * x) + wobble[1] * y, y + wobble[2] * np.cos(2 * y) + wobble[3] * x * y
        return at + turn * (x * wide + 1j * y * tall)

    def draw(strokes: Iterable[Stroke], weight: float, pen: Colour, dash_px: float = 0) -> None:
        canvas.draw(tuple(replace(stroke, path=posed(stroke.path)) for stroke in strokes), weight, pen, dash_px)

    if style.kind == "plan" and scene.random() < style.abutting_share / 3:
        pitch = max(scene.uniform(0.25, 0.7), 5 * style.line_px / radius_px)
        tilt = scene.choice([1, np.exp(0.25j * np.pi)])
        offsets = np.arange(-1.7, 1.7, pitch) + scene.random() * pitch
        draw(
            (Stroke(way * (np.array([-1.9, 1.9]) + 1j * offset)) for offset in offsets for way in (tilt, 1j * tilt)),
            0.8,
            style.background_pen,
        )
    if style.is_plan:
        draw(_walls(scene, style, shape), scene.uniform(0.7, 1.5), style.background_pen)
    if style.kind == "trade":
        habit = np.random.default_rng(int(1e6 * radius_px)).random(3)  # the same for a symbol's copies
        dash_px = max(radius_px * scene.uniform(0.15, 0.4), 2 * style.line_px) * (habit[0] < 0.35)
        draw(
            _runs(scene, shape, 0.9 if habit[2] < 0.1 else habit[1]),
            3 if habit[2] < 0.15 and scene.random() < 0.6 else scene.uniform(0.5, 1.1),
            style.wire_pen,
            dash_px,
        )
    if style.is_plan and scene.random() < (0.35 if style.kind == "plan" else 0.15):
        hull = cv2.convexHull(np.column_stack([shape.points.real, shape.points.imag]).astype(np.float32))
        canvas.fill(posed(hull.reshape(-1, 2) @ np.array([1, 1j])), WHITE)
    habits = np.random.default_rng(int(1e6 * style.size_px))  # the same for all the sheet
    if style.mounted_share and rng.random() < style.mounted_share:
        draw(_mounting(habits, scene, shape), habits.uniform(0.7, 2.2), style.background_pen)
    if style.threaded_share and rng.random() < style.threaded_share:
        way = habits.choice([1, 1, 1j, clutter.any_turn(habits)])
        through = 1j * habits.choice([0, habits.uniform(-0.35, 0.35)]) + np.array([-1, 1]) * scene.uniform(1.7, 3)
        draw([Stroke(way * through)], habits.uniform(0.6, 1.4), style.wire_pen)
    draw(_leads(scene, shape), 0.85, style.wire_pen)
    weight = rng.choice([0.55, 0.75, 1.4, 1.8]) if rng.random() < style.repenned_share else 1
    points = draw_symbol(
        rng, canvas, shape, at, radius_px, turn, colour, weight * np.exp(rng.normal(0, 0.35 * style.looseness)), posed
    )
    for _ in range(scene.integers(3)):
        _, y0, x1, y1 = bounds(points, style.text_px * scene.uniform(-0.3 if style.kind == "plan" else 0.3, 1.1))
        beside = scene.choice([complex(at.real, y0), complex(at.real, y1), complex(x1 + style.text_px, at.imag)])
        canvas.write(
            random_word(scene if scene.random() < 0.7 else rng, 4), beside, style.text_px, colour=style.text_pen
        )
    return points


def _leads(scene: Generator, shape: Shape) -> Iterator[Stroke]:
    """Wires from its pins, in the shape's own coordinates."""
    for pin in shape.pins:
        on_axis = shape.points[np.abs(shape.points.imag) < 0.05].real * pin.real
        start = pin * min(1, on_axis.max(initial=0.3)) if len(shape.parts[0]) == 4 else pin
        end = pin * scene.uniform(1.4, 3.2)
        yield line(start, end, end + scene.choice([0, 1j, -1j]) * scene.uniform(1, 3))
        if scene.random() < 0.15:
            yield Stroke(arc(end, 0.17).path, filled=True)


def _walls(scene: Generator, style: Style, shape: Shape) -> Iterator[Stroke]:
    for side in (1, -1, 1j):
        if scene.random() < style.abutting_share / (2 if style.kind == "plan" else 4):
            thickness = scene.uniform(0.08, 0.4)
            edge = (shape.points / side).real.min() - scene.choice([0, 0, 0.1])
            yield Stroke(
                rectangle(thickness, scene.uniform(0.6, 4), edge - thickness).path * side, scene.random() < 0.4
            )
    for _ in range(scene.choice([0, 0, 0, 0, 1, 2]) if style.kind == "plan" else 0):
        bend = arc(2.5j, 2.5, -90, -10).path if scene.random() < 0.5 else np.array([0, 3 + 0j])
        yield Stroke(bend * clutter.any_turn(scene))


def _mounting(habits: Generator, scene: Generator, shape: Shape) -> Iterator[Stroke]:
    """The wall that a device's right end touches."""
    edge, thickness = shape.points.real.max() + habits.choice([0, 0, 0, 0.1]), habits.uniform(0.25, 1)
    ends = 1j * np.array([-1, 1]) * scene.uniform(1.3, 3, 2)
    if habits.random() < 0.2:
        yield Stroke(np.r_[edge + ends, edge + thickness / 2 + ends[::-1]], filled=True)
    else:
        yield from (Stroke(edge + depth + ends) for depth in (0, thickness))


def _runs(scene: Generator, shape: Shape, habit: float) -> Iterator[Stroke]:
    """Circuits and pipes: none, to its middle, to its edge, or straight through."""
    for _ in range(scene.choice([0, 1, 1, 2, 2]) if habit > 0.35 else 0):
        way = clutter.any_turn(scene) if habit < 0.55 or scene.random() < 0.2 else clutter.quarter_turn(scene)
        run = arc(5j, 5, -90, -45).path if scene.random() < 0.3 else np.array([0, scene.uniform(2, 5) + 0j])
        start = (shape.points / way).real.max() if 0.6 < habit < 0.85 or shape.rows else 0
        yield Stroke(way * (run + start))
        if habit > 0.85:
            yield Stroke(-way * (run + start))


def bounds(points: Path, margin_px: float) -> Box:
    x, y = points.real, points.imag
    return x.min() - margin_px, y.min() - margin_px, x.max() + margin_px, y.max() + margin_px
