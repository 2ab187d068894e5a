"""The outline of a markup, as straight sides in PDF space."""

import math
from collections.abc import Sequence

from pymupdf import mupdf

from scip_spot.records import Point

_ELLIPSE_SIDES = 96
_CURVE_SIDES = 24


def outline_of(markup: mupdf.PdfObj, kind: str) -> tuple[list[Point], str]:
    """Its points, and what of its shape they do not follow, if anything. `kind` is its /Subtype."""
    turn = mupdf.pdf_to_real(mupdf.pdf_dict_gets(markup, "Rotation"))
    if not kind.startswith("Poly"):
        return _inscribed(markup, kind == "Circle"), "rotation" * bool(turn % 180)
    steps = _paths(markup, "Path") or [[point] for point in _points(_numbers(markup, "Vertices"))]
    # Bluebeam lists each curved side as the index of its first vertex, and two control points.
    curves = _numbers(markup, "Curves")
    if len(curves) % 5 or not set(curves[::5]) <= set(range(len(steps))):
        return _flattened(steps), "curved sides"
    bends = {int(curves[k]) + 1: _points(curves[k + 1 : k + 5]) for k in range(0, len(curves), 5)}
    if len(steps) in bends:
        steps.append(steps[0])
    return _flattened([bends.get(k, []) + step for k, step in enumerate(steps)]), "rotation" * bool(turn % 360)


def cutouts_of(markup: mupdf.PdfObj) -> list[list[Point]]:
    """The holes in a Bluebeam area."""
    return _paths(markup, "Cutouts")


def _flattened(steps: Sequence[Sequence[Point]]) -> list[Point]:
    """Each step is the end of a straight side, or the two control points and the end of a Bézier curve."""
    points: list[Point] = []
    for step in steps:
        if points and len(step) == 3:
            a, b, c, d = (complex(*point) for point in (points[-1], *step))
            shares = (k / _CURVE_SIDES for k in range(1, _CURVE_SIDES))
            curve = ((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d for t in shares)
            points += [(at.real, at.imag) for at in curve]
        points.append(step[-1])
    return points


def _inscribed(shape: mupdf.PdfObj, is_round: bool) -> list[Point]:
    """/Rect includes the border and any cloud, whose widths are in /RD."""
    rect = mupdf.pdf_to_rect(mupdf.pdf_dict_gets(shape, "Rect"))
    left, bottom, right, top = [*_numbers(shape, "RD"), 0, 0, 0, 0][:4]
    x0, y0, x1, y1 = rect.x0 + left, rect.y0 + bottom, rect.x1 - right, rect.y1 - top
    if is_round:
        turns = [math.tau * k / _ELLIPSE_SIDES for k in range(_ELLIPSE_SIDES)]
        return [(x0 + (x1 - x0) * (1 + math.cos(t)) / 2, y0 + (y1 - y0) * (1 + math.sin(t)) / 2) for t in turns]
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def _paths(parent: mupdf.PdfObj, key: str) -> list[list[Point]]:
    """The points of each array in an array."""
    arrays = _items(mupdf.pdf_dict_gets(parent, key))
    return [points for array in arrays if (points := _points(list(map(mupdf.pdf_to_real, _items(array)))))]


def _points(values: Sequence[float]) -> list[Point]:
    return list(zip(values[::2], values[1::2], strict=False))


def _numbers(parent: mupdf.PdfObj, key: str) -> list[float]:
    return list(map(mupdf.pdf_to_real, _items(mupdf.pdf_dict_gets(parent, key))))


def _items(array: mupdf.PdfObj) -> list[mupdf.PdfObj]:
    return [mupdf.pdf_array_get(array, index) for index in range(mupdf.pdf_array_len(array))]
