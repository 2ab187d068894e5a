"""The store's one SQLite file: its tables, its format version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scip_spot.errors import SpotError, UsageError
from scip_spot.paths import openable
from scip_spot.sqlite import connect

FILE_NAME = "store.sqlite"
FORMAT = 2
APPLICATION_ID = int.from_bytes(b"SCIP")
WAIT_S = 600

_WORDS = (
    "words (digest TEXT, number INTEGER, hue INTEGER, floor INTEGER, ceiling INTEGER, level INTEGER,"
    " arrays BLOB NOT NULL, PRIMARY KEY (digest, number, hue, floor, ceiling, level),"
    " FOREIGN KEY (digest, number) REFERENCES pages ON DELETE CASCADE)"
)
# Paths are bytes, because a file's name need not be valid Unicode. Pages belong to a digest, so copies share them.
_TABLES = (
    "edition (key TEXT NOT NULL, revision TEXT NOT NULL, plugins TEXT NOT NULL, trained INTEGER NOT NULL, model BLOB)",
    "drawings (path BLOB PRIMARY KEY, file BLOB, stamp TEXT, digest TEXT, page_count INTEGER, protected INTEGER)",
    "pages (digest TEXT, number INTEGER, arrays BLOB NOT NULL, PRIMARY KEY (digest, number))",
    _WORDS,
)


class StoreError(SpotError):
    """A store cannot be read or written."""


@contextmanager
def transaction(folder: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent view of the store, or one change that happens whole or not at all. Writing creates the store."""
    file = Path(openable(folder.absolute() / FILE_NAME))
    try:
        if write:
            file.parent.mkdir(parents=True, exist_ok=True)
        elif not file.is_file():
            raise no_store(folder)
        with closing(connect(file, write, WAIT_S)) as database:
            if write:
                database.execute("PRAGMA page_size = 16384")  # of a new store, whose rows are mostly larger
                database.execute("PRAGMA auto_vacuum = FULL")  # so that it gives freed space back
                database.execute("PRAGMA foreign_keys = ON")
                database.execute("PRAGMA secure_delete = ON")  # a dropped page must not stay readable
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            is_migrating = _format(database, folder, write) < FORMAT and write
            if is_migrating:
                _migrate(database)
            yield database
            database.execute("COMMIT")
            if is_migrating:
                database.execute("VACUUM")
    except (sqlite3.OperationalError, OSError) as error:
        raise StoreError(
            f"{folder}: the store cannot be {'written' if write else 'read'} ({error}); "
            "check that it is a folder you may use, on a disk with room"
        ) from error
    except sqlite3.DatabaseError as error:
        raise damaged(folder, error) from error


def no_store(folder: Path) -> UsageError:
    return UsageError(f"{folder}: there is no store here; make one with `scip-spot index DRAWING... --store DIR`")


def damaged(folder: Path, cause: object) -> StoreError:
    return StoreError(f"{folder}: the store is damaged ({cause}); delete {FILE_NAME} there and index again")


def _migrate(database: sqlite3.Connection) -> None:
    """From format 1, whose pages are all of an older revision. Until then they are read, but never their levels."""
    database.execute("DROP TABLE levels")
    database.execute(f"CREATE TABLE {_WORDS}")
    database.execute(f"PRAGMA user_version = {FORMAT}")


def _format(database: sqlite3.Connection, folder: Path, create: bool) -> int:
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        if not create:
            raise no_store(folder)
        for table in _TABLES:
            database.execute(f"CREATE TABLE {table}")
        database.execute("CREATE INDEX drawings_by_digest ON drawings (digest)")
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT}")
    application, version = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if application != APPLICATION_ID:
        raise StoreError(f"{folder}: {FILE_NAME} there belongs to another program; choose another folder")
    if not 1 <= version <= FORMAT:
        raise StoreError(
            f"{folder}: the store has format {version} and this scip-spot reads up to {FORMAT}; "
            "upgrade scip-spot, or index into a new folder"
        )
    return int(version)
