"""The drawings and examples of a run: listed, checked and read."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scip_spot.drawings.files import list_drawings
from scip_spot.drawings.formats import DRAWING_SUFFIXES
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import Drawing, open_drawing
from scip_spot.errors import UsageError
from scip_spot.records import Example, Source


@dataclass(frozen=True, eq=False)
class Input:
    """A file or array that is known to open. `file` is its name in results."""

    source: Source
    file: str
    page_count: int
    password: str | None

    def open(self) -> Drawing:
        return open_drawing(self.source, self.password, self.file)

    def read(self, number: int) -> Page:
        with self.open() as drawing:
            return drawing.read(number)


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One source or several, as a list."""
    return [sources] if isinstance(sources, str | os.PathLike | np.ndarray) else list(sources)


def list_inputs(
    sources: Sequence[Source],
    password: str | None,
    notice: Callable[[str], None],
    suffixes: frozenset[str] = DRAWING_SUFFIXES,
) -> list[Input]:
    """Files, then arrays. Each is opened once now, so that a bad one stops the run before any search."""
    files, skipped = list_drawings([source for source in sources if not isinstance(source, np.ndarray)], suffixes)
    arrays = [source for source in sources if isinstance(source, np.ndarray)]
    inputs = [_probe(file, file, password) for file in files]
    inputs += [_probe(array, f"array-{number}", password) for number, array in enumerate(arrays, 1)]
    for file in skipped:
        notice(f"Skipped {file}: it is an annotated output of scip-spot")
    return inputs


def choose_pages(pages: Iterable[int] | None, drawings: Sequence[Input]) -> dict[Input, list[int]]:
    """The pages to search in each drawing. Each page asked for must be in at least one of them."""
    last = max(drawing.page_count for drawing in drawings)
    chosen = set()
    for number in range(1, last + 1) if pages is None else pages:
        if not 1 <= number <= last:
            raise UsageError(f"no drawing has a page {number}; choose pages from 1 to {last}")
        chosen.add(number)
    if not chosen:
        raise UsageError("there is no page to search; choose at least one")
    return {drawing: sorted(number for number in chosen if number <= drawing.page_count) for drawing in drawings}


def check_examples(examples: Sequence[Example], look_alikes: Sequence[Example]) -> None:
    """Refuse what is wrong with examples before any file is read."""
    if not examples:
        raise UsageError("there is no symbol to find; give at least one example")
    if not all(example.name.strip() for example in examples):
        raise UsageError("an example has an empty name; give every symbol a name")
    for example in (*examples, *look_alikes):
        name, box = example.name or "a look-alike", example.box
        if box is not None and not (len(box) == 4 and all(-math.inf < box[k] < box[k + 2] < math.inf for k in (0, 1))):
            raise UsageError(f"{name}: {box} is not a box; give x0,y0,x1,y1 with x0 < x1 and y0 < y1")
        if example.size_mm is not None and not 0 < example.size_mm < math.inf:
            raise UsageError(f"{name}: {example.size_mm} is not a size; give its longer side in millimetres, above 0")


class Pages:
    """Reads a run's pages. One that holds examples is read once, and kept only until it has been searched."""

    def __init__(self, chosen: dict[Input, list[int]], password: str | None) -> None:
        self._chosen = chosen
        self._password = password
        self._kept: dict[tuple[Input, int], Page] = {}

    def of_examples(self, examples: Sequence[Example]) -> list[tuple[Example, Page]]:
        """Each example with the page that it lies on."""
        inputs = list(self._chosen)
        read: dict[tuple[Input, int], Page] = {}
        pairs = []
        for number, example in enumerate(examples, 1):
            holder = next((known for known in inputs if _is_same(known.source, example.source)), None)
            if holder is None:
                holder = _probe(example.source, f"example-{number}", self._password)
                inputs.append(holder)
            if (holder, example.page) not in read:
                read[holder, example.page] = holder.read(example.page)
            pairs.append((example, read[holder, example.page]))
        self._kept = {key: page for key, page in read.items() if key[1] in self._chosen.get(key[0], ())}
        return pairs

    def to_search(self, before: Callable[[str, int], None]) -> Iterator[Page]:
        """The chosen pages in order. `before` hears the file and number of each before it is read."""
        for holder, numbers in self._chosen.items():
            with holder.open() as drawing:
                for number in numbers:
                    before(holder.file, number)
                    yield self._kept.pop((holder, number)) if (holder, number) in self._kept else drawing.read(number)


def _probe(source: Source, name: str, password: str | None) -> Input:
    with open_drawing(source, password, name) as drawing:
        return Input(source, drawing.file, drawing.page_count, password)


def _is_same(known: Source, other: Source) -> bool:
    if isinstance(known, np.ndarray) or isinstance(other, np.ndarray):
        return known is other
    return os.path.exists(other) and os.path.samefile(known, other)
