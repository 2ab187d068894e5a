"""Turning the paths a user gave into a list of drawings."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from scip_spot.drawings.formats import DRAWING_SUFFIXES
from scip_spot.drawings.seal import is_sealed
from scip_spot.errors import DrawingError
from scip_spot.paths import identity


def list_drawings(
    paths: Iterable[str | os.PathLike[str]], suffixes: Collection[str] = DRAWING_SUFFIXES
) -> tuple[list[str], list[str]]:
    """The files to search, each once, and our own annotated outputs that were skipped in folders.

    A file named outright is always listed, even a missing one: opening it reports the fault.
    """
    files: dict[object, str] = {}
    skipped: dict[object, str] = {}
    for path in (os.fspath(given) for given in paths):
        if not os.path.isdir(path):
            files.setdefault(identity(path), path)
            continue
        for file in _folder(path, suffixes):
            (skipped if _is_our_output(file) else files).setdefault(identity(file), file)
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
    files = [os.path.join(folder, name) for name in names if name[0] != "." and Path(name).suffix.lower() in suffixes]
    files = [file for file in files if not os.path.isdir(file)]
    if not files:
        raise DrawingError(f"{folder}: holds no PDF, PNG, JPEG or TIFF file; give the folder the drawings are in")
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
