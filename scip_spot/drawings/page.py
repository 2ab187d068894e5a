"""A page as ink."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import Box, Text


@dataclass(frozen=True, eq=False)
class Page:
    """One page, ready to search.

    `ink` is (height, width) uint8 with square pixels: 0 is paper and 255 is the page's darkest ink.
    Pixel i spans i to i + 1, and a page coordinate times `px_per_unit` (x, y) is a pixel coordinate.
    `dpi` is the physical resolution of `ink`, or None where the file states none. `texts` are in page coordinates.
    """

    file: str
    number: int
    ink: NDArray[np.uint8]
    px_per_unit: tuple[float, float]
    dpi: float | None
    texts: tuple[Text, ...] = ()

    def to_pixels(self, box: Box) -> Box:
        (x0, y0, x1, y1), (per_x, per_y) = box, self.px_per_unit
        return x0 * per_x, y0 * per_y, x1 * per_x, y1 * per_y
