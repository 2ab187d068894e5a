"""Painting a PDF page afresh at each scale, so that it is sharp at any."""

import math
from typing import Any

import numpy as np
import psutil
import pymupdf
from PIL import Image

from scip_spot.drawings.image_painter import Halvings
from scip_spot.drawings.mupdf_state import lines_at_least
from scip_spot.drawings.optional_content import settle_layers
from scip_spot.drawings.painter import Painter, Pixels, Window
from scip_spot.drawings.pdf import PdfDrawing, reading

# A whole page takes about as long to render small as at this size, so smaller views are halved from one rendering.
_OVERVIEW_PX = 2048
_MAX_OVERVIEW_PX = 7200
_MIN_LINE_PX = 1.0
_SCAN_PIXELS = 4_000_000
_CACHE_BYTES = 240_000_000  # a little under what MuPDF keeps


class PdfPainter(Painter):
    """A page as it is searched: without annotations. The drawing must stay open."""

    def __init__(self, drawing: PdfDrawing, number: int) -> None:
        self._file = drawing.file
        self.size = drawing.page_size(number)
        process = psutil.Process()
        before = process.memory_info().rss
        with reading(self._file):
            page = drawing.document[number - 1]
            settle_layers(page)
            self._content = page.get_displaylist(annots=False)
            self._scans = _scans(page)
        self.weight = max(0, process.memory_info().rss - before)  # MuPDF does not tell the size of a display list.
        # MuPDF is slow to reduce a scan by more than half.
        overview_px = max([_OVERVIEW_PX, *(min(max(scan.w(), scan.h()) / 2, _MAX_OVERVIEW_PX) for scan in self._scans)])
        self._overview_scale = 2.0 ** math.floor(math.log2(overview_px / max(self.size)))
        self._overview: Halvings | None = None

    def pixels(self, scale: float, window: Window) -> Pixels:
        if scale > self._overview_scale:
            # For each tile MuPDF would decode a scan again from its top, unless it has the whole of it in its cache.
            with reading(self._file):
                for scan in self._scans:
                    scan.fz_get_unscaled_pixmap_from_image()
            return self._render(scale, window)
        if self._overview is None:
            width, height = (math.ceil(side * self._overview_scale) for side in self.size)
            self._overview = Halvings(Image.fromarray(self._render(self._overview_scale, (0, 0, width, height))))
            self.weight += self._overview.weight
        return self._overview.pixels(scale / self._overview_scale, window)

    def _render(self, scale: float, window: Window) -> Pixels:
        x0, y0, x1, y1 = window
        with reading(self._file), lines_at_least(_MIN_LINE_PX):
            clip = pymupdf.Rect(window) / scale
            pixmap = self._content.get_pixmap(matrix=pymupdf.Matrix(scale, scale), alpha=False, clip=clip)
        drawn = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(pixmap.height, pixmap.width, 3)
        # MuPDF may round the page's last row or column away.
        rgb = np.full((y1 - y0, x1 - x0, 3), 255, np.uint8)
        rgb[: pixmap.height, : pixmap.width] = drawn[: y1 - y0, : x1 - x0]
        return rgb


def _scans(page: pymupdf.Page) -> list[Any]:
    """MuPDF's handles on the page's large images, or none if they would not all fit in its cache."""
    pdf = pymupdf.mupdf.pdf_specifics(page.parent.this)
    large = {xref for xref, _, width, height, *_ in page.get_images() if width * height >= _SCAN_PIXELS}
    scans = [pdf.pdf_load_image(pdf.pdf_new_indirect(xref, 0)) for xref in large]
    return scans if sum(scan.w() * scan.h() * scan.n() for scan in scans) <= _CACHE_BYTES else []
