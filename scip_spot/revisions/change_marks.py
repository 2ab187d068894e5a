"""The marked copy of a new revision: a colour and a layer for each kind of change."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import ArrayLike, NDArray
from pymupdf import mupdf

from scip_spot.drawings.inputs import Input
from scip_spot.drawings.mupdf_state import quiet
from scip_spot.drawings.pdf import MUPDF_ERRORS, open_pdf
from scip_spot.drawings.provenance import Provenance
from scip_spot.drawings.seal import seal
from scip_spot.records import Match, Point, Status
from scip_spot.reports.atomic import unwritable
from scip_spot.reports.colours import colour_of
from scip_spot.reports.earlier_marks import not_yet_marked
from scip_spot.reports.layers import Layers
from scip_spot.reports.mark import AUTHOR, PRINT_FLAG, Mark, fingerprint, id_prefix, lay_out
from scip_spot.reports.pdf import write_pdf
from scip_spot.reports.pdf_objects import add_object, items, numbers, reference, set_annotations, text
from scip_spot.reports.permissions import is_signed
from scip_spot.reports.wording import writable
from scip_spot.revisions.change_tables import describe
from scip_spot.revisions.records import Change, Comparison

_NOT_COMPARED = "Not compared"
# In the order of the colours: red, blue, green, orange, purple and teal.
_LAYERS = ("Removed", "Moved", "Added", "Replaced", _NOT_COMPARED, "Retagged")
_COLOURS = {name: colour_of(place) for place, name in enumerate(_LAYERS)}
_MARGIN = 1.25  # the outline stands clear of the symbol's own lines


class _Figure(NamedTuple):
    """One annotation. Its `trails` are further lines of its picture, each as x, y, x, y... in the PDF's space."""

    mark: Mark
    trails: Sequence[Sequence[float]]


def write_changes(drawing: Input, comparison: Comparison, provenance: Provenance, out: Path) -> None:
    """Write the marked copy of a new drawing to `out`, a staged path."""
    source, file, password = drawing.source, drawing.file, drawing.password
    pairs = {pair.new.page: pair for pair in comparison.sheets if pair.new and pair.new.file == file}
    changes = defaultdict(list)
    for change in (*comparison.changes, *comparison.retagged):
        changes[change.file, change.page].append(change)
    # This makes the copy and its layers, and takes out the marks of an earlier comparison.
    write_pdf(source, [], _LAYERS, out, password, searched=pairs)
    try:
        with quiet(), drawing.open() as opened, open_pdf(str(out), password) as document:
            layers = None if is_signed(document) else Layers(document, _LAYERS)
            for number, pair in pairs.items():
                page, size = document[number - 1], opened.page_size(number)
                marks = [_of_change(page, size, change) for change in changes[file, number]]
                if pair.outcome != "compared":
                    frame = np.array([(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)]) * size
                    why = "it could not be read or fully searched" if pair.outcome == "not searched" else pair.outcome
                    marks.append(
                        _mark(page, size, _NOT_COMPARED, "match", frame, _NOT_COMPARED, f"Not compared: {why}")
                    )
                _add(document, page, marks, layers)
            document.save(out, incremental=True, encryption=mupdf.PDF_ENCRYPT_KEEP)
    except MUPDF_ERRORS as error:
        raise unwritable(out.name, error) from error
    seal(out, provenance)


def _of_change(page: pymupdf.Page, size: tuple[float, float], change: Change) -> _Figure:
    """One annotation for any kind, so that a count of them is a count of changes."""
    layer = change.kind.capitalize()
    subject = f"{layer} {change.symbol}" + ("" if change.status == "match" else " (doubtful)")
    here = _widened(change.polygon)
    trails = list(_trails(_widened(change.was), here)) if change.kind == "moved" and change.was else []
    return _mark(page, size, layer, change.status, here, subject, describe(change), trails)


def _trails(was: NDArray[np.float64], here: NDArray[np.float64]) -> Iterator[ArrayLike]:
    """The outline before a move, and an arrow from it."""
    yield [*was, was[0]]
    start, end = was.mean(axis=0), here.mean(axis=0)
    length, side = np.hypot(*(end - start)), np.ptp(here, axis=0).max()
    if length > side / 4:
        # The arrow stops short of the symbol, where there is room.
        end -= (end - start) / length * (side / 2 if length > side else 0)
        along = (end - start) / np.hypot(*(end - start)) * min(side, length) / 3
        across = np.array([-along[1], along[0]]) / 2
        yield [start, end, end - along + across, end, end - along - across]


