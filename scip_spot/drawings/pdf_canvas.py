"""Rendering parts of a display list into memory that is used again, since fresh memory is slow to touch."""

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf


class Canvas:
    def __init__(self) -> None:
        self._samples = np.empty(0, np.uint8)

    def draw(self, content: pymupdf.DisplayList, zoom: float, clip: pymupdf.Rect) -> tuple[NDArray[np.uint8], int, int]:
        """The (height, width, 3) RGB of the page within `clip`, good until the next call, and its left and top pixel.

        `clip` is in points, and `zoom` is pixels to a point.
        """
        matrix, part = mupdf.FzMatrix(zoom, 0, 0, zoom, 0, 0), mupdf.FzRect(clip.x0, clip.y0, clip.x1, clip.y1)
        on_page = mupdf.fz_intersect_rect(mupdf.fz_bound_display_list(content.this), part)
        area = mupdf.fz_round_rect(mupdf.fz_transform_rect(on_page, matrix))
        height, width = max(0, area.y1 - area.y0), max(0, area.x1 - area.x0)
        if len(self._samples) < 3 * height * width:
            self._samples = np.empty(3 * height * width, np.uint8)
        samples = self._samples[: 3 * height * width]
        if samples.size:
            samples.fill(255)
            colours, data = mupdf.FzColorspace(mupdf.FzColorspace.Fixed_RGB), mupdf.python_mutable_buffer_data(samples)
            pixmap = mupdf.fz_new_pixmap_with_bbox_and_data(colours, area, mupdf.FzSeparations(), 0, data)
            device = mupdf.fz_new_draw_device_with_bbox(matrix, pixmap, area)
            mupdf.fz_run_display_list(content.this, device, mupdf.FzMatrix(), part, mupdf.FzCookie())
            mupdf.fz_close_device(device)
        return samples.reshape(height, width, 3), area.x0, area.y0
