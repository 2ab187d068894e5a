"""Handing a page from one step of a command to the next, so that it is rendered once."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.paths import identity
from scip_spot.records import Source

_left: ContextVar[dict[object, Page] | None] = ContextVar("pages left", default=None)


@contextmanager
def handing_over() -> Iterator[None]:
    """Only within this block is a page kept, and only until it is taken."""
    token = _left.set({})
    try:
        yield
    finally:
        _left.reset(token)


def leave_page(source: Source, skip_layers: tuple[str, ...], page: Page) -> None:
    """Leave a file's page, read without those layers, for a later step that is sure to want it."""
    if (left := _left.get()) is not None and not isinstance(source, np.ndarray):
        left[identity(source), skip_layers, page.number] = page


def take_page(source: Source, skip_layers: tuple[str, ...], number: int) -> Page | None:
    if not (left := _left.get()) or isinstance(source, np.ndarray):
        return None
    return left.pop((identity(source), skip_layers, number), None)
