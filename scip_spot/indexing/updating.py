"""Creating a store, or bringing it up to date."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from scip_spot.drawings.drawing import RENDER_DPI
from scip_spot.drawings.image import ImageDrawing
from scip_spot.drawings.inputs import as_list, list_sources
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.host.registry import build_pipeline
from scip_spot.indexing import writing
from scip_spot.indexing.describing import Describer, Recipe, read_page
from scip_spot.indexing.survey import survey
from scip_spot.progress import Progress, ignore
from scip_spot.reports.protection import unencrypted
from scip_spot.run.compiling import compiling
from scip_spot.run.parallel.jobs import count_jobs, share_jobs
from scip_spot.run.parallel.workers import run_tasks
from scip_spot.settings import Settings, refuse_preset
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.spotter import Spotter
from scip_spot.store.database import FILE_NAME
from scip_spot.store.edition import REVISION, Edition, spell_out
from scip_spot.store.entries import Entry


@dataclass(frozen=True)
class Update:
    """What `index` did: the drawings by what became of them, the pages it described, and a reason for each failure."""

    added: tuple[str, ...]
    changed: tuple[str, ...]
    moved: tuple[str, ...]
    removed: tuple[str, ...]
    unchanged: int
    described: int
    failures: tuple[str, ...]
    missing: tuple[str, ...] = ()


def index(
    drawings: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    store: str | os.PathLike[str],
    *,
    train: bool = False,
    keep_protected: bool = False,
    prune: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    password: str | None = None,
    settings: Settings | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Update:
    """Add files or folders to the store in the folder `store`, and bring the drawings already there up to date.

    `train` learns the vocabulary from the drawings. `keep_protected` stores readable copies of PDFs that need a
    password; without it any such copies are erased. A drawing whose file is not there is kept as `missing`,
    unless asked to `prune`. The other arguments are as for `find`.

    A file or page that cannot be read is in the result's `failures`, and the rest are finished.
    """
    settings, given, folder = settings or Settings(), as_list(drawings), Path(store)
    refuse_preset(settings)
    if not (given or (folder / FILE_NAME).exists()) or not all(
        isinstance(source, str | os.PathLike) for source in given
    ):
        raise UsageError("there is no drawing to index; give files or folders, since a store cannot refer to an array")
    jobs = count_jobs(jobs)
    pipeline = build_pipeline(settings)
    if train and not pipeline.learns:
        raise UsageError(f"the index {pipeline.index.name!r} has no vocabulary to learn; leave out --train")
    files = [file for _, file in list_sources(given, notice)]

    before, known = writing.open_or_create(folder)
    found = survey(files, known, password, prune)
    if not (found.entries or known):
        raise DrawingError(". ".join(found.failures) or f"{folder}: the store holds no drawing; give some")
    kept = [entry for entry in found.entries if keep_protected or not entry.protected]
    with compiling(notice):
        if train:
            progress(Progress("Learning the vocabulary", 0, sum(entry.page_count for entry in kept)))
            edition = Edition(REVISION, spell_out(pipeline), True, _train(pipeline, kept, password))
        elif before and before.trained and before.suits(pipeline):
            edition = replace(before, revision=REVISION)
        else:
            edition = Edition(REVISION, spell_out(pipeline), False, vocabulary.load(pipeline))
    if before and before.key != edition.key:
        lost = "; give --train to learn the vocabulary again" if before.trained and not edition.trained else ""
        cause = "settings or vocabulary have changed" if before.revision == REVISION else "pages are of another version"
        notice(f"The store's {cause}, so every page is described again{lost}")
    for entry in found.entries:
        if entry.protected and not keep_protected:
            notice(f"Kept no copy of {entry.name}, which has a password; --keep-protected stores a readable one")
        elif entry.protected:
            notice(unencrypted([str(folder)], [entry.name]))

    tasks = writing.update(folder, edition, found, keep_protected)
    failures, described = found.failures, 0
    if tasks:
        if scheduler is None:
            with compiling(notice):
                _load_kernels(pipeline, settings, edition.model)
        processes, threads = share_jobs(jobs, len(tasks), lambda: _most_pixels(tasks, password))
        secret = password if any(entry.protected for entry, _ in tasks) else None
        recipe = Recipe(settings, edition.model, 1 if scheduler else threads, secret)
        with closing(run_tasks(Describer, recipe, tasks, processes, scheduler, secret is not None)) as outcomes:
            for done, (entry, number) in enumerate(tasks):
                progress(Progress(f"Indexing {Path(entry.path).name} page {number}", done, len(tasks)))
                outcome = next(outcomes)
                if isinstance(outcome, str):
                    failures.append(outcome)
                else:
                    writing.add_page(folder, edition, entry, number, outcome)
                    described += 1
    progress(Progress("Finishing", len(tasks), len(tasks)))
    return Update(
        added=tuple(found.added),
        changed=tuple(found.changed),
        moved=tuple(found.moved),
        removed=tuple(found.removed),
        unchanged=len(found.entries) - len(found.added) - len(found.changed) - len(found.moved),
        described=described,
        failures=tuple(dict.fromkeys(failures)),
        missing=tuple(found.missing),
    )


def _load_kernels(pipeline: Pipeline, settings: Settings, model: Model) -> None:
    """Describe a scrap of ink. Any kernels are then compiled once, and here, where the user can be told."""

    ink = np.pad(np.full((16, 16), 255, np.uint8), 24)
    Spotter(pipeline, settings, 1, model).describe(Page("", 1, ink, (1, 1), None))


def _most_pixels(tasks: Sequence[tuple[Entry, int]], password: str | None) -> float:
    most = 0.0
    for entry, pages in groupby(tasks, itemgetter(0)):
        with suppress(DrawingError), open_drawing(entry.path, password) as drawing:
            zoom = 1 if isinstance(drawing, ImageDrawing) else RENDER_DPI / 72
            most = max(most, *(math.prod(drawing.page_size(number)) * zoom**2 for _, number in pages))
    return most


def _train(pipeline: Pipeline, entries: Sequence[Entry], password: str | None) -> Model:
    # In order of content, so that the same drawings give the same sample under any names.
    distinct = sorted({entry.content.digest: entry for entry in entries}.items())
    places = [(entry, number) for _, entry in distinct for number in range(1, entry.page_count + 1)]
    count = min(len(places), vocabulary.TRAINING_PAGES)

    def sample() -> Iterator[Ink]:
        for k in range(count):
            with suppress(DrawingError):  # Describing the page reports it.
                yield read_page(*places[k * len(places) // count], password).ink

    return vocabulary.train(pipeline, sample(), count)
