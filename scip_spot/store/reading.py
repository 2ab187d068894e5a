"""Reading a store. A page that it lacks, or that would now be read otherwise, is read from the drawing itself."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scip_spot.drawings.content import content_of
from scip_spot.drawings.drawing import LockedError
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.paths import identity, openable
from scip_spot.spotting.describe.described import Stored
from scip_spot.spotting.describe.levels import Words
from scip_spot.spotting.geometry.separations import Separation
from scip_spot.store.arrays import UNPACK_ERRORS, unpack_page
from scip_spot.store.database import StoreError, damaged, no_store, transaction
from scip_spot.store.edition import REVISION, check_current, read_edition
from scip_spot.store.entries import OR_PRUNE, Entry, list_entries, missing_pages
from scip_spot.store.words import unpack_words


class Indexed(NamedTuple):
    """A drawing of the set. `file` is its name in results."""

    file: str
    page_count: int
    protected: bool


class Store:
    """A store as it was set up when opened. It holds no connection, so it can be pickled and shared by threads."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        with transaction(self.path) as database:
            edition = read_edition(database, self.path)
        if edition is None:
            raise no_store(self.path)
        self._edition = edition

    @property
    def model(self) -> Model | None:
        """The vocabulary that the pages were described with, if it can still be used."""
        return self._edition.model if self._edition.has_current_words else None

    @property
    def _is_outdated(self) -> bool:
        return self._edition.revision != REVISION

    def check(self, pipeline: Pipeline) -> None:
        """Refuse plugins or options other than those that the store was made with."""
        if self._edition.has_current_words and not self._edition.suits(pipeline):
            raise UsageError(
                f"{self.path}: the store was made with other plugins or options ({self._edition.plugins}); "
                "give the same ones, or index again with these"
            )

    def drawings(self, password: str | None, notice: Callable[[str], None]) -> list[Indexed]:
        """Every drawing of the set, each once. `notice` hears of each that the store cannot answer for.

        One that cannot be read is listed too, so that `read` reports it and no count leaves it out unnoticed.
        """
        with transaction(self.path) as database:
            every = [(entry, bool(missing_pages(database, entry))) for entry in list_entries(database)]
        if not every:
            raise StoreError(f"{self.path}: the store holds no drawing; index some")
        if self._is_outdated:
            notice(
                f"{self.path} was made by another version of scip-spot, so its drawings are searched directly; "
                "`scip-spot index` brings it up to date"
            )
        # Only now is it known which names are one file: a link may have been pointed elsewhere since it was indexed.
        firsts: dict[object, tuple[Entry, bool]] = {}
        for entry, lacking in every:
            firsts.setdefault(identity(openable(entry.path)), (entry, lacking))
        entries = firsts.values()
        return [
            Indexed(entry.name, _count_pages(entry, lacking, password, notice), entry.protected)
            for entry, lacking in entries
        ]

    def read(self, file: str, number: int, password: str | None = None) -> tuple[Page, Stored | None]:
        """A page and its stored words. There are none where the page had to be read from the drawing."""
        with transaction(self.path) as database:
            entries = list_entries(database, file)
        # Outside any transaction, since hashing a large file would hold up a writer.
        place = content_of(file, entries[0].content if entries else None, OR_PRUNE).digest, number
        original = partial(_original, file, number, password)
        # A protected drawing may be searched by its stored copy alone, even an outdated one.
        is_locked = any(entry.protected for entry in entries) and not _unlocks(file, password)
        with within_memory(file, number):
            if self._is_outdated and not is_locked:
                return original(), None
            with transaction(self.path) as database:
                check_current(database, self.path, self._edition.key)
                row = database.execute("SELECT arrays FROM pages WHERE digest = ? AND number = ?", place).fetchone()
            if row is None:
                return original(), None
            try:
                page = unpack_page(row[0], file, number, None if is_locked else original)
            except UNPACK_ERRORS as error:
                raise damaged(self.path, error) from error
        return page, None if self._is_outdated else partial(self._words, *place)

    def _words(self, digest: str, number: int, separation: Separation, level: int) -> Words | None:
        """Only what a search asks for is read. What a writer has dropped meanwhile is described afresh."""
        with transaction(self.path) as database:
            check_current(database, self.path, self._edition.key)
            row = database.execute(
                "SELECT arrays FROM words WHERE (digest, number, hue, floor, ceiling, level) = (?, ?, ?, ?, ?, ?)",
                [digest, number, separation.hue, separation.floor, separation.ceiling, level],
            ).fetchone()
        try:
            return unpack_words(row[0]) if row else None
        except UNPACK_ERRORS as error:
            raise damaged(self.path, error) from error


def _original(file: str, number: int, password: str | None) -> Page:
    with open_drawing(file, password) as drawing:
        return drawing.read(number)


def _unlocks(file: str, password: str | None) -> bool:
    with suppress(LockedError), open_drawing(file, password):
        return True
    return False


def _count_pages(entry: Entry, lacking: bool, password: str | None, notice: Callable[[str], None]) -> int:
    try:
        if content_of(entry.name, entry.content).digest != entry.content.digest:
            notice(f"{entry.name} has changed since it was indexed, so it is searched directly; index again")
            with open_drawing(entry.name, password) as drawing:
                return drawing.page_count
    except DrawingError:
        return entry.page_count  # Listed, so that reading it reports the fault.
    if lacking and entry.protected:
        notice(f"{entry.name} has a password and the store keeps no copy of it, so it is searched directly")
    elif lacking:
        notice(f"{entry.name} is not fully indexed, so some pages are searched directly; index again")
    return entry.page_count
