"""What one search leaves for the next: a few described pages, and its results for as long as the examples stay."""

import hashlib
import pickle
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from scip_spot.drawings.inputs import Input
from scip_spot.drawings.page import Page
from scip_spot.records import Example, PageResult
from scip_spot.run.pages import Place
from scip_spot.run.parallel.jobs import free_bytes
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.spotter import Spotter

MOST_PAGES = 4
MOST_BYTES = 1_000_000_000
SHARE_OF_FREE = 0.25
BYTES_A_PIXEL = 10  # of a page that is described in several separations


class Prepared(NamedTuple):
    """The symbols of the examples that the `key` stands for, with the `results` of the pages searched for them."""

    key: object
    spotter: Spotter
    symbols: Sequence[Symbol]
    results: dict[Place, PageResult]


def key_of(examples: Sequence[Example], holders: Sequence[Input]) -> object:
    """Equal only for equal examples on unchanged drawings. An array is part of its example."""
    files = [holder for holder in holders if not isinstance(holder.source, np.ndarray)]
    return hashlib.sha256(pickle.dumps(examples)).digest(), files


class Memory:
    """For searches with one pipeline, store and settings. A drawing that has changed must come as another `Input`."""

    def __init__(self, most_pages: int = MOST_PAGES) -> None:
        self.prepared: Prepared | None = None
        self.pages: dict[Place, Described] = {}
        self._most_pages, self._most_bytes = most_pages, 0.0
        self._wanted: list[Place] = []

    def want(self, places: Iterable[Place]) -> None:
        """Hold the first of these pages when they are read, and then those held already, as far as there is room."""
        if self._most_pages:
            self._wanted = list(dict.fromkeys([*places, *self.pages]))[: self._most_pages]
            free = free_bytes() + sum(each.weight for each in self.pages.values())
            self._most_bytes = min(MOST_BYTES, SHARE_OF_FREE * free)
            self.trim()

    def described(self, place: Place, page: Page, describe: Callable[[bool], Described]) -> Described:
        """The page as it is held, or else what `describe` gives. That is told whether to keep every separation."""
        if held := self.pages.get(place):
            return held
        self.trim()
        if place not in self._wanted:
            return describe(False)
        self.pages[place] = describe(BYTES_A_PIXEL * page.ink.size <= self._most_bytes)
        return self.pages[place]

    def trim(self) -> None:
        """Let go of the pages that do not fit. They grow as they are searched."""
        room, pages, self.pages = self._most_bytes, self.pages, {}
        for place in self._wanted:
            if place in pages and (weight := pages[place].weight) <= room:
                self.pages[place], room = pages[place], room - weight
