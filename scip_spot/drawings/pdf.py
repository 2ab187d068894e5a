"""Reading PDF pages, and SVG by way of PDF."""

import math
import mmap
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pymupdf

from scip_spot.drawings.drawing import RENDER_DPI, Drawing, LockedError, damaged
from scip_spot.drawings.hues import part_colours
from scip_spot.drawings.ink import Grey, Pick, brightest_channel, to_ink
from scip_spot.drawings.mupdf_state import SEAM_PX, lines_at_least, quiet
from scip_spot.drawings.optional_content import settle_layers
from scip_spot.drawings.page import MIN_LINE_PX, Page
from scip_spot.drawings.pdf_canvas import Canvas
from scip_spot.drawings.pdf_magnifier import PdfMagnifier
from scip_spot.drawings.pdf_strokes import read_strokes
from scip_spot.drawings.seal import CATALOG_KEY, SUMMARY_KEY
from scip_spot.drawings.text import read_texts
from scip_spot.drawings.unsearched import unsearched_markups
from scip_spot.errors import DrawingError
from scip_spot.records import Text

# MuPDF's own errors are not RuntimeErrors.
MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)

_OWNER = 4  # A bit in what `authenticate` returns.
_STRIP_PIXELS = 12_000_000
_SCAN_PIXELS = 500_000
_SCAN_DPI = 90  # A page whose images would cover it at this resolution is a scan, with no finer paths.
# MuPDF draws what it can of a broken page and only warns. These warnings mean that content is missing.
_LOST_CONTENT = ("treating as end of file", "content stream is not a stream", "cannot load object")


class PdfDrawing(Drawing):
    """A PDF, vector or scanned. Annotations are not part of its ink."""

    def __init__(self, file: str, document: pymupdf.Document) -> None:
        self.file = file
        self.document = document
        self.page_count = document.page_count

    def page_size(self, number: int) -> tuple[float, float]:
        self._check_number(number)
        with reading(self.file):
            rect = self.document[number - 1].rect
        return rect.width, rect.height

    def read(self, number: int, dpi: float = RENDER_DPI) -> Page:
        self._check_number(number)
        zoom = dpi / 72
        with reading(self.file):
            page = self.document[number - 1]
            area = (page.rect * zoom).irect
            self._check_pixels(number, area.width, area.height)
            if is_summary(self.document, number):
                return Page(self.file, number, np.zeros((area.height, area.width), np.uint8), (zoom, zoom), float(dpi))
            image_pixels = sum(width * height for _, _, width, height, *_ in page.get_images())
            hides = settle_layers(page)
            content = page.get_displaylist(annots=False)
            hues = np.zeros((area.height, area.width), np.uint8)
            ink, table = to_ink(lambda pick: _render(content, zoom, pick, hues), image_pixels >= _SCAN_PIXELS)
            for warning in pymupdf.TOOLS.mupdf_warnings().splitlines():
                if any(sign in warning for sign in _LOST_CONTENT):
                    raise damaged(self.file, f"page {number}: {warning}")
            texts = read_texts(page, content, ink if hides else None)
            markups = tuple(unsearched_markups(page))
            scan_zoom = math.sqrt(image_pixels / ink.size)
            is_scan = scan_zoom * dpi >= _SCAN_DPI
            # Only a search looks at them, and a page at another resolution is for other work.
            strokes = read_strokes(page) if dpi == RENDER_DPI and not is_scan else None
        # Decoded scans would otherwise stay cached for the whole search.
        pymupdf.TOOLS.store_shrink(100)
        magnifier = PdfMagnifier(content, zoom, table, scan_zoom if is_scan else math.inf)
        coloured = hues if hues.max() else None
        return Page(self.file, number, ink, (zoom, zoom), float(dpi), texts, coloured, magnifier, markups, strokes)

    def texts(self, number: int) -> tuple[Text, ...]:
        self._check_number(number)
        with reading(self.file):
            page = self.document[number - 1]
            if not settle_layers(page):
                return read_texts(page, page.get_displaylist(annots=False))
        return self.read(number).texts

    def layers(self) -> tuple[str, ...]:
        with reading(self.file):
            pdf = pymupdf.mupdf.pdf_specifics(self.document.this)
            return tuple(pymupdf.mupdf.pdf_layer_name(pdf, k) for k in range(pymupdf.mupdf.pdf_count_layers(pdf)))

    def skip_layers(self, names: Collection[str]) -> None:
        # `set_layer_ui_config` would miss layers that are locked, or not listed in a viewer's panel.
        for index, name in enumerate(self.layers()):
            if name in names:
                pymupdf.mupdf.pdf_enable_layer(pymupdf.mupdf.pdf_specifics(self.document.this), index, 0)

    def forbids_marks(self) -> bool:
        return not self.document.permissions & pymupdf.mupdf.PDF_PERM_ANNOTATE

    def is_restricted(self) -> bool:
        return bool(self.document.metadata["encryption"])

    def summary_pages(self) -> tuple[int, ...]:
        with reading(self.file):
            return tuple(number for number in range(1, self.page_count + 1) if is_summary(self.document, number))

    def close(self) -> None:
        self.document.close()


