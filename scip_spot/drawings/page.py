"""A page as ink."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import Text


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
