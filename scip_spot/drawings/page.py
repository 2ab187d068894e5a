"""A page as ink."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.strokes import Strokes
from scip_spot.records import Box, Text

MIN_LINE_PX = 1.5  # CAD hairlines would otherwise come out nearly white.

Outcome = TypeVar("Outcome")


class Magnifier(Protocol):
    """Draws parts of a page again, finer than its ink. `most_zoom` is the zoom past which there is no more to see."""

    @property
    def most_zoom(self) -> float: ...

    def draw(self, zoom: float, window: tuple[int, int, int, int], line_px: float) -> tuple[NDArray[np.uint8], ...]:
        """The (height, width) tones and hues of x0, y0, x1, y1, in pixels `zoom` times finer than the ink's.

        Tones are those of ink, but tinted paper is not taken out. No line is thinner than `line_px`.
        """


@dataclass(frozen=True, eq=False)
class Page:
    """One page, ready to search.

    `ink` is (height, width) uint8 with square pixels: 0 is paper and 255 is the page's darkest ink.
    Pixel i spans i to i + 1, and a page coordinate times `px_per_unit` (x, y) is a pixel coordinate.
    `dpi` is the physical resolution of `ink`, or None where the file states none. `texts` are in page coordinates.
    `hues` is like `ink`, or None where nothing has a colour. A `magnifier` shows more than the ink does.
    `markups` holds the kind of each visible annotation that may show a symbol; the ink has none of them.
    A vector page has `strokes`.
    """

    file: str
    number: int
    ink: NDArray[np.uint8]
    px_per_unit: tuple[float, float]
    dpi: float | None
    texts: tuple[Text, ...] = ()
    hues: NDArray[np.uint8] | None = None
    magnifier: Magnifier | None = None
    markups: tuple[str, ...] = ()
    strokes: Strokes | None = None
    _known: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, work: Callable[..., Outcome], *given: Hashable) -> Outcome:
        """`work(*given, page)`, which is kept, since going over a whole sheet is slow."""
        if (key := (work, *given)) not in self._known:
            self._known[key] = work(*given, self)
        return self._known[key]

    def to_pixels(self, box: Box) -> Box:
        (x0, y0, x1, y1), (per_x, per_y) = box, self.px_per_unit
        return x0 * per_x, y0 * per_y, x1 * per_x, y1 * per_y
