"""A small plan with a legend and tags, and its revisions."""

import cmath
import math

import pymupdf

SHAPES = {
    "Pump": [
        [6 * cmath.exp(1j * math.pi * k / 18) for k in range(37)],
        [-6j, 9 - 6j, 9 - 2.5j, 5.4 - 2.5j],
        [-4 + 4.5j, -6 + 8j, 6 + 8j, 4 + 4.5j],
        [-2 - 3j, 3, -2 + 3j, -2 - 3j],
    ],
    "Valve": [[-8 - 4.5j, 8 + 4.5j, 8 - 4.5j, -8 + 4.5j, -8 - 4.5j], [0, -7j], [-3 - 7j, 3 - 7j]],
    "Flag": [[-6 + 8j, -6 - 8j, 7 - 4j, -6, -6 + 8j, 1 + 8j, 1 + 4j]],
}
LEGEND = (255, 15, 355, 135)
# A symbol, its place and its tag.
PLACED = [
    *[("Pump", 40, 40, "P1"), ("Pump", 90, 40, "P2"), ("Pump", 150, 40, "P3"), ("Pump", 200, 40, "P3")],
    *[("Pump", 200, 160, "P5"), ("Valve", 40, 100, "V1"), ("Valve", 90, 100, "V2"), ("Valve", 150, 100, "V3")],
    ("Valve", 200, 100, ""),
]
WALLS = [(15, 15), (235, 15), (235, 130), (120, 130), (120, 70), (110, 70), (110, 185), (15, 185), (15, 15)]


def around(x, y):
    return (x - 11, y - 11, x + 11, y + 11)


def draw_plan(path, placed=PLACED, shift=0, extra_sheet=False):
    with pymupdf.open() as document:
        page = document.new_page(width=380, height=210)

        def line(points):
            page.draw_polyline([(x + shift, y + shift) for x, y in points], width=0.5, closePath=False)

        def put(name, x, y):
            for stroke in SHAPES[name]:
                line([(x + point.real, y + point.imag) for point in stroke])

        line(WALLS)
        for name, x, y, tag in placed:
            put(name, x, y)
            page.insert_text((x - 4 + shift, y - 10 + shift), tag, fontsize=6)
        for row, name in enumerate([*SHAPES, "Drain line"]):
            put(name, 277, 33 + 28 * row) if name in SHAPES else line([(262, 117), (294, 117)])
            page.insert_text((302 + shift, 36 + 28 * row + shift), name, fontsize=8)
        if extra_sheet:
            document.new_page(width=380, height=210).draw_circle((190, 100), 70)
        document.save(path)
    return path
