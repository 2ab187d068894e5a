"""A vector page's strokes, in the order that they were drawn."""

from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.pdf import PdfDrawing, reading

MOST_STROKES = 1_000_000  # of one page; the rest are only seen as ink
# The weights of a Bézier curve's four points, at each quarter of its way.
_QUARTERS = [((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3) for t in (0.25, 0.5, 0.75, 1)]


class Strokes(NamedTuple):
    """Unbroken lines. Stroke k is `points[starts[k] : starts[k + 1]]`, of (m, 2) points in page coordinates.

    `widths` is (n,) in the same units, and negative for the outline of a fill. `styles` is (n,), and equal for strokes
    of one colour and width.
    """

    points: NDArray[np.float64]
    starts: NDArray[np.intp]
    widths: NDArray[np.float64]
    styles: NDArray[np.intp]


def read_strokes(drawing: Drawing, number: int) -> Strokes | None:
    """None for an image, or a page with no paths."""
    if not isinstance(drawing, PdfDrawing):
        return None
    flat, starts, widths, styles = array("d"), array("q"), array("d"), array("q")

    def add(path: dict[str, Any]) -> None:
        width, end = -1 if "f" in path["type"] else path["width"], None
        style = hash((width, path.get("fill") or path.get("color") or ()))
        for item in path["items"] if len(starts) < MOST_STROKES else ():
            points = item[1:] if item[0] == "l" else _points(*item)
            if points[0] != end:
                starts.append(len(flat) // 2)
                widths.append(width)
                styles.append(style)
                flat.extend(points[0])
            for end in points[1:]:
                flat.extend(end)

    with reading(drawing.file):
        page = drawing.document[number - 1]
        # A list of all the paths would take a gigabyte on a dense sheet.
        page.get_cdrawings(callback=add)
        turn = np.array(page.rotation_matrix).reshape(3, 2)
    if not starts:
        return None
    points = np.reshape(flat, (-1, 2)) @ turn[:2] + turn[2]
    return Strokes(points, np.r_[starts, len(points)], np.array(widths), np.array(styles))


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
