"""Searching a run's pages: the examples' own in this process, and the rest wherever there are workers."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from scip_spot.drawings.inputs import Input
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError
from scip_spot.host.protocols import Pipeline
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress
from scip_spot.records import LEGEND, Example, PageResult, Zone
from scip_spot.run.legend_matches import without_legends
from scip_spot.run.memory import Memory, Prepared, key_of
from scip_spot.run.pages import Pages, Place, Reading
from scip_spot.run.parallel.jobs import share_jobs
from scip_spot.run.parallel.workers import run_tasks
from scip_spot.settings import Settings
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.explain.stages import Stages
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.spotter import Spotter, learns
from scip_spot.spotting.threads import threads
from scip_spot.store.reading import Store
from scip_spot.symbols.legends.copies import legend_pictures
from scip_spot.takeoff.sheet_names import name_page
from scip_spot.takeoff.tags import tag_page
from scip_spot.takeoff.zones import corners, zone_page

Explain = Callable[[Page, Iterable[Stages]], None]


@dataclass(frozen=True)
class Recipe:
    """All that another process needs to search pages."""

    settings: Settings
    symbols: Sequence[Symbol]
    store: Store | None
    threads: int
    reads_ink: bool = False


class Search:
    """One run. A page that holds examples is read once, and kept only until it has been searched.

    With a `memory`, it builds on earlier runs, and searches the first of the `chosen` pages before any other.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        settings: Settings,
        chosen: dict[Input, list[int]],
        store: Store | None,
        jobs: int,
        reads_ink: bool = False,
        memory: Memory | None = None,
    ) -> None:
        self._settings, self._store, self._jobs, self._reads_ink = settings, store, jobs, reads_ink
        self._spotter = Spotter(pipeline, settings, jobs, store.model if store else None)
        self._places = dict.fromkeys(Place(holder, number) for holder in chosen for number in chosen[holder])
        self._pages, self._memory = Pages(store), memory or Memory(most_pages=0)
        self._first = list(self._places)[:1] if memory else []
        self._results: dict[Place, PageResult] = {}
        self.symbols: Sequence[Symbol] = ()
        self._has_searched = False

    def prepare(
        self, examples: Sequence[Example], holders: Sequence[Input], progress: Callable[[Progress], None]
    ) -> None:
        """Make the symbols, unless the memory has them. A failure here ends the run."""
        progress(Progress("Preparing symbols", 0, len(self._places)))
        places = [Place(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
        memory = self._memory
        key = (key_of(examples, holders), self._jobs, self._reads_ink) if self._first else None
        homes = [place for example, place in zip(examples, places, strict=True) if learns(example)]
        memory.want([*self._first, *homes, *self._places])
        self._has_searched = bool(homes)
        if memory.prepared is None or memory.prepared.key != key:
            memory.prepared = None  # Its room is needed.
            memory.prepared = Prepared(key, self._spotter, self._make_symbols(examples, places), {})
        _, self._spotter, self.symbols, self._results = memory.prepared

    def _make_symbols(self, examples: Sequence[Example], places: Sequence[Place]) -> Sequence[Symbol]:
        read = {place: self._read(place) for place in dict.fromkeys(places)}
        self._pages.kept = {place: reading for place, reading in read.items() if place in self._places}
        where = {page: place for place, (page, _) in read.items()}
        largest = max(where, key=lambda page: page.ink.size)
        with within_memory(largest.file, largest.number):
            pairs = [(example, read[place][0]) for example, place in zip(examples, places, strict=True)]
            return self._spotter.prepare(
                pairs, lambda page: self._described(where[page], read[where[page]]), legend_pictures
            )

    def _read(self, place: Place) -> Reading:
        if place not in self._pages.kept and (held := self._memory.pages.get(place)):
            return held.page, None
        return self._pages.read(place) if place in self._places else (place.holder.read(place.number), None)

    def _described(self, place: Place, reading: Reading | None = None) -> Described:
        page, stored = reading or self._read(place)
        return self._memory.described(place, page, partial(self._spotter.described, page, stored))

    def run(
        self, progress: Callable[[Progress], None], scheduler: str | None = None, explain: Explain | None = None
    ) -> Generator[PageResult, None, None]:
        """Search every page. One that cannot be read gives its reason, and the rest go on."""
        at_hand = dict.fromkeys([*self._first, *self._results, *self._pages.kept, *self._memory.pages])
        here = [place for place in at_hand if place in self._places]
        away = [place for place in self._places if place not in at_hand]
        processes, threads_each = 1, 1
        if scheduler is None and explain is None:
            processes, threads_each = share_jobs(self._jobs, len(away), partial(self._pages.most_pixels, away))
        if scheduler is None and processes == 1:
            here, away = list(self._places), []
        elif scheduler is None and not (here or self._has_searched):
            # Any kernels are then compiled once, and here, where the user can be told.
            here, away = away[:1], away[1:]
        recipe = Recipe(self._settings, self.symbols, self._store, threads_each, self._reads_ink)
        has_password = any(place.holder.password for place in away)
        tasks = away if scheduler is None else map(_for_anywhere, away)
        elsewhere = run_tasks(make_worker, recipe, tasks, processes, scheduler, has_password)
        with closing(self._pages), closing(elsewhere):
            for done, place in enumerate(here + away):
                progress(
                    Progress(f"Searching {Path(place.holder.file).name} page {place.number}", done, len(self._places))
                )
                if done >= len(here):
                    result = next(elsewhere)
                elif place in self._results:
                    result = self._results[place]
                else:
                    result = search_page(
                        self._spotter, self.symbols, self._described, place, self._jobs, explain, self._reads_ink
                    )
                    self._memory.trim()
                if result.searched:
                    self._results[place] = result
                yield result


def make_worker(recipe: Recipe) -> Callable[[Place], PageResult]:
    """Called in each worker process."""
    pipeline, store = build_pipeline(recipe.settings), recipe.store
    spotter = Spotter(pipeline, recipe.settings, recipe.threads, store.model if store else None)
    pages = Pages(store)

    def described(place: Place) -> Described:
        return spotter.described(*pages.read(place))

    return partial(search_page, spotter, recipe.symbols, described, jobs=recipe.threads, reads_ink=recipe.reads_ink)


def search_page(
    spotter: Spotter,
    symbols: Sequence[Symbol],
    read: Callable[[Place], Described],
    place: Place,
    jobs: int,
    explain: Explain | None = None,
    reads_ink: bool = False,
) -> PageResult:
    """Read one page, search it, tag its matches, and exclude a legend's pictures. `reads_ink` allows OCR."""
    try:
        with within_memory(place.holder.file, place.number):
            described = read(place)
            page = described.page
            pictures = legend_pictures(page, symbols)
            result = spotter.search(described, symbols, pictures, explain)
            del described  # Reading tags needs the room.
            zones = (Zone(LEGEND, corners(box), excluded=True) for box in pictures)
            result = zone_page(tag_page(result, page, reads_ink), zones)
            with threads(jobs):
                result = without_legends(result, page, symbols)
            return replace(name_page(result, page, reads_ink), markups=page.markups)
    except DrawingError as error:
        return PageResult(place.holder.file, place.number, searched=False, reason=str(error))


def _for_anywhere(place: Place) -> Place:
    """A cluster's workers do not share our current folder."""
    if isinstance(source := place.holder.source, np.ndarray):
        return place
    return Place(replace(place.holder, source=os.path.abspath(source)), place.number)
