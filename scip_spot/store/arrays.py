"""Pages, levels and models as .npz bytes, without loss and without pickles."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Text
from scip_spot.spotting.describe.levels import Level, Tile

UNPACK_ERRORS = (BadZipFile, ZlibError, ValueError, KeyError, EOFError)
_PARTS = ("contour", "frames", "codes")


@dataclass(frozen=True)
class PackedPage:
    """A page and its levels, ready to store."""

    page: bytes
    levels: dict[int, bytes]


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_page(page: Page, levels: Mapping[int, Level]) -> PackedPage:
    # Most of a page is paper. Keeping only the runs of eight pixels that hold ink is quicker than compressing.
    runs = np.pad(page.ink.ravel(), (0, -page.ink.size % 8)).view(np.uint64)
    inked = runs != 0
    arrays = {
        "shape": np.array(page.ink.shape),
        "inked": np.packbits(inked),
        "runs": runs[inked].view(np.uint8),
        "px_per_unit": np.array(page.px_per_unit, np.float64),
        "dpi": np.array([] if page.dpi is None else [page.dpi], np.float64),
        "texts": np.frombuffer(
            json.dumps([[text.words, text.box, text.direction] for text in page.texts]).encode(), np.uint8
        ),
    }
    return PackedPage(pack(arrays), {number: _pack_level(level) for number, level in levels.items()})


def unpack_page(data: bytes, file: str, number: int) -> Page:
    arrays = unpack(data)
    height, width = arrays["shape"].tolist()
    runs = np.zeros(-(-height * width // 8), np.uint64)
    runs[np.unpackbits(arrays["inked"], count=len(runs)).view(np.bool_)] = arrays["runs"].view(np.uint64)
    ink = runs.view(np.uint8)[: height * width].reshape(height, width)
    texts = tuple(Text(words, tuple(box), tuple(along)) for words, box, along in json.loads(arrays["texts"].tobytes()))
    return Page(
        file, number, ink, tuple(arrays["px_per_unit"].tolist()), next(iter(arrays["dpi"].tolist()), None), texts
    )


def _pack_level(level: Level) -> bytes:
    arrays = {"keys": np.array(list(level), np.int64)}
    for part in _PARTS if level else ():
        pieces = [getattr(tile, part) for tile in level.values()]
        arrays[part], arrays[f"{part}_ends"] = np.concatenate(pieces), np.cumsum([len(piece) for piece in pieces])
    return pack(arrays)


def unpack_level(data: bytes) -> Level:
    arrays = unpack(data)
    if not len(arrays["keys"]):
        return {}
    parts = (np.split(arrays[part], arrays[f"{part}_ends"][:-1]) for part in _PARTS)
    return {tuple(key): Tile(*pieces) for key, *pieces in zip(arrays["keys"].tolist(), *parts, strict=True)}
