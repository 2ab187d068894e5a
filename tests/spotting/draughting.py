"""Small sheets of known symbols, and a check of what was found on them.

Nothing here comes from training.synthetic, because the model is trained on that. Points are complex: x + iy.
"""

from dataclasses import dataclass

import cv2
import numpy as np

import scip_spot
from scip_spot import Example

FINE = 3  # sheets are drawn this much larger, then reduced
PEN_PX = 2


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    strokes: list
    fills: tuple = ()


def line(*points):
    return np.array(points, complex)


def ring(radius, centre=0):
    return centre + radius * np.exp(1j * np.linspace(0, 2 * np.pi, 73))


def rectangle(half):
    return line(half, half.conjugate(), -half, -half.conjugate(), half)


def arrow(tail, tip):
    back = 7 * (tail - tip) / abs(tail - tip)
    return [line(tail, tip), line(tip + back * np.exp(0.5j), tip, tip + back * np.exp(-0.5j))]


# The pump and the switch have no symmetry, so each pose of them has one description.
PUMP = Shape(
    "pump",
    [
        ring(22),
        line(-22j, 34 - 22j, 34 - 9j, 20 - 9j),
        line(-14 + 17j, -22 + 30j, 22 + 30j, 14 + 17j),
        line(-8 - 11j, 12, -8 + 11j, -8 - 11j),
    ],
)
SWITCH = Shape("switch", [ring(13, -14 + 14j), line(-5 + 5j, 22 - 22j, 32 - 12j), line(13 - 13j, 21 - 5j)])
BOW = line(-30 - 17j, 30 + 17j, 30 - 17j, -30 + 17j, -30 - 17j)
VALVE = Shape("valve", [BOW])
SHUT_VALVE = Shape("shut valve", [BOW], (BOW,))
MOTOR_VALVE = Shape("motor valve", [BOW, line(0, -22j), ring(10, -32j)])
DIODE = Shape("diode", [line(-16 - 18j, 16, -16 + 18j, -16 - 18j), line(16 - 18j, 16 + 18j), line(-30, 30)])
LED = Shape("led", [*DIODE.strokes, *arrow(-4 - 22j, 8 - 36j), *arrow(9 - 22j, 21 - 36j)])
TRIANGLE = Shape("triangle", [line(-20 + 17j, -18j, 20 + 17j, -20 + 17j)])
FLOOR_BOX = Shape("floor box", [*TRIANGLE.strokes, rectangle(28 + 26j)])
RESISTOR = Shape("resistor", [line(-38, -27, *(-22.5 + 9 * k + 11j * (-1) ** k for k in range(6)), 27, 38)])
POTENTIOMETER = Shape("potentiometer", [*RESISTOR.strokes, *arrow(-38j, -13j)])
CIRCLE = Shape("circle", [ring(17)])
BARS = Shape("bars", [line(-6 - 22j, -6 + 22j), line(6 - 22j, 6 + 22j)])
BUBBLE = Shape("bubble", [ring(34), line(-34, 34)])
LAMP = Shape("lamp", [rectangle(34 + 17j)], (rectangle(34 + 17j),))
TILE = Shape("tile", [rectangle(34 + 17j)], (rectangle(34 + 17j),))
# A capital O as tall as the circle, and as much narrower as in most type.
LETTER_O = Shape("letter o", [ring(17).real * 0.76 + 1j * ring(17).imag])
LETTERS = {
    "H": [line(-11 - 17j, -11 + 17j), line(11 - 17j, 11 + 17j), line(-11, 11)],
    "L": [line(-10 - 17j, -10 + 17j, 11 + 17j)],
    "N": [line(-11 + 17j, -11 - 17j, 11 + 17j, 11 - 17j)],
    "T": [line(-12 - 17j, 12 - 17j), line(-17j, 17j)],
    "W": [line(-14 - 17j, -7 + 17j, -10j, 7 + 17j, 14 - 17j)],
}


@dataclass(frozen=True)
class Placed:
    """A shape mirrored left to right, scaled, turned clockwise, then moved to `at`."""

    shape: Shape
    at: complex
    rotation: float = 0
    scale: float = 1
    mirrored: bool = False
    stretch: float = 1

    def move(self, points):
        points = points.real * self.stretch * (-1 if self.mirrored else 1) + 1j * points.imag
        return self.at + points * self.scale * np.exp(1j * np.radians(self.rotation))

    @property
    def outline(self):
        points = np.concatenate(self.shape.strokes)
        xs, ys = (points.real.min() - 1, points.real.max() + 1), (points.imag.min() - 1, points.imag.max() + 1)
        return self.move(line(*(complex(x, y) for x in xs for y in ys)))

    def box(self, margin=3):
        x, y = self.outline.real, self.outline.imag
        return (x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin)

    def share(self, where):
        """The share of the strokes' length whose points satisfy `where`."""
        starts, ends = (np.concatenate([s[part] for s in self.shape.strokes]) for part in (np.s_[:-1], np.s_[1:]))
        samples = self.move(np.linspace(starts, ends, 50))
        return float(np.average(where(samples).mean(axis=0), weights=np.abs(ends - starts)))

    def __repr__(self):
        mirrored = " mirrored" * self.mirrored
        return f"{self.shape.name} at {self.at:.0f} turned {self.rotation:.0f} × {self.scale:.2f}{mirrored}"


