"""What a PDF's author and signers allow. MuPDF itself would write anything regardless."""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.pdf import PdfDrawing, is_owner_password
from scip_spot.errors import OutputError
from scip_spot.reports.pdf_objects import items, reference

_ALLOWS_COMMENTS = 3
_INSTEAD = "ask for --xfdf instead of a PDF, which leaves the file untouched"


def check_permission(drawing: Drawing, password: str | None, summary: bool) -> None:
    """Refuse a change that the PDF forbids, or that would void a signature."""
    if not isinstance(drawing, PdfDrawing):
        return
    file, document = drawing.file, drawing.document
    signatures = list(_signatures(document))
    if any(level < _ALLOWS_COMMENTS for field in signatures for level in _levels(field)):
        raise OutputError(f"{file}: annotations would void the PDF's certification; {_INSTEAD}")
    if signatures and not document.can_save_incrementally():
        raise OutputError(f"{file}: the PDF needs repair, which would void its signature; {_INSTEAD}")
    if signatures and summary:
        raise OutputError(f"{file}: a summary page would void the PDF's signature; leave out --summary, or {_INSTEAD}")
    if not document.permissions & mupdf.PDF_PERM_ANNOTATE and not is_owner_password(file, password):
        raise OutputError(
            f"{file}: the PDF forbids annotations; give its owner password with --password, or {_INSTEAD}"
        )
    may_add_pages = document.permissions & (mupdf.PDF_PERM_MODIFY | mupdf.PDF_PERM_ASSEMBLE)
    if summary and not may_add_pages and not is_owner_password(file, password):
        raise OutputError(
            f"{file}: the PDF forbids adding pages; give its owner password with --password, or leave out --summary"
        )


def is_signed(document: pymupdf.Document) -> bool:
    """Whether anyone has signed or certified it. An empty signature field does not count."""
    return next(_signatures(document), None) is not None


def _signatures(document: pymupdf.Document) -> Iterator[mupdf.PdfObj]:
    """Each signature's dictionary."""
    catalog = reference(document, document.pdf_catalog())
    if mupdf.pdf_is_dict(certification := mupdf.pdf_dict_getp(catalog, "Perms/DocMDP")):
        yield certification
    fields, seen = items(catalog, "AcroForm/Fields"), set()
    while fields:
        field = fields.pop()
        if (xref := mupdf.pdf_to_num(field)) and xref in seen:  # A damaged form may hold a loop.
            continue
        seen.add(xref)
        fields += items(field, "Kids")
        if items(field, "V/ByteRange"):
            yield mupdf.pdf_dict_gets(field, "V")


def _levels(signature: mupdf.PdfObj) -> Iterator[int]:
    """The changes that it allows: 1 none, 2 filling in forms, 3 comments too. Any signature may lock the file."""
    for each in items(signature, "Reference"):
        certifies = mupdf.pdf_to_name(mupdf.pdf_dict_gets(each, "TransformMethod")) == "DocMDP"
        yield mupdf.pdf_to_int(mupdf.pdf_dict_getp(each, "TransformParams/P")) or (2 if certifies else _ALLOWS_COMMENTS)
