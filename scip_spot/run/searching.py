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
from scip_spot.run.pages import Pages, Place
from scip_spot.run.parallel.jobs import share_jobs
from scip_spot.run.parallel.workers import run_tasks
from scip_spot.settings import Settings
from scip_spot.spotting.explain.stages import Stages
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.spotter import Spotter, learns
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
    """One run. A page that holds examples is read once, and kept only until it has been searched."""

    def __init__(
        self,
        pipeline: Pipeline,
        settings: Settings,
        chosen: dict[Input, list[int]],
        store: Store | None,
        jobs: int,
        reads_ink: bool = False,
    ) -> None:
        self._settings, self._store, self._jobs, self._reads_ink = settings, store, jobs, reads_ink
        self._spotter = Spotter(pipeline, settings, jobs, store.model if store else None)
        self._places = dict.fromkeys(Place(holder, number) for holder in chosen for number in chosen[holder])
        self._pages = Pages(store)
        self.symbols: Sequence[Symbol] = ()
        self._has_searched = False

    def prepare(
        self, examples: Sequence[Example], holders: Sequence[Input], progress: Callable[[Progress], None]
    ) -> None:
        """Make the symbols. A failure here ends the run."""
        progress(Progress("Preparing symbols", 0, len(self._places)))
        places = [Place(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
        read = {
            place: self._pages.read(place) if place in self._places else (place.holder.read(place.number), None)
            for place in dict.fromkeys(places)
        }
        self._pages.kept = {place: reading for place, reading in read.items() if place in self._places}
        stored = dict(read.values())
        self._has_searched = any(map(learns, examples))
        largest = max((page for page, _ in read.values()), key=lambda page: page.ink.size)
        with within_memory(largest.file, largest.number):
            pairs = [(example, read[place][0]) for example, place in zip(examples, places, strict=True)]
            self.symbols = self._spotter.prepare(
                pairs, lambda page: self._spotter.described(page, stored[page]), legend_pictures
            )

    def run(
        self, progress: Callable[[Progress], None], scheduler: str | None = None, explain: Explain | None = None
    ) -> Generator[PageResult, None, None]:
        """Search every page. One that cannot be read gives its reason, and the rest go on."""
        here = list(self._pages.kept)
        away = [place for place in self._places if place not in self._pages.kept]
        processes, threads = 1, 1
        if scheduler is None and explain is None:
            processes, threads = share_jobs(self._jobs, len(away), partial(self._pages.most_pixels, away))
        if scheduler is None and processes == 1:
            here, away = list(self._places), []
        elif scheduler is None and not (here or self._has_searched):
            # Any kernels are then compiled once, and here, where the user can be told.
            here, away = away[:1], away[1:]
        recipe = Recipe(self._settings, self.symbols, self._store, threads, self._reads_ink)
        has_password = any(place.holder.password for place in away)
        tasks = away if scheduler is None else map(_for_anywhere, away)
        elsewhere = run_tasks(make_worker, recipe, tasks, processes, scheduler, has_password)
        with closing(self._pages), closing(elsewhere):
            for done, place in enumerate(here + away):
                progress(
                    Progress(f"Searching {Path(place.holder.file).name} page {place.number}", done, len(self._places))
                )
                if done < len(here):
                    yield search_page(self._spotter, self.symbols, self._pages, place, explain, self._reads_ink)
                else:
                    yield next(elsewhere)


def make_worker(recipe: Recipe) -> Callable[[Place], PageResult]:
    """Called in each worker process."""
    pipeline, store = build_pipeline(recipe.settings), recipe.store
    spotter = Spotter(pipeline, recipe.settings, recipe.threads, store.model if store else None)
    return partial(search_page, spotter, recipe.symbols, Pages(store), reads_ink=recipe.reads_ink)


def search_page(
    spotter: Spotter,
    symbols: Sequence[Symbol],
    pages: Pages,
    place: Place,
    explain: Explain | None = None,
    reads_ink: bool = False,
) -> PageResult:
    """Read one page, search it, tag its matches, and exclude a legend's pictures. `reads_ink` allows OCR."""
    try:
        with within_memory(place.holder.file, place.number):
            page, stored = pages.read(place)
            pictures = legend_pictures(page, symbols)
            result = spotter.search(spotter.described(page, stored), symbols, pictures, explain)
            zones = (Zone(LEGEND, corners(box), excluded=True) for box in pictures)
            result = zone_page(tag_page(result, page, reads_ink), zones)
            result = name_page(without_legends(result, page, symbols), page, reads_ink)
            return replace(result, markups=page.markups)
    except DrawingError as error:
        return PageResult(place.holder.file, place.number, searched=False, reason=str(error))


def _for_anywhere(place: Place) -> Place:
    """A cluster's workers do not share our current folder."""
    if isinstance(source := place.holder.source, np.ndarray):
        return place
    return Place(replace(place.holder, source=os.path.abspath(source)), place.number)
