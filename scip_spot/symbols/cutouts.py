"""An example cut out of its page, to stand by itself."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box, Example
from scip_spot.spotting.prepare.exemplars import Exemplar, make_exemplar


@dataclass(frozen=True, eq=False)
class Cutout:
    """`picture` is (height, width) uint8, dark on white, and at `dpi` it has the symbol's true size.

    It keeps some surroundings outside `box`, in pixels, since they show which lines only pass through.
    A whole file whose size is not given has no box, and a legend's picture is not `to_scale`.
    """

    picture: NDArray[np.uint8]
    box: Box | None
    dpi: float | None
    to_scale: bool = True

    @property
    def symbol(self) -> NDArray[np.uint8]:
        """The picture without the surroundings."""
        if self.box is None:
            return self.picture
        x0, y0, x1, y1 = map(round, self.box)
        return self.picture[y0:y1, x0:x1]

    def png(self) -> bytes:
        from PIL import Image

        buffer = io.BytesIO()
        Image.fromarray(self.picture).save(buffer, "PNG", dpi=self.dpi and (self.dpi, self.dpi))
        return buffer.getvalue()


def cut_out(example: Example, page: Page) -> Cutout:
    """The example as the search sees it, with what was rubbed out gone. A blank one is refused."""
    return cutout_of(example, make_exemplar(example, page, home=0))


def cutout_of(example: Example, exemplar: Exemplar) -> Cutout:
    x0, y0, x1, y1 = map(round, exemplar.box)
    box = (x0, y0, x1, y1) if example.box or exemplar.sized else None
    return Cutout(np.invert(exemplar.template.source), box, exemplar.dpi, example.to_scale or exemplar.sized)
