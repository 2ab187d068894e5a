"""Pictures of drawings, for people to look at."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.drawing import Drawing, LockedError
from scip_spot.drawings.formats import format_of
from scip_spot.drawings.image import RasterDrawing
from scip_spot.drawings.image_painter import ImagePainter
from scip_spot.drawings.inputs import check_box
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.painter import Painter
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import UsageError
from scip_spot.records import Box, Point

MAX_SIDE_PX = 4096
MIN_SCALE, MAX_SCALE = 2.0**-20, 2.0**10
HELD_BYTES = 600_000_000
HELD_PAGES = 64

Version = tuple[str, tuple[int, int] | None]  # a file, with its time and size


class Pictures:
    """Draws any part of a page in colour, as (height, width, 3) uint8 RGB, in the coordinates of the search.

    The pages used last are held ready, within a bound on memory, until `close`. No file is kept open, since Windows
    would then let nobody replace it. Each of `passwords` is tried on a PDF that needs one. What lies off the page is
    white. Like PyMuPDF, it must be used by one thread at a time.
    """

    def __init__(self, passwords: Iterable[str] = ()) -> None:
        self._passwords = list(passwords)
        self._held: dict[tuple[Version, int], tuple[Painter, ExitStack]] = {}
        self._contents: dict[Version, bytes] = {}  # of each PDF that has a page held

    def crop(self, file: str | os.PathLike[str], page: int, box: Box, scale: float) -> NDArray[np.uint8]:
        """The box at `scale` pixels a page unit. Boxes that meet at whole pixels join without a seam."""
        check_box(box, "the picture")
        _check_scale(scale)
        width, height = (box[2] - box[0]) * scale, (box[3] - box[1]) * scale
        _check_side(max(width, height, 1) - 1e-6)
        size = max(1, math.ceil(width - 1e-6)), max(1, math.ceil(height - 1e-6))
        return self._paint(file, page, np.array([[1 / scale, 0, box[0]], [0, 1 / scale, box[1]]]), size)

    def upright(
        self, file: str | os.PathLike[str], page: int, polygon: Sequence[Point], side_px: int, margin: float = 0.15
    ) -> NDArray[np.uint8]:
        """A square picture of a match, turned and mirrored back to lie as its example does, in true proportions.

        `polygon` is where the example's top left, top right, bottom right and bottom left corners lie. The `margin`
        on each side is a share of its longer side.
        """
        _check_side(side_px)
        corners = np.array(polygon, float)
        if corners.shape != (4, 2) or not np.isfinite(corners).all():
            raise UsageError(f"{polygon} is not the outline of a match; give its four corners")
        sides = np.column_stack([corners[1] - corners[0], corners[3] - corners[0]])
        if not np.linalg.det(sides):
            raise UsageError(f"{polygon} has no area; give the four corners of a match")
        lengths = np.linalg.norm(sides.T * self._painter(file, page).stretch, axis=1)
        step = lengths.max() * (1 + 2 * margin) / side_px
        _check_scale(1 / step)
        axes = sides / lengths * step
        origin = corners.mean(axis=0) - axes @ [side_px / 2, side_px / 2]
        return self._paint(file, page, np.column_stack([axes, origin]), (side_px, side_px))

    def close(self) -> None:
        """Release every page."""
        while self._held:
            self._held.popitem()[1][1].close()
        self._contents.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _paint(
        self, file: str | os.PathLike[str], page: int, to_page: NDArray[np.float64], size: tuple[int, int]
    ) -> NDArray[np.uint8]:
        with within_memory(os.fspath(file), page):
            return self._painter(file, page).paint(to_page, size)

    def _painter(self, file: str | os.PathLike[str], page: int) -> Painter:
        file = os.fspath(file)
        status = os.stat(file) if os.path.exists(file) else None  # Opening says what is wrong.
        version = file, status and (status.st_mtime_ns, status.st_size)
        key = version, page
        self._held[key] = self._held.pop(key) if key in self._held else self._open(file, page, version)
        while len(self._held) > HELD_PAGES or (len(self._held) > 1 and self._weight() > HELD_BYTES):
            self._held.pop(next(iter(self._held)))[1].close()
            self._contents = {own: self._contents[own] for own, _ in self._held if own in self._contents}
        return self._held[key][0]

    def _weight(self) -> int:
        """The last PDF read is free, or one that is large would leave room for no second page."""
        contents = list(self._contents.values())[:-1]
        return sum(painter.weight for painter, _ in self._held.values()) + sum(map(len, contents))

    def _open(self, file: str, page: int, version: Version) -> tuple[Painter, ExitStack]:
        with ExitStack() as stack, within_memory(file, page):
            drawing = stack.enter_context(self._unlock(file, version))
            if isinstance(drawing, RasterDrawing):
                return ImagePainter(drawing, page), stack.pop_all()
            from scip_spot.drawings.pdf import PdfDrawing
            from scip_spot.drawings.pdf_painter import PdfPainter

            assert isinstance(drawing, PdfDrawing)
            return PdfPainter(drawing, page), stack.pop_all()

    def _unlock(self, file: str, version: Version) -> Drawing:
        if format_of(file) != "PDF":
            return open_drawing(file)
        from scip_spot.drawings.pdf import PdfDrawing, open_pdf

        content = self._contents[version] = self._contents.get(version) or Path(file).read_bytes()
        *others, last = self._passwords or [""]
        for password in others:
            with suppress(LockedError):
                return PdfDrawing(file, open_pdf(file, password, content))
        return PdfDrawing(file, open_pdf(file, last, content))


def _check_scale(scale: float) -> None:
    if not MIN_SCALE <= scale <= MAX_SCALE:
        raise UsageError(f"a picture cannot have {scale:g} pixels a unit; choose from {MIN_SCALE:g} to {MAX_SCALE:g}")


def _check_side(side_px: float) -> None:
    if not 0 < side_px <= MAX_SIDE_PX:
        raise UsageError(f"a picture cannot be {side_px:.0f} pixels across; choose from 1 to {MAX_SIDE_PX}")
