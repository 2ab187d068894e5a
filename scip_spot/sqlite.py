"""Opening the SQLite file of a store or a project."""

import os
import sqlite3
from urllib.parse import quote

from scip_spot.paths import openable


def connect(path: str | os.PathLike[str], create: bool, wait_s: float) -> sqlite3.Connection:
    """A connection that begins no transaction by itself, and waits that long for another's to end."""
    # With its slashes quoted too, SQLite cannot take a UNC path's server for the URI's host, which it refuses.
    file = quote(os.fsencode(openable(path)), safe="")
    # A reader asks for "rw" to undo what a killed writer left; SQLite falls back to reading only.
    # The rollback journal is kept because WAL works neither on a network drive nor in a read-only folder.
    return sqlite3.connect(f"file:{file}?mode={'rwc' if create else 'rw'}", wait_s, isolation_level=None, uri=True)
