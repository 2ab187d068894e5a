"""Names of symbols and files, which people and systems spell in several ways."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scip_spot.errors import UsageError
from scip_spot.records import Example


def tidy(name: str) -> str:
    """The name without spaces round it, and with its accents joined on. macOS writes them as separate characters."""
    return unicodedata.normalize("NFC", name).strip()


def folded(name: str) -> str:
    """Equal for names that differ only in capitals, spacing or the form of their accents."""
    return " ".join(tidy(tidy(name).casefold()).split())


def spelt_alike(examples: Iterable[Example], notice: Callable[[str], None]) -> list[Example]:
    """The examples, with one spelling for each name: its first."""
    examples, spellings = list(examples), dict[str, dict[str, None]]()
    for example in examples:
        spellings.setdefault(folded(example.name), {})[example.name] = None
    names: dict[str, str] = {}
    for first, *others in spellings.values():
        if others:
            names |= dict.fromkeys((first, *others), tidy(first))
            notice(f"Counting {' and '.join(map(repr, (first, *others)))} as one symbol; rename one if they are not")
    return [replace(example, name=names.get(example.name, example.name)) for example in examples]


def on_disk(folder: Path, written: str) -> Path:
    """The file that a path from the folder means, on whatever system it was written. It may not exist."""
    if os.path.lexists(folder / written):
        return folder / written
    for part in Path(written.strip().replace("\\", "/")).parts:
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
