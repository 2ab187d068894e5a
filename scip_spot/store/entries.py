"""What a store knows of one drawing."""

import os
import sqlite3
from dataclasses import dataclass

from scip_spot.drawings.content import Content

OR_PRUNE = "remove it from the store with `scip-spot index --prune`"


@dataclass(frozen=True)
class Entry:
    """`path` is absolute and `file` is as the user gave it. A `protected` drawing needs a password to open."""

    path: str
    file: str
    content: Content
    page_count: int
    protected: bool

    @property
    def name(self) -> str:
        """The name in results: as given, unless that means another file from the current folder."""
        return self.file if os.path.abspath(self.file) == self.path else self.path


def list_entries(database: sqlite3.Connection, file: str | None = None) -> list[Entry]:
    """Every entry in the order of indexing, or only that of `file`."""
    if file is None:
        rows = database.execute("SELECT * FROM drawings ORDER BY rowid")
    else:
        rows = database.execute("SELECT * FROM drawings WHERE path = ?", [os.fsencode(os.path.abspath(file))])
    return [
        Entry(os.fsdecode(path), os.fsdecode(given), Content(stamp, digest), page_count, bool(protected))
        for path, given, stamp, digest, page_count, protected in rows
    ]


def save_entry(database: sqlite3.Connection, entry: Entry) -> None:
    paths, content = map(os.fsencode, (entry.path, entry.file)), entry.content
    database.execute(
        "REPLACE INTO drawings VALUES (?, ?, ?, ?, ?, ?)",
        [*paths, content.stamp, content.digest, entry.page_count, entry.protected],
    )


def missing_pages(database: sqlite3.Connection, entry: Entry) -> list[int]:
    stored = {
        number for (number,) in database.execute("SELECT number FROM pages WHERE digest = ?", [entry.content.digest])
    }
    return [number for number in range(1, entry.page_count + 1) if number not in stored]
