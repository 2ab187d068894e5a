"""The project's files, known by relative path and by content, and their sheets, known by ink."""

import hashlib
import os
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scip_spot.drawings.content import Content
from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.memory import within_memory

INK_DPI = 100  # lines are smoothed, so even a shift of much less than a pixel shows


class File(NamedTuple):
    """`path` is absolute. A file that is no drawing only holds examples."""

    id: int
    path: str
    content: Content
    is_drawing: bool


class PageShape(NamedTuple):
    """A page as it is now: its size in page units, and the hash of its ink where that was needed."""

    width: float
    height: float
    ink: str | None


def list_files(database: sqlite3.Connection, folder: Path, only: int | None = None) -> list[File]:
    rows = database.execute("SELECT * FROM files WHERE id BETWEEN ? AND ? ORDER BY id", [only or 0, only or 2**62])
    return [
        File(key, os.path.normpath(folder / os.fsdecode(path)), Content(stamp, digest), bool(is_drawing))
        for key, path, stamp, digest, is_drawing in rows
    ]


def current_sheets(database: sqlite3.Connection) -> dict[int, sqlite3.Row]:
    """The sheets that their files held when last opened, by id and in order."""
    rows = database.execute(
        "SELECT sheets.*, is_drawing FROM sheets JOIN files ON file = files.id AND sheets.digest = files.digest"
        " ORDER BY file, page"
    )
    return {row["id"]: row for row in rows}


def has_inks(database: sqlite3.Connection, file: int) -> bool:
    return bool(database.execute("SELECT 1 FROM sheets WHERE file = ? AND ink NOTNULL", [file]).fetchone())


def used_sheets(database: sqlite3.Connection) -> set[int]:
    """Those that hold any of a person's work, or a search."""
    query = " UNION ".join(f"SELECT sheet FROM {table}" for table in ("searches", "decisions", "examples", "zones"))
    return {sheet for (sheet,) in database.execute(query)}


def ink_of(drawing: Drawing, number: int) -> str:
    """A hash that comments and saving again leave the same."""
    with within_memory(drawing.file, number):
        page = drawing.read(number, INK_DPI)
    digest = hashlib.sha256(repr((drawing.page_size(number), page.dpi)).encode())
    digest.update(page.ink.tobytes())
    return digest.hexdigest()


def save_file(database: sqlite3.Connection, folder: Path, key: int | None, path: str, is_drawing: bool) -> int:
    """Note where the file with that id now is, or add one."""
    try:
        relative = os.fsencode(Path(os.path.relpath(path, folder)).as_posix())
    except ValueError:  # It is on another drive.
        relative = os.fsencode(path)
    # Another process may have added it meanwhile.
    if row := database.execute("SELECT id FROM files WHERE path = ?", [relative]).fetchone():
        key = row["id"]
    saved = database.execute(
        "INSERT INTO files VALUES (?, ?, '', '', ?) ON CONFLICT (id)"
        " DO UPDATE SET path = excluded.path, is_drawing = max(is_drawing, excluded.is_drawing) RETURNING id",
        [key, relative, is_drawing],
    )
    return int(saved.fetchall()[0]["id"])


def save_pages(database: sqlite3.Connection, file: int, content: Content, shapes: Sequence[PageShape]) -> list[int]:
    """Give each page the sheet that had its ink, or a new one. Return the old numbers of used sheets left over.

    Those keep their rows, and come back if their ink does.
    """
    before = {key: row for key, row in current_sheets(database).items() if row["file"] == file}
    rows = database.execute("SELECT * FROM sheets WHERE file = ? ORDER BY page", [file]).fetchall()
    kept = _recognise(rows, content.digest, dict(enumerate(shapes, 1)), before)
    # A twin that is left over must not share a page with the sheet that was chosen.
    database.execute("UPDATE sheets SET digest = '' WHERE file = ? AND digest = ?", [file, content.digest])
    for number, shape in enumerate(shapes, 1):
        row = kept.get(number)
        key, ink = (row["id"], row["ink"]) if row else (None, shape.ink)
        values = [key, file, content.digest, number, shape.width, shape.height, ink]
        database.execute("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?)", values)
    database.execute("UPDATE files SET stamp = ?, digest = ? WHERE id = ?", [content.stamp, content.digest, file])
    database.execute("DELETE FROM texts WHERE digest NOT IN (SELECT digest FROM files)")
    left = (before.keys() & used_sheets(database)) - {row["id"] for row in kept.values()}
    return sorted(before[key]["page"] for key in left)


def _recognise(
    rows: Sequence[sqlite3.Row], digest: str, shapes: Mapping[int, PageShape], current: Mapping[int, object]
) -> dict[int, sqlite3.Row]:
    """Each page's earlier sheet. Pages with equal ink take theirs in order, as sheets are inserted round them."""
    kept = {row["page"]: row for row in rows if row["digest"] == digest}
    waiting: dict[str, list[sqlite3.Row]] = {}
    for row in sorted(rows, key=lambda row: row["id"] not in current):
        if row["ink"] and row["digest"] != digest:
            waiting.setdefault(row["ink"], []).append(row)
    for number, shape in shapes.items():
        if number not in kept and shape.ink and waiting.get(shape.ink):
            kept[number] = waiting[shape.ink].pop(0)
    return kept
