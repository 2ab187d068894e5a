"""The text of a project's sheets, live or read from the ink. It is saved, unless its drawing needs a password."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

from scip_spot.drawings.memory import within_memory
from scip_spot.errors import DrawingError
from scip_spot.project.database import Database
from scip_spot.project.files import current_sheets
from scip_spot.project.tracking import ProjectFiles
from scip_spot.records import Match, PageResult, Text
from scip_spot.takeoff.tags import tag_page

READING = threading.Lock()  # Threads may ask for a project's state at once, and PyMuPDF allows only one.


class ProjectTexts:
    def __init__(self, database: Database, files: ProjectFiles) -> None:
        self._database, self._files = database, files
        self._known: dict[tuple[str, int], tuple[Text, ...]] = {}
        self._unsaved: dict[int, bytes] = {}  # the lettering of sheets, by their ids
        self._unpacked: dict[int, tuple[bytes, tuple[Text, ...]]] = {}

    def of(self, sheets: Iterable[int]) -> dict[int, tuple[Text, ...]]:
        """By sheet. A drawing is read only where the project does not hold its text."""
        with self._database.reading() as database:
            rows = current_sheets(database)
            packed = dict(database.execute("SELECT sheet, texts FROM letterings")) | self._unsaved
        texts = {}
        for key in rows.keys() & set(sheets):
            with suppress(DrawingError):  # The sheet's problem, or its search, says so.
                texts[key] = self.note(rows[key]) + (self._lettering(key, packed[key]) if key in packed else ())
        return texts

    def save_lettering(self, database: sqlite3.Connection, sheet: int, texts: Sequence[Text], may_save: bool) -> None:
        self._unsaved.pop(sheet, None)
        if may_save:
            database.execute("REPLACE INTO letterings VALUES (?, ?)", [sheet, _pack(texts)])
        else:
            self._unsaved[sheet] = _pack(texts)

    def read_ink(self, key: int, matches: Sequence[Match]) -> None:
        """Read a sheet's lettering if no search left any, as in an earlier release or where there is a password."""
        with self._database.reading() as database:
            if key in self._unsaved or database.execute("SELECT 1 FROM letterings WHERE sheet = ?", [key]).fetchone():
                return
            sheet = current_sheets(database).get(key)
        if sheet is None:
            return
        with READING, suppress(DrawingError):  # The sheet's problem says so.
            holder = self._files.holder(sheet)
            with within_memory(holder.file, sheet["page"]):
                result = PageResult(holder.file, sheet["page"], True, tuple(matches))
                self._unsaved[key] = _pack(tag_page(result, holder.read(sheet["page"]), reads_ink=True).lettering)

    def _lettering(self, sheet: int, packed: bytes) -> tuple[Text, ...]:
        if sheet not in self._unpacked or self._unpacked[sheet][0] != packed:
            self._unpacked[sheet] = packed, _unpack(packed)
        return self._unpacked[sheet][1]

    def note(self, sheet: sqlite3.Row) -> tuple[Text, ...]:
        if (key := (sheet["digest"], sheet["page"])) not in self._known:
            with self._database.reading() as database:
                saved = database.execute("SELECT texts FROM texts WHERE digest = ? AND page = ?", key).fetchone()
            self._known[key] = _unpack(saved["texts"]) if saved else self._read(sheet)
        return self._known[key]

    def _read(self, sheet: sqlite3.Row) -> tuple[Text, ...]:
        with READING:
            holder = self._files.holder(sheet)
            with holder.open() as drawing:
                texts = drawing.texts(sheet["page"])
            may_save = self._database.is_saved and not holder.protected
            self._files.holder(sheet)  # The file may have been replaced meanwhile.
        if may_save:
            with self._database.writing(counts=False) as database:
                database.execute("REPLACE INTO texts VALUES (?, ?, ?)", [sheet["digest"], sheet["page"], _pack(texts)])
        return texts


def _pack(texts: Iterable[Text]) -> bytes:
    """Only lettering is ever framed, so earlier releases can read the live text."""
    rows = [[text.words, text.box, text.direction, *([True] if text.framed else [])] for text in texts]
    return zlib.compress(json.dumps(rows).encode())


def _unpack(packed: bytes) -> tuple[Text, ...]:
    rows = json.loads(zlib.decompress(packed))
    return tuple(Text(words, tuple(box), tuple(along), *framed) for words, box, along, *framed in rows)
