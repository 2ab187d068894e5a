"""What else is on a sheet: text, wiring, tables, hatching and walls, and what hides a symbol."""

import cv2
import numpy as np
from numpy.random import Generator

from training.synthetic.canvas import BLACK, WHITE, Canvas
from training.synthetic.families import spelt
from training.synthetic.shapes import Path, Stroke, arc, closed_body, line, moved, open_body, random_word, rectangle

ADDED = ("crossed", "crossed", "overprinted", "overprinted", "hatched", "overlapped")
NOTE_SIGNS = list("@@@@@OOOD0#o.8BT")
DAMAGE = (*ADDED, "erased", "erased", "erased", "blotted", "labelled")


def quarter_turn(rng: Generator) -> complex:
    return 1j ** int(rng.integers(4))


def any_turn(rng: Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def scatter(rng: Generator, canvas: Canvas, at: complex, room_px: float, text_px: float) -> None:
    """Fill a free spot with one piece of clutter about `room_px` in radius."""
    turn, pitch = quarter_turn(rng), text_px * rng.uniform(1.2, 2.2)
    rows = np.arange(-room_px, room_px, pitch)
    match rng.integers(10):
        case 0 | 1 | 8 | 9:
            height, bold = text_px * rng.choice([1, 1, 1.3, 1.7, 2.5]), int(rng.integers(3))
            for y in rows[:: round(height / text_px + 0.1)]:
                word = random_word(rng, max(2, int(2.5 * room_px / height)))
                canvas.write(word, at + 1j * y, height, bold=bold)
        case 2:
            canvas.draw(moved((rectangle(room_px / 2, room_px),), turn, at), rng.uniform(1, 1.8))
            for y in rows[1:]:
                canvas.draw(moved((line(room_px / 2 + 1j * y, room_px * 1.3 + 1j * y),), turn, at))
                canvas.write(random_word(rng, 3), at + turn * (1j * y), text_px, turn)
                canvas.write(
                    random_word(rng, 2), at + turn * (room_px * 0.85 + 1j * (y - pitch / 2)), text_px * 0.8, turn
                )
        case 3:
            for y in rows:
                canvas.draw(moved((line(-room_px + 1j * y, room_px + 1j * y),), turn, at))
            for x in (-room_px, rng.uniform(-room_px, room_px), rng.uniform(-room_px, room_px), room_px):
                canvas.draw(moved((line(x + 1j * rows[0], x + 1j * rows[-1]),), turn, at))
        case 4:
            for y in rows[:: rng.integers(1, 3)]:
                w, h = room_px * rng.uniform(0.3, 0.9), 0.7 * text_px
                flag = line(-w - 1j * h, w - 1j * h, w + h, w + 1j * h, -w + 1j * h, -w - 1j * h)
                canvas.draw(moved((flag, line(w + h, w + 4 * h)), turn, at + turn * 1j * y))
                canvas.write(random_word(rng, max(1, int(2 * w / text_px))), at + turn * 1j * y, text_px * 0.85, turn)
        case 5 | 6:
            for _ in range(rng.integers(2, 7)):
                steps = room_px * rng.uniform(-0.9, 0.9, 4) * np.array([1, 1j, 1, 1j])
                path = at + turn * np.cumsum([0, *steps])
                canvas.draw((Stroke(path),))
                canvas.draw((Stroke(arc(path[rng.integers(5)], canvas.line_px * 2).path, filled=True),))
        case 7:
            for _ in range(rng.integers(2, 6)):
                centre = at + room_px * rng.uniform(0, 0.6) * any_turn(rng)
                start = 90 * int(rng.integers(4))
                canvas.draw((rectangle(room_px * rng.uniform(0.05, 0.7), room_px * rng.uniform(0.05, 0.7), centre),))
                canvas.draw((arc(centre, room_px * rng.uniform(0.1, 0.8), start, start + rng.choice([45, 180, 360])),))


def backdrop(rng: Generator, canvas: Canvas, at: complex, size_px: float) -> None:
    """Draw hatching, a wall or a long line with no regard for the symbols there."""
    turn = quarter_turn(rng) * np.exp(0.25j * np.pi * (rng.random() < 0.3))
    reach = size_px * rng.uniform(1.5, 4)
    match rng.integers(5):
        case 0 | 1:
            pitch = size_px * rng.uniform(0.15, 0.6)
            weight = rng.uniform(0.5, 1)
            tone = [None, None, (0.53,) * 3][rng.integers(3)]
            for way in (1, 1j)[: rng.integers(1, 3)]:
                for y in np.arange(-reach, reach, max(pitch, 4 * canvas.line_px)):
                    canvas.draw(moved((line(-reach + 1j * y, reach + 1j * y),), turn * way, at), weight, tone)
        case 2:
            wall = rectangle(2 * reach, size_px * rng.uniform(0.03, 0.12))
            canvas.draw(moved((Stroke(wall.path, rng.random() < 0.5),), turn, at))
        case 3:
            path = arc(0, reach * 2, 0, 120).path - reach * 2
            canvas.draw(
                moved(tuple(Stroke(path[k : k + 3]) for k in range(0, 38, rng.choice([2, 3]))), any_turn(rng), at)
            )
        case 4:
            canvas.draw(moved((line(-3 * reach, 3 * reach),), turn, at))


def hide(rng: Generator, canvas: Canvas, points: Path, text_px: float, kind: str) -> None:
    """Do one `kind` of DAMAGE to the symbol whose strokes pass through `points`."""
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    centre, size, way = (low + high) / 2, max((high - low).real, (high - low).imag), any_turn(rng)
    if kind == "crossed":
        through = centre + 0.25 * size * rng.random() * any_turn(rng)
        canvas.draw(
            (line(through - way * size * rng.uniform(0.8, 2), through + way * size * 1.3),), rng.uniform(0.7, 2.2)
        )
    elif kind == "leaders":
        canvas.draw((line(centre, centre + way * size * rng.uniform(1, 2)),))
    elif kind == "hatched":
        pitch = max(size * rng.uniform(0.15, 0.4), 4 * canvas.line_px)
        for offset in np.arange(-size, size, pitch) * 0.8 + rng.random() * pitch:
            canvas.draw(moved((line(-0.9 * size + 1j * offset, 0.9 * size + 1j * offset),), way, centre), 0.6)
    elif kind == "overprinted":
        at = centre + 0.5 * size * rng.random() * way
        canvas.write(random_word(rng, 4), at, max(text_px, size / 4) * rng.uniform(0.7, 1.2), bold=int(rng.integers(2)))
    elif kind == "overlapped":
        body = closed_body(rng) if rng.random() < 0.5 else open_body(rng)
        reach = size * rng.uniform(0.5, 1)
        canvas.draw(moved(body, reach * any_turn(rng), centre + way * (reach + size * rng.uniform(0, 0.35))))
    elif kind == "shaded":
        # The background's large letters and heavy lines, which a scanner may turn into specks.
        grey, at = (rng.uniform(0.4, 0.7),) * 3, centre + 0.7 * size * rng.random() * way
        if rng.random() < 0.6:
            canvas.write(spelt(rng, "@@@@"), at, size * rng.uniform(0.7, 2), bold=2, colour=grey)
        else:
            heavy = size * rng.uniform(0.1, 0.3) / canvas.line_px
            canvas.draw(moved((line(-2, 2),), size * quarter_turn(rng), (at + centre) / 2), heavy, grey)
    elif kind == "labelled":
        # A label on a white ground, laid over one side.
        letters = int(rng.integers(2, 6))
        half = complex(0.45 * letters * text_px, 0.8 * text_px)
        at = centre + way * size * rng.uniform(0.7, 1.3)
        for _ in range(20):
            under = (abs((points - at).real) < half.real) & (abs((points - at).imag) < half.imag)
            at += way * size * 0.05 * (1 if under.mean() > 0.38 else -1 if under.mean() < 0.12 else 0)
        label = rectangle(half.real, half.imag, at)
        canvas.fill(label.path, WHITE)
        canvas.draw((label,)[: rng.integers(3)], rng.uniform(0.7, 1))
        canvas.write(random_word(rng, letters), at, text_px)
    else:
        depth = ((points - centre) / way).real
        cut = np.quantile(depth, 1 - rng.uniform(0.05, 0.36))
        mask = centre + way * rectangle(size, size, cut + size).path
        half = (high - low) / 2 + (2 + canvas.line_px) * (1 + 1j)
        bounds = rectangle(half.real, half.imag, centre).path
        one, other = (np.column_stack([p.real[:4], p.imag[:4]]).astype(np.float32) for p in (mask, bounds))
        _, shared = cv2.intersectConvexConvex(one, other)
        if shared is not None:
            canvas.fill(shared.reshape(-1, 2) @ np.array([1, 1j]), BLACK if kind == "blotted" else WHITE)


def notes(rng: Generator, canvas: Canvas, at: complex, room_px: float, height_px: float) -> None:
    """Lines of words, whose round letters look like plain symbols."""
    bold = int(rng.choice([0, 0, 1, 2]))
    for y in np.arange(-room_px, room_px, height_px * rng.uniform(1.5, 2.4)):
        words = " ".join(spelt(rng, "".join(rng.choice(NOTE_SIGNS, rng.integers(1, 7)))) for _ in range(3))
        canvas.write(words[: max(2, int(2.6 * room_px / height_px))], at + 1j * y, height_px, bold=bold)


def paving(rng: Generator, canvas: Canvas, at: complex, reach_px: float, size_px: float) -> None:
    """A ceiling grid, brickwork or a shaded area."""
    turn, cell = np.exp(0.25j * np.pi * (rng.random() < 0.15)), size_px * rng.uniform(0.3, 1.6)
    places = np.arange(-reach_px, reach_px, max(cell, 3))[:40]
    if rng.random() < 0.2:
        canvas.fill(
            at + rectangle(reach_px / 2, reach_px * rng.uniform(0.05, 0.5)).path * quarter_turn(rng),
            (rng.uniform(0.6, 0.92),) * 3,
        )
        return
    lines = [line(-reach_px + 1j * y, reach_px + 1j * y) for y in places]
    if rng.random() < 0.5:
        lines += [line(x - 1j * reach_px, x + 1j * reach_px) for x in places[:: rng.integers(1, 3)]]
    else:
        lines += [line(x + 1j * y, x + 1j * (y + cell)) for k, y in enumerate(places) for x in places[k % 2 :: 2]]
    canvas.draw(moved(tuple(lines), turn, at), rng.uniform(0.4, 1))
