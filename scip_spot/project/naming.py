"""Which project drawings belong to when none is named. Two jobs may well have drawings of one name."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from scip_spot.drawings.content import content_of
from scip_spot.errors import DrawingError
from scip_spot.paths import identity
from scip_spot.project.database import Database, ProjectError
from scip_spot.project.files import File, list_files, once_held

SUFFIX = ".review"


def default_project(first: str | os.PathLike[str], drawings: Sequence[str]) -> Path:
    """The project in the current folder that has these `drawings`, or else a new one named after what came `first`.

    Where a project had them under other names, or until they were removed, the new one starts as a copy of it, so
    that their work is kept.
    """
    source = Path(os.path.abspath(first))
    stem = (source.name if source.is_dir() else source.stem) or "drawings"
    usual, projects = Path(stem + SUFFIX), _projects()
    if usual.exists() and not any(path.samefile(usual) for path in projects):
        return usual  # It is empty, or opening it says what is wrong.
    is_namesake = re.compile(rf"{re.escape(stem)}(-\d+)?", re.IGNORECASE).fullmatch
    for path, files in projects.items():
        if is_namesake(path.stem) and _has(files, source, drawings):
            return path
    names = (Path(f"{stem}-{number}{SUFFIX}") if number > 1 else usual for number in count(1))
    free, digest_of = next(path for path in names if not os.path.lexists(path)), cache(_digest)
    for path, files in projects.items():
        own = {file.id: file for file in files if file.is_drawing}
        with Database(path).reading() as database:
            formers = [
                (own[key], it) for it in map(digest_of, drawings) for key in once_held(database, it) if key in own
            ]
        moved = [file for file, digest in formers if file.content.digest == digest and not os.path.exists(file.path)]
        if is_namesake(path.stem) and 2 * len(moved) >= len(own) > 0:
            return path
        was_removed = is_namesake(path.stem) and identity(source) in {identity(file.path) for file in files}
        if was_removed or any(digest_of(file.path) != digest for file, digest in formers):
            # Not the project itself: the next revision may have taken the name, and the two would be added up.
            with Database(path).copy_to(free).writing() as database:
                database.execute("UPDATE files SET is_drawing = 0")
                database.execute("DELETE FROM steps")
            break
    return free


def _projects() -> dict[Path, list[File]]:
    """Those that can be read, each with its files. Of namesakes, the one with no number comes first."""
    projects = {}
    for path in sorted(Path().glob(f"*{SUFFIX}"), key=lambda path: path.stem):
        project = Database(path)
        with suppress(ProjectError), project.reading() as database:
            projects[path] = list_files(database, project.path.parent)
    return projects


def _has(files: Sequence[File], source: Path, drawings: Sequence[str]) -> bool:
    """A folder is known by itself too, since a new revision may rename all that it holds. A copy has none yet."""
    own = [file.path for file in files if file.is_drawing]
    if not own or identity(source) in {identity(os.path.dirname(path)) for path in own}:
        return True
    is_known = source.is_dir() or identity(source) in {identity(file.path) for file in files}
    return is_known and not set(map(identity, own)).isdisjoint(map(identity, drawings))


def _digest(file: str) -> str:
    with suppress(DrawingError):
        return content_of(file).digest
    return "none"
