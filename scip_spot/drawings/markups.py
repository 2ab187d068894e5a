"""The closed shapes that people have drawn on a PDF."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.optional_content import is_on_hidden_layer
from scip_spot.drawings.text import SHX_AUTHOR, annotations_of, to_display
from scip_spot.records import Point

_OUR_IDS, _OUR_AUTHOR = "scip-spot-", "scip-spot"
_HIDDEN_FLAGS = 2 | 32  # Hidden and NoView
_CLOSED_PT = 3  # between the ends of a polyline
_ELLIPSE_SIDES = 96
# What PDF programs call a markup until a person names it.
_TOOL = re.compile(
    r"(poly(gon|line|length)|rectangle|square|ellipse|oval|circle|cloud\+?|area|volume|perimeter|"
    r"rechteck|wolke|polygone|nuage|polígono|rectángulo|nube)"
    r"( (measurement|tool|cloud|sketch to scale))?",
    re.IGNORECASE,
)
# A line that a measuring tool writes, such as "A = 1,204.5 sf".
_MEASURED = re.compile(r"(\w{1,9} ?[=:] ?)?[\d.,' ]+(sf|sy|ha|ac|(sq|cu)\.? ?\w+|(mm|cm|m|km|ft|in|yd)[²³23]?)", re.I)


class Markup(NamedTuple):
    """`names` are those of its label, subject and comment that a person wrote. `polygon` is on the displayed page."""

    names: tuple[str, ...]
    polygon: tuple[Point, ...]


def read_markups(page: pymupdf.Page) -> Iterator[Markup]:
    """All but the hidden, our own marks, counts and AutoCAD's comments. Clouds and areas are polygons too."""
    shown = to_display(page)
    for each in annotations_of(page):
        kind, intent = (mupdf.pdf_to_name(mupdf.pdf_dict_gets(each, key)) for key in ("Subtype", "IT"))
        if kind not in ("Polygon", "PolyLine", "Square", "Circle") or intent == "PolygonCount":
            continue
        if not is_users_markup(page, each):
            continue
        values = _numbers(each, "Vertices") if kind.startswith("Poly") else _outline(each, kind == "Circle")
        if kind == "PolyLine" and (len(values) < 8 or math.dist(values[:2], values[-2:]) > _CLOSED_PT):
            continue
        points = (mupdf.fz_transform_point_xy(x, y, shown) for x, y in zip(values[::2], values[1::2], strict=False))
        names = (_name(_text(each, key)) for key in ("Label", "Subj", "Contents"))
        yield Markup(tuple(filter(None, names)), tuple((point.x, point.y) for point in points))


def is_users_markup(page: pymupdf.Page, annotation: mupdf.PdfObj) -> bool:
    """Whether it is neither hidden, nor a mark of ours, nor one of AutoCAD's comments."""
    is_hidden = mupdf.pdf_to_int(mupdf.pdf_dict_gets(annotation, "F")) & _HIDDEN_FLAGS
    is_generated = _text(annotation, "NM").startswith(_OUR_IDS) or _text(annotation, "T") in (_OUR_AUTHOR, SHX_AUTHOR)
    return not (is_hidden or is_generated or is_on_hidden_layer(page, annotation))


def _outline(shape: mupdf.PdfObj, is_round: bool) -> list[float]:
    """/Rect includes the border and any cloud, whose widths are in /RD."""
    rect = mupdf.pdf_to_rect(mupdf.pdf_dict_gets(shape, "Rect"))
    left, bottom, right, top = [*_numbers(shape, "RD"), 0, 0, 0, 0][:4]
    x0, y0, x1, y1 = rect.x0 + left, rect.y0 + bottom, rect.x1 - right, rect.y1 - top
    if is_round:
        turns = [math.tau * k / _ELLIPSE_SIDES for k in range(_ELLIPSE_SIDES)]
        ring = [(x0 + (x1 - x0) * (1 + math.cos(t)) / 2, y0 + (y1 - y0) * (1 + math.sin(t)) / 2) for t in turns]
        return [value for point in ring for value in point]
    return [x0, y0, x1, y0, x1, y1, x0, y1]


def _name(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return next((line for line in lines if line and not (_TOOL.fullmatch(line) or _MEASURED.fullmatch(line))), "")


def _text(parent: mupdf.PdfObj, key: str) -> str:
    return str(mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(parent, key)))


def _numbers(parent: mupdf.PdfObj, key: str) -> list[float]:
    array = mupdf.pdf_dict_gets(parent, key)
    return [mupdf.pdf_array_get_real(array, index) for index in range(mupdf.pdf_array_len(array))]
