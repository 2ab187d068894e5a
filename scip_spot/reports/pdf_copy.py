"""Making the copy of a drawing that carries the marks."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.formats import format_of
from scip_spot.drawings.image import RasterDrawing
from scip_spot.drawings.pdf import MUPDF_ERRORS, PdfDrawing, is_owner_password, open_pdf, open_svg, quiet
from scip_spot.drawings.seal import CATALOG_KEY, seal
from scip_spot.errors import OutputError
from scip_spot.records import Match
from scip_spot.reports.atomic import unwritable
from scip_spot.reports.image_pages import write_image_pages
from scip_spot.reports.marks import add_marks

_CERTIFIED_FOR_COMMENTS = 3


def check_permission(drawing: Drawing, password: str | None) -> None:
    """Refuse a PDF whose author has ruled out annotations. MuPDF itself would write them regardless."""
    if not isinstance(drawing, PdfDrawing):
        return
    if not drawing.document.permissions & mupdf.PDF_PERM_ANNOTATE and not is_owner_password(drawing.file, password):
        raise OutputError(
            f"{drawing.file}: the PDF forbids annotations; give its owner password with --password, "
            "or ask only for --json"
        )
    if _certification(drawing.document) < _CERTIFIED_FOR_COMMENTS:
        raise OutputError(f"{drawing.file}: annotations would void the PDF's certification; ask only for --json")


def write_marked_copy(
    drawing: Drawing, matches: Sequence[Match], symbols: Sequence[str], out: Path, password: str | None
) -> None:
    """Write the sealed copy to `out`, in a folder that is ours to use for scratch files."""
    copy, rewritten = out.with_name(".copy"), out.with_name(".rewritten")
    try:
        with quiet():
            _copy(drawing, copy)
            with open_pdf(str(copy), password) as document:
                add_marks(document, matches, symbols, drawing.page_size)
                document.xref_set_key(document.pdf_catalog(), CATALOG_KEY, "true")
                # Appending keeps the original's bytes, and so its signatures. A repaired file must be rewritten.
                appended = bool(document.can_save_incrementally())
                saved = copy if appended else rewritten
                document.save(saved, incremental=appended, encryption=mupdf.PDF_ENCRYPT_KEEP)
    except MUPDF_ERRORS as error:
        raise unwritable(out.name, error) from error
    seal(saved)
    saved.replace(out)


def _copy(drawing: Drawing, copy: Path) -> None:
    if isinstance(drawing, RasterDrawing):
        write_image_pages(drawing, copy)
    elif format_of(drawing.file) == "SVG":
        with open_svg(drawing.file) as document:
            document.save(copy)
    else:
        shutil.copyfile(drawing.file, copy)


def _certification(document: pymupdf.Document) -> int:
    """The changes that a certifying signature allows: 1 none, 2 filling in forms, 3 comments too."""
    trailer = mupdf.pdf_trailer(mupdf.pdf_specifics(document.this))
    references = mupdf.pdf_dict_getp(trailer, "Root/Perms/DocMDP/Reference")
    for index in range(mupdf.pdf_array_len(references)):
        reference = mupdf.pdf_array_get(references, index)
        if mupdf.pdf_to_name(mupdf.pdf_dict_gets(reference, "TransformMethod")) == "DocMDP":
            return mupdf.pdf_to_int(mupdf.pdf_dict_getp(reference, "TransformParams/P")) or 2
    return _CERTIFIED_FOR_COMMENTS
