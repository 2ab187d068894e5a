"""The closed shapes that people have drawn on a PDF."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.markup_outlines import cutouts_of, outline_of
from scip_spot.drawings.optional_content import is_on_hidden_layer
from scip_spot.drawings.text import SHX_AUTHOR, annotations_of, to_display
from scip_spot.records import Point

Measures = Literal["length", "area"] | None

_OUR_IDS, _OUR_AUTHOR = "scip-spot-", "scip-spot"
_HIDDEN_FLAGS = 2 | 32  # Hidden and NoView
_CLOSED_PT = 3  # between the ends of a polyline
_MEASURING = "Dimension", "Volume", "Radius", "Angle", "Polylength"  # the ends of their /IT
_AREA_OR_VOLUME = 1 | 4  # in Bluebeam's /MeasurementTypes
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
    """`names` are those of its label, subject and comment that a person wrote.

    `rings` are its outline and then any holes, on the displayed page. `unfollowed` is what of its shape they lack.
    """

    names: tuple[str, ...]
    rings: tuple[tuple[Point, ...], ...]
    measures: Measures
    unfollowed: str


def read_markups(page: pymupdf.Page) -> Iterator[Markup]:
    """All but the hidden, our own marks, counts and AutoCAD's comments. Clouds and areas are polygons too."""
    shown = to_display(page)
    for each in annotations_of(page):
        kind, intent = (mupdf.pdf_to_name(mupdf.pdf_dict_gets(each, key)) for key in ("Subtype", "IT"))
        if kind not in ("Polygon", "PolyLine", "Square", "Circle") or intent in ("PolygonCount", "CircleArc"):
            continue
        if not is_users_markup(page, each):
            continue
        outline, unfollowed = outline_of(each, kind)
        if kind == "PolyLine" and (len(outline) < 4 or math.dist(outline[0], outline[-1]) > _CLOSED_PT):
            continue
        rings = tuple(tuple(_placed(point, shown) for point in ring) for ring in (outline, *cutouts_of(each)))
        names = (_name(_text(each, key)) for key in ("Label", "Subj", "Contents"))
        yield Markup(tuple(filter(None, names)), rings, _measures(each, kind, intent), unfollowed)


def is_users_markup(page: pymupdf.Page, annotation: mupdf.PdfObj) -> bool:
    """Whether it is neither hidden, nor a mark of ours, nor one of AutoCAD's comments."""
    is_hidden = mupdf.pdf_to_int(mupdf.pdf_dict_gets(annotation, "F")) & _HIDDEN_FLAGS
    is_generated = _text(annotation, "NM").startswith(_OUR_IDS) or _text(annotation, "T") in (_OUR_AUTHOR, SHX_AUTHOR)
    return not (is_hidden or is_generated or is_on_hidden_layer(page, annotation))


def _measures(markup: mupdf.PdfObj, kind: str, intent: str) -> Measures:
    if not (intent.endswith(_MEASURING) or mupdf.pdf_dict_gets(markup, "Measure").m_internal):
        return None
    types = mupdf.pdf_to_int(mupdf.pdf_dict_gets(markup, "MeasurementTypes"))
    is_length = kind == "PolyLine" or intent in ("PolygonRadius", "CircleDimension")
    return "length" if is_length or (types and not types & _AREA_OR_VOLUME) else "area"


def _placed(point: Point, shown: mupdf.FzMatrix) -> Point:
    placed = mupdf.fz_transform_point_xy(*point, shown)
    return placed.x, placed.y


def _name(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return next((line for line in lines if line and not (_TOOL.fullmatch(line) or _MEASURED.fullmatch(line))), "")


def _text(parent: mupdf.PdfObj, key: str) -> str:
    return str(mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(parent, key)))
