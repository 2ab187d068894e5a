"""Changes that can be undone. A step holds each row that it touched, as it was before and after."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

from scip_spot.errors import UsageError

STEPS_KEPT = 1000
# A step is read from the file, so only these names may go into a query.
_COLUMNS = {
    "project": ("threshold",),
    "symbols": ("name",),
    "examples": ("symbol", "sheet", "box", "size_mm", "erased", "to_scale"),
    "decisions": ("sheet", "symbol", "rejected", "match", "tag"),
    "zones": ("sheet", "name", "polygon", "excluded"),
    "files": ("is_drawing",),
}
_PARTLY_UNDONE = ("project", "files")  # Their other columns are no part of any step.

Key = int | str
Row = list[Any] | None


class Change(NamedTuple):
    """One row of a step."""

    table: str
    key: Key
    before: Row
    after: Row

    @property
    def row(self) -> dict[str, Any]:
        """By column: as it became, or if it was removed as it was."""
        return dict(zip(_COLUMNS[self.table], self.after or self.before or (), strict=True))

    def setting(self, **values: object) -> "Change":
        """The same, of a row that had these values throughout."""
        before, after = (
            row and [values.get(name, own) for name, own in zip(_COLUMNS[self.table], row, strict=True)]
            for row in (self.before, self.after)
        )
        return self._replace(before=before, after=after)


class Step:
    """One thing that a person did, within a transaction. A row is a list of its table's `_COLUMNS`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._changes: list[tuple[str, Key, Row, Row]] = []

    def add(self, table: str, row: list[Any]) -> int:
        key = _write(self.database, table, None, row)
        self._changes.append((table, key, None, row))
        return key

    @property
    def size(self) -> int:
        """How many rows it has changed."""
        return len(self._changes)

    def put(self, table: str, key: Key, row: Row) -> None:
        """Set a row, or with None remove it."""
        old = self.database.execute(f"SELECT {', '.join(_COLUMNS[table])} FROM {table} WHERE id = ?", [key]).fetchone()
        if (before := old and list(old)) != row:
            _write(self.database, table, key, row)
            self._changes.append((table, key, before, row))

    def finish(self, label: str, joins: bool = False) -> None:
        """Record the step, if it changed anything. One that `joins` is undone with a last step of the same label."""
        if not self._changes:
            return
        self.database.execute("DELETE FROM steps WHERE undone")
        last = _next(self.database, undo=True)
        if joins and last and last["label"] == label:
            ((table, key, before, _),), ((*_, after),) = json.loads(last["changes"]), self._changes
            self._changes = [(table, key, before, after)]
            self.database.execute("DELETE FROM steps WHERE id = ?", [last["id"]])
        self.database.execute("INSERT INTO steps VALUES (NULL, ?, ?, 0)", [label, json.dumps(self._changes)])
        self.database.execute(
            "DELETE FROM steps WHERE id <= (SELECT id FROM steps ORDER BY id DESC LIMIT 1 OFFSET ?)", [STEPS_KEPT]
        )


def next_label(database: sqlite3.Connection, undo: bool) -> str | None:
    step = _next(database, undo)
    return step["label"] if step else None


def travel(database: sqlite3.Connection, undo: bool) -> None:
    """Undo or redo one step."""
    step = _next(database, undo)
    if step is None:
        raise UsageError(f"there is nothing to {'undo' if undo else 'redo'}")
    for table, key, before, after in json.loads(step["changes"])[:: -1 if undo else 1]:
        _write(database, table, key, before if undo else after)
    database.execute("UPDATE steps SET undone = ? WHERE id = ?", [undo, step["id"]])


def rewrite(database: sqlite3.Connection, revise: Callable[[Change], Change | None]) -> None:
    """Alter or drop the steps' changes. A step that has none left goes too."""
    for key, text in database.execute("SELECT id, changes FROM steps").fetchall():
        old = [Change(*each) for each in json.loads(text)]
        if not (new := list(filter(None, map(revise, old)))):
            database.execute("DELETE FROM steps WHERE id = ?", [key])
        elif new != old:
            database.execute("UPDATE steps SET changes = ? WHERE id = ?", [json.dumps(new), key])


def _next(database: sqlite3.Connection, undo: bool) -> sqlite3.Row | None:
    order = "WHERE NOT undone ORDER BY id DESC" if undo else "WHERE undone ORDER BY id"
    step: sqlite3.Row | None = database.execute(f"SELECT * FROM steps {order} LIMIT 1").fetchone()
    return step


def _write(database: sqlite3.Connection, table: str, key: Key | None, row: Row) -> int:
    columns = ", ".join(_COLUMNS[table])
    if row is None:
        done = database.execute(f"DELETE FROM {table} WHERE id = ?", [key])
    elif table in _PARTLY_UNDONE:
        done = database.execute(f"UPDATE {table} SET {columns} = ? WHERE id = ?", [*row, key])
    else:
        done = database.execute(f"REPLACE INTO {table} (id, {columns}) VALUES (?{', ?' * len(row)})", [key, *row])
    return done.lastrowid or 0
