"""How finely the document is searched. A zoom is in searched pixels per document px, of which an inch has 96."""

from __future__ import annotations

import math

import inkex

SEARCH_DPI = 300  # at which scip-spot reads a PDF
VECTOR_PX = (60, 160)  # the example's longer side
LEAST_PX = 32
COMFORTABLE_PIXELS = 150e6  # A0 at 300 dpi
MOST_PIXELS = 650e6  # scip-spot's limit, less room for the margin


def choose_zoom(example: inkex.BoundingBox, extent: inkex.BoundingBox, scan_zoom: float, marked: bool) -> float:
    """A scan under the example keeps its pixels; `scan_zoom` is 0 if there is none. Vector art suits the example."""
    side = max(example.size)
    area = max(extent.width, side) * max(extent.height, side)
    if marked and scan_zoom:
        zoom = scan_zoom
    else:
        zoom = min(max(SEARCH_DPI / 96, VECTOR_PX[0] / side), VECTOR_PX[1] / side)
        zoom = max(min(zoom, math.sqrt(COMFORTABLE_PIXELS / area)), scan_zoom)
    zoom = max(zoom, LEAST_PX / side)
    if area * zoom**2 > MOST_PIXELS:
        raise inkex.AbortExtension(
            f"The drawing is too large to search for this symbol: it would take {area * zoom**2 / 1e6:,.0f} million "
            f"pixels, and the limit is {MOST_PIXELS / 1e6:.0f} million. Hide some layers, or objects that lie far "
            "from the rest."
        )
    return zoom
