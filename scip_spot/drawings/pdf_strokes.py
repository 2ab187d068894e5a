"""Reading the paths of a PDF page."""

from array import array
from typing import Any

import numpy as np
import pymupdf

from scip_spot.drawings.strokes import CELL_PT, Strokes

# A page with more of either is seen only as ink. A sheet full of meshed models has two million points.
MOST_POINTS, MOST_LENGTH_PT = 8_000_000, 50_000_000 * CELL_PT
PAPER = 0.96  # A colour with at least this much in every channel only hides.
_FAR_PT = 1e7  # well off any page
# The weights of a Bézier curve's four points, at each quarter of its way.
_QUARTERS = [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3) for t in (0.25, 0.5, 0.75, 1)]


def read_strokes(page: pymupdf.Page) -> Strokes | None:
    """None for a page with no paths, or too many."""
    flat, starts, widths, styles = array("f"), array("q"), array("f"), array("q")

    def add(path: dict[str, Any]) -> None:
        width, colour, end = -1, path.get("fill"), None
        if not colour or min(colour) >= PAPER:
            width, colour = path.get("width") or 0, path.get("color")
        if not colour or min(colour) >= PAPER or len(flat) > 2 * MOST_POINTS:
            return
        style = hash((width, colour))
        for item in path["items"]:
            points = item[1:] if item[0] == "l" else _points(*item)
            if points[0] != end:
                starts.append(len(flat) // 2)
                widths.append(width)
                styles.append(style)
                flat.extend(points[0])
            for end in points[1:]:
                flat.extend(end)

    # A list of all the paths would take a gigabyte on a dense sheet.
    page.get_cdrawings(callback=add)
    if not starts or len(flat) > 2 * MOST_POINTS:
        return None
    turn, size = np.array(page.rotation_matrix, np.float32).reshape(3, 2), (page.rect.width, page.rect.height)
    points = np.nan_to_num(np.reshape(flat, (-1, 2))).clip(-_FAR_PT, _FAR_PT) @ turn[:2] + turn[2]
    steps = np.abs(np.diff(points.clip(0, np.array(size, np.float32)), axis=0, prepend=points[:1]))
    steps[starts] = 0
    if steps.sum() > MOST_LENGTH_PT:
        return None
    return Strokes(points, np.r_[starts, len(points)], np.array(widths), np.array(styles), size)


def _points(kind: str, *given: Any) -> list[tuple[float, float]]:
    """Along a curve, a rectangle or a quadrilateral."""
    if kind == "c":
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = given
        along = ((a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3) for a, b, c, d in _QUARTERS)
        return [given[0], *along]
    if kind == "re":
        x0, y0, x1, y1 = given[0]
        return [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
    return [given[0][corner] for corner in (0, 1, 3, 2, 0)]
