"""Vector sheets in points, for what only a PDF has: tone, colour, live text and hairlines."""

import cmath
import math
import random

import pymupdf

import scip_spot

BLACK, GREY, RED, BLUE = (0, 0, 0), (0.62, 0.62, 0.62), (0.9, 0, 0), (0, 0, 0.9)
RING = [cmath.exp(2j * math.pi * k / 48) for k in range(49)]
BOX = [-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]
OUTLET = [[-1 + 0.8j, 1 + 0.8j, -0.9j, -1 + 0.8j], [0.8j, 1.5j], [-0.4 + 0.3j, 0.4 + 0.3j]]
CAMERA = [[-1 - 0.6j, 0.4 - 0.6j, 0.4 + 0.6j, -1 + 0.6j, -1 - 0.6j], [0.4 - 0.2j, 1.1 - 0.6j, 1.1 + 0.6j, 0.4 + 0.2j]]


class Plot:
    """Symbols go into the free cells of a grid, in a seeded order."""

    def __init__(self, folder, name="plot.pdf", pitch=44, columns=8, rows=5):
        self.file, self._document = folder / name, pymupdf.open()
        self.page = self._document.new_page(width=pitch * (columns + 1), height=pitch * (rows + 1))
        self.shape, self.centres = self.page.new_shape(), []
        self._cells = [pitch * complex(1 + x, 1 + y) for x in range(columns) for y in range(rows)]
        random.Random(1).shuffle(self._cells)

    def line(self, points, colour=BLACK, width=0.6):
        self.shape.draw_polyline([(point.real, point.imag) for point in points])
        self.shape.finish(color=colour, width=width, closePath=False, lineJoin=1)

    def put(self, strokes, count, text="", radius=7, colour=BLACK, turned=False, width=0.6):
        """Return the box of each copy. `text` stays upright, and may be a list with one for each."""
        boxes = []
        for k in range(count):
            at, turn = self._cells.pop(), 1j**k if turned else 1
            self.centres.append(at)
            paths = [[at + radius * turn * point for point in stroke] for stroke in strokes]
            for path in paths:
                self.line(path, colour, width)
            words, size = text if isinstance(text, str) else text[k], 1.35 * radius
            left = at.real - pymupdf.get_text_length(words, "helv", size) / 2
            self.shape.insert_text((left, at.imag + 0.36 * size), words, fontsize=size, color=colour)
            xs, ys = ([getattr(point, axis) for path in paths for point in path] for axis in ("real", "imag"))
            boxes.append((min(xs) - radius / 6, min(ys) - radius / 6, max(xs) + radius / 6, max(ys) + radius / 6))
        return boxes

    def save(self):
        self.shape.commit()
        self._document.save(self.file)
        return self.file

    def find(self, **boxes):
        file = self.save()
        return scip_spot.find(file, [scip_spot.Example(name, file, box=box) for name, box in boxes.items()])


def boxes_hit(result, boxes, symbol=None, status="match"):
    """For each such match, the number of the box that holds its centre, or -1; sorted."""
    centres = [
        ((m.box[0] + m.box[2]) / 2, (m.box[1] + m.box[3]) / 2)
        for m in result.matches
        if m.status == status and symbol in (None, m.symbol)
    ]
    return sorted(next((k for k, b in enumerate(boxes) if b[0] < x < b[2] and b[1] < y < b[3]), -1) for x, y in centres)


def each_of(boxes):
    return list(range(len(boxes)))
