"""MuPDF's settings for the whole process, each changed for one block only."""

from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf

SEAM_PX = 4  # round a part that is rendered by itself


@contextmanager
def quiet() -> Iterator[None]:
    """Stop MuPDF printing its complaints to stdout, and start a fresh list of them."""
    shown = pymupdf.TOOLS.mupdf_display_errors()
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_warnings()
    try:
        yield
    finally:
        pymupdf.TOOLS.mupdf_display_errors(shown)


@contextmanager
def lines_at_least(width_px: float) -> Iterator[None]:
    """Render no line thinner than this within the block."""
    before = pymupdf.TOOLS.show_aa_level()["graphics_min_line_width"]
    pymupdf.TOOLS.set_graphics_min_line_width(width_px)
    try:
        yield
    finally:
        pymupdf.TOOLS.set_graphics_min_line_width(before)
