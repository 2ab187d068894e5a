"""Turning the paths a user gave into a list of drawings."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from scip_spot.drawings.formats import DRAWING_SUFFIXES
from scip_spot.drawings.provenance import provenance, provenance_in
from scip_spot.drawings.seal import is_sealed
from scip_spot.drawings.typed import as_found, expand, is_wildcard
from scip_spot.errors import DrawingError
from scip_spot.paths import identity, openable


def list_drawings(
    paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str] = DRAWING_SUFFIXES
) -> tuple[list[str], list[str]]:
    """The files to search, each once, and our own annotated outputs that were skipped.

    A file named outright is listed even if it is missing: opening it reports the fault. Only beside its own drawing,
    as a shell's `*.pdf` puts it, is a named output skipped.
    """
    files: dict[object, str] = {}
    skipped: dict[object, str] = {}
    named = []
    for path in map(as_found, paths):
        if not (os.path.isdir(path) or is_wildcard(path)):
            files.setdefault(identity(path), path)
            named.append(path)
            continue
        for file in _fitting(path, suffixes) if is_wildcard(path) else _folder(path, suffixes):
            (skipped if _is_our_output(file) else files).setdefault(identity(file), file)
    if named and len(files) > 1:
        listed = {hashed for file in files.values() for hashed in provenance(file)}
        for file in named:
            with suppress(OSError):
                if os.path.isfile(file) and listed & provenance_in(file) - provenance(file):
                    skipped[identity(file)] = files.pop(identity(file), file)
    if skipped and not files:
        raise DrawingError(
            f"{next(iter(skipped.values()))}: its folder holds only annotated outputs, which are skipped; "
            "give the original drawings, or name this file itself"
        )
    return list(files.values()), [file for key, file in skipped.items() if key not in files]


def _folder(folder: str, suffixes: Collection[str]) -> list[str]:
    try:
        names = sorted(os.listdir(folder), key=_sheet_order)
    except OSError as error:
        raise DrawingError(f"{folder}: cannot be listed ({error.strerror}); give a folder that you may read") from None
    # Hidden files include the "._plan.pdf" companions that macOS leaves on shared drives.
    files = [
        openable(os.path.join(folder, name))
        for name in names
        if name[0] != "." and Path(name).suffix.lower() in suffixes
    ]
    files = [file for file in files if not os.path.isdir(file)]
    if not files:
        raise DrawingError(f"{folder}: holds no PDF, PNG, JPEG or TIFF file; give the folder the drawings are in")
    return files


def _fitting(wildcard: str, suffixes: Collection[str]) -> list[str]:
    """The drawings that fit, and those in the folders that do."""
    files = []
    for path in sorted(map(openable, expand(wildcard)), key=_sheet_order):
        if os.path.isdir(path):
            with suppress(DrawingError):
                files += _folder(path, suffixes)
        elif Path(path).suffix.lower() in suffixes:
            files.append(path)
    if not files:
        raise DrawingError(f"{wildcard}: no PDF, PNG, JPEG or TIFF file fits; check the folder and the pattern")
    return files


def _sheet_order(name: str) -> tuple[list[str | int], str]:
    """Sorts E2 before E10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _is_our_output(file: str) -> bool:
    if not file.lower().endswith(".pdf"):
        return False
    from scip_spot.drawings.pdf import has_catalog_key

    try:
        return is_sealed(Path(file)) or has_catalog_key(file)
    except (OSError, DrawingError):
        return False  # Listed, so that reading it reports the fault.
