"""Marks as XFDF, to import into a PDF that stays untouched."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from scip_spot.drawings.pdf import PdfDrawing
from scip_spot.drawings.provenance import Provenance, as_comment
from scip_spot.records import Result
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.layers import Layers
from scip_spot.reports.mark import AUTHOR, Mark, lay_out
from scip_spot.reports.omissions import page_omissions
from scip_spot.reports.page_notes import SUBJECT, Note, lay_out_note
from scip_spot.reports.wording import writable


def to_xfdf(drawing: PdfDrawing, result: Result, provenance: Provenance) -> bytes:
    """One polygon a match. `result` holds this drawing's pages only."""
    root = Element("xfdf", {"xmlns": "http://ns.adobe.com/xfdf/", "xml:space": "preserve"})
    annotations = SubElement(root, "annots")
    names, own = [symbol.name for symbol in result.symbols], [symbol.colour for symbol in result.symbols]
    colours = Layers(drawing.document, names, own).colours
    for page in result.pages:
        if page.matches:
            marks = lay_out(drawing.document[page.page - 1], drawing.page_size(page.page), page.matches, colours)
            annotations.extend([_polygon(mark) for mark in marks])
        if sentences := page_omissions(result, page):
            annotations.append(_free_text(lay_out_note(drawing.document[page.page - 1], sentences), page.page))
    SubElement(root, "f", href=writable(Path(drawing.file).name))
    indent(root)
    return sealed(tostring(root, "UTF-8", xml_declaration=True) + b"\n<!-- %s " % as_comment(provenance)) + b" -->\n"


def _polygon(mark: Mark) -> Element:
    polygon = Element(
        "polygon",
        page=str(mark.match.page - 1),
        rect=_numbers(mark.rect),
        color=mark.hex_colour,
        width=_numbers([mark.width]),
        flags="print",
        name=mark.id,
        title=AUTHOR,
        subject=mark.subject,
        date=mark.date,
        creationdate=mark.date,
    )
    if mark.dashes:
        polygon.attrib.update(style="dash", dashes=_numbers(mark.dashes))
    points = zip(mark.vertices[::2], mark.vertices[1::2], strict=True)
    SubElement(polygon, "vertices").text = ";".join(map(_numbers, points))
    SubElement(polygon, "contents").text = mark.comment
    return polygon


def _free_text(note: Note, number: int) -> Element:
    keys = {"page": str(number - 1), "rect": _numbers(note.rect), "flags": "print", "name": note.id}
    element = Element("freetext", keys, title=AUTHOR, subject=SUBJECT)
    SubElement(element, "contents").text = note.words
    SubElement(element, "defaultappearance").text = f"0.8 0 0 rg /Cour {note.letter:.2f} Tf"
    return element


def _numbers(values: Iterable[float]) -> str:
    return ",".join(f"{value:.2f}" for value in values)