def _widened(polygon: Sequence[Point]) -> NDArray[np.float64]:
    centre = np.mean(polygon, axis=0)
    return centre + (np.array(polygon) - centre) * _MARGIN


def _mark(
    page: pymupdf.Page,
    size: tuple[float, float],
    layer: str,
    status: Status,
    points: ArrayLike,
    subject: str,
    comment: str,
    trails: Sequence[ArrayLike] = (),
) -> _Figure:
    """A mark as `find` would lay it out, with other words."""
    polygons = (tuple(map(tuple, np.asarray(each).tolist())) for each in (points, *trails))
    shapes = (Match("", 0, layer, status, 1, (0, 0, 0, 0), polygon, 0, 1, False, 1) for polygon in polygons)
    mark, *others = (next(lay_out(page, size, [shape], _COLOURS)) for shape in shapes)
    width, rects = round(1.5 * mark.width, 2), np.array([each.rect for each in (mark, *others)])
    rect = [*(rects[:, :2].min(axis=0) - width).tolist(), *(rects[:, 2:].max(axis=0) + width).tolist()]
    mark = replace(mark, subject=writable(subject), comment=writable(comment), width=width, rect=rect)
    words = [AUTHOR, mark.subject, mark.label, mark.comment, mark.date]
    written = fingerprint(words, [*mark.vertices, *rect, *mark.colour, width, PRINT_FLAG, 1])
    mark = replace(mark, id=f"{id_prefix(layer)}-{uuid.uuid4().hex[:16]}-{written}")
    return _Figure(mark, [other.vertices for other in others])


def _points(vertices: Sequence[float]) -> list[str]:
    return list(map(numbers, zip(vertices[::2], vertices[1::2], strict=True)))


def _path(points: Sequence[str]) -> str:
    return f"{points[0]} m " + "".join(f"{point} l " for point in points[1:])


def _add(document: pymupdf.Document, page: pymupdf.Page, figures: list[_Figure], layers: Layers | None) -> None:
    kept, added = items(reference(document, page.xref), "Annots"), []
    trails = {figure.mark.id: figure.trails for figure in figures}
    for mark in not_yet_marked([figure.mark for figure in figures], kept):
        rect, rgb, dashes = numbers(mark.rect), numbers(mark.colour), numbers(mark.dashes)
        points = _points(mark.vertices)
        paint = "s" if dashes or mark.label == _NOT_COMPARED else "b"
        paint += "".join(f" {mark.width * 0.7:.3f} w {_path(_points(trail))}S" for trail in trails[mark.id])
        if mark.label == "Removed" and len(points) == 4:
            paint += " {} m {} l {} m {} l S".format(*points[::2], *points[1::2])
        appearance = add_object(
            document,
            f"<</Type/XObject/Subtype/Form/BBox[{rect}]/Resources<</ExtGState<</Tint<</ca 0.2>>>>>>>>",
            f"/Tint gs {rgb} RG {rgb} rg {mark.width:.3f} w 1 j [{dashes}] 0 d {_path(points)}{paint}".encode(),
        )
        source = (
            f"<</Type/Annot/Subtype/Polygon/P {page.xref} 0 R/F {PRINT_FLAG}"
            f"/Rect[{rect}]/Vertices[{' '.join(points)}]/C[{rgb}]/AP<</N {appearance} 0 R>>"
            f"/BS<</W {mark.width:.3f}{f'/S/D/D[{dashes}]' if dashes else '/S/S'}>>"
            f"/NM({mark.id})/T({AUTHOR})/M({mark.date})/CreationDate({mark.date})"
            f"/Subj{text(mark.subject)}/Label{text(mark.label)}/Contents{text(mark.comment)}"
            f"{f'/OC {layers.of_symbol(mark.match.symbol)} 0 R' if layers else ''}>>"
        )
        added.append(reference(document, add_object(document, source)))
    if added:
        set_annotations(document, page.xref, kept + added)
