"""Random symbols, and the other devices of their families."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from training.synthetic.shapes import Part, Shape, Stroke, arc, closed_body, detail, line, moved, open_body, rectangle

CAPITALS = list("ABCDEFGHJKLMNOPRSSTTUVWX")
WILDCARDS = {
    "#": "0123456789",
    "@": "".join(CAPITALS),
    "?": "ABCDEF123456",
    "~": ["", "", "", "1", "2", "4"],
    "%": ["15", "15", "15", "220", "220", "5K6", "1K", "8", "100K", "1.5", "", ""],  # ratings, which recur
}
TAGS = (
    ("?",),
    ("@", "@@"),
    ("#",),
    ("#",),
    ("#",),
    ("##",),
    ("###",),
    ("@#",),
    ("@", "###"),
    ("@@", "###"),
    ("@@@", "###"),
    ("@-#",),
    ("@@", "@@-#"),
)


def random_shape(rng: Generator, wired: bool, is_device: bool) -> Shape:
    """A device is a symbol of a trade sheet, where plain shapes, letters and ticks are common."""
    is_closed = rng.random() < (0.75 if is_device else 0.6)
    body = closed_body(rng) if is_closed else open_body(rng)
    pins = ((-1 + 0j, 1 + 0j)[: rng.integers(1, 3)]) if wired else ()
    if is_device and rng.random() < 0.2:
        return Shape((_plain(rng),))
    if is_device and rng.random() < 0.1:
        return Shape((stalk(rng), *ticks(rng, int(rng.integers(1, 4)))))
    if is_device and rng.random() < 0.08:
        return Shape(((arc(0, 1),), texture(rng, (arc(0, 1),))))
    if is_device and rng.random() < 0.08:
        offsets = np.linspace(-1, 1, rng.integers(1, 4) + 2)[1:-1] * rng.uniform(0.7, 1.1)
        prongs = tuple(
            line(x - 0.9j, x + 1j * reach) for reach in [rng.choice([0.9, rng.uniform(1.2, 1.9)])] for x in offsets
        )
        return Shape(((arc(0, 1) if rng.random() < 0.7 else rectangle(1, 0.9),), prongs))
    if is_closed and rng.random() < 0.4:
        return _lettered(rng, Shape((body,), pins), is_device)
    if is_closed and rng.random() < 0.15:
        body = (replace(body[0], filled=True),)
    details = rng.choice([0, 1, 1, 2, 2, 3, 5]) if is_closed else rng.choice([0, 0, 0, 1, 2])
    details = 0 if wired and rng.random() < 0.3 else max(details, is_closed and not wired)
    shape = Shape((body, *(detail(rng, body) for _ in range(details))), pins)
    if is_device and is_closed and rng.random() < 0.12:
        shape = replace(shape, parts=(*shape.parts, texture(rng, body)))
    if is_device and rng.random() < 0.1:
        beside = (1.55 * np.abs(shape.points.real).max() + 0.1) * rng.choice([1, -1]) + 1j * rng.uniform(-0.5, 0.5)
        shape = replace(
            shape, label=rng.uniform(0.6, 1.1), rows=(_word(rng, 1),), label_at=beside, stays_upright=rng.random() < 0.7
        )
    return shape


def sibling(rng: Generator, shape: Shape) -> Shape:
    """Another of the family: other letters, filled for hollow, framed, or one detail more, fewer or different."""
    body, *details = shape.parts
    is_closed = abs(body[0].path[0] - body[0].path[-1]) < 1e-6
    if shape.rows and shape.rows[0].isalpha() and rng.random() < 0.8:
        return replace(shape, rows=(_word(rng, rng.choice([len(shape.rows[0])] * 3 + [1, 2])), *shape.rows[1:]))
    is_ticked = bool(details) and all(len(part) == 1 and len(part[0].path) == 2 for part in details) and len(body) == 2
    if is_ticked and rng.random() < 0.8:
        gap = details[-1][0].path[0] - details[-2][0].path[0] if details[1:] else -rng.uniform(0.2, 0.32)
        return replace(
            shape, parts=shape.parts[:-1] if rng.random() < 0.4 else (*shape.parts, moved(details[-1], 1, gap))
        )
    match rng.integers(12):
        case 11 | 10 if is_closed and (not details or rng.random() < 0.5):
            return replace(shape, parts=((replace(closed_body(rng)[0], filled=body[0].filled),), *details))
        case 0:
            reach = rng.uniform(1.1, 1.3)
            return replace(
                shape, parts=(*shape.parts, (rectangle(reach, reach) if rng.random() < 0.5 else arc(0, 1.2 * reach),))
            )
        case 1 if is_closed and not shape.rows:
            return replace(shape, parts=((replace(body[0], filled=not body[0].filled), *body[1:]), *details))
        case 2 if is_closed and not shape.rows:
            half = body[0].path.real + 1j * np.minimum(body[0].path.imag, 0)
            return replace(shape, parts=(*shape.parts, (Stroke(half * rng.choice([1, -1]), filled=True),)))
        case 3 | 4 | 5 if details:
            gone = details.pop(rng.integers(len(details)))
            other = (texture(rng, body),) if len(gone) > 9 and is_closed else (detail(rng, body),)[: rng.integers(2)]
            return replace(shape, parts=(body, *details, *other))
        case 6 | 7 | 8 if details:
            last = details[-1]
            again = moved(last, 1j) if is_closed and rng.random() < 0.5 else moved(last, 1, -rng.uniform(0.2, 0.35))
            return replace(shape, parts=(*shape.parts, again))
    return replace(shape, parts=(*shape.parts, detail(rng, body)))


def spelt(rng: Generator, row: str) -> str:
    return "".join(
        WILDCARDS[sign][int(rng.integers(len(WILDCARDS[sign])))] if sign in WILDCARDS else sign for sign in row
    )


def _word(rng: Generator, length: int) -> str:
    return spelt(rng, "@" * length)


def _lettered(rng: Generator, shape: Shape, is_device: bool) -> Shape:
    (body,) = shape.parts
    room = np.abs(body[0].path.imag).max()
    if rng.random() < (0.6 if is_device else 0.3):
        rows: tuple[str, ...] = (_word(rng, rng.choice([1, 1, 1, 2, 2, 3])),)
    else:
        rows = TAGS[rng.integers(len(TAGS))]
        rows = (spelt(rng, rows[0]), *rows[1:]) if rows[1:] and rng.random() < 0.3 else rows
    height = min(room * rng.uniform(0.7, 1.25) / len(rows), 1.7 / max(map(len, rows)))
    more = [(line(-1, 1),)] if rows[1:] and rng.random() < 0.6 else [detail(rng, body)][: rng.random() < 0.25]
    return replace(shape, parts=(body, *more), label=height, rows=rows, stays_upright=rng.random() < 0.65)


def _plain(rng: Generator) -> Part:
    match rng.integers(9):
        case 0 | 1:
            return (arc(0, 1),)
        case 8:
            return (replace(arc(0, 1), weight=rng.uniform(1.5, 3)),)
        case 2 | 3:
            return (Stroke(arc(0, 1).path, filled=True),)
        case 4:
            return (Stroke(rectangle(1, rng.uniform(0.3, 1)).path, filled=rng.random() < 0.4),)
        case 5:
            return (line(-1, 1, 1 + 1j * rng.uniform(0.25, 0.6)),)
    thin = rng.uniform(0.08, 0.22)
    ends = (line(x - 1.6j * thin, x + 1.6j * thin) for x in (-1, 1))
    return (rectangle(1, thin), *[[], [line(-0.85, 0.85)], list(ends)][rng.integers(3)])


def stalk(rng: Generator) -> Part:
    radius = rng.uniform(0.25, 0.5)
    return (line(-1 + 2 * radius, 1), Stroke(arc(radius - 1, radius).path, filled=rng.random() < 0.4))


def ticks(rng: Generator, count: int) -> list[Part]:
    length, gap, start = rng.uniform(0.35, 0.6), rng.uniform(0.22, 0.32), rng.choice([0, 0, -1])
    return [(line(1 - gap * k + 1j * start * length, 1 - gap * k + 1j * length),) for k in range(count)]


def texture(rng: Generator, body: Part) -> Part:
    """Fine lines all over the body: hatching, stipple, spokes, or the mesh of a model seen from above."""
    rim, count = body[0].path, int(rng.integers(12, 90))
    points = np.interp(rng.uniform(0, len(rim) - 1, (count, 2)), np.arange(len(rim)), rim)
    match rng.integers(4):
        case 0:
            points *= rng.uniform(rng.uniform(0, 0.8), 1, (count, 2))
        case 1:
            points[:, 1] *= rng.uniform(0, 0.7)
        case 2:
            points[:, 1] = points[:, 0].conjugate()
        case 3:
            points[:, 0] *= np.sqrt(rng.random(count))
            points[:, 1] = points[:, 0] * 0.9
    tone = rng.choice([1, 1, 0.4])
    return tuple(Stroke(pair, weight=0.3, tone=tone) for pair in points)
