"""The symbols of the example set, as strokes in points. A wall device has its wall at y = 0 and its room above."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Line = NDArray[np.float64]


@dataclass(frozen=True)
class Device:
    """A symbol: its name in the legend, its lines and its filled shapes."""

    name: str
    lines: tuple[ArrayLike, ...]
    fills: tuple[ArrayLike, ...] = ()


def arc(x: float, y: float, radius: float, start: float = 0, end: float = 360, points: int = 33) -> Line:
    """Part of a circle, in degrees clockwise from the x axis."""
    angles = np.radians(np.linspace(start, end, points))
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Line:
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], dtype=float)


DEVICES = {
    "receptacle": Device("Duplex receptacle", (arc(0, -10, 5.5), [(-2, 0), (-2, -15)], [(2, 0), (2, -15)])),
    "data": Device(
        "Voice/data outlet",
        ([(0, 0), (0, -3)], [(0, -3), (-7, -15), (7, -15), (0, -3)]),
        ([(0, -3), (-7, -15), (0, -15)],),
    ),
    "horn": Device(
        "Fire alarm horn",
        (rectangle(-4.5, -10, 4.5, -2), [(-2, -10), (-7, -17), (7, -17), (2, -10)], [(0, 0), (0, -2)]),
    ),
    "troffer": Device("LED troffer", (rectangle(-17, -8.5, 17, 8.5), [(-17, 8.5), (17, -8.5)], arc(0, 0, 3.5))),
    "downlight": Device("Downlight", (arc(0, 0, 5.5), [(-7, -7), (7, 7)], [(-7, 7), (7, -7)])),
    "smoke": Device("Smoke detector", (arc(0, 0, 8.5, points=7), [(2, -5), (-3, -1), (3, 1), (-2, 5)])),
    "door": Device("Door", (rectangle(-13, -26, -11, 0), arc(-13, 0, 26, 270, 360))),
}
