"""Making the copy of a drawing that carries the marks."""

import shutil
from pathlib import Path

from pymupdf import mupdf

from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.formats import format_of
from scip_spot.drawings.image import RasterDrawing
from scip_spot.drawings.mupdf_state import quiet
from scip_spot.drawings.pdf import MUPDF_ERRORS, open_pdf, open_svg
from scip_spot.drawings.seal import CATALOG_KEY
from scip_spot.records import Result
from scip_spot.reports.atomic import unwritable
from scip_spot.reports.image_pages import write_image_pages
from scip_spot.reports.marks import Marking, add_marks
from scip_spot.reports.permissions import is_signed
from scip_spot.reports.summary import add_summary


def write_marked_copy(
    drawing: Drawing, marking: Marking, summary: Result | None, out: Path, password: str | None
) -> None:
    """Write the copy to `out`, in a folder that is ours to use for scratch files."""
    copy, rewritten = out.with_name(".copy"), out.with_name(".rewritten")
    try:
        with quiet():
            _copy(drawing, copy)
            with open_pdf(str(copy), password) as document:
                # A signature allows comments to be added, but not layers or keys in the catalog.
                signed = is_signed(document)
                colours = add_marks(document, marking, drawing.page_size, layered=not signed)
                if summary is not None:
                    add_summary(document, summary, colours)
                if not signed:
                    document.xref_set_key(document.pdf_catalog(), CATALOG_KEY, "true")
                # Appending keeps the original's bytes, and so its signatures. A repaired file must be rewritten.
                appended = bool(document.can_save_incrementally())
                saved = copy if appended else rewritten
                document.save(saved, incremental=appended, encryption=mupdf.PDF_ENCRYPT_KEEP)
    except MUPDF_ERRORS as error:
        raise unwritable(out.name, error) from error
    saved.replace(out)
    copy.unlink(missing_ok=True)


def _copy(drawing: Drawing, copy: Path) -> None:
    if isinstance(drawing, RasterDrawing):
        write_image_pages(drawing, copy)
    elif format_of(drawing.file) == "SVG":
        with open_svg(drawing.file) as document:
            document.save(copy)
    else:
        shutil.copyfile(drawing.file, copy)
