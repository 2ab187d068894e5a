"""Drawing small parts of a PDF page again, from its display list."""

import threading
import zlib

import cv2
import numpy as np
import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.hues import note_hues
from scip_spot.drawings.ink import Grey, merge_channels
from scip_spot.drawings.mupdf_state import SEAM_PX, lines_at_least, quiet

# MuPDF walks a whole display list to draw any part, so each cell of the page gets a short list of its own.
_CELL_PT, _MARGIN_PT = 128, 64
_MOST_CELLS = 64
_MOST_KEPT_BYTES = 100_000_000  # Each separation asks for the same windows, and drawing a mesh is slow.

_drawing = threading.Lock()  # PyMuPDF is not thread-safe.


class PdfMagnifier:
    """`zoom` is pixels of the page's ink to a point, and `table` the (256,) ink of each level of a darkest channel."""

    def __init__(self, content: pymupdf.DisplayList, zoom: float, table: Grey, most_zoom: float) -> None:
        self._content, self._zoom, self._table, self.most_zoom = content, zoom, table, most_zoom
        self._cells: dict[tuple[int, int], pymupdf.DisplayList] = {}
        self._kept: dict[tuple[float, ...], bytes] = {}
        self._kept_bytes = 0

    def draw(self, zoom: float, window: tuple[int, int, int, int], line_px: float) -> tuple[Grey, ...]:
        (x0, y0, x1, y1), key = window, (zoom, *window, line_px)
        if packed := self._kept.get(key):
            return tuple(np.frombuffer(bytearray(zlib.decompress(packed)), np.uint8).reshape(2, y1 - y0, x1 - x0))
        drawn = self._draw(zoom, window, line_px)
        if self._kept_bytes < _MOST_KEPT_BYTES:
            self._kept[key] = zlib.compress(drawn.data, 1)
            self._kept_bytes += len(self._kept[key])
        return tuple(drawn)

    def _draw(self, zoom: float, window: tuple[int, int, int, int], line_px: float) -> Grey:
        """Return (2, height, width): tones and hues."""
        (x0, y0, x1, y1), scale = window, zoom * self._zoom
        tones, hues = drawn = np.zeros((2, y1 - y0, x1 - x0), np.uint8)
        # The margin keeps rounding, and lines widened to the minimum, from leaving a seam.
        clip = pymupdf.Rect(x0 - SEAM_PX, y0 - SEAM_PX, x1 + SEAM_PX, y1 + SEAM_PX) / scale
        with _drawing, quiet(), lines_at_least(line_px):
            pixmap = self._list_for(clip).get_pixmap(matrix=pymupdf.Matrix(scale, scale), alpha=False, clip=clip)
            rgb = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
            left, top = max(x0, pixmap.x), max(y0, pixmap.y)
            rgb = rgb[top - pixmap.y : max(0, y1 - pixmap.y), left - pixmap.x : max(0, x1 - pixmap.x)]
            del pixmap
        if rgb.size:
            darkest = np.empty(rgb.shape[:2], np.uint8)
            part = np.s_[top - y0 : top - y0 + len(rgb), left - x0 : left - x0 + rgb.shape[1]]
            merge_channels(rgb, "darkest", darkest)
            note_hues(rgb, darkest, hues[part])
            tones[part] = cv2.LUT(darkest, self._table)
        return drawn

    def _list_for(self, clip: pymupdf.Rect) -> pymupdf.DisplayList:
        if max(clip.width, clip.height) > 2 * _MARGIN_PT:
            return self._content
        cell = int((clip.x0 + clip.x1) / 2 // _CELL_PT), int((clip.y0 + clip.y1) / 2 // _CELL_PT)
        if (short := self._cells.pop(cell, None)) is None:
            x, y = (place * _CELL_PT - _MARGIN_PT for place in cell)
            area = mupdf.FzRect(x, y, x + _CELL_PT + 2 * _MARGIN_PT, y + _CELL_PT + 2 * _MARGIN_PT)
            short = pymupdf.DisplayList(mupdf.FzDisplayList(self._content.this.fz_bound_display_list()))
            device = mupdf.fz_new_list_device(short.this)
            mupdf.fz_run_display_list(self._content.this, device, mupdf.FzMatrix(), area, mupdf.FzCookie())
            mupdf.fz_close_device(device)
        self._cells[cell] = short
        if len(self._cells) > _MOST_CELLS:
            del self._cells[next(iter(self._cells))]
        return short
