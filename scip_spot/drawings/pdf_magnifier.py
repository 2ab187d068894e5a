"""Drawing small parts of a PDF page again, from its display list."""

import threading
import time
import zlib

import cv2
import numpy as np
import pymupdf

from scip_spot.drawings.hues import part_colours
from scip_spot.drawings.ink import Grey
from scip_spot.drawings.mupdf_state import SEAM_PX, lines_at_least, quiet
from scip_spot.drawings.pdf_canvas import Canvas
from scip_spot.drawings.pdf_cells import Cells

_MOST_KEPT_BYTES = 100_000_000  # Each separation asks for the same windows, and drawing a mesh is slow.
_SLOW_S_PER_PIXEL = 2e-8  # about three times what packing and unpacking take

_drawing = threading.Lock()  # PyMuPDF is not thread-safe.


class PdfMagnifier:
    """`zoom` is pixels of the page's ink to a point, and `table` the (256,) ink of each level of a darkest channel."""

    def __init__(self, content: pymupdf.DisplayList, zoom: float, table: Grey, most_zoom: float) -> None:
        self._cells, self._zoom, self._table, self.most_zoom = Cells(content), zoom, table, most_zoom
        self._kept: dict[tuple[float, ...], bytes] = {}
        self._kept_bytes = 0

    def draw(self, zoom: float, window: tuple[int, int, int, int], line_px: float) -> tuple[Grey, ...]:
        (x0, y0, x1, y1), key, scale = window, (zoom, *window, line_px), zoom * self._zoom
        if packed := self._kept.get(key):
            return tuple(np.frombuffer(bytearray(zlib.decompress(packed)), np.uint8).reshape(2, y1 - y0, x1 - x0))
        # The margin keeps rounding, and lines widened to the minimum, from leaving a seam.
        clip = pymupdf.Rect(x0 - SEAM_PX, y0 - SEAM_PX, x1 + SEAM_PX, y1 + SEAM_PX) / scale
        with _drawing, quiet(), lines_at_least(line_px):
            content, start = self._cells.list_for(clip), time.perf_counter()
            rgb, x, y = Canvas().draw(content, scale, clip)
            took_s = time.perf_counter() - start
        left, top = max(x0, x), max(y0, y)
        rgb = rgb[top - y : max(0, y1 - y), left - x : max(0, x1 - x)]
        tones, hues = drawn = np.zeros((2, y1 - y0, x1 - x0), np.uint8)
        if rgb.min(initial=255) < 255 or (rgb.size and self._table[255]):
            part = np.s_[top - y0 : top - y0 + len(rgb), left - x0 : left - x0 + rgb.shape[1]]
            part_colours(rgb, tones[part], hues[part])
            tones[part] = cv2.LUT(tones[part], self._table)
        if took_s > _SLOW_S_PER_PIXEL * tones.size and self._kept_bytes < _MOST_KEPT_BYTES:
            self._kept[key] = zlib.compress(drawn.data, 1)
            self._kept_bytes += len(self._kept[key])
        return tones, hues
