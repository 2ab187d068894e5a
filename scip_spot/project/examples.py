"""The project's examples, and the pictures of them that outlast their sheets."""

import json
import sqlite3
import zlib
from typing import NamedTuple

import numpy as np

from scip_spot.project.miniatures import PLAIN
from scip_spot.records import NAMELESS, Box, Example, Origin, Source, Stroke
from scip_spot.symbols.cutouts import Cutout
from scip_spot.symbols.origins import origin_bytes, origin_from


class Saved(NamedTuple):
    """A look-alike has no `symbol`, and an example that was given as an array has no `sheet`."""

    id: int
    symbol: int | None
    name: str
    sheet: int | None
    box: Box | None
    size_mm: float | None
    erased: tuple[Stroke, ...]
    to_scale: bool

    def on(self, source: Source, page: int) -> Example:
        return Example(self.name, source, page, self.box, self.size_mm, self.erased, self.to_scale)


def list_examples(database: sqlite3.Connection) -> list[Saved]:
    """By symbol, oldest first, and the look-alikes last."""
    rows = database.execute(
        "SELECT examples.id, symbol, name, sheet, box, size_mm, erased, to_scale FROM examples"
        " LEFT JOIN symbols ON symbol = symbols.id ORDER BY symbol ISNULL, symbol, examples.id"
    )
    return [
        Saved(key, symbol, name or NAMELESS, sheet, _box(box), size_mm, _strokes(erased), bool(to_scale))
        for key, symbol, name, sheet, box, size_mm, erased, to_scale in rows
    ]


def save_cutout(database: sqlite3.Connection, example: int, cutout: Cutout) -> None:
    pixels, box = zlib.compress(cutout.picture.tobytes()), cutout.box and json.dumps(cutout.box)
    row = [example, cutout.picture.shape[1], pixels, box, cutout.dpi, bool(cutout.to_scale)]
    database.execute("REPLACE INTO cutouts VALUES (?, ?, ?, ?, ?, ?)", row)


def read_cutout(database: sqlite3.Connection, example: int) -> Cutout | None:
    row = database.execute("SELECT * FROM cutouts WHERE example = ?", [example]).fetchone()
    if row is None:
        return None
    picture = np.frombuffer(zlib.decompress(row["pixels"]), np.uint8).reshape(-1, row["width"])
    return Cutout(picture, _box(row["box"]), row["dpi"], bool(row["to_scale"]))


def save_origin(database: sqlite3.Connection, example: int, origin: Origin) -> None:
    database.execute("REPLACE INTO origins VALUES (?, ?)", [example, origin_bytes(origin, b"", "")])


def read_origins(database: sqlite3.Connection) -> dict[int, Origin]:
    """By example, for those that came from a saved folder of symbols."""
    rows = database.execute("SELECT example, arrays FROM origins JOIN examples ON example = id")
    return {example: origin_from(arrays) for example, arrays in rows}


def drop_pictures(database: sqlite3.Connection, file: int) -> None:
    """Those of examples, variants and whole sheets, with their lettering, for a file that was given a password."""
    sheets = "SELECT id FROM sheets WHERE file = ?"
    database.execute(
        f"DELETE FROM cutouts WHERE example IN (SELECT id FROM examples WHERE sheet IN ({sheets}))", [file]
    )
    database.execute(f"DELETE FROM letterings WHERE sheet IN ({sheets})", [file])
    database.execute(f"UPDATE variants SET look = NULL WHERE sheet IN ({sheets})", [file])
    database.execute(f"DELETE FROM miniatures WHERE sheet IN ({sheets}) AND substr(picture, 1, 4) = ?", [file, PLAIN])


def _box(text: str | None) -> Box | None:
    return tuple(json.loads(text)) if text else None


def _strokes(text: str) -> tuple[Stroke, ...]:
    return tuple((radius, tuple(map(tuple, path))) for radius, path in json.loads(text))
