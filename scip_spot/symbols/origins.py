"""Where a saved picture was cut from, so that on that drawing it can be the boxed example again.

A boxed example learns from the matches on its own page, and a picture has none to learn from.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from scip_spot.drawings.content import content_of
from scip_spot.errors import DrawingError
from scip_spot.records import Example, Origin, Source


def origin_of(example: Example) -> Origin | None:
    """Only a box on a file has one, and not a legend's picture, which learns nothing on its page."""
    if example.origin or example.box is None or not example.to_scale or isinstance(example.source, np.ndarray):
        return example.origin
    file = os.fspath(example.source)
    place = example.page, example.box, example.size_mm, example.erased
    return Origin(content_of(file).digest, os.path.getsize(file), *place)


def at_origins(examples: Iterable[Example], drawings: Sequence[Source]) -> list[Example]:
    """The examples, each moved to its origin if that is one of the drawings."""

    @cache
    def drawing_with(digest: str, size: int) -> str | None:
        for file in (os.fspath(drawing) for drawing in drawings if not isinstance(drawing, np.ndarray)):
            with suppress(OSError, DrawingError):  # The search reports it.
                if os.path.getsize(file) == size and content_of(file).digest == digest:
                    return file
        return None

    def moved(example: Example) -> Example:
        if (origin := example.origin) and (file := drawing_with(origin.sha256, origin.bytes)):
            size_mm = example.size_mm or origin.size_mm
            return replace(
                example, source=file, page=origin.page, box=origin.box, size_mm=size_mm, erased=origin.erased
            )
        return example

    return list(map(moved, examples))
