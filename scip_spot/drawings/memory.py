"""Running out of memory on one page is that page's failure, not the run's."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from scip_spot.errors import DrawingError


@contextmanager
def within_memory(file: str, number: int) -> Iterator[None]:
    """Report a failed allocation in one line that names the page."""
    try:
        yield
    except (MemoryError, cv2.error) as error:
        if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem and "bad_alloc" not in str(error):
            raise
        raise DrawingError(
            f"{file}: page {number} needs more memory than is free; close other programs, or split the page"
        ) from None
