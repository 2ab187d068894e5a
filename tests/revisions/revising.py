"""Small sheets to revise, and the results that a faultless search of them would give. Points are complex."""

import random
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pymupdf
from PIL import Image

import scip_spot
from scip_spot import Example, Match, PageResult, Result, SymbolResult

PAGE = pymupdf.Rect(0, 0, 600, 420)
RING = 7 * np.exp(1j * np.linspace(0, 2 * np.pi, 25))
# Each fills the square from -7 to 7.
SHAPES = {
    "lamp": [RING, [-5 - 5j, 5 + 5j], [-5 + 5j, 5 - 5j]],
    "flag": [[-7 + 7j, -7 - 7j, 7 - 3j, -7 + 1j], [-7 + 7j, 2 + 7j]],
    "valve": [[-7 - 7j, 7 + 7j, 7 - 7j, -7 + 7j, -7 - 7j]],
}
CORNERS = np.array([-7 - 7j, 7 - 7j, 7 + 7j, -7 + 7j]) * 1.05


@dataclass(frozen=True)
class Put:
    """A symbol on a sheet. `seen` is the status that the search gives it, and `called` the name."""

    name: str
    at: complex
    turn: float = 0
    tag: str | None = None
    seen: str | None = "match"
    called: str | None = None

    def move(self, points):
        return [(z.real, z.imag) for z in np.array(points) * np.exp(1j * np.radians(self.turn)) + self.at]


USUAL = [Put(list(SHAPES)[k % 3], complex(90 + 95 * (k % 4), 90 + 95 * (k // 4))) for k in range(12)]


def edited(edits, *added):
    """The usual symbols, those numbered in `edits` with other fields or, for None, left out."""
    return [replace(put, **edits.get(k, {})) for k, put in enumerate(USUAL) if edits.get(k, {}) is not None] + [*added]


def draw(page, puts, plan=0, title="PLAN", shift=0):
    """The same `plan` gives the same walls and labels. All but the border and title block is moved by `shift`."""
    shape, rng = page.new_shape(), random.Random(plan)
    shape.draw_rect(PAGE + (10, 10, -10, -10))  # noqa: RUF005
    shape.draw_rect((500, 10, 590, 410))
    for row in range(24):
        shape.insert_text((505, 30 + 13 * row), f"NOTE {row}: SEE SPEC {row * 37}", fontsize=6)
    shape.insert_text((505, 390), title, fontsize=12)
    for cell in range(20):
        at = (
            complex(35 + 95 * (cell % 5) * 0.9 + rng.uniform(0, 25), 35 + 95 * (cell // 5) + rng.uniform(0, 20)) + shift
        )
        shape.draw_polyline(Put("", at).move([rng.uniform(5, 14) * 1j, 0, rng.uniform(20, 50)]))
        shape.insert_text((at.real + 3, at.imag + 9), f"ROOM {rng.randrange(1000)}"[rng.randrange(4) :], fontsize=7)
    for put in puts:
        for stroke in SHAPES[put.name]:
            shape.draw_polyline(replace(put, at=put.at + shift).move(stroke))
            shape.finish(width=0.7, closePath=False)
    shape.finish(width=0.7, closePath=False)
    shape.commit()


def write(path, *sheets):
    """A PDF with a page for each list of symbols, or dictionary of `draw`'s arguments."""
    with pymupdf.open() as document:
        for sheet in sheets:
            page = document.new_page(width=PAGE.width, height=PAGE.height)
            draw(page, **sheet) if isinstance(sheet, dict) else draw(page, sheet)
        document.save(path)
    return str(path)


def replot(source, path, scale, turn=0):
    with pymupdf.open(source) as original, pymupdf.open() as document:
        width, height = np.roll([PAGE.width, PAGE.height], turn // 90) * scale
        page = document.new_page(width=width, height=height)
        page.show_pdf_page(page.rect, original, rotate=-turn)
        document.save(path)
    return str(path)


def scan(source, path, dpi=200, **saving):
    """Skewed, unevenly stretched and noisy."""
    with pymupdf.open(source) as document:
        pixmap = document[0].get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
    y, x = np.indices(grey.shape, np.float32)
    bent = cv2.remap(
        grey, x + 0.012 * y - 6, y - 0.012 * x + 9 + 3 * np.sin(y / 130), cv2.INTER_LINEAR, borderValue=255
    )
    noisy = 0.85 * bent + np.random.default_rng(0).normal(0, 6, grey.shape)
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(path, **saving)
    return str(path)


def examples(file, scale=1):
    return [Example(put.name, file, 1, tuple(scale * np.ravel(put.move([-9 - 9j, 9 + 9j])))) for put in USUAL[:3]]


def found(file, *sheets):
    pages = []
    for number, sheet in enumerate(sheets, 1):
        puts, shift = (sheet["puts"], sheet.get("shift", 0)) if isinstance(sheet, dict) else (sheet, 0)
        matches = [_match(file, number, replace(put, at=put.at + shift)) for put in puts if put.seen]
        pages.append(PageResult(file, number, True, tuple(matches)))
    return Result(tuple(SymbolResult(name, (1, 1), _picture(name)) for name in SHAPES), tuple(pages))


def compared(folder, old, new, **options):
    """Draw two lists of sheets and compare them, with no search."""
    files = write(folder / "old.pdf", *old), write(folder / "new.pdf", *new)
    return scip_spot.compare_results(*files, found(files[0], *old), found(files[1], *new), **options)


def told(comparison):
    """Each change as kind, status, symbol and the centre of its box."""
    return {
        (each.kind, each.status, each.symbol, complex(*np.reshape(each.box, (2, 2)).mean(axis=0).round()))
        for each in comparison.changes
    }


def _match(file, number, put):
    polygon = put.move(CORNERS)
    box, score = (*np.min(polygon, axis=0), *np.max(polygon, axis=0)), 0.9 if put.seen == "match" else 0.3
    name = put.called or put.name
    return Match(file, number, name, put.seen, score, box, tuple(polygon), put.turn, 1, False, 1, tag=put.tag)


def _picture(name):
    """Four pixels a point, with one to spare on each side, as in a real result."""
    with pymupdf.open() as document:
        page = document.new_page(width=15.25, height=15.25)
        for stroke in SHAPES[name]:
            page.draw_polyline(Put(name, 7.625 + 7.625j).move(stroke), width=0.7, closePath=False)
        pixmap = page.get_pixmap(dpi=288, colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)
