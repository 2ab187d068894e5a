"""Reads the examples that --symbol, --symbols and --not name."""

import json
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from scip_spot.drawings.formats import EXAMPLE_SUFFIXES
from scip_spot.errors import DrawingError, UsageError
from scip_spot.records import Example

MANIFEST = "symbols.json"
NUMBER = r"\s*(-?\d*\.?\d+|-?\d+\.)\s*"
PLACE = re.compile(rf"(\d{{1,18}})(?::{NUMBER},{NUMBER},{NUMBER},{NUMBER})?")


class Folder(NamedTuple):
    """What a --symbols folder holds."""

    examples: list[Example]
    look_alikes: list[Example]


def parse_symbol(text: str) -> Example:
    """Read NAME=FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional.

    Names and file names may hold "=" and "@", so the text is cut where that leaves a file that exists.
    """
    for cut in (-1, *(at for at, letter in enumerate(text) if letter == "=")):
        if example := _locate(text[cut + 1 :], Path()):
            return example if cut < 0 else replace(example, name=text[:cut].strip())
    raise _missing(text.split("=", 1)[-1], Path())


def parse_look_alike(text: str) -> Example:
    """Read FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional."""
    return _require(text, Path())


def read_folder(folder: Path) -> Folder:
    """What symbols.json lists, then every other picture in the folder, named by its stem."""
    try:
        files = sorted(folder.iterdir())
    except OSError as error:
        raise DrawingError(f"cannot list {folder}: {error.strerror}; give --symbols a folder of pictures") from error
    examples, look_alikes = _read_manifest(folder / MANIFEST) if folder / MANIFEST in files else Folder([], [])
    listed = {Path(str(example.source)).resolve() for example in examples + look_alikes}
    for file in files:
        is_picture = file.suffix.lower() in EXAMPLE_SUFFIXES and not file.name.startswith(".") and not file.is_dir()
        if is_picture and file.resolve() not in listed:
            examples.append(Example(file.stem, str(file)))
    if not examples:
        raise UsageError(f"{folder} holds no symbols; put a PDF, SVG, PNG, JPEG or TIFF of each one in it")
    return Folder(examples, look_alikes)


def _read_manifest(path: Path) -> Folder:
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {error}; correct or remove it") from error
    remedy = 'write it like {"symbols": {"Door": {"examples": ["door.png"], "size_mm": 9}}, "not": ["hatch.png"]}'
    if not (_holds_only(content, "symbols", "not") and isinstance(content.get("symbols", {}), dict)):
        raise UsageError(f'{path} may hold only an object "symbols" and a list "not"; {remedy}')
    if not _is_texts(content.get("not", [])):
        raise UsageError(f'in {path}, "not" must be a list of files or boxes; {remedy}')
    examples = []
    for name, entry in content.get("symbols", {}).items():
        if not (_holds_only(entry, "examples", "size_mm") and entry.get("examples") and _is_texts(entry["examples"])):
            raise UsageError(f'in {path}, {name!r} must hold a list "examples", and may hold "size_mm"; {remedy}')
        size_mm = entry.get("size_mm")
        if size_mm is not None and type(size_mm) not in (int, float):
            raise UsageError(f'in {path}, the "size_mm" of {name!r} must be a number; {remedy}')
        examples += [replace(_require(text, path.parent), name=name, size_mm=size_mm) for text in entry["examples"]]
    return Folder(examples, [_require(text, path.parent) for text in content.get("not", [])])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps only the last of equal keys, which would drop a symbol's examples unnoticed."""
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"{repeated[0]!r} is given twice")
    return dict(pairs)


def _holds_only(value: object, *keys: str) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and value.keys() <= set(keys)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)


def _require(text: str, folder: Path) -> Example:
    example = _locate(text, folder)
    if example is None:
        raise _missing(text, folder)
    return example


def _locate(text: str, folder: Path) -> Example | None:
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


def _missing(text: str, folder: Path) -> DrawingError:
    path = folder / re.sub(r"@\d+(:[^@]*)?$", "", text)
    if os.path.isdir(path):
        return DrawingError(f"the example {path} is a folder; name a file, or give the folder to --symbols")
    return DrawingError(f"the example file {path} does not exist; check its name")
