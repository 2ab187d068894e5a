"""The text of a project's sheets, from which tags come. It is saved, unless its drawing needs a password."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress

from scip_spot.errors import DrawingError
from scip_spot.project.database import Database
from scip_spot.project.files import current_sheets
from scip_spot.project.tracking import ProjectFiles
from scip_spot.records import Text

READING = threading.Lock()  # Threads may ask for a project's state at once, and PyMuPDF allows only one.


class ProjectTexts:
    def __init__(self, database: Database, files: ProjectFiles) -> None:
        self._database, self._files = database, files
        self._known: dict[tuple[str, int], tuple[Text, ...]] = {}

    def of(self, sheets: Iterable[int]) -> dict[int, tuple[Text, ...]]:
        """By sheet. A drawing is read only where the project does not hold its text."""
        with self._database.reading() as database:
            rows = current_sheets(database)
        texts = {}
        for key in rows.keys() & set(sheets):
            with suppress(DrawingError):  # The sheet's problem, or its search, says so.
                texts[key] = self.note(rows[key])
        return texts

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
    return zlib.compress(json.dumps([[text.words, text.box, text.direction] for text in texts]).encode())


def _unpack(packed: bytes) -> tuple[Text, ...]:
    return tuple(Text(words, tuple(box), tuple(along)) for words, box, along in json.loads(zlib.decompress(packed)))
