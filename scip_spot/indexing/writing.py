"""Changing a store. Each function is one transaction, and leaves a store that can be searched."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from scip_spot.drawings.content import Content
from scip_spot.indexing.survey import Survey
from scip_spot.spotting.geometry.separations import Separation
from scip_spot.store.database import transaction
from scip_spot.store.edition import Edition, check_current, read_edition, save_edition
from scip_spot.store.entries import Entry, list_entries, missing_pages, save_entry


@dataclass(frozen=True)
class PackedPage:
    """A page, and its words by separation and level, ready to store."""

    page: bytes
    words: dict[tuple[Separation, int], bytes]


def open_or_create(folder: Path) -> tuple[Edition | None, list[Entry]]:
    """The store's edition and entries. A new store has neither."""
    with transaction(folder, write=True) as database:
        return read_edition(database, folder), list_entries(database)


def update(folder: Path, edition: Edition, found: Survey, keep_protected: bool) -> list[tuple[Entry, int]]:
    """Record the drawings, drop the pages that none of them has, and return the pages still to describe."""
    with transaction(folder, write=True) as database:
        save_edition(database, edition)
        database.executemany("DELETE FROM drawings WHERE path = ?", [[os.fsencode(entry.path)] for entry in found.gone])
        for entry in found.outdated:
            # Its pages go, since the file may have gained a password. It stays listed, so that a search reports it.
            save_entry(database, replace(entry, content=Content("", "")))
        kept: dict[str, Entry] = {}
        for entry in found.entries:
            save_entry(database, entry)
            if keep_protected or not entry.protected:
                kept.setdefault(entry.content.digest, entry)
        database.execute(
            "DELETE FROM pages WHERE digest NOT IN (SELECT digest FROM drawings WHERE ? OR NOT protected)",
            [keep_protected],
        )
        return [(entry, number) for entry in kept.values() for number in missing_pages(database, entry)]


def add_page(folder: Path, edition: Edition, entry: Entry, number: int, packed: PackedPage) -> None:
    """Store a page, unless another writer has meanwhile stored it or dropped its drawing."""
    digest = entry.content.digest
    with transaction(folder, write=True) as database:
        check_current(database, folder, edition.key)
        added = database.execute(
            "INSERT OR IGNORE INTO pages SELECT digest, ?, ? FROM drawings WHERE digest = ? LIMIT 1",
            [number, packed.page, digest],
        )
        if added.rowcount:
            rows = [
                (digest, number, separation.hue, separation.floor, separation.ceiling, level, arrays)
                for (separation, level), arrays in packed.words.items()
            ]
            database.executemany("INSERT INTO words VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
