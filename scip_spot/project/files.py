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
from scip_spot.project.miniatures import save_miniature, shrink

INK_DPI = 100  # lines are smoothed, so even a shift of much less than a pixel shows


class File(NamedTuple):
    """`path` is absolute. A file that is no drawing only holds examples."""

    id: int
    path: str
    content: Content
    is_drawing: bool


class Ink(NamedTuple):
    """What a page is known by: a hash that comments and saving again leave the same, and its saved miniature."""

    digest: str
    miniature: bytes


class PageShape(NamedTuple):
    """A page as it is now: its size in page units, and its ink where that was needed."""

    width: float
    height: float
    ink: Ink | None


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


def ink_of(drawing: Drawing, number: int, password: str | None) -> Ink:
    """`password` is one that the drawing needs."""
    with within_memory(drawing.file, number):
        page = drawing.read(number, INK_DPI)
    digest = hashlib.sha256(repr((drawing.page_size(number), page.dpi)).encode())
    digest.update(page.ink.tobytes())
    return Ink(digest.hexdigest(), shrink(page, password))


def save_ink(database: sqlite3.Connection, sheet: int, ink: Ink) -> None:
    database.execute("UPDATE sheets SET ink = ? WHERE id = ?", [ink.digest, sheet])
    save_miniature(database, sheet, ink.miniature)


def once_held(database: sqlite3.Connection, digest: str) -> list[int]:
    """The files that have had this content, or had it when last opened."""
    query = "SELECT file FROM pasts WHERE digest = :it UNION SELECT file FROM sheets WHERE digest = :it"
    return [file for (file,) in database.execute(query, {"it": digest})]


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


def sheets_of(database: sqlite3.Connection, file: int) -> dict[int, sqlite3.Row]:
    """The file's `current_sheets`."""
    return {key: row for key, row in current_sheets(database).items() if row["file"] == file}


def save_pages(database: sqlite3.Connection, file: int, content: Content, shapes: Mapping[int, PageShape]) -> None:
    """Give each page the sheet that had its ink, or a new one. The others keep their rows, and may come back."""
    before = sheets_of(database, file)
    rows = database.execute("SELECT * FROM sheets WHERE file = ? ORDER BY page", [file]).fetchall()
    kept = _recognise(rows, content.digest, shapes, before)
    # A twin that is left over must not share a page with the sheet that was chosen.
    database.execute("UPDATE sheets SET digest = '' WHERE file = ? AND digest = ?", [file, content.digest])
    for number, shape in shapes.items():
        row = kept.get(number)
        key, ink = (row["id"], row["ink"]) if row else (None, None)
        values = [key, file, content.digest, number, shape.width, shape.height, ink]
        key = database.execute("REPLACE INTO sheets VALUES (?, ?, ?, ?, ?, ?, ?)", values).lastrowid
        if key and shape.ink:
            save_ink(database, key, shape.ink)
    database.execute("REPLACE INTO pasts SELECT id, digest FROM files WHERE id = ?", [file])
    database.execute("UPDATE files SET stamp = ?, digest = ? WHERE id = ?", [content.stamp, content.digest, file])
    database.execute("DELETE FROM texts WHERE digest NOT IN (SELECT digest FROM files)")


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
        if number not in kept and shape.ink and waiting.get(shape.ink.digest):
            kept[number] = waiting[shape.ink.digest].pop(0)
    return kept
