"""Reading a run's pages, one at a time."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

import numpy as np

from scip_spot.api.inputs import Input, Opener
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError
from scip_spot.records import Example, PageResult, Source

Prepared = TypeVar("Prepared")


def holders_of(examples: Sequence[Example], drawings: Sequence[Input], opener: Opener) -> list[Input]:
    """The file or array that each example lies in. One that is also a drawing is not opened again."""
    known, holders = list(drawings), []
    for number, example in enumerate(examples, 1):
        holder = next((other for other in known if _is_same(other.source, example.source)), None)
        if holder is None:
            holder = opener.probe(example.source, f"example-{number}")
            known.append(holder)
        holders.append(holder)
    return holders


class Pages:
    """Reads a run's pages. One that holds examples is read once, and kept only until it has been searched."""

    def __init__(self, chosen: dict[Input, list[int]]) -> None:
        self._chosen = chosen
        self._kept: dict[tuple[Input, int], Page] = {}

    def prepare(
        self,
        prepare: Callable[[list[tuple[Example, Page]]], Prepared],
        examples: Sequence[Example],
        holders: Sequence[Input],
    ) -> Prepared:
        """Call `prepare` on each example with the page that it lies on. A failure here ends the run."""
        places = [(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
        read = {(holder, number): holder.read(number) for holder, number in dict.fromkeys(places)}
        self._kept = {place: page for place, page in read.items() if place[1] in self._chosen.get(place[0], ())}
        largest = max(read.values(), key=lambda page: page.ink.size)
        with within_memory(largest.file, largest.number):
            return prepare([(example, read[place]) for example, place in zip(examples, places, strict=True)])

    def search(self, search: Callable[[Page], PageResult], before: Callable[[str, int], None]) -> Iterator[PageResult]:
        """Search the chosen pages in order. One that cannot be read gives its reason, and the rest go on.

        `before` hears the file and number of each before it is read.
        """
        for holder, numbers in self._chosen.items():
            with ExitStack() as stack:
                drawing = None
                for number in numbers:
                    before(holder.file, number)
                    place = holder, number
                    try:
                        drawing = drawing or stack.enter_context(holder.open())
                        with within_memory(holder.file, number):
                            # The page is given no name, so that two large ones are never in memory at once.
                            result = search(self._kept.pop(place) if place in self._kept else drawing.read(number))
                    except DrawingError as error:
                        result = PageResult(holder.file, number, searched=False, reason=str(error))
                    yield result


def _is_same(known: Source, other: Source) -> bool:
    if isinstance(known, np.ndarray) or isinstance(other, np.ndarray):
        return known is other
    return os.path.exists(other) and os.path.samefile(known, other)
