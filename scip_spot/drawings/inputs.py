"""The drawings of a run: listed, opened and checked."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scip_spot.drawings.drawing import Drawing, LockedError
from scip_spot.drawings.files import list_drawings
from scip_spot.drawings.formats import DRAWING_SUFFIXES
from scip_spot.drawings.handover import take_page
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError, UsageError
from scip_spot.paths import identity
from scip_spot.records import Box, PageResult, Source


@dataclass(frozen=True, eq=False)
class Input:
    """A file or array that is known to open. `file` is its name in results, and a `protected` one needs a password."""

    source: Source
    file: str
    page_count: int
    password: str | None = field(repr=False)
    skip_layers: tuple[str, ...] = ()
    protected: bool = False
    summary_pages: tuple[int, ...] = ()

    @property
    def sheets(self) -> list[int]:
        """The numbers of the pages that are drawings."""
        return [number for number in range(1, self.page_count + 1) if number not in self.summary_pages]

    def unchosen(self, chosen: Iterable[int]) -> list[int]:
        return sorted(set(self.sheets).difference(chosen))

    def open(self) -> Drawing:
        drawing = open_drawing(self.source, self.password, self.file)
        if self.skip_layers:
            drawing.skip_layers(self.skip_layers)
        return drawing

    def read(self, number: int) -> Page:
        if page := take_page(self.source, self.skip_layers, number):
            return replace(page, file=self.file)
        with self.open() as drawing, within_memory(self.file, number):
            return drawing.read(number)


class Opener:
    """Opens a run's files. A set often shares a password, so each one known is tried before another is asked for."""

    def __init__(
        self,
        password: str | Sequence[str] | None,
        ask: Callable[[str], str] | None = None,
        skip_layers: Iterable[str] = (),
    ) -> None:
        # Trying none first shows whether a file needs one.
        self._passwords: list[str | None] = [None, *([password] if isinstance(password, str) else password or ())]
        self._ask = ask
        self._skip_layers = (skip_layers,) if isinstance(skip_layers, str) else tuple(skip_layers)

    @property
    def passwords(self) -> tuple[str, ...]:
        """Those given or answered so far."""
        return tuple(filter(None, self._passwords))

    def stop_asking(self) -> None:
        self._ask = None

    def probe(self, source: Source, name: str) -> Input:
        """Open a file, or an array that is then called `name`, to learn that it can be."""
        for password in self._passwords:
            try:
                return self._probe(source, name, password)
            except LockedError as error:
                refusal = error
        if answer := self._new_password(f"Password for {source}"):
            return self._probe(source, name, answer)
        raise refusal

    def probe_batch(self, sources: Iterable[tuple[Source, str]]) -> tuple[list[Input], list[PageResult]]:
        """The sources that open, and why each of the others does not."""
        inputs, unopened = [], []
        for source, name in sources:
            try:
                inputs.append(self.probe(source, name))
            except DrawingError as error:
                unopened.append(PageResult(name, 1, searched=False, reason=str(error)))
        return inputs, unopened

    def for_marking(self, holder: Input) -> Input:
        """The input with its owner password, where it has restrictions and that can be had."""
        with holder.open() as drawing:
            if not drawing.is_restricted():
                return holder
            forbids_marks = drawing.forbids_marks()
        from scip_spot.drawings.pdf import is_owner_password

        if forbids_marks and not any(is_owner_password(holder.file, password) for password in self._passwords):
            self._new_password(f"Owner password for {holder.file}, which forbids annotations")
        owners = (password for password in self._passwords if is_owner_password(holder.file, password))
        return replace(holder, password=next(owners, holder.password))

    def check_layers(self, inputs: Iterable[Input]) -> None:
        """Each layer to leave out must be in at least one file, or a misspelling would change nothing unnoticed."""
        layers: set[str] = set()
        for holder in dict.fromkeys(inputs) if self._skip_layers else ():
            with holder.open() as drawing:
                layers.update(drawing.layers())
        if missing := [name for name in self._skip_layers if name not in layers]:
            choice = f"choose from: {', '.join(map(repr, sorted(layers)))}" if layers else "no drawing has layers"
            raise UsageError(f"there is no layer {' or '.join(map(repr, missing))}; {choice}")

    def _new_password(self, question: str) -> str | None:
        answer = self._ask(question) if self._ask else None
        if answer:
            self._passwords.append(answer)
        return answer

    def _probe(self, source: Source, name: str, password: str | None) -> Input:
        with open_drawing(source, password, name) as drawing:
            summaries = drawing.summary_pages()
            return Input(
                source, drawing.file, drawing.page_count, password, self._skip_layers, bool(password), summaries
            )


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One source or several, as a list."""
    return [sources] if isinstance(sources, str | os.PathLike | np.ndarray) else list(sources)


def list_sources(
    given: Sequence[Source], notice: Callable[[str], None], suffixes: frozenset[str] = DRAWING_SUFFIXES
) -> list[tuple[Source, str]]:
    """Files, then arrays, each with its name in results. A folder stands for its files."""
    files, skipped = list_drawings([source for source in given if not isinstance(source, np.ndarray)], suffixes)
    arrays = [source for source in given if isinstance(source, np.ndarray)]
    for file in skipped:
        notice(f"Skipped {file}: it is an annotated output of scip-spot")
    return [*((file, file) for file in files), *((array, f"array-{k}") for k, array in enumerate(arrays, 1))]


def choose_pages(pages: Iterable[int] | None, drawings: Sequence[Input]) -> dict[Input, list[int]]:
    """The pages to search in each drawing. Each page asked for must be in at least one of them."""
    last = max(drawing.page_count for drawing in drawings)
    chosen = set()
    for number in range(1, last + 1) if pages is None else pages:
        if not 1 <= number <= last:
            raise UsageError(f"no drawing has a page {number}; choose pages from 1 to {last}")
        chosen.add(number)
    own = {drawing: sorted(chosen.intersection(drawing.sheets)) for drawing in drawings}
    if not any(own.values()):
        raise UsageError("there is no page to search; choose at least one that holds a drawing")
    return own


def check_box(box: Box, whose: str) -> None:
    """Refuse a box that has no area."""
    if not (len(box) == 4 and all(-math.inf < box[k] < box[k + 2] < math.inf for k in (0, 1))):
        raise UsageError(f"{whose}: {box} is not a box; give x0,y0,x1,y1 with x0 < x1 and y0 < y1")


def is_same(known: Source, other: Source) -> bool:
    """Whether they are one array, or one file by any names."""
    if isinstance(known, np.ndarray) or isinstance(other, np.ndarray):
        return known is other
    return identity(known) == identity(other)


def unreadable(pages: Iterable[PageResult]) -> DrawingError:
    return DrawingError(". ".join(dict.fromkeys(page.reason for page in pages if page.reason)))
