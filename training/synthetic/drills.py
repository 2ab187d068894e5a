"""Tidy sheets that each dwell on one thing that drafters do, which ordinary sheets show too seldom to be learnt."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from training.synthetic.families import CAPITALS, random_shape, sibling, stalk, texture, ticks
from training.synthetic.shapes import Part, Shape, arc, closed_body, detail, line, moved, open_body, rectangle
from training.synthetic.styles import Style

DRILLS = (
    *("tags", "letters", "marks", "family", "family") * 3,
    *("notes", "labelled") * 2,
    *("piped", "rows", "textures", "shaded"),
)
CONTEXT_DRILLS = ("meshes", "bubbles", "meshes")  # what only a symbol's other copies and rivals can settle
# In the first three, every copy is unlike the example. In the others, a recurring difference is a rating, or a part.
CONTRAST_DRILLS = ("spoilt", "threaded", "mounted", "ratings", "attachments")
PROPORTION_DRILLS = ("scaled", "squeezed")  # A device may be drawn at many sizes, but not in two proportions.
SIBLING_DRILLS = ("family", "threaded", "mounted", "crowds", "rarities")  # whose random siblings may look just the same
HABITS = ("labelled", "piped", "shaded", "leaders", "spoilt", "junctions")  # drills that are named for their damage


def tidied(rng: Generator, style: Style, drill: str) -> Style:
    if drill in (*CONTRAST_DRILLS, "rarities"):
        return _contrasted(rng, style, drill)
    if drill == "crowds":
        return replace(style, spacing=rng.uniform(0.7, 1), hidden_share=min(style.hidden_share, 0.1), picture_share=0.4)
    if drill == "leaders":
        sizes = {
            "size_px": rng.uniform(40, 90),
            "line_px": rng.uniform(1.5, 3.5),
            "resized_share": rng.choice([0, 0.7, 0.7]),
        }
        return replace(style, kind="plan", looseness=0, repeat_share=0.95, hidden_share=0.1, **sizes)
    size_px, line_px = rng.uniform(20 if drill in ("notes", "shaded") else 32, 80), rng.uniform(1.5, 3.2)
    if drill == "textures":
        style, size_px, line_px = replace(style, is_scanned=False), rng.uniform(14, 50), rng.uniform(0.1, 0.8)
    if drill in ("meshes", "junctions"):
        style = replace(style, is_scanned=False, turned_share=0.05, repenned_share=0)
        size_px, line_px = rng.uniform(11, 26), rng.uniform(0.05, 0.25)
    if drill == "junctions":
        style = replace(style, picture_share=0)  # Only paths tell them apart.
    if drill == "arms":
        style = replace(style, spacing=1.7, abutting_share=0.1)
        size_px = np.exp(rng.uniform(np.log(22 if style.is_scanned else 11), np.log(70)))
        line_px = np.clip(size_px * np.exp(rng.uniform(-5, -2.5)), 1.4 if style.is_scanned else 0.05, 3.2)
    if drill == "bubbles":
        size_px = rng.uniform(60, 150)
    if drill == "shaded":
        style, size_px = replace(style, is_scanned=rng.random() < 0.8), rng.uniform(16, 50)
    if drill in PROPORTION_DRILLS:
        style = replace(style, picture_share=0.7, spacing=1.6, abutting_share=0.1)
    sizes = {"size_px": size_px, "line_px": line_px, "text_px": size_px * rng.uniform(0.25, 0.45)}
    return replace(style, kind="trade", hidden_share=0, looseness=0, resized_share=float(drill == "scaled"), **sizes)


def _contrasted(rng: Generator, style: Style, drill: str) -> Style:
    size_px, share = rng.uniform(32, 85), rng.choice([1, 1, 0.8])
    return replace(
        style,
        kind="trade" if drill == "mounted" or (drill != "ratings" and rng.random() < 0.4) else "schematic",
        is_scanned=rng.random() < (0.6 if drill == "ratings" else 0.25),
        size_px=size_px,
        line_px=rng.uniform(1.5, 3.5),
        text_px=size_px * rng.uniform(0.25, 0.45),
        hidden_share=rng.choice([0, 0, 0.1]),
        looseness=0,
        resized_share=0,
        abutting_share=0.1,
        mounted_share=share * (drill == "mounted"),
        threaded_share=share * (drill == "threaded"),
        picture_share=0.7,
    )


def _contrasting(rng: Generator, drill: str) -> list[tuple[Shape, int]]:
    shape = random_shape(rng, drill != "mounted" and rng.random() < 0.5, rng.random() < 0.4)
    copies = int(rng.integers(5, 16))
    if drill == "ratings":
        half = rng.choice([1, *rng.uniform(0.3, 0.45, 2)])
        body = (rectangle(1, half),) if half < 1 else (arc(0, 1), line(-1, 1))
        height, at = min(half * rng.uniform(1, 1.75), 0.48 if half == 1 else 0.62), 0.42j * (half == 1)
        shape, copies = Shape((body,), (-1, 1), height, ("%",), at, rng.random() < 0.3), int(rng.integers(9, 23))
    if drill == "mounted" and rng.random() < 0.6:
        reach, gap = rng.uniform(1.3, 2), rng.uniform(0.2, 0.45)
        stems = tuple(line(rng.choice([-0.9, 0.9]) + 1j * y, reach + 1j * y) for y in (-gap, gap)[: rng.integers(1, 3)])
        shape = Shape((closed_body(rng) if rng.random() < 0.5 else (arc(0, 1),), stems))
    if drill == "attachments":
        more = replace(shape, parts=(*shape.parts, _attachment(rng, shape)))
        return [(shape, copies), (more, int(rng.integers(2, 9)))]
    has_sibling = drill in SIBLING_DRILLS and rng.random() < 0.4
    return [(shape, copies), *[(sibling(rng, shape), int(rng.choice([1, 3, 6])))] * has_sibling]


def _armed(rng: Generator) -> list[tuple[Shape, int]]:
    """A body, and relatives with levers or prongs that stick well out of it, or with more ticks on those."""
    body = [arc(0, 1), arc(0, 1), arc(0, 1, 180, 360), rectangle(1, rng.uniform(0.6, 1))][rng.integers(4)]
    parts: list[Part] = [(replace(body, filled=rng.random() < 0.5),)]
    parts += [detail(rng, parts[0])][: rng.random() < 0.3]
    length, ticked, shapes = rng.uniform(0.6, 1.45), rng.random() < 0.6, [Shape(tuple(parts))]
    for number, angle in enumerate(rng.permutation([-90, -45, -135])[:2]):
        way = np.exp(1j * np.radians(angle))
        rim = np.linspace(body.path[:-1], body.path[1:], 20).ravel()
        start = abs(rim[np.argmin(np.abs(np.angle(rim / way)))])
        tip, tick = start + length, rng.uniform(0.45, 0.7) * 1j
        if number and ticked and rng.random() < 0.6:
            arm, last = parts[-1][0].path, parts[-1][1]
            parts.append(moved((last,), 1, (arm[0] - arm[1]) * rng.uniform(0.3, 0.45)))
        else:
            parts.append(moved((line(start, tip), line(tip, tip + tick))[: 1 + ticked], way))
        shapes.append(Shape(tuple(parts)))
    first = rng.choice([0, 0, 1])
    kept = shapes[first : first + rng.choice([2, 2, 3])]
    return [(shape, int(rng.integers(2, 9) if number else rng.integers(4, 13))) for number, shape in enumerate(kept)]


def _rare(rng: Generator) -> list[tuple[Shape, int]]:
    """A device that is drawn once or twice, and a common one that is the same less a part or a letter."""
    plain = random_shape(rng, rng.random() < 0.5, rng.random() < 0.5)
    match rng.integers(8):
        case 0 | 1 | 2:
            rare = replace(plain, parts=(*plain.parts, _attachment(rng, plain)))
        case 3:
            (plain, _), (rare, _) = _armed(rng)[-2:]
        case 4:
            plain = Shape(((arc(0, 1),) if rng.random() < 0.6 else closed_body(rng),))
            rare = replace(plain, label=rng.uniform(0.6, 1.1), rows=(str(rng.choice(CAPITALS)),))
        case 5:
            parts = (stalk(rng), *ticks(rng, int(rng.integers(1, 4))))
            plain, rare = Shape(parts[:-1]), Shape(parts)
        case _:
            rare = replace(plain, parts=(*plain.parts, detail(rng, plain.parts[0])))
    return [(rare, int(rng.choice([1, 1, 2]))), (plain, int(rng.integers(2, 17)))]


def _squeezed(rng: Generator) -> list[tuple[Shape, int]]:
    """A body with a detail or none, and the same made narrower, as an O is beside a circle."""
    body = (arc(0, 1) if rng.random() < 0.6 else rectangle(1, 1),)
    parts, narrow = (body, detail(rng, body))[: 1 + (rng.random() < 0.3)], rng.uniform(0.7, 0.8)
    squeezed = tuple(tuple(replace(s, path=narrow * s.path.real + 1j * s.path.imag) for s in part) for part in parts)
    return [(Shape(own), int(rng.integers(3, 10))) for own in (parts, squeezed)]


def _attachment(rng: Generator, shape: Shape) -> Part:
    """A small part beside the body: arrows that point to it or away, or a ring or a box on a stem."""
    at = rng.uniform(-0.4, 0.4) + 1j * (shape.points.imag.max() + rng.uniform(0, 0.2))
    length = rng.uniform(0.45, 0.9)
    if rng.random() < 0.35:
        return (line(at, at + 0.3j), *moved(closed_body(rng), 0.35j * length, at + 0.3j + 0.35j * length))
    tail, tip = rng.permutation([0, length])
    arrow = (line(tail, tip), line(*(tip + np.sign(tail - tip) * np.array([0.22 - 0.12j, 0, 0.22 + 0.12j]))))
    turn = np.exp(1j * np.radians(rng.choice([90, 50])))
    return tuple(each for shift in (0, 0.45)[: rng.integers(1, 3)] for each in moved(arrow, turn, at + shift))


def drilled(rng: Generator, drill: str) -> list[tuple[Shape, int]]:
    """One family's shapes, each with its number of copies."""
    if drill in CONTRAST_DRILLS:
        return _contrasting(rng, drill)
    if drill == "arms":
        return _armed(rng)
    if drill == "rarities":
        return _rare(rng)
    if drill == "scaled":
        return [(random_shape(rng, False, rng.random() < 0.5), int(rng.integers(6, 14)))]
    if drill == "squeezed":
        return _squeezed(rng)
    if drill == "crowds":
        shape = random_shape(rng, rng.random() < 0.3, rng.random() < 0.5)
        return [(shape, int(rng.integers(35, 85))), (sibling(rng, shape), int(rng.choice([0, 0, 1, 3, 10])))]
    body = (arc(0, 1),) if rng.random() < 0.65 else (rectangle(1, rng.uniform(0.75, 1)),)
    height = rng.uniform(0.75, 1.2)
    if drill == "tags":
        rows = [("?",), ("#",), ("#",), ("##",), ("?", "WP"), ("@", "###"), ("#", "EQ")][rng.integers(7)]
        return [
            (
                Shape((body,), label=height / len(rows) ** 0.7, rows=rows, stays_upright=rng.random() < 0.6),
                int(rng.integers(9, 22)),
            )
        ]
    if drill == "letters":
        letters = rng.choice(sorted(set(CAPITALS)), rng.integers(3, 7), replace=False).tolist()
        return [(Shape((body,), label=height, rows=(letter,)), int(rng.choice([3, 4, 4, 5, 7]))) for letter in letters]
    if drill == "notes" or (drill == "shaded" and rng.random() < 0.5):
        ring = replace(arc(0, 1), weight=rng.choice([1, 1, 2, 3]), filled=rng.random() < 0.15)
        return [(Shape(((ring,),)), int(rng.integers(3, 14)))]
    if drill == "family":
        shape = random_shape(rng, rng.random() < 0.3, rng.random() < 0.6)
        return [(shape, int(rng.integers(3, 10)))] + [(sibling(rng, shape), int(rng.choice([1, 2, 4]))) for _ in "abc"]
    if drill == "textures":
        return [(Shape((body, texture(rng, body) + texture(rng, body))), int(rng.integers(3, 9))) for _ in "abc"]
    if drill == "meshes":
        return [(Shape((body, _mesh(rng, body, int(rng.integers(3, 7))))), int(rng.integers(3, 10))) for _ in "abc"]
    if drill == "junctions":
        # Models of one outline, some far finer than others, which wires meet at a dot.
        layers = rng.integers(2, 6) * np.cumprod([1, *rng.choice([1.3, 1.5, 2, 3], 2)])
        return [
            (Shape((body, _mesh(rng, body, round(own)))), int(rng.integers(5, 11))) for own in rng.permutation(layers)
        ]
    if drill == "bubbles":
        # The bubbles of a grid differ in a letter or a number, or have both.
        rows = (str(rng.choice(["?", "?~", "?~"])), *["WP", "EQ"][rng.integers(3) :][:1])
        shape = Shape((body,), label=height / len(rows) ** 0.7, rows=rows, stays_upright=rng.random() < 0.4)
        return [(shape, int(rng.integers(12, 25)))]
    if drill == "leaders":
        outline = open_body(rng) if rng.random() < 0.5 else closed_body(rng)
        return [(Shape((outline, detail(rng, outline), (arc(0, 0.1),))), int(rng.integers(12, 25)))]
    if drill == "rows":
        body = (rectangle(1, rng.uniform(0.1, 0.5)),)
        return [(Shape((body, (line(-0.85, 0.85),) if rng.random() < 0.5 else detail(rng, body))), 7)]
    shape = Shape((body, detail(rng, body)))
    if drill == "marks" and rng.random() < 0.4:
        start = stalk(rng)
        parts = ticks(rng, 4)
        return [
            (Shape((start, *parts[:count])), int(rng.choice([1, 4, 6, 9])))
            for count in rng.permutation([1, 2, 3]).tolist()
        ]
    if drill == "marks":
        reach, gap = rng.choice([0.9, 1.6]), rng.uniform(0.25, 0.45)
        prongs = tuple(line(x - 0.9j, x + 1j * reach) for x in (-gap, gap)[: rng.integers(1, 3)])
        shape = Shape((body, prongs)) if rng.random() < 0.5 else shape
        crossed = tuple(line(-0.9 + 1j * y, 0.9 + 1j * y) for y in (-gap, gap)[: rng.integers(1, 3)])
        more = replace(shape, parts=(*shape.parts, crossed if rng.random() < 0.5 else detail(rng, body)))
        return [
            (shape, int(rng.integers(6, 15))),
            (more, int(rng.choice([1, 1, 2, 5]))),
            (sibling(rng, shape), int(rng.choice([1, 3]))),
        ]
    shape = Shape((closed_body(rng),)) if drill == "piped" and rng.random() < 0.6 else shape
    return [(shape, int(rng.integers(10, 18)))]


def _mesh(rng: Generator, body: Part, layers: int) -> Part:
    """The edges of a model seen from above, so dense that only their tone tells one from another."""
    return tuple(replace(each, weight=1, tone=1) for _ in range(layers) for each in texture(rng, body))
