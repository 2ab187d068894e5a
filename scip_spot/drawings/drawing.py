"""What every kind of drawing offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Self

from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError, UsageError
from scip_spot.records import Text

RENDER_DPI = 300
# A0 at 600 dpi is 558 million pixels, and 36 x 48 inches is 622 million.
MAX_PIXELS = 700_000_000


class LockedError(DrawingError):
    """A PDF's password is missing or wrong."""


class Drawing(ABC):
    """An open file or array. Pages count from 1. Use it as a context manager."""

    file: str
    page_count: int

    @abstractmethod
    def page_size(self, number: int) -> tuple[float, float]:
        """Width and height as displayed: points for a PDF or SVG, pixels for an image."""

    @abstractmethod
    def read(self, number: int, dpi: float = RENDER_DPI) -> Page:
        """The page as ink. A PDF or SVG is rendered at `dpi`; an image keeps its own pixels."""

    @abstractmethod
    def close(self) -> None:
        """Release the file."""

    def texts(self, number: int) -> tuple[Text, ...]:
        """The page's text, as `read` gives it with the ink. An image has none."""
        self._check_number(number)
        return ()

    def layers(self) -> tuple[str, ...]:
        """The names of the layers. Only a PDF has any."""
        return ()

    def skip_layers(self, names: Collection[str]) -> None:  # noqa: B027
        """Leave these layers out of every page read from now on. The file is not changed."""

    def forbids_marks(self) -> bool:
        """Whether only the owner password would allow annotations."""
        return False

    def is_restricted(self) -> bool:
        """Whether the owner password could allow more."""
        return False

    def summary_pages(self) -> tuple[int, ...]:
        """The pages of counts that we added. They read as blank paper."""
        return ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_number(self, number: int) -> None:
        if not 1 <= number <= self.page_count:
            raise UsageError(f"{self.file}: there is no page {number}; choose a page from 1 to {self.page_count}")

    def _check_pixels(self, number: int, width_px: int, height_px: int) -> None:
        if width_px * height_px > MAX_PIXELS:
            raise DrawingError(
                f"{self.file}: page {number} is {width_px} x {height_px} pixels, over the limit of "
                f"{MAX_PIXELS // 10**6} million; split the page or save it smaller"
            )


def damaged(file: str, cause: object) -> DrawingError:
    """The error for a file that cannot be decoded."""
    detail = " ".join(str(cause).split())
    return DrawingError(f"{file}: the file is damaged or cut short ({detail}); download or export it again")
