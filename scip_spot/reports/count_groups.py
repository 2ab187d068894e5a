"""Bluebeam counts: marks tied into a group that knows its total."""

from collections.abc import Sequence
from html import escape

import pymupdf
from pymupdf import mupdf

from scip_spot.reports.mark import Mark
from scip_spot.reports.pdf_objects import numbers, text, text_at

# Revu gives every count a scale, which a number of items does not use. This one is the paper's own.
_FORMAT = "/{}[<</Type/NumberFormat/U({})/C {}/D 100/FD true/SS()>>]"
_UNITS = ("X", "in", 0.01388889), ("D", "in", 1), ("A", "sq in", 1), ("T", r"\260", 1), ("V", "cu in", 1)
_SCALE = (
    f"<</Type/Measure/Subtype/RL/R(1 in = 1 in){''.join(_FORMAT.format(*unit) for unit in _UNITS)}"
    "/TargetUnitConversion 0.01388889>>"
)
_RICH_TEXT = (
    '<?xml version="1.0"?><body xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/" xfa:contentType="text/html" '
    'xfa:APIVersion="BluebeamPDFRevu:2018" xfa:spec="2.2.0" style="{}" xmlns="http://www.w3.org/1999/xhtml">'
    "<p>{}</p></body>"
)


def count_keys(mark: Mark) -> str:
    """What an item of one of Revu's own counts has, besides its place in the group."""
    style = f"font: Helvetica 12pt; text-align:center; line-height:13.8pt; color:{mark.hex_colour}"
    return (
        f"/IT/PolygonCount/CountStyle/Circle/MeasurementTypes 128/Version 1/BBMeasure{_SCALE}"
        f"/IC[{numbers(mark.fill)}]/DS({style})/RC{text(_RICH_TEXT.format(style, escape(mark.comment, quote=False)))}"
    )


def is_count(annotation: mupdf.PdfObj) -> bool:
    """Whether the annotation is an item of a count."""
    return bool(mupdf.pdf_to_name(mupdf.pdf_dict_gets(annotation, "IT")) == "PolygonCount")


def group(document: pymupdf.Document, members: Sequence[mupdf.PdfObj]) -> None:
    """Make one count of annotations that have `count_keys`. The first leads."""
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
