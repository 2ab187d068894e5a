"""Values of a truth.json that know where they stand, so that every complaint names the place."""

import json
import os
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from scip_spot.drawings.typed import on_disk
from scip_spot.errors import UsageError
from scip_spot.records import Box

SHOWN_LETTERS = 60
MISSPELT = 0.8  # a key this like a known one is a slip, not the user's own note


class _Object(dict[str, Any]):
    """JSON keeps only the last of equal keys, which would drop labels unnoticed."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__((composed(key), value) for key, value in pairs)
        self.repeated = [key for key, count in Counter(composed(key) for key, _ in pairs).items() if count > 1]


@dataclass(frozen=True)
class Place:
    """A value, and the way to it, such as documents[0].instances[3].box."""

    value: Any
    file: Path
    way: str = ""

    def __str__(self) -> str:
        return f"{self.file}: {self.way}" if self.way else str(self.file)

    def fault(self, cause: str, remedy: str) -> UsageError:
        return UsageError(f"{self} {cause}; {remedy}")

    def entries(self) -> dict[str, "Place"]:
        """An object whose keys are the user's names."""
        if not isinstance(self.value, _Object):
            raise self._not("an object in { }")
        if self.value.repeated:
            raise self.fault(f"has {self.value.repeated[0]!r} twice", "keep one")
        if not all(key.strip() for key in self.value):
            raise self.fault("has an empty name", "name every entry")
        return {key: Place(value, self.file, f"{self.way}[{key!r}]") for key, value in self.value.items()}

    def fields(self, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, "Place"]:
        """An object with known keys. Null is the same as absent, and keys of the user's own are passed over."""
        known = required + optional
        for key in self.entries():
            if key not in known and (meant := get_close_matches(key.strip().lower(), known, 1, MISSPELT)):
                raise self.fault(f"has the unknown key {key!r}", f"write {meant[0]!r}")
        given = [key for key in known if self.value.get(key) is not None]
        if missing := [key for key in required if key not in given]:
            raise self.fault(f"has no {missing[0]!r}", "add it, as docs/evaluate.md shows")
        return {key: Place(self.value[key], self.file, f"{self.way}.{key}".lstrip(".")) for key in given}

    def items(self) -> list["Place"]:
        if not isinstance(self.value, list):
            raise self._not("a list in [ ]")
        return [Place(value, self.file, f"{self.way}[{k}]") for k, value in enumerate(self.value)]

    def text(self) -> str:
        if not (isinstance(self.value, str) and self.value.strip()):
            raise self._not("a name in quotes")
        return self.value

    def name(self) -> str:
        return composed(self.text())

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self._not("true or false, without quotes")
        return self.value

    def page(self) -> int:
        if not (_is_number(self.value) and self.value >= 1 and self.value % 1 == 0):
            raise self._not("a page number, counting from 1")
        return int(self.value)

    def box(self) -> Box:
        if isinstance(self.value, list) and len(self.value) == 4 and all(map(_is_number, self.value)):
            x0, y0, x1, y1 = map(float, self.value)
            if x0 < x1 and y0 < y1:
                return x0, y0, x1, y1
        raise self._not("four numbers [x0, y0, x1, y1] with x0 < x1 and y0 < y1")

    def path(self) -> Path:
        """A file named relative to the truth.json, however it is spelt on this disk."""
        path = on_disk(self.file.parent, self.text())
        if not os.path.isfile(path):
            raise self.fault(f"names {str(path)!r}, which is not a file", "give its path from the folder of this one")
        return path

    def _not(self, wanted: str) -> UsageError:
        shown = json.dumps(self.value, ensure_ascii=False)
        return self.fault(f"is {shown[:SHOWN_LETTERS]}{'...' * (len(shown) > SHOWN_LETTERS)}", f"give {wanted}")


def read_json(file: Path) -> Place:
    """The whole of a JSON file."""
    try:
        return Place(json.loads(file.read_bytes(), object_pairs_hook=_Object), file)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}; give a truth.json or its folder") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file} is not valid JSON ({error}); correct it and save it as UTF-8") from error


def composed(name: str) -> str:
    """The name with its accents in one form. macOS writes them as separate characters."""
    return unicodedata.normalize("NFC", name)


def spelling(label: str) -> str:
    """What is left of a label without the usual slips in typing it."""
    return unicodedata.normalize("NFKC", label).strip().rstrip(".").casefold()


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15
