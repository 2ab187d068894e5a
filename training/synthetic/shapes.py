"""Random symbols, built as draughtsmen build them: a body and a few details. Points are complex, x + iy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Path = NDArray[np.complexfloating[Any, Any]]


@dataclass(frozen=True, eq=False)
class Stroke:
    """A polyline. `weight` multiplies the sheet's line width, and `tone` the darkness of its `colour` or the pen's."""

    path: Path
    filled: bool = False
    weight: float = 1.0
    tone: float = 1.0
    colour: tuple[float, ...] | None = None


Part = tuple[Stroke, ...]


@dataclass(frozen=True, eq=False)
class Shape:
    """A symbol whose body spans about -1 to 1. Wires leave from `pins`.

    Its `rows` of text are `label` high, round `label_at`. In a row, one of `families.WILDCARDS` stands for another sign
    in each copy.
    """

    parts: tuple[Part, ...]
    pins: tuple[complex, ...] = ()
    label: float = 0.0
    rows: tuple[str, ...] = ()
    label_at: complex = 0
    stays_upright: bool = True

    @property
    def points(self) -> Path:
        return np.concatenate([stroke.path for part in self.parts for stroke in part])


def line(*points: complex, filled: bool = False, weight: float = 1.0) -> Stroke:
    return Stroke(np.array(points, complex), filled, weight)


def arc(centre: complex, radius: float, start: float = 0, end: float = 360, squash: float = 1) -> Stroke:
    angles = np.radians(np.linspace(start, end, 40))
    return Stroke(centre + radius * (np.cos(angles) + 1j * squash * np.sin(angles)))


def rectangle(half_width: float, half_height: float, centre: complex = 0) -> Stroke:
    corners = np.array([-1, 1, 1, -1, -1]) * half_width + 1j * np.array([-1, -1, 1, 1, -1]) * half_height
    return Stroke(centre + corners)


def moved(part: Part, factor: complex, shift: complex = 0) -> Part:
    return tuple(replace(stroke, path=stroke.path * factor + shift) for stroke in part)


def closed_body(rng: Generator) -> Part:
    h = rng.uniform(0.45, 1)
    match rng.integers(12):
        case 0 | 1 | 2:
            return (arc(0, 1),)
        case 3 | 4:
            return (rectangle(1, rng.choice([1, h])),)
        case 5:
            return (rectangle(1, rng.uniform(0.3, 0.55)),)
        case 6:
            return (line(-1 - 1j * h, 1, -1 + 1j * h, -1 - 1j * h),)
        case 7:
            return (arc(0, 1, squash=h),)
        case 8:
            return (line(-1 - 0.7j * h, 1 + 0.7j * h, 1 - 0.7j * h, -1 + 0.7j * h, -1 - 0.7j * h),)
        case 9:
            corners = np.exp(2j * np.pi * np.linspace(0, 1, rng.choice([4, 5, 6, 7, 9])))
            return (Stroke(corners.real + 1j * h * corners.imag),)
        case 10:
            top = rng.uniform(0.3, 0.7) * h
            return (line(-1 - 1j * h, 1 - 1j * top, 1 + 1j * top, -1 + 1j * h, -1 - 1j * h),)
    back = rng.choice([0, -1])
    return (line(back - 1j * h, *arc(0, 1, -90, 90, h).path, back + 1j * h, back - 1j * h),)


def open_body(rng: Generator) -> Part:
    h, gap = rng.uniform(0.5, 1), rng.uniform(0.18, 0.4)
    match rng.integers(11):
        case 0 | 1:
            weight = rng.uniform(1, 2.2)
            bars = [line(x - 1j, x + 1j, weight=weight) for x in (-gap, gap)]
            return (*bars, line(-gap, -gap - 0.3), line(gap, gap + 0.3))
        case 2:
            teeth = np.arange(rng.integers(4, 9))
            return (line(-1, *(np.linspace(-0.8, 0.8, len(teeth)) + 0.5j * h * (-1) ** teeth), 1),)
        case 3:
            return (line(-1, 1), line(1 - h - 0.55j * h, 1, 1 - h + 0.55j * h))
        case 4:
            leaf = rectangle(rng.choice([0.001, 0.04]), 1, -1)
            return (arc(-1 + 1j, 2, -90, 0), leaf)
        case 5:
            turns = rng.integers(3, 6)
            return tuple(arc(-1 + (2 * k + 1) / turns, 1 / turns, 180, 360) for k in range(turns))
        case 6:
            spikes = np.arange(2 * rng.integers(5, 18) + 1)
            return (Stroke(np.exp(2j * np.pi * spikes / spikes[-1]) * np.where(spikes % 2, 1 - gap, 1)),)
        case 7:
            count = rng.integers(2, 9)
            arm = (*moved(closed_body(rng), min(0.35, 1.6 / count), 0.62), line(0.1, 0.3))
            return tuple(s for k in range(count) for s in moved(arm, np.exp(2j * np.pi * k / count)))
        case 8:
            return (line(-1, 0), line(-1j * h, 1, 1j * h, -1j * h))
        case 9:
            thin = rng.uniform(0.07, 0.2)
            return (
                rectangle(1, thin),
                rectangle(rng.uniform(0.05, 0.6), thin * rng.choice([0.4, 1]), rng.choice([0, 0.4])),
            )
    grid = (rng.integers(-2, 3, (3, 3)) + 1j * rng.integers(-2, 3, (3, 3))) / 2
    return (line(-1, *grid[0], 1), line(grid[0, 0], *grid[1, :2]), line(grid[0, 2], grid[2, 0]))


def detail(rng: Generator, body: Part) -> Part:
    points = np.concatenate([stroke.path for stroke in body])
    h = max(0.15, np.abs(points.imag).max())
    inside = rng.uniform(-0.5, 0.5) * rng.integers(2) + 1j * h * rng.uniform(-0.4, 0.4) * rng.integers(2)
    side = rng.choice([1, -1, 1j * h, -1j * h])
    outward = side / abs(side)
    small = tuple(replace(stroke, filled=rng.random() < 0.35) for stroke in closed_body(rng))
    match rng.integers(12):
        case 10:
            return (line(side + outward * (0.25 - 0.8j), side + outward * (0.25 + 0.8j)),)
        case 11:
            return (line(0, side + 0.3 * outward, side + outward * (0.3 + rng.choice([0.01j, 0.5j]))),)
        case 0:
            return moved(tuple(replace(stroke, filled=False) for stroke in body), rng.uniform(0.5, 0.93))
        case 1:
            return (line(-side, side),)
        case 2:
            corner = rng.choice([0.7, 1]) * (1 + 1j * h)
            return (line(-corner, corner), line(-corner.conjugate(), corner.conjugate()))[: rng.integers(1, 3)]
        case 3:
            return tuple(line(x - 0.6j * h, x + 0.6j * h) for x in np.linspace(-0.55, 0.55, rng.integers(2, 7)))
        case 4 | 5:
            return moved(small, rng.uniform(0.15, 0.5) * h, inside)
        case 6:
            return (line(side, side + 0.35 * outward), *moved(small, 0.28 * outward, side + 0.6 * outward))
        case 7:
            ends = rng.choice([0, 0.3, -0.3], 2)
            return (line(1 + ends[0] - 1j * h, 1 - 1j * h, 1 + 1j * h, 1 + ends[1] + 1j * h),)
        case 8:
            arrow = (line(0, 0.6), line(0.35 - 0.14j, 0.6, 0.35 + 0.14j))
            turn = outward * np.exp(0.7j)
            return moved(arrow, turn, 1.1 * side) + moved(arrow, turn, 1.1 * side - 0.45j * outward)
    return tuple(s for x in (-0.5, 0.5) for y in (-0.5j, 0.5j) for s in moved(small, 0.3 * h, x + y * h))


def random_word(rng: Generator, most: int) -> str:
    letters = rng.choice(["ABCDEFGHIKLMNOOOOPQRSTUVWXYZ0123456789", "aabcdeeghiklmnooprstuvwy", "00112345678k9.-+_"])
    return "".join(rng.choice(list(letters), rng.integers(1, most + 1)))
