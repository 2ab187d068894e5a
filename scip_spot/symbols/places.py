"""Examples written as FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional."""

import os
import re
from pathlib import Path

from scip_spot.drawings.typed import on_disk
from scip_spot.errors import DrawingError, UsageError
from scip_spot.records import Box, Example

NUMBER = r"\s*(-?\d*\.?\d+|-?\d+\.)\s*"
PLACE = re.compile(rf"\s*(\d{{1,18}})\s*(?::{NUMBER},{NUMBER},{NUMBER},{NUMBER})?")


def require(text: str, folder: Path) -> Example:
    example = locate(text, folder)
    if example is None:
        raise missing(text, folder)
    return example


def locate(text: str, folder: Path) -> Example | None:
    """Read FILE@PAGE:BOX as an example named by the file's stem, or return None if there is no such file."""
    if os.path.isfile(path := on_disk(folder, text)):
        return Example(path.stem, str(path))
    file, _, place = text.rpartition("@")
    if not os.path.isfile(path := on_disk(folder, file)):
        return None
    found = PLACE.fullmatch(place)
    if not found:
        raise UsageError(f"{place!r} is not a place in {file}; write the page and box like {file}@1:120,80,160,118")
    box = between(*map(float, found.groups()[1:])) if found[2] else None
    return Example(path.stem, str(path), int(found[1]), box)


def between(x0: float, y0: float, x1: float, y1: float) -> Box:
    """The box with those opposite corners, from whichever it was dragged."""
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def missing(text: str, folder: Path) -> DrawingError:
    path = on_disk(folder, re.sub(r"@\s*\d+\s*(:[^@]*)?$", "", text))
    if os.path.isdir(path):
        return DrawingError(f"the example {path} is a folder; name a file, or give the folder to --symbols")
    return DrawingError(f"the example file {path} does not exist; check its name")
