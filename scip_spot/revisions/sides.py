"""The two sides of a comparison: opened, sketched and paired."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scip_spot.drawings.inputs import Input, Opener, list_sources, unreadable
from scip_spot.drawings.memory import within_memory
from scip_spot.errors import DrawingError, UsageError
from scip_spot.progress import Progress
from scip_spot.records import Result, Source
from scip_spot.revisions.pairing import Pairing, pair_sheets
from scip_spot.revisions.records import SheetName
from scip_spot.revisions.sketches import Sketch, make_sketch


@dataclass
class Revision:
    """One side's drawings, those that open by name, their sheets in order, and why some of those cannot be read."""

    sources: list[Source]
    holders: dict[str, Input]
    sheets: list[SheetName]
    failures: dict[SheetName, str]


def open_revisions(
    old: Sequence[Source], new: Sequence[Source], opener: Opener, notice: Callable[[str], None]
) -> tuple[Revision, Revision]:
    if not (old and new):
        raise UsageError("a revision has no drawing; give a file, a folder or an array for both")
    return _open(list_sources(old, notice), opener), _open(list_sources(new, notice), opener)


def own_part(result: Result, revision: Revision, sources: Mapping[str, Source]) -> Result:
    """The revision's pages of a result, under the revision's names. `sources` says what the result's names mean."""
    names = {identity(holder.source): file for file, holder in revision.holders.items()}

    def own(file: str) -> str | None:
        return file if not sources and file in revision.holders else names.get(identity(sources.get(file, file)))

    pages = [replace(page, file=file) for page in result.pages if (file := own(page.file))]
    zones = [zone for zone in result.zones if zone.file is None]
    zones += [replace(zone, file=file) for zone in result.zones if zone.file and (file := own(os.fspath(zone.file)))]
    return replace(result, pages=tuple(pages), zones=tuple(zones))


def _open(sources: Sequence[tuple[Source, str]], opener: Opener) -> Revision:
    inputs, unopened = opener.probe_batch(sources)
    if not inputs:
        raise unreadable(unopened)
    holders = {holder.file: holder for holder in inputs}
    counts = {name: holders[name].page_count if name in holders else 1 for _, name in sources}
    sheets = [SheetName(name, number) for name, count in counts.items() for number in range(1, count + 1)]
    failures = {SheetName(page.file, 1): page.reason or "" for page in unopened}
    return Revision([source for source, _ in sources], holders, sheets, failures)


def pair_revisions(old: Revision, new: Revision, progress: Callable[[Progress], None]) -> Pairing:
    before, after = _sketch(old, progress), _sketch(new, progress)
    places = {sketch: place for place, sketch in enumerate(after)}
    return pair_sheets(before, after, lambda sketch: progress(Progress("Pairing sheets", places[sketch], len(after))))


def _sketch(revision: Revision, progress: Callable[[Progress], None]) -> list[Sketch]:
    sketches: list[Sketch] = []
    for file, holder in revision.holders.items():
        with holder.open() as drawing:
            for name in (SheetName(file, number) for number in range(1, holder.page_count + 1)):
                progress(Progress(f"Reading {Path(file).name} page {name.page}", len(sketches), len(revision.sheets)))
                try:
                    with within_memory(*name):
                        sketches.append(make_sketch(drawing, name))
                except DrawingError as error:
                    revision.failures[name] = str(error)
    if not sketches:
        raise DrawingError(". ".join(dict.fromkeys(revision.failures.values())))
    return sketches


def identity(source: Source) -> object:
    """Equal for two names of one file."""
    if isinstance(source, np.ndarray):
        return id(source)
    with suppress(OSError):
        if (status := os.stat(source)).st_ino:
            return status.st_dev, status.st_ino
    return os.path.realpath(source)
