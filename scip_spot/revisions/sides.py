"""The two sides of a comparison: opened, sketched and paired."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scip_spot import paths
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
    numbers = {name: holders[name].sheets if name in holders else [1] for _, name in sources}
    sheets = [SheetName(name, number) for name, own in numbers.items() for number in own]
    failures = {SheetName(page.file, 1): page.reason or "" for page in unopened}
    return Revision([source for source, _ in sources], holders, sheets, failures)


def pair_revisions(old: Revision, new: Revision, progress: Callable[[Progress], None]) -> Pairing:
    before, after = _sketch(old, progress), _sketch(new, progress)
    places = {sketch: place for place, sketch in enumerate(after)}
    return pair_sheets(before, after, lambda sketch: progress(Progress("Pairing sheets", places[sketch], len(after))))


def keep_pages(old: Revision, new: Revision, pairing: Pairing, pages: Collection[int]) -> Pairing:
    """Narrow all three to those new pages and their partners, and to the old pages of those numbers that have none.

    Sheets are paired first, or a chosen one might take another's partner.
    """
    partners = {each.old.name: each.new.name for each in pairing.overlays}
    partners |= {before.name: after.name for before, after in pairing.unaligned}
    old.sheets = [name for name in old.sheets if partners.get(name, name).page in pages]
    new.sheets = [name for name in new.sheets if name.page in pages]
    overlays = [each for each in pairing.overlays if each.new.name.page in pages]
    return replace(
        pairing, overlays=overlays, unaligned=[two for two in pairing.unaligned if two[1].name.page in pages]
    )


def _sketch(revision: Revision, progress: Callable[[Progress], None]) -> list[Sketch]:
    sketches: list[Sketch] = []
    for file, holder in revision.holders.items():
        with holder.open() as drawing:
            for name in (SheetName(file, number) for number in holder.sheets):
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
    return paths.identity(source)
