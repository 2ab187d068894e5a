"""Searching a run's pages: the examples' own in this process, and the rest wherever there are workers."""

import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scip_spot.api.inputs import Input
from scip_spot.api.pages import Pages, Place
from scip_spot.api.parallel.jobs import share_jobs
from scip_spot.api.parallel.workers import run_tasks
from scip_spot.api.progress import Progress
from scip_spot.api.scope import LEGEND
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError
from scip_spot.host.protocols import Pipeline
from scip_spot.host.registry import build_pipeline
from scip_spot.legends.copies import find_copies
from scip_spot.records import Example, PageResult, Result, Zone
from scip_spot.settings import Settings
from scip_spot.spotting.levels import Level
from scip_spot.spotting.spotter import Spotter, learns
from scip_spot.spotting.stages import Stages
from scip_spot.spotting.symbols import Symbol
from scip_spot.takeoff.tags import tag_page
from scip_spot.takeoff.zones import corners, zone_page

if TYPE_CHECKING:
    from scip_spot.store import Store

Explain = Callable[[Page, Iterable[Stages]], None]
Reading = tuple[Page, Mapping[int, Level] | None]
Read = Callable[[Place], Reading]


@dataclass(frozen=True)
class Recipe:
    """All that another process needs to search pages."""

    settings: Settings
    symbols: Sequence[Symbol]
    store: "Store | None"
    threads: int


class Search:
    """One run. A page that holds examples is read once, and kept only until it has been searched."""

    def __init__(
        self, pipeline: Pipeline, settings: Settings, chosen: dict[Input, list[int]], store: "Store | None", jobs: int
    ) -> None:
        self._settings, self._store, self._jobs = settings, store, jobs
        self._spotter = Spotter(pipeline, settings, jobs, store.model if store else None)
        self._places = dict.fromkeys(Place(holder, number) for holder in chosen for number in chosen[holder])
        self._pages = Pages(store)
        self._kept: dict[Place, Reading] = {}
        self._symbols: Sequence[Symbol] = ()
        self._has_learnt = False

    def prepare(
        self,
        examples: Sequence[Example],
        holders: Sequence[Input],
        progress: Callable[[Progress], None],
        ready: dict[Place, Page] | None = None,
    ) -> None:
        """Make the symbols. Pages that are `ready` are taken out of it, and not read. A failure here ends the run."""
        progress(Progress("Preparing symbols", 0, len(self._places)))
        places = [Place(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
        read = {
            place: (ready.pop(place), None) if ready and place in ready else self._read_example(place)
            for place in dict.fromkeys(places)
        }
        self._kept = {place: reading for place, reading in read.items() if place in self._places}
        self._has_learnt = any(map(learns, examples))
        largest = max((page for page, _ in read.values()), key=lambda page: page.ink.size)
        with within_memory(largest.file, largest.number):
            pairs = [(example, read[place][0]) for example, place in zip(examples, places, strict=True)]
            self._symbols = self._spotter.prepare(pairs, {page: levels for page, levels in read.values() if levels})

    def run(
        self, progress: Callable[[Progress], None], scheduler: str | None = None, explain: Explain | None = None
    ) -> Generator[PageResult, None, None]:
        """Search every page. One that cannot be read gives its reason, and the rest go on."""
        done = count()

        def announce(place: Place) -> None:
            doing = f"Searching {Path(place.holder.file).name} page {place.number}"
            progress(Progress(doing, next(done), len(self._places)))

        others = [place for place in self._places if place not in self._kept]
        processes, threads = 1, 1
        if scheduler is None and explain is None:
            processes, threads = share_jobs(self._jobs, len(others), partial(self._pages.most_pixels, others))
        if scheduler is None and processes == 1:
            here, away = list(self._places), []
        elif scheduler is None and not (self._kept or self._has_learnt):
            # Any kernels are then compiled once, and here, where the user can be told.
            here, away = others[:1], others[1:]
        else:
            here, away = list(self._kept), others

        with closing(self._pages):
            for place in here:
                announce(place)
                yield _search(self._spotter, self._symbols, self._read, explain, place)
        recipe = Recipe(self._settings, self._symbols, self._store, threads)
        has_password = any(place.holder.password for place in away)
        tasks = away if scheduler is None else map(_for_anywhere, away)
        ready = partial(_search, self._spotter.with_jobs(threads), self._symbols, Pages(self._store).read, None)
        with closing(run_tasks(make_worker, recipe, tasks, processes, scheduler, has_password, ready)) as results:
            for place in away:
                announce(place)
                yield next(results)

    def conclude(self, pages: Sequence[PageResult]) -> Result:
        return self._spotter.conclude(self._symbols, pages)

    def _read_example(self, place: Place) -> Reading:
        if self._store is not None and place in self._places:
            return self._pages.read(place)
        return place.holder.read(place.number), None

    def _read(self, place: Place) -> Reading:
        return self._kept.pop(place, None) or self._pages.read(place)


def make_worker(recipe: Recipe) -> Callable[[Place], PageResult]:
    """Called in each worker process."""
    pipeline, store = build_pipeline(recipe.settings), recipe.store
    spotter = Spotter(pipeline, recipe.settings, recipe.threads, store.model if store else None)
    return partial(_search, spotter, recipe.symbols, Pages(store).read, None)


def _search(
    spotter: Spotter, symbols: Sequence[Symbol], read: Read, explain: Explain | None, place: Place
) -> PageResult:
    try:
        with within_memory(place.holder.file, place.number):
            page, levels = read(place)
            symbols, pictures = find_copies(page, symbols)
            if explain is None:
                result = spotter.search(page, symbols, levels)
            else:
                result, stages = spotter.explain(page, symbols)
                explain(page, stages)
            zones = (Zone(LEGEND, corners(box), excluded=True) for box in pictures)
            return zone_page(tag_page(result, page.texts), zones)
    except DrawingError as error:
        return PageResult(place.holder.file, place.number, searched=False, reason=str(error))


def _for_anywhere(place: Place) -> Place:
    """A cluster's workers do not share our current folder."""
    if isinstance(source := place.holder.source, np.ndarray):
        return place
    return Place(replace(place.holder, source=os.path.abspath(source)), place.number)
