"""The numbers and titles of a project's sheets: as a search read them, or else from their text."""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from scip_spot.errors import DrawingError
from scip_spot.project.database import Database
from scip_spot.project.files import current_sheets
from scip_spot.project.records import Sheet
from scip_spot.project.texts import ProjectTexts
from scip_spot.records import PageResult
from scip_spot.takeoff.match_lines import match_line_labels
from scip_spot.takeoff.sheet_fields import read_fields

_OPENING_S = 3  # spent on the text of unsearched sheets; the rest of a large set is named as it is searched

Name = tuple[str | None, str | None]


def save_title(database: sqlite3.Connection, sheet: int, page: PageResult | None) -> None:
    """With no page, as for a drawing with a password, nothing is kept."""
    database.execute("DELETE FROM titles WHERE sheet = ?", [sheet])
    if page and (page.sheet_number or page.sheet_title):
        words = (each and each.encode(errors="replace").decode() for each in (page.sheet_number, page.sheet_title))
        database.execute("INSERT INTO titles VALUES (?, ?, ?)", [sheet, *words])


class ProjectTitles:
    def __init__(self, database: Database, texts: ProjectTexts) -> None:
        self._database, self._texts = database, texts
        self._read: dict[tuple[str, int], Name] = {}
        self._time_left = float(_OPENING_S)

    def named(self, sheets: Sequence[Sheet]) -> tuple[Sheet, ...]:
        """Live text comes first, since a sheet that was revised may keep an earlier search."""
        with self._database.reading() as database:
            rows, searched = (
                current_sheets(database),
                {key for (key,) in database.execute("SELECT sheet FROM searches")},
            )
            saved = {key: (number, title) for key, number, title in database.execute("SELECT * FROM titles")}
        named = []
        for sheet in sheets:
            number, title = None, None
            if sheet.id in rows and not sheet.problem:
                number, title = self._from_text(sheet, rows[sheet.id], sheet.id in searched)
            if number is None:
                number, title = saved.get(sheet.id, (number, title))
            named.append(replace(sheet, number=number, title=title))
        return tuple(named)

    def with_match_lines(self, sheets: Sequence[Sheet], pages: Iterable[PageResult]) -> tuple[PageResult, ...]:
        both = list(zip(sheets, pages, strict=True))
        texts = self._texts.of(sheet.id for sheet, page in both if page.matches)
        return tuple(replace(page, match_lines=match_line_labels(texts.get(sheet.id, ()))) for sheet, page in both)

    def _from_text(self, sheet: Sheet, row: sqlite3.Row, is_searched: bool) -> Name:
        key = row["digest"], sheet.page
        if key not in self._read and (is_searched or self._time_left > 0):
            start = time.monotonic()
            with suppress(DrawingError):  # The sheet's problem, or its search, says so.
                self._read[key] = read_fields(self._texts.note(row), (sheet.width, sheet.height))
            self._time_left -= 0 if is_searched else time.monotonic() - start
        return self._read.get(key, (None, None))
