"""Opening any drawing."""

import os

import numpy as np

from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.formats import format_of
from scip_spot.errors import DrawingError
from scip_spot.records import Source

__all__ = ["Drawing", "open_drawing"]


def open_drawing(source: Source, password: str | None = None, name: str | None = None) -> Drawing:
    """Open a PDF, PNG, JPEG, TIFF or SVG file, or an array, which is then called `name`."""
    # Each format's library is slow to import, which a search of the others need not pay.
    if isinstance(source, np.ndarray):
        from scip_spot.drawings.image import ArrayDrawing

        return ArrayDrawing(source, name or "array")
    file = os.fspath(source)
    found = format_of(file)
    if found is None:
        if os.path.getsize(file) == 0:
            raise DrawingError(f"{file}: the file is empty; download or export it again")
        raise DrawingError(f"{file}: not a PDF, PNG, JPEG, TIFF or SVG file; export the drawing as one of these")
    if found in ("PDF", "SVG"):
        from scip_spot.drawings.pdf import PdfDrawing, open_pdf, open_svg

        return PdfDrawing(file, open_pdf(file, password) if found == "PDF" else open_svg(file))
    from scip_spot.drawings.image import ImageDrawing

    return ImageDrawing(file, found)