def open_pdf(file: str, password: str | None = None, content: bytes | None = None) -> pymupdf.Document:
    """Open a whole PDF, from its `content` if that is given, and unlock it. A needless password is ignored."""
    with reading(file):
        document = _open(file, content)
        try:
            # Reading `needs_pass` after authenticating, or a wrong password where none is needed, blanks the pages.
            if document.needs_pass:
                if not password:
                    raise LockedError(f"{file}: the PDF needs a password; give it with --password")
                if not document.authenticate(password):
                    raise LockedError(f"{file}: the password is wrong; give the right one with --password")
            if _is_cut_short(file):
                raise damaged(file, "its end is missing")
            if document.page_count == 0:
                raise damaged(file, "it has no pages")
        except BaseException:
            document.close()
            raise
    return document


def open_svg(file: str) -> pymupdf.Document:
    """An SVG file as a PDF of one page."""
    from scip_spot.drawings.svg import svg_to_pdf

    with reading(file):
        return pymupdf.open("pdf", svg_to_pdf(file))


def has_catalog_key(file: str) -> bool:
    """Whether we annotated this PDF, even if another program has saved it since."""
    with reading(file), _open(file) as document:
        return not document.needs_pass and document.xref_get_key(document.pdf_catalog(), CATALOG_KEY)[0] != "null"


def is_summary(document: pymupdf.Document, number: int) -> bool:
    """Whether we added this page. One that cannot be found is reported when it is read."""
    with suppress(*MUPDF_ERRORS):
        return bool(document.xref_get_key(document.page_xref(number - 1), SUMMARY_KEY)[0] != "null")
    return False


def is_owner_password(file: str, password: str | None) -> bool:
    """Whether the password lifts the PDF's restrictions."""
    # On its own handle, since a wrong password blanks the pages of a file that needs none.
    with reading(file), _open(file) as document:
        return bool(password and document.authenticate(password) & _OWNER)


@contextmanager
def reading(file: str) -> Iterator[None]:
    """Turn MuPDF's failures within the block into ours."""
    try:
        with quiet():
            yield
    except MUPDF_ERRORS as error:
        if "alloc" in str(error) and "failed" in str(error):
            raise MemoryError from error
        raise damaged(file, error) from error


def _open(file: str, content: bytes | None = None) -> pymupdf.Document:
    # MuPDF cannot open a name that is not valid Unicode, as old archives have.
    source = file if content is None and file.encode(errors="replace").decode() == file else None
    document = pymupdf.open(source, None if source else content or Path(file).read_bytes(), filetype="pdf")
    if not document.is_pdf:
        document.close()
        raise DrawingError(f"{file}: not a PDF; export the drawing as a PDF again")
    return document


def _is_cut_short(file: str) -> bool:
    """MuPDF repairs a lost end as it does a harmless bad offset, or silently shows an earlier revision."""
    with open(file, "rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.rfind(b"%%EOF") < data.rfind(b" obj")


def _render(content: pymupdf.DisplayList, zoom: float, pick: Pick, hues: Grey) -> Grey:
    """One channel of the page, of the shape of `hues`, which are filled in with the darkest.

    RGB is rendered because grey fades yellow and cyan to nothing.
    """
    grey, (height_px, width_px) = np.empty_like(hues), hues.shape
    rows, canvas = max(1, _STRIP_PIXELS // width_px), Canvas()
    with lines_at_least(MIN_LINE_PX):
        for top in range(0, height_px, rows):
            strip = grey[top : top + rows]
            # The margin keeps rounding, and lines widened to the minimum, from leaving a seam.
            clip = pymupdf.Rect(0, top - SEAM_PX, width_px, top + rows + SEAM_PX) / zoom
            rgb, _, first = canvas.draw(content, zoom, clip)
            rgb = rgb[top - first :][: len(strip), :width_px]
            if pick == "darkest":
                part_colours(rgb, strip, hues[top : top + rows])
            else:
                brightest_channel(rgb, strip)
    return grey
