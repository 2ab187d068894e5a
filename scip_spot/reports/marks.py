"""Matches as PDF annotations."""

import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from scip_spot.records import Match
from scip_spot.reports.colours import Colour, colour_of
from scip_spot.reports.pdf_objects import add_object, numbers, text

AUTHOR = "scip-spot"
DOUBTFUL_LAYER = "Doubtful matches"

_PRINT_FLAG = 4
_TINT_OPACITY = 0.15


def add_marks(
    document: pymupdf.Document,
    matches: Sequence[Match],
    symbols: Sequence[str],
    page_size: Callable[[int], tuple[float, float]],
) -> None:
    """Add one annotation a match. `page_size` gives a page's size in the units of the matches."""
    names = dict.fromkeys([*symbols, *(match.symbol for match in matches)])
    colours = {name: colour_of(index) for index, name in enumerate(names)}
    layers = {name: _add_layer(document, name) for name in names}
    doubtful_layer = _add_layer(document, DOUBTFUL_LAYER) if any(m.status == "doubtful" for m in matches) else 0
    resources = add_object(document, f"<</ExtGState<</Tint<</ca {_TINT_OPACITY}>>>>>>")
    now = datetime.now(UTC).strftime("(D:%Y%m%d%H%M%SZ)")
    by_page = defaultdict(list)
    for match in matches:
        by_page[match.page].append(match)
    for number, on_page in by_page.items():
        size = page_size(number)
        page = document[number - 1]
        to_pdf, unit_pt = _to_pdf(page, size)
        marks = []
        for match in on_page:
            vertices = np.array(match.polygon) @ to_pdf[:2] + to_pdf[2]
            layer = layers[match.symbol] if match.status == "match" else doubtful_layer
            look = _look(document, vertices, unit_pt, colours[match.symbol], match.status == "doubtful", resources)
            keys = f"/P {page.xref} 0 R/OC {layer} 0 R/F {_PRINT_FLAG}/M{now}/CreationDate{now}"
            marks.append(add_object(document, f"<</Type/Annot/Subtype/Polygon{keys}{look}{_words(match)}>>"))
        _attach(page, marks)


def _add_layer(document: pymupdf.Document, name: str) -> int:
    layer = document.add_ocg(AUTHOR)
    document.xref_set_key(layer, "Name", text(name))  # `add_ocg` fails on a name that is not valid Unicode.
    return layer


def _to_pdf(page: pymupdf.Page, size: tuple[float, float]) -> tuple[NDArray[np.float64], float]:
    """The (3, 2) affine map from a displayed page of that size to PDF space, and the points in one unit there."""
    # `Page.transformation_matrix` drops box offsets and UserUnit on rotated pages.
    shown = mupdf.FzMatrix()
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), shown)
    to_display = np.array([[shown.a, shown.b, 0], [shown.c, shown.d, 0], [shown.e, shown.f, 1]])
    to_points = np.diag([page.rect.width / size[0], page.rect.height / size[1], 1])
    return (to_points @ np.linalg.inv(to_display))[:, :2], math.hypot(shown.a, shown.b)


def _look(
    document: pymupdf.Document,
    vertices: NDArray[np.float64],
    unit_pt: float,
    colour: Colour,
    dashed: bool,
    resources: int,
) -> str:
    """The keys that place and draw a mark. `vertices` is (n, 2), in PDF space."""
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    width = min(max(max(high - low) / 25, 0.4 / unit_pt), 2 / unit_pt)
    rect = numbers((*(low - width), *(high + width)))
    rgb, dashes = numbers(colour), numbers((3 * width, 2 * width)) if dashed else ""
    first, *rest = map(numbers, vertices.tolist())
    path = f"{first} m " + "".join(f"{point} l " for point in rest)
    appearance = add_object(
        document,
        f"<</Type/XObject/Subtype/Form/BBox[{rect}]/Resources {resources} 0 R>>",
        f"/Tint gs {rgb} RG {rgb} rg {width:.3f} w 1 j [{dashes}] 0 d {path}{'s' if dashed else 'b'}".encode(),
    )
    border = f"/S/D/D[{dashes}]" if dashed else "/S/S"
    return (
        f"/Rect[{rect}]/Vertices[{' '.join([first, *rest])}]/C[{rgb}]"
        f"/BS<</W {width:.3f}{border}>>/AP<</N {appearance} 0 R>>"
    )


def _words(match: Match) -> str:
    """The keys that a viewer lists. A doubtful match has its own subject, so that totals by subject are counts."""
    subject = match.symbol if match.status == "match" else f"{match.symbol} (doubtful)"
    comment = f"{subject}: score {match.score:.2f}, {match.visible:.0%} visible"
    return (
        f"/NM({AUTHOR}-{uuid.uuid4().hex})/T({AUTHOR})"
        f"/Subj{text(subject)}/Label{text(match.symbol)}/Contents{text(comment)}"
    )


def _attach(page: pymupdf.Page, marks: list[int]) -> None:
    target = mupdf.pdf_specifics(page.parent.this)
    dictionary = mupdf.pdf_page_from_fz_page(page.this).obj()
    existing = mupdf.pdf_dict_gets(dictionary, "Annots")
    # A copy, because several pages may share one array.
    annotations = mupdf.pdf_copy_array(existing) if mupdf.pdf_is_array(existing) else mupdf.pdf_new_array(target, 1)
    for mark in marks:
        mupdf.pdf_array_push(annotations, mupdf.pdf_new_indirect(target, mark, 0))
    mupdf.pdf_dict_puts(dictionary, "Annots", annotations)
