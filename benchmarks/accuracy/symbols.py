"""The symbols of four trades, in families of look-alikes. They are for measuring: train on none of them.

A point is a complex number, with y downwards. A symbol spans about -1 to 1, and its wires meet it on the x axis.
"""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Stroke:
    points: tuple[complex, ...]
    filled: bool = False


Symbol = tuple[Stroke, ...]


def line(*points: complex, filled: bool = False) -> Symbol:
    return (Stroke(points, filled),)


def polygon(*points: complex, filled: bool = False) -> Symbol:
    return line(*points, points[0], filled=filled)


def box(x: float, y: float) -> Symbol:
    return polygon(complex(-x, -y), complex(x, -y), complex(x, y), complex(-x, y))


def arc(centre: complex, radius: float, start: int = 0, end: int = 360, filled: bool = False) -> Symbol:
    return line(*(centre + cmath.rect(radius, math.radians(a)) for a in range(start, end + 1, 10)), filled=filled)


def cross(x: float, y: float) -> Symbol:
    return line(complex(-x, -y), complex(x, y)) + line(complex(-x, y), complex(x, -y))


OUTLET = arc(0.3, 0.7) + line(-1 - 0.3j, 0.93 - 0.3j) + line(-1 + 0.3j, 0.93 + 0.3j)
SWITCH = arc(-0.6 + 0.4j, 0.4) + line(-0.3 + 0.14j, 0.65 - 0.8j, 1 - 0.45j)
DIFFUSER = box(1, 1) + box(0.4, 0.4)
DAMPER = box(1, 0.6) + line(-0.7 + 0.4j, 0.7 - 0.4j)
VALVE = polygon(-1 - 0.55j, 1 + 0.55j, 1 - 0.55j, -1 + 0.55j)
DIODE = polygon(-0.5 - 0.6j, 0.5, -0.5 + 0.6j) + line(-1, -0.5) + line(0.5, 1)
PLATE = line(-1, -0.22) + line(-0.22 - 0.75j, -0.22 + 0.75j) + line(0.22, 1)
RESISTOR = box(0.75, 0.3) + line(-1.1, -0.75) + line(0.75, 1.1)

TRADES: Mapping[str, Mapping[str, Symbol]] = {
    "electrical": {
        "duplex outlet": OUTLET,
        "switched outlet": OUTLET + arc(0.3, 0.7, 180, 360, filled=True),
        "floor outlet": OUTLET + polygon(-0.6 - 0.9j, 1.2 - 0.9j, 1.2 + 0.9j, -0.6 + 0.9j),
        "switch": SWITCH,
        "two-pole switch": SWITCH + line(0.3 - 0.45j, 0.65 - 0.1j),
        "ceiling light": arc(0, 0.9) + cross(0.64, 0.64),
        "emergency light": arc(0, 0.9) + cross(0.64, 0.64) + arc(0, 0.35, filled=True),
    },
    "hvac": {
        "supply diffuser": DIFFUSER + cross(1, 1),
        "return diffuser": DIFFUSER + line(-1 - 1j, 1 + 1j),
        "round diffuser": box(1, 1) + arc(0, 0.75) + arc(0, 0.35),
        "damper": DAMPER + arc(0, 0.16),
        "fire damper": DAMPER + polygon(0.1j, 0.35 + 0.6j, -0.35 + 0.6j, filled=True),
        "fan": arc(0, 0.9) + line(-0.45 - 0.78j, 0.85 - 0.3j) + line(-0.45 + 0.78j, 0.85 + 0.3j),
        "heating coil": box(0.6, 1) + line(-0.6 - 1j, 0.6 - 0.5j, -0.6, 0.6 + 0.5j, -0.6 + 1j),
    },
    "piping": {
        "gate valve": VALVE,
        "globe valve": VALVE + arc(0, 0.3, filled=True),
        "control valve": VALVE + line(0, -0.8j) + arc(-0.8j, 0.5, 180, 360) + line(-0.5 - 0.8j, 0.5 - 0.8j),
        "three-way valve": VALVE + polygon(0, 0.55 + 1j, -0.55 + 1j),
        "check valve": line(-1 + 0.55j, -1 - 0.55j, 1 + 0.55j, 1 - 0.55j) + arc(-1 - 0.55j, 0.18, filled=True),
        "pump": arc(0, 0.9) + polygon(-0.45 - 0.78j, 0.9, -0.45 + 0.78j),
        "reducer": polygon(-0.8 - 0.6j, 0.8 - 0.25j, 0.8 + 0.25j, -0.8 + 0.6j),
    },
    "schematic": {
        "diode": DIODE + line(0.5 - 0.6j, 0.5 + 0.6j),
        "zener diode": DIODE + line(0.15 - 0.8j, 0.5 - 0.6j, 0.5 + 0.6j, 0.85 + 0.8j),
        "capacitor": PLATE + line(0.22 - 0.75j, 0.22 + 0.75j),
        "polar capacitor": PLATE + arc(1.2, 0.98, 130, 230),
        "resistor": RESISTOR,
        "thermistor": RESISTOR + line(-0.8 + 0.65j, -0.45 + 0.65j, 0.55 - 0.65j),
        "inductor": arc(-0.7, 0.35, 180, 360) + arc(0, 0.35, 180, 360) + arc(0.7, 0.35, 180, 360),
    },
}

# Look-alikes that nobody asks for: any match on one is false.
DECOYS: Mapping[str, tuple[Symbol, ...]] = {
    "electrical": (arc(0.3, 0.7) + line(-1, 1), arc(0, 0.9) + line(-0.45 + 0.4j, -0.3 - 0.45j, 0.3j, 0.45 - 0.4j)),
    "hvac": (box(1, 1) + arc(0, 0.5) + line(-1, 1), box(1, 0.6) + line(-1 + 0.6j, -0.6j, 1 + 0.6j)),
    "piping": (polygon(-1 - 0.55j, 0, -1 + 0.55j) + polygon(0, 0.55 + 1j, -0.55 + 1j), arc(0, 0.9) + line(-0.9, 0.9)),
    "schematic": (PLATE + line(0.22 - 0.3j, 0.22 + 0.3j), polygon(-0.7 - 0.7j, 0.6, -0.7 + 0.7j) + arc(0.8, 0.2)),
}
