"""The project's one SQLite file: its tables, its format version and its transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from scip_spot.errors import SpotError, UsageError
from scip_spot.sqlite import connect

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"SCPP")
WAIT_S = 60

# An id is never used twice, so rows that refer to a removed one lie idle until it is undone. Lists are JSON.
_ID = "id INTEGER PRIMARY KEY AUTOINCREMENT"
_TABLES = (
    "project (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, threshold REAL NOT NULL)",
    # A file that is no drawing only holds examples. Paths are bytes, since a name need not be valid Unicode.
    f"files ({_ID}, path BLOB NOT NULL UNIQUE, stamp TEXT, digest TEXT, is_drawing INTEGER NOT NULL)",
    # A sheet was last seen as this page of the file with this digest. It is current while its file has the digest.
    f"sheets ({_ID}, file INTEGER NOT NULL, digest TEXT NOT NULL, page INTEGER, width REAL, height REAL, ink TEXT)",
    f"symbols ({_ID}, name TEXT NOT NULL)",
    f"examples ({_ID}, symbol INTEGER, sheet INTEGER, box TEXT, size_mm REAL, erased TEXT, to_scale INTEGER)",
    "cutouts (example INTEGER PRIMARY KEY, width INTEGER, pixels BLOB, box TEXT, dpi REAL, to_scale INTEGER)",
    "origins (example INTEGER PRIMARY KEY, arrays BLOB NOT NULL)",
    "searches (sheet INTEGER PRIMARY KEY, examples TEXT, sizes TEXT, blank INTEGER, matches TEXT)",
    # A tag is NULL unless a person gave it, and then empty for none. A zone with no sheet is on every one.
    "decisions (id TEXT PRIMARY KEY, sheet INTEGER, symbol INTEGER, rejected INTEGER, match TEXT, tag TEXT)",
    f"zones ({_ID}, sheet INTEGER, name TEXT NOT NULL, polygon TEXT NOT NULL, excluded INTEGER NOT NULL)",
    "texts (digest TEXT, page INTEGER, texts BLOB NOT NULL, PRIMARY KEY (digest, page))",
    f"steps ({_ID}, label TEXT NOT NULL, changes TEXT NOT NULL, undone INTEGER NOT NULL)",
)
# A project of this format may lack these. The first change adds them, and a reader that does not know them loses
# nothing else.
_LATER_TABLES = (
    "variants (sheet INTEGER, symbol INTEGER, number INTEGER, items TEXT NOT NULL, look BLOB)",
    "miniatures (sheet INTEGER PRIMARY KEY, picture BLOB NOT NULL)",
    "pasts (file INTEGER, digest TEXT, PRIMARY KEY (file, digest))",  # what each file has held
    "attempts (sheet INTEGER PRIMARY KEY, facts TEXT NOT NULL)",
    "titles (sheet INTEGER PRIMARY KEY, number TEXT, title TEXT)",
    "letterings (sheet INTEGER PRIMARY KEY, texts BLOB NOT NULL)",  # what its ink adds to its live text
    "advice (symbol INTEGER, kind TEXT NOT NULL, message TEXT NOT NULL)",
)


class ProjectError(SpotError):
    """A project file cannot be read or written."""


class Database:
    """It holds no connection between transactions, so threads may share it, unless it is `detached`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.name, self.path = os.fspath(path), Path(os.path.realpath(path))
        self._copy: sqlite3.Connection | None = None

    @property
    def is_saved(self) -> bool:
        """Whether changes reach the disk."""
        return self._copy is None and os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    @property
    def is_new(self) -> bool:
        """Whether the project is yet to be made. A kill at the first write leaves an empty file."""
        if not os.path.exists(self.path):
            return True
        with self._connect() as database:
            return self._is_empty(database)

    def create(self) -> None:
        with self._connect(create=True) as database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for table in _TABLES:
                    database.execute(f"CREATE TABLE {table}")
                database.execute("CREATE INDEX decisions_by_sheet ON decisions (sheet)")
                database.execute("INSERT INTO project VALUES (1, 0, 0.5)")
                database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute("COMMIT")

    def detach(self) -> None:
        """From now on use a copy in memory, and leave the file as it is."""
        if self.is_new:
            raise UsageError(f"{self.name}: there is no project here; make one with `scip-spot review DRAWING...`")
        copy = sqlite3.connect(":memory:", isolation_level=None)
        copy.row_factory = sqlite3.Row
        with self.reading() as database:
            database.backup(copy)
        self._copy = copy

    def copy_to(self, path: str | os.PathLike[str]) -> "Database":
        """Make a new project that holds the same."""
        other = Database(path)
        with other._connect(create=True) as copy, self.reading() as database:
            database.backup(copy)
        return other

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        with self._connect() as database:
            database.execute("BEGIN")
            self._check_format(database)
            _add_later_tables(database, "temp")
            yield database

    @contextmanager
    def writing(self, counts: bool = True) -> Iterator[sqlite3.Connection]:
        """One change, which happens whole or not at all. If it `counts`, it raises the revision."""
        with self._connect() as database:
            database.execute("PRAGMA secure_delete = ON")  # a dropped picture or text must not stay readable
            database.execute("BEGIN IMMEDIATE")
            self._check_format(database)
            _add_later_tables(database, "main")
            before = database.total_changes
            yield database
            if counts and database.total_changes > before:
                database.execute("UPDATE project SET revision = revision + 1")
            database.execute("COMMIT")

    @contextmanager
    def _connect(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with ExitStack() as stack:
                database = self._copy or stack.enter_context(closing(connect(self.path, create, WAIT_S)))
                stack.callback(database.rollback)
                database.row_factory = sqlite3.Row
                yield database
        except sqlite3.OperationalError as error:
            raise ProjectError(
                f"{self.name}: the project cannot be read or saved ({error}); "
                "check that it is a file you may write to, in a folder that exists, on a disk with room"
            ) from error
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise self._stranger() from error
            raise ProjectError(f"{self.name}: the project is damaged ({error}); restore it from a backup") from error

    def _is_empty(self, database: sqlite3.Connection) -> bool:
        # The query first undoes what a killed writer left. SQLite alone would take a file of one byte for empty.
        return not database.execute("SELECT 1 FROM sqlite_master").fetchone() and not self.path.stat().st_size

    def _check_format(self, database: sqlite3.Connection) -> None:
        application, version = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if application != APPLICATION_ID:
            raise self._stranger()
        if version != FORMAT:
            raise ProjectError(
                f"{self.name}: the project has format {version} and this scip-spot reads format {FORMAT}; "
                "upgrade scip-spot"
            )

    def _stranger(self) -> ProjectError:
        return ProjectError(f"{self.name}: this is not a scip-spot project; name a project, or a new file")


def _add_later_tables(database: sqlite3.Connection, schema: str) -> None:
    known = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    for table in _LATER_TABLES:
        if table.split()[0] not in known:
            database.execute(f"CREATE TABLE {schema}.{table}")