class Sheet:
    """A grid of bays with a wire under each row and a tag in each bay, ready for symbols."""

    def __init__(self, seed=0, columns=4, rows=3, pitch=170, furnished=True):
        self.rng = np.random.default_rng(seed)
        self.size = (columns * pitch, rows * pitch)
        self.placed = []
        self._fine = np.full((rows * pitch * FINE, columns * pitch * FINE), 255, np.uint8)
        corners = [complex(column, row) * pitch for row in range(rows) for column in range(columns)]
        self.bays = [corner + pitch * (0.5 + 0.45j) + complex(*self.rng.uniform(-8, 8, 2)) for corner in corners]
        for corner in corners if furnished else ():
            foot = corner + (pitch - 10) * 1j
            self.stroke(line(foot, foot + pitch))
            self.stroke(line(foot + 8, foot + 8 - 1j * self.rng.uniform(30, pitch - 30)))
            self.text(f"{self.rng.choice(['FV', 'LP', 'XS', 'DB'])}-{self.rng.integers(100, 999)}", foot + 60 - 13j)

    def stroke(self, points, pen=PEN_PX, grey=0):
        cv2.polylines(self._fine, [_fixed(points)], False, grey, round(pen * FINE), shift=4)

    def fill(self, points, grey=0):
        cv2.fillPoly(self._fine, [_fixed(points)], grey, shift=4)

    def text(self, words, centre, height=13):
        font, weight = cv2.FONT_HERSHEY_SIMPLEX, round(1.4 * FINE)
        scale = cv2.getFontScaleFromHeight(font, height * FINE, weight)
        (width, _), _ = cv2.getTextSize(words, font, scale, weight)
        origin = (round(centre.real * FINE - width / 2), round((centre.imag + height / 2) * FINE))
        cv2.putText(self._fine, words, origin, font, scale, 0, weight)

    def hatch(self, centre, reach=55, gap=14):
        for offset in np.arange(-reach, reach, gap) + self.rng.uniform(0, gap):
            self.stroke(centre + (line(-reach, reach) + 1j * offset) * np.exp(-0.25j * np.pi), pen=1)

    def put(self, shape, at=None, pen=PEN_PX, grey=0, fill=0, **pose):
        """Draw a shape at a place, or in the next free bay."""
        placed = Placed(shape, self.bays.pop(0) if at is None else at, **pose)
        for points in shape.fills:
            self.fill(placed.move(points), fill)
        for points in shape.strokes:
            self.stroke(placed.move(points), pen, grey)
        self.placed.append(placed)
        return placed

    def scatter(self, shape, count, **style):
        """Draw copies in the next free bays, each at a random quarter turn."""
        return [self.put(shape, rotation=90 * self.rng.integers(4), **style) for _ in range(count)]

    def wire(self, placed, start, end):
        """Draw a wire between two points given in a symbol's own coordinates."""
        self.stroke(placed.move(line(start, end)))

    def of(self, *shapes):
        return [placed for placed in self.placed if placed.shape in shapes]

    def image(self):
        return cv2.resize(self._fine, self.size, interpolation=cv2.INTER_AREA)


def _fixed(points):
    return np.round((np.column_stack([points.real, points.imag]) * FINE - 0.5) * 16).astype(np.int32)


def alone(shape, pitch=120, **pose):
    """A sheet with only that shape on it."""
    sheet = Sheet(columns=1, rows=1, pitch=pitch, furnished=False)
    sheet.put(shape, pitch * (0.5 + 0.5j), **pose)
    return sheet


def search(image, *examples, margin=3, **settings):
    """Search an image for placed symbols, each boxed on that image."""
    boxed = [Example(placed.shape.name, image, box=placed.box(margin)) for placed in examples]
    return scip_spot.find(image, boxed, settings=scip_spot.Settings(**settings))


def corners(match):
    return np.array(match.polygon) @ (1, 1j)


def counted(result, wanted, name=None, doubtful=0):
    """Assert that each wanted symbol is counted once and nothing else is. Return their matches in order.

    Up to `doubtful` of them may be shown as doubtful instead.
    """
    spare, found, faults = [match for match in result.matches if match.status == "match"], [], []
    for placed in wanted:
        centre, reach = placed.outline.mean(), 0.25 * abs(placed.outline[0] - placed.outline[3])
        near = [m for m in result.matches if abs(corners(m).mean() - centre) < reach]
        match = next((m for m in near if m in spare and m.symbol == (name or placed.shape.name)), None)
        if match:
            spare.remove(match)
            found.append(match)
        elif doubtful and near:
            doubtful -= 1
            found.append(near[0])
        else:
            faults.append(f"missed {placed}; there: {[(m.symbol, m.score) for m in near]}")
    faults += [f"false {m.symbol} at {corners(m).mean():.0f} × {m.scale}, score {m.score}" for m in spare]
    assert not faults, "\n".join(faults)
    return found
