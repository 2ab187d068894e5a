"""The names that we choose for outputs, so that none replaces the result of another search."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from scip_spot.drawings.inputs import Input
from scip_spot.drawings.provenance import Provenance, provenance_in
from scip_spot.drawings.typed import as_found, is_wildcard
from scip_spot.errors import UsageError
from scip_spot.records import Source
from scip_spot.reports.atomic import is_untouched_output, target_of, writing
from scip_spot.reports.delivery import numbered


def name_outputs(
    out: str | os.PathLike[str], ending: str, given: Sequence[Source], drawings: Mapping[Input, Provenance], force: bool
) -> dict[Input, Path]:
    """Where each drawing's file goes: `out` itself for one drawing, or a file in the folder `out`.

    `ending` is like ".spotted.pdf". `given` are the drawings as the caller named them.
    """
    path, suffix = Path(out), ending[ending.rindex(".") :]
    if not (os.path.isdir(target_of(path)) or os.fspath(out).endswith(("/", os.sep))):
        is_file = path.suffix.lower() == suffix
        if is_file and len(drawings) > 1:
            raise UsageError(
                f"{out}: one {suffix[1:].upper()} cannot hold {len(drawings)} drawings; give a folder as the output"
            )
        # What `out` means must not depend on how many drawings a folder happens to hold.
        if is_file or (len(given) == 1 and _is_one_drawing(given[0])):
            return dict.fromkeys(drawings, path)
    names, taken = {}, set[str]()
    for drawing, own in drawings.items():
        # Some file systems do not tell capitals from small letters.
        free = (each for each in numbered(path / (Path(drawing.file).stem + ending)) if _folded(each) not in taken)
        names[drawing] = next(each for each in free if force or not _holds_another_result(each, own))
        taken.add(_folded(names[drawing]))
    return names


def _is_one_drawing(source: Source) -> bool:
    return isinstance(source, np.ndarray) or not (os.path.isdir(as_found(source)) or is_wildcard(os.fspath(source)))


def _folded(path: Path) -> str:
    return path.name.casefold()


def _holds_another_result(out: Path, own: Provenance) -> bool:
    with writing(out):
        if not (file := target_of(out)).is_file():
            return False
        its = provenance_in(file)
        return not its <= own if its else is_untouched_output(file)
