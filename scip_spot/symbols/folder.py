"""Reading and writing a folder of symbols."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from scip_spot.drawings.formats import EXAMPLE_SUFFIXES
from scip_spot.drawings.typed import entry_called, folded, tidy
from scip_spot.errors import DrawingError, OutputError, UsageError
from scip_spot.paths import identity
from scip_spot.records import NAMELESS, Example, Origin
from scip_spot.reports.atomic import Staging, writing
from scip_spot.symbols.cutouts import Cutout
from scip_spot.symbols.origins import SUFFIX, is_saved, origin_bytes, read_origin
from scip_spot.symbols.places import require

MANIFEST = "symbols.json"
STEM_LETTERS = 40
_KEYS = "symbols", "not", "not_to_scale"


class Folder(NamedTuple):
    """What a --symbols folder holds."""

    examples: list[Example]
    look_alikes: list[Example]


def read_folder(folder: Path) -> Folder:
    """What symbols.json lists, then every other picture in the folder, named by its stem.

    A saved picture that is no longer listed has been taken out on purpose.
    """
    try:
        files = sorted(folder.iterdir())
    except OSError as error:
        raise DrawingError(f"cannot list {folder}: {error.strerror}; give --symbols a folder of pictures") from error
    manifest = entry_called(folder, MANIFEST)
    has_manifest = manifest in files
    examples, look_alikes = _read_manifest(manifest) if has_manifest else Folder([], [])
    listed = {identity(str(example.source)) for example in examples + look_alikes}
    for file in files:
        is_picture = file.suffix.lower() in EXAMPLE_SUFFIXES and not file.name.startswith(".") and not file.is_dir()
        if is_picture and identity(file) not in listed and not (has_manifest and is_saved(file)):
            examples.append(Example(tidy(file.stem), str(file)))
    if not examples:
        raise UsageError(f"{folder} holds no symbols; put a PDF, SVG, PNG, JPEG or TIFF of each one in it")
    return Folder(examples, look_alikes)


def write_folder(folder: Path, cutouts: Iterable[tuple[str, Cutout, Origin | None]]) -> None:
    """Write a picture of each named example and NAMELESS look-alike, and symbols.json, all or nothing."""
    check_new_folder(folder)
    with Staging() as staging:
        for name, content in folder_files(cutouts).items():
            staging.write(folder / name, content)


def check_new_folder(folder: Path) -> None:
    """Any picture left in the folder would be read as one more symbol."""
    with writing(folder):
        if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
            raise OutputError(f"{folder}: the folder is not empty; choose a new folder for the symbols")


def folder_files(cutouts: Iterable[tuple[str, Cutout, Origin | None]]) -> dict[str, bytes]:
    """What `write_folder` writes, by name."""
    places: dict[str, list[str]] = {}
    files, unscaled = {}, []
    for number, (name, cutout, origin) in enumerate(cutouts, 1):
        # The number keeps apart names that differ only in capitals or signs, and those that Windows reserves.
        stem = re.sub(r"\W+", "-", name or "not")[:STEM_LETTERS].strip("-")
        file = f"{number:02}-{stem or 'symbol'}.png"
        place = f"{file}@1:{','.join(map(str, cutout.box))}" if cutout.box else file
        files[file] = cutout.png()
        places.setdefault(name, []).append(place)
        if not cutout.to_scale:
            unscaled.append(place)
        if origin:
            files[Path(file).with_suffix(SUFFIX).name] = origin_bytes(origin, files[file], place)
    unwanted = places.pop(NAMELESS, [])
    manifest = {"symbols": {name: {"examples": own} for name, own in places.items()}, "not": unwanted}
    text = json.dumps(manifest | {"not_to_scale": unscaled}, indent=1, ensure_ascii=False) + "\n"
    return files | {MANIFEST: text.encode(errors="backslashreplace")}


def _read_manifest(path: Path) -> Folder:
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        remedy = "correct it, with / between folders, and save it as UTF-8"
        raise UsageError(f"cannot read {path}: {error}; {remedy}") from error
    remedy = 'write it like {"symbols": {"Door": {"examples": ["door.png"], "size_mm": 9}}, "not": ["hatch.png"]}'
    if not (_holds_only(content, *_KEYS) and isinstance(content.get("symbols", {}), dict)):
        raise UsageError(f'{path} may hold only an object "symbols" and a list "not" or "not_to_scale"; {remedy}')
    for key in ("not", "not_to_scale"):
        if not _is_texts(content.get(key, [])):
            raise UsageError(f'in {path}, "{key}" must be a list of files or boxes; {remedy}')

    unscaled = {_place_key(text): text for text in content.get("not_to_scale", [])}

    def example(text: str) -> Example:
        placed, to_scale = require(text, path.parent), _place_key(text) not in unscaled
        return replace(placed, to_scale=to_scale, origin=read_origin(Path(str(placed.source)), text.strip()))

    examples = []
    for name, entry in content.get("symbols", {}).items():
        if not (_holds_only(entry, "examples", "size_mm") and entry.get("examples") and _is_texts(entry["examples"])):
            raise UsageError(f'in {path}, {name!r} must hold a list "examples", and may hold "size_mm"; {remedy}')
        size_mm = entry.get("size_mm")
        if size_mm is not None and type(size_mm) not in (int, float):
            raise UsageError(f'in {path}, the "size_mm" of {name!r} must be a number; {remedy}')
        examples += [replace(example(text), name=tidy(name), size_mm=size_mm) for text in entry["examples"]]
    look_alikes = list(map(example, content.get("not", [])))
    _check_unscaled(path, content, unscaled)
    return Folder(examples, look_alikes)


def _place_key(text: str) -> str:
    return folded(text).replace("\\", "/").replace(" ", "")


def _check_unscaled(path: Path, content: dict[str, Any], unscaled: dict[str, str]) -> None:
    """A box that was changed in one list alone would quietly be trusted for its size, and counted."""
    texts = [text for entry in content.get("symbols", {}).values() for text in entry["examples"]]
    listed = {_place_key(text): text for text in texts + content.get("not", [])}
    stale = {key.rpartition("@")[0]: text for key, text in unscaled.items() if key not in listed and "@" in key}
    for key, text in listed.items():
        if key not in unscaled and (old := stale.get(key.rpartition("@")[0])):
            raise UsageError(f'{path} has the example {text} but "not_to_scale" has {old}; write the two alike')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON keeps only the last of equal keys, which would drop a symbol's examples unnoticed."""
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"{repeated[0]!r} is given twice")
    return dict(pairs)


def _holds_only(value: object, *keys: str) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and value.keys() <= set(keys)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)
