"""Comparing a store's entries with the files as they are now."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from scip_spot.drawings.content import content_of
from scip_spot.drawings.drawing import LockedError
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError
from scip_spot.paths import identity
from scip_spot.store.entries import Entry


@dataclass
class Survey:
    """The `entries` to record, those to drop as `gone`, and those `outdated` by content that cannot be opened.

    The other fields are for the user: a reason for each file that failed, and the names of the rest by their fate.
    """

    entries: list[Entry] = field(default_factory=list)
    gone: list[Entry] = field(default_factory=list)
    outdated: list[Entry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def survey(files: Iterable[str], known: Iterable[Entry], password: str | None, prune: bool) -> Survey:
    """Look at the given files and at every drawing that the store already has.

    A missing drawing looks the same as one on an unmounted drive, so it is dropped only if it has moved, or to `prune`.
    """
    before = {entry.path: entry for entry in known}
    by_digest = {entry.content.digest: entry for entry in before.values()}
    found, vacated, paths = Survey(), dict[str, list[Entry]](), {}
    for entry in before.values():
        if _is_gone(entry.path):
            vacated.setdefault(entry.content.digest, []).append(entry)
        else:
            paths[entry.path] = entry.file
    listed = set(map(identity, paths))
    paths.update((os.path.abspath(file), file) for file in files)
    for path, file in paths.items():
        old, content = before.get(path), None
        try:
            content = content_of(path, old.content if old else None)
            twin = by_digest.get(content.digest)
            page_count, protected = (twin.page_count, twin.protected) if twin else _probe(path, password)
        except DrawingError as error:
            found.failures.append(str(error))
            if old and content:
                found.outdated.append(old)
            continue
        entry = Entry(path, file, content, page_count, protected)
        found.entries.append(entry)
        if old is None and vacated.get(content.digest):
            found.gone.append(vacated[content.digest].pop())
            found.moved.append(entry.name)
        elif old is None and identity(path) not in listed:
            found.added.append(entry.name)
        elif old and old.content.digest != content.digest:
            found.changed.append(entry.name)
    absent = [entry for entries in vacated.values() for entry in entries]
    if prune:
        found.gone += absent
    (found.removed if prune else found.missing).extend(entry.name for entry in absent)
    return found


def _is_gone(path: str) -> bool:
    """A file that is only out of reach, for want of permission or of a network, keeps its pages."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _probe(path: str, password: str | None) -> tuple[int, bool]:
    """The number of pages, and whether a password is needed to see them."""
    try:
        with open_drawing(path) as drawing:
            return drawing.page_count, False
    except LockedError:
        with open_drawing(path, password) as drawing:
            return drawing.page_count, True
