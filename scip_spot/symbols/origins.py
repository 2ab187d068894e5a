"""What a saved picture learnt on its page, as a file of plain arrays beside it."""

import hashlib
import io
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from scip_spot.errors import UsageError
from scip_spot.records import Origin

SUFFIX = ".npz"


def origin_bytes(origin: Origin, png: bytes, place: str) -> bytes:
    """`png` is the origin's picture, and `place` is how symbols.json lists it."""
    buffer = io.BytesIO()
    own: dict[str, Any] = {"ink": origin.ink, "box": origin.box, "dpi": origin.dpi or 0, "place": origin.place}
    own["home"] = str(origin.home)  # It is too long for an integer array.
    np.savez_compressed(buffer, allow_pickle=False, seal=_seal(png, place), **own, **origin.learnt)
    return buffer.getvalue()


def read_origin(picture: Path, place: str) -> Origin | None:
    """A picture that has been edited, or given another box, is no longer what was cut from its origin."""
    file = picture.with_suffix(SUFFIX)
    if not file.is_file():
        return None
    try:
        with np.load(file) as saved:
            arrays = dict(saved)
        if arrays.pop("seal") != _seal(picture.read_bytes(), place):
            return None
        ink, box, dpi, home, centre = map(arrays.pop, ("ink", "box", "dpi", "home", "place"))
        return Origin(ink, tuple(box.tolist()), float(dpi) or None, int(str(home)), tuple(centre.tolist()), arrays)
    except (OSError, ValueError, TypeError, KeyError, EOFError, BadZipFile, ZlibError) as error:
        raise UsageError(f"{file} is not as it was written; remove it, or save the symbols again") from error


def _seal(png: bytes, place: str) -> str:
    return hashlib.sha256(png + place.rpartition("@")[2].encode(errors="replace")).hexdigest()
