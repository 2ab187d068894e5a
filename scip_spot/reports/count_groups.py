"""Bluebeam counts: marks tied into a group that knows its total."""

from collections.abc import Sequence

import pymupdf
from pymupdf import mupdf

from scip_spot.reports.pdf_objects import text_at

COUNT_KEYS = "/IT/PolygonCount/CountStyle/Circle/MeasurementTypes 128"


def is_count(annotation: mupdf.PdfObj) -> bool:
    """Whether the annotation is an item of a count."""
    return bool(mupdf.pdf_to_name(mupdf.pdf_dict_gets(annotation, "IT")) == "PolygonCount")


def group(document: pymupdf.Document, members: Sequence[mupdf.PdfObj]) -> None:
    """Make one count of annotations that have `COUNT_KEYS`. The first leads."""
    if not members:
        return
    leader, total, kind = members[0], mupdf.pdf_new_int(len(members)), mupdf.pdf_new_name("Group")
    nesting = mupdf.pdf_new_array(mupdf.pdf_specifics(document.this), len(members) + 1)
    mupdf.pdf_array_push_text_string(nesting, text_at(leader, "Subj"))
    for member in members:
        mupdf.pdf_array_push_name(nesting, text_at(member, "NM"))
        mupdf.pdf_dict_puts(member, "NumCounts", total)
    for member in members[1:]:
        mupdf.pdf_dict_puts(member, "IRT", leader)
        mupdf.pdf_dict_puts(member, "RT", kind)
    mupdf.pdf_dict_puts(leader, "GroupNesting", nesting)
    mupdf.pdf_dict_dels(leader, "IRT")
    mupdf.pdf_dict_dels(leader, "RT")
