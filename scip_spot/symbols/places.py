"""Examples written as FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional."""

import os
import re
from pathlib import Path

from scip_spot.errors import DrawingError, UsageError
from scip_spot.records import Example

NUMBER = r"\s*(-?\d*\.?\d+|-?\d+\.)\s*"
PLACE = re.compile(rf"(\d{{1,18}})(?::{NUMBER},{NUMBER},{NUMBER},{NUMBER})?")


def require(text: str, folder: Path) -> Example:
    example = locate(text, folder)
    if example is None:
        raise missing(text, folder)
    return example


def locate(text: str, folder: Path) -> Example | None:
    """Read FILE@PAGE:BOX as an example named by the file's stem, or return None if there is no such file."""
    if os.path.isfile(folder / text):
        return Example(Path(text).stem, str(folder / text))
    file, _, place = text.rpartition("@")
    if not os.path.isfile(folder / file):
        return None
    found = PLACE.fullmatch(place)
    if not found:
        raise UsageError(f"{place!r} is not a place in {file}; write the page and box like {file}@1:120,80,160,118")
    box = (float(found[2]), float(found[3]), float(found[4]), float(found[5])) if found[2] else None
    return Example(Path(file).stem, str(folder / file), int(found[1]), box)


def missing(text: str, folder: Path) -> DrawingError:
    path = folder / re.sub(r"@\d+(:[^@]*)?$", "", text)
    if os.path.isdir(path):
        return DrawingError(f"the example {path} is a folder; name a file, or give the folder to --symbols")
    return DrawingError(f"the example file {path} does not exist; check its name")
