"""Legends drawn in many layouts, with the true place of each picture."""

import random
from dataclasses import dataclass, field

import pymupdf

BLACK = (0, 0, 0)


class Pen:
    """Draws round a centre, in points."""

    def __init__(self, page, x, y):
        self.page, self.centre = page, pymupdf.Point(x, y)

    def line(self, *points, width=0.7, **style):
        points = [self.centre + point for point in points]
        self.page.draw_polyline(points, width=width, **{"closePath": False} | style)

    def box(self, across, down, **style):
        self.line((-across, -down), (across, -down), (across, down), (-across, down), closePath=True, **style)

    def circle(self, radius, at=(0, 0), **style):
        self.page.draw_circle(self.centre + at, radius, width=0.7, **style)

    def text(self, words, at=(0, 0), size=7):
        left = pymupdf.get_text_length(words, fontsize=size) / 2
        self.page.insert_text(self.centre + at + (-left, 0.36 * size), words, fontsize=size)


def detector(pen):
    pen.circle(7)
    pen.text("S")


def outlet(pen):
    pen.line((-7, -6), (7, -6), (0, 7), closePath=True, fill=BLACK)


def troffer(pen):
    pen.box(13, 6)
    pen.line((-13, 6), (13, -6))


def sensor(pen):
    pen.circle(2.5, (0, 4), fill=BLACK)
    pen.line((-5, 0), (0, -3), (5, 0))
    pen.line((-8, -3), (0, -7), (8, -3))


def tube(pen):
    pen.box(22, 1.8)
    pen.circle(1.5, (-20, 0), fill=BLACK)


def valve(pen, lead=28):
    pen.line((-6, -4), (6, 4), (6, -4), (-6, 4), closePath=True)
    for side in (-1, 1):
        pen.line((6 * side, 0), (lead * side, 0), width=1.2)


def locked_valve(pen):
    valve(pen)
    pen.text("C.S.O", (0, 8), 5)


def panel(pen):
    pen.box(15, 6)
    pen.text("FACP")


def swatch(pen):
    pen.box(20, 7)
    for x in range(-20, 14, 3):
        pen.line((x, 7), (x + 7, -7), width=0.3)


def fence(pen):
    pen.line((-28, 0), (28, 0))
    for x in (-18, 0, 18):
        pen.line((x - 2, -2), (x + 2, 2))
        pen.line((x - 2, 2), (x + 2, -2))


def flow(pen):
    pen.line((-28, 0), (28, 0))
    pen.line((-4, -2), (4, 0), (-4, 2), closePath=True, fill=BLACK)


def gas(pen):
    pen.line((-28, 0), (-6, 0))
    pen.text("G")
    pen.line((6, 0), (28, 0))


# Each with the width of its example; a valve keeps short stubs.
SYMBOLS = {
    "Smoke detector": (detector, 15),
    "Data outlet (2 ports)": (outlet, 15),
    "Recessed troffer|with battery pack": (troffer, 27),
    "Motion sensor": (sensor, 17),
    "Tube light": (tube, 45),
    "Gate valve": (valve, 19),
    "Locked valve|car sealed open": (locked_valve, 19),
    "Fire alarm panel": (panel, 31),
}
NO_SYMBOLS = {
    "Cold water": (lambda pen: pen.line((-28, 0), (28, 0)), "line style"),
    "Hidden conduit": (lambda pen: pen.line((-28, 0), (28, 0), dashes="[6 3] 0"), "line style"),
    "Fire wall": (lambda pen: pen.line((-28, 0), (28, 0), width=3.5), "line style"),
    "Cable tray": (lambda pen: [pen.line((-28, y), (28, y)) for y in (-2, 2)], "line style"),
    "Boundary fence": (fence, "line style"),
    "Process flow": (flow, "line style"),
    "Gas main": (gas, "line style"),
    "Concrete paving": (swatch, "hatch"),
    "Above finished floor": (lambda pen: pen.text("AFF", size=8), "letters"),
}


@dataclass
class Sheet:
    """`centres` holds each row's picture by its name."""

    document: pymupdf.Document
    box: tuple
    centres: dict = field(default_factory=dict)

    def save(self, path):
        self.document.save(path)
        return str(path)

    def scan(self, path, dpi=200):
        self.document[0].get_pixmap(dpi=dpi).save(path)
        return str(path), tuple(side * dpi / 72 for side in self.box)


def mixed_rows(seed):
    rows = [(name, draw) for name, (draw, _) in (SYMBOLS | NO_SYMBOLS).items()]
    random.Random(seed).shuffle(rows)
    return rows


def draw_legend(rows, rules="grid", columns=1, picture_first=True, pitch=28, seed=0):
    """`rules` is "grid", "rough" (skew and broken), "level", "frame" or "none". A "|" in a name breaks its line."""
    chance, document = random.Random(seed), pymupdf.open()
    depth = -(-len(rows) // columns)
    left, top, right, bottom = 30, 50, 30 + 190 * columns, 50 + (depth + 1) * pitch
    page = document.new_page(width=right + 30, height=bottom + 30)
    sheet, pen = Sheet(document, (left, top, right, bottom)), Pen(page, 0, 0)
    pen.text("LEGEND OF SYMBOLS", ((left + right) / 2, top - 12), 11)
    picture_x, name_x, divider = (35, 80, 70) if picture_first else (155, 8, 120)

    def rule(start, end):
        start, end = pymupdf.Point(start), pymupdf.Point(end)
        if rules != "rough":
            return pen.line(start, end, width=0.5)
        end += (chance.uniform(-1, 1), chance.uniform(-1, 1))
        gap, at = (end - start).unit * 1.2, start + (end - start) * chance.uniform(0.2, 0.8)
        pen.line(start, at - gap, width=0.5)
        return pen.line(at + gap, end, width=0.5)

    for column in range(columns):
        x = left + 190 * column
        pen.text("SYMBOL", (x + picture_x, top + pitch / 2))
        page.insert_text((x + name_x, top + pitch / 2 + 2.5), "DESCRIPTION", fontsize=7)
        for k, (name, draw) in enumerate(rows[column * depth :][:depth], 1):
            centre = x + picture_x + chance.uniform(-2, 2), top + (k + 0.5) * pitch + chance.uniform(-1, 1)
            draw(Pen(page, *centre))
            lines = name.split("|")
            page.insert_text(
                (x + name_x, top + (k + 0.5) * pitch + 7.6 - 4.8 * len(lines)), lines, fontsize=8, lineheight=1.2
            )
            sheet.centres[" ".join(lines)] = centre
        if rules in ("grid", "rough"):
            for across in (x + divider, x + 190):
                rule((across, top), (across, bottom))
    if rules in ("grid", "rough", "level"):
        for k in range(depth + 2):
            rule((left, top + k * pitch), (right, top + k * pitch))
    if rules in ("grid", "rough"):
        rule((left, top), (left, bottom))
    if rules == "frame":
        page.draw_rect(sheet.box, width=1)
    return sheet
