"""The markups of a PDF page that a viewer shows and that may hold a symbol. They are no part of its ink."""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.markups import is_users_markup
from scip_spot.drawings.text import annotations_of, to_display

# By /Subtype. Links, popups, notes, text boxes, highlights and form fields draw no symbol.
_KINDS = {"Stamp": "stamp", "Watermark": "stamp", "Ink": "ink drawing"}
_KINDS |= dict.fromkeys(("Square", "Circle", "Polygon", "PolyLine", "Line"), "shape")


def unsearched_markups(page: pymupdf.Page) -> Iterator[str]:
    """The kind of each, in a word or two."""
    shown = to_display(page)
    for each in annotations_of(page):
        kind = _KINDS.get(mupdf.pdf_to_name(mupdf.pdf_dict_gets(each, "Subtype")))
        if not (kind and is_users_markup(page, each)):
            continue
        rect = mupdf.fz_transform_rect(mupdf.pdf_to_rect(mupdf.pdf_dict_gets(each, "Rect")), shown)
        if rect.x1 > 0 and rect.y1 > 0 and rect.x0 < page.rect.width and rect.y0 < page.rect.height:
            yield kind
