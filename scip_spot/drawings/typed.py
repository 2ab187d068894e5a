"""Names and paths as people type them, and as other systems hand them over."""

import glob
import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from scip_spot.errors import UsageError
from scip_spot.paths import openable


def tidy(name: str) -> str:
    """The name without spaces round it, and with its accents joined on. macOS writes them as separate characters."""
    return unicodedata.normalize("NFC", name).strip()


def folded(name: str) -> str:
    """Equal for names that differ only in capitals, spacing or the form of their accents."""
    return " ".join(tidy(tidy(name).casefold()).split())


def as_found(path: str | os.PathLike[str]) -> str:
    """The path as it was given, unless only another spelling of it exists."""
    if not os.path.lexists(given := openable(path)) and os.path.lexists(found := on_disk(Path(), given)):
        return str(found)
    return given


def on_disk(folder: Path, written: str) -> Path:
    """The file that a path from the folder means, on whatever system it was written. It may not exist."""
    if os.path.lexists(exact := openable(folder / written)):
        return Path(exact)
    # Windows leaves a quote on "C:\\plans\\", and "Copy as path" puts two round a path.
    for part in Path(os.path.expanduser(written.strip().strip('"').replace("\\", "/"))).parts:
        folder = folder / part if os.path.lexists(folder / part) else entry_called(folder, part)
    return folder


def entry_called(folder: Path, name: str) -> Path:
    """The folder's one entry of that name in any spelling, or else the name as it is."""
    entries = []
    with suppress(OSError, ValueError):
        entries = sorted(entry for entry in os.listdir(folder) if folded(entry) == folded(name))
    if len(entries) > 1:
        raise UsageError(f"{folder} holds both {entries[0]!r} and {entries[1]!r}; remove or rename one")
    return folder / (entries[0] if entries else name)


def is_wildcard(path: str) -> bool:
    """Whether it holds * or ? that no shell has expanded, and no file is called so."""
    return bool({"*", "?"} & set(path.removeprefix("\\\\?\\"))) and not os.path.lexists(path)


def expand(wildcard: str) -> list[str]:
    """The paths that fit. Brackets are no wildcards, since they are common in the names of folders."""
    return glob.glob(os.path.expanduser(wildcard.strip().replace("\\", "/")).replace("[", "[[]"), recursive=True)
