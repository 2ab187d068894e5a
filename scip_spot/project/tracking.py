"""Keeping a project in step with its files on disk."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from scip_spot.drawings.content import Content, content_of
from scip_spot.drawings.drawing import Drawing
from scip_spot.drawings.inputs import Input, Opener
from scip_spot.errors import DrawingError, UsageError
from scip_spot.paths import identity
from scip_spot.project.carrying import carry_on, forget_steps, inherit
from scip_spot.project.database import Database
from scip_spot.project.examples import drop_pictures
from scip_spot.project.files import (
    File,
    PageShape,
    current_sheets,
    has_inks,
    ink_of,
    list_files,
    once_held,
    save_file,
    save_ink,
    save_pages,
    sheets_of,
    used_sheets,
)
from scip_spot.project.views import FileState
from scip_spot.records import PageResult

IF_MOVED = "name it where it now is, with this project"


class Opened(NamedTuple):
    """A file as this process last saw it: open, or else with a problem."""

    content: Content
    holder: Input | None
    problem: str | None


class ProjectFiles:
    """Only `listed`, `file_states` and `sheet` may be called beside another thread's use of PyMuPDF."""

    def __init__(self, database: Database, opener: Opener, notice: Callable[[str], None]) -> None:
        self._database, self._opener, self.notice = database, opener, notice
        self._folder = database.path.parent
        self._names: dict[str, str] = {}
        self._opened: dict[str, Opened] = {}
        self._contents: dict[str, Content] = {}

    def probe(self, names: Iterable[str]) -> tuple[list[str], list[PageResult]]:
        """The paths of the files that open, and why the others do not. They keep these names in results.

        A file that the project has under another spelling, or through a link, keeps that path.
        """
        paths, unopened = [], []
        known = {} if self._database.is_new else {identity(file.path): file.path for file in reversed(self.listed())}
        for name in names:
            path = known.setdefault(identity(name), _absolute(name))
            self._names.setdefault(path, name)
            if not os.path.exists(path):  # It may never have been there, so it cannot be put back.
                unopened += self._opener.probe_batch([(name, name)])[1]
            elif problem := self._open(path).problem:
                unopened.append(PageResult(name, 1, searched=False, reason=problem))
            else:
                paths.append(path)
        return paths, unopened

    def add(self, paths: Sequence[str], is_drawing: bool) -> list[int]:
        """The ids of files that open. One with the content of a file that is gone from its place is that file."""
        files = self.listed()
        known = {file.path: file for file in files}
        seen = {path: self._open(path).content.digest for path in paths}
        # Where a new revision has taken the name, the old one is another file, which inherits its work.
        gone = [file for file in files if not os.path.exists(file.path)]
        ids = []
        for path in paths:
            file = known.get(path)
            if file is None and (file := _moved(path, seen, gone)):
                gone.remove(file)
            if file and file.path == path and file.is_drawing >= is_drawing:
                ids.append(file.id)
            else:
                with self._database.writing() as database:
                    ids.append(save_file(database, self._folder, file and file.id, path, is_drawing))
        return ids

    def refresh(self, only: Collection[int] | None = None) -> None:
        """Open the files, and recognise the pages of those that have changed. `only` shapes other drawings alone."""
        with self._database.reading() as database:
            sheets = current_sheets(database)
            homes = {sheets[key]["file"] for (key,) in database.execute("SELECT sheet FROM examples") if key in sheets}
        for file in self.listed():
            if only is not None and file.id not in only and file.id not in homes:
                continue
            content, holder, _ = self._open(file.path, file.content)
            if holder and content.digest != file.content.digest:
                try:
                    self._take_pages(file, content, holder)
                except DrawingError as error:
                    self._opened[file.path] = Opened(content, None, str(error))
            elif holder and content.stamp not in ("", file.content.stamp) and self._database.is_saved:
                with self._database.writing(counts=False) as database:
                    stamped = [content.stamp, file.id, content.digest]
                    database.execute("UPDATE files SET stamp = ? WHERE id = ? AND digest = ?", stamped)
        with self._database.reading() as database:
            sheets, used = current_sheets(database), used_sheets(database)
        if used - {None, *sheets} and self._database.is_saved:
            with self._database.writing() as database:
                forget_steps(database)
        self.note_inks(row for key, row in sheets.items() if key in used)

    def note_inks(self, sheets: Iterable[sqlite3.Row]) -> None:
        """Note the ink of these sheets, to know them if their files are saved again. Unused sheets are spared it."""
        with self._database.reading() as database:
            noted = {key for (key,) in database.execute("SELECT sheet FROM miniatures")}
        for row in sheets:
            if row["id"] in noted or not self._database.is_saved:
                continue
            with suppress(DrawingError):
                with (holder := self.holder(row)).open() as drawing:
                    ink = ink_of(drawing, row["page"], _needed_password(holder))
                self._check(row)
                with self._database.writing(counts=False) as database:
                    save_ink(database, row["id"], ink)

    def listed(self) -> list[File]:
        with self._database.reading() as database:
            return list_files(database, self._folder)

    def file_states(self, only: Collection[int] | None = None) -> dict[int, FileState]:
        """Each drawing's name, and what is wrong with it at this moment."""
        states, firsts = {}, dict[object, str]()
        for file in self.listed():
            if file.is_drawing and (only is None or file.id in only):
                name, opened, problem = self._name(file.path), self._opened.get(file.path), self._problem(file)
                if (first := firsts.setdefault(identity(file.path), name)) != name:
                    problem = f"{name}: this is the same file as {first}; remove one of them from the project"
                states[file.id] = FileState(name, problem, bool(opened and opened.holder and opened.holder.protected))
        return states

    def sheet(self, key: int) -> sqlite3.Row:
        """A drawing's sheet that is as the project knows it."""
        with self._database.reading() as database:
            row = current_sheets(database).get(key)
        if row is None or not row["is_drawing"]:
            raise UsageError("that sheet is not in the project; its drawing may have changed")
        self._check(row)
        return row

    def holder(self, sheet: sqlite3.Row) -> Input:
        """The file of a sheet, if it still holds that sheet."""
        _, holder, problem = self._open(self._check(sheet))
        if holder is None:
            raise DrawingError(problem)
        return holder

    def _check(self, sheet: sqlite3.Row) -> str:
        with self._database.reading() as database:
            (file,) = list_files(database, self._folder, sheet["file"])
        if problem := self._problem(file._replace(content=Content("", sheet["digest"]))):
            raise DrawingError(problem)
        return file.path

    def _problem(self, file: File) -> str | None:
        try:
            digest = self._content(file.path).digest
        except DrawingError as error:
            return str(error)
        opened = self._opened.get(file.path)
        if opened and opened.problem and opened.content.digest == digest:
            return opened.problem
        if digest != file.content.digest:
            return f"{self._name(file.path)}: the file has changed since it was opened; search again to read it anew"
        return None

    def _name(self, path: str) -> str:
        inside = os.path.join(os.getcwd(), "")
        return self._names.get(path, path.removeprefix(inside))

    def _content(self, path: str, saved: Content | None = None) -> Content:
        self._contents[path] = content_of(path, self._contents.get(path, saved), IF_MOVED)
        return self._contents[path]

    def _open(self, path: str, saved: Content | None = None) -> Opened:
        content, name = Content("", ""), self._name(path)
        try:
            content = self._content(path, saved)
            if path not in self._opened or self._opened[path].content.digest != content.digest:
                self._opened[path] = Opened(content, self._opener.probe(name, name), None)
        except DrawingError as error:
            self._opened[path] = Opened(content, None, str(error))
        return self._opened[path]

    def _take_pages(self, file: File, content: Content, holder: Input) -> None:
        password, passwords = _needed_password(holder), self._opener.passwords
        former = None if file.content.digest else self._former_name(content.digest)
        with self._database.reading() as database:
            compare = has_inks(database, former or file.id)
        with holder.open() as drawing:
            shapes = {number: _shape(drawing, number, compare, password) for number in holder.sheets}
        with self._database.writing() as database:
            before = sheets_of(database, file.id)
            save_pages(database, file.id, content, shapes)
            if former and shapes and not before:
                inherit(database, former, file.id, passwords)
            changed = carry_on(database, before, sheets_of(database, file.id), passwords)
            if password:
                drop_pictures(database, file.id)
        if changed and file.is_drawing:
            self.notice(
                f"{holder.file} has changed: what was page {', '.join(map(str, changed))} is gone or different. "
                "Decisions are kept wherever the ink is the same; the rest is set aside until the page comes back"
            )

    def _former_name(self, digest: str) -> int | None:
        """The file that held this content, and now holds other or none."""
        with self._database.reading() as database:
            held = once_held(database, digest)
        files = (file for file in self.listed() if file.id in held)
        return next((file.id for file in files if self._open(file.path, file.content).content.digest != digest), None)


def _needed_password(holder: Input) -> str | None:
    return holder.password if holder.protected else None


def _absolute(name: str) -> str:
    """Links to folders are followed, as for the project itself, so that the path between the two is the real one."""
    folder, base = os.path.split(name)
    return os.path.join(os.path.realpath(folder), base)


def _moved(path: str, digests: dict[str, str], gone: Sequence[File]) -> File | None:
    """The file that had this content, or else the only one that had this name; its pages are then told by ink."""
    same = [file for file in gone if file.content.digest == digests[path]]
    named = [file for file in same or gone if os.path.basename(file.path) == os.path.basename(path)]
    if same:
        return (named or same)[0]
    return named[0] if len(named) == 1 and named[0].content.digest not in digests.values() else None


def _shape(drawing: Drawing, number: int, with_ink: bool, password: str | None) -> PageShape:
    """A page that cannot be read is still a sheet, so that a search reports it."""
    shape = PageShape(1, 1, None)
    with suppress(DrawingError):
        shape = PageShape(*drawing.page_size(number), None)
        shape = shape._replace(ink=ink_of(drawing, number, password) if with_ink else None)
    return shape
