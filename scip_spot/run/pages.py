"""Reading a run's pages, one at a time."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scip_spot.drawings.drawing import RENDER_DPI, Drawing
from scip_spot.drawings.formats import format_of
from scip_spot.drawings.handover import take_page
from scip_spot.drawings.inputs import Input
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError
from scip_spot.spotting.describe.described import Stored
from scip_spot.store import Store

Reading = tuple[Page, Stored | None]
A0_PIXELS = 140_000_000


class Place(NamedTuple):
    """A page of a drawing."""

    holder: Input
    number: int


class Pages:
    """Reads pages from a store, or from their drawings, of which the latest stays open until `close`."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._open: dict[str, Drawing] = {}
        self.kept: dict[Place, Reading] = {}  # read already; each is given once

    def read(self, place: Place) -> Reading:
        """The page, named as in results whatever path it is read by, and any stored words."""
        holder, number = place
        if place in self.kept:
            return self.kept.pop(place)
        left = take_page(holder.source, holder.skip_layers, number)  # Even if a store has it, which frees it.
        if self._store is not None:
            page, stored = self._store.read(str(holder.source), number, holder.password)
            return replace(page, file=holder.file), stored
        if left:
            return replace(left, file=holder.file), None
        if holder.file not in self._open:
            self.close()
            self._open[holder.file] = holder.open()
        return replace(self._open[holder.file].read(number), file=holder.file), None

    def most_pixels(self, places: Sequence[Place]) -> float:
        """The size of the largest page. A store's are taken to be A0, so that no drawing need be opened."""
        if self._store is not None:
            return A0_PIXELS
        most = 0.0
        for holder, group in groupby(places, key=lambda place: place.holder):
            # A page that cannot be read is reported when its turn comes.
            with suppress(DrawingError), holder.open() as drawing:
                is_rendered = not isinstance(holder.source, np.ndarray) and format_of(holder.file) in ("PDF", "SVG")
                zoom = RENDER_DPI / 72 if is_rendered else 1
                for place in group:
                    most = max(most, math.prod(drawing.page_size(place.number)) * zoom**2)
        return most

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
