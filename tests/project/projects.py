"""Small vector drawings of known symbols, and projects of them."""

import cmath
import math

import pymupdf

from scip_spot import Project

SHAPES = {
    "pump": [
        [6 * cmath.exp(1j * math.pi * k / 18) for k in range(37)],
        [-6j, 9 - 6j, 9 - 2.5j, 5.4 - 2.5j],
        [-4 + 4.5j, -6 + 8j, 6 + 8j, 4 + 4.5j],
        [-2 - 3j, 3, -2 + 3j, -2 - 3j],
    ],
    "valve": [[-8 - 4.5j, 8 + 4.5j, 8 - 4.5j, -8 + 4.5j, -8 - 4.5j], [0, -7j], [-3 - 7j, 3 - 7j]],
    "blot": [[9 + 4j, 13 + 9j, 9 + 9j, 13 + 4j, 9 + 4j]],
}
FIRST = [("pump", 30, 30, 0), ("pump", 80, 30, 90), ("pump", 130, 30, 180), ("valve", 30, 80, 0), ("valve", 80, 80, 90)]
SECOND = [("pump", 40, 70, 270), ("pump", 90, 40, 0), ("valve", 130, 80, 0)]
EMPTY = (130, 80)  # a place on the first page


def draw(path, *pages, texts=(), **saving):
    """Each page is a list of a shape's name, its x and y in points, and its turn. `texts` go on every page."""
    with pymupdf.open() as document:
        for shapes in pages:
            page = document.new_page(width=160, height=110)
            for name, x, y, turn in shapes:
                for stroke in SHAPES[name]:
                    points = (complex(x, y) + point * cmath.exp(1j * math.radians(turn)) for point in stroke)
                    page.draw_polyline([(point.real, point.imag) for point in points], width=0.5)
            for words, x, y in texts:
                page.insert_text((x, y), words, fontsize=5)
        document.save(path, **saving)
    return path


def around(x, y, reach=11):
    return (x - reach, y - reach, x + reach, y + reach)


def start(path, drawings=(), zoom=1, **options):
    """A project with the first page's pump and valve boxed. `zoom` is page units a point."""
    project = Project(path, drawings, **options)
    sheet = project.state().sheets[0].id
    for name, box in (("pump", around(30, 30)), ("valve", around(30, 80))):
        project.add_symbol(name, sheet, tuple(zoom * value for value in box))
    return project


def at(project, x, y, page=1):
    """The only item at a place."""
    state = project.state()
    sheets = {sheet.id for sheet in state.sheets if sheet.page == page}
    (item,) = (i for i in state.items if i.sheet in sheets and i.box[0] < x < i.box[2] and i.box[1] < y < i.box[3])
    return item


def symbol(project, name):
    return next(each for each in project.state().symbols if each.name == name)


def counts(project):
    return project.result().counts()
