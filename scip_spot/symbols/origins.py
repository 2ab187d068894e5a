"""What a saved picture learnt on its page, as a file of plain arrays beside it."""

import hashlib
import io
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.lib.format import read_array

from scip_spot.drawings.typed import on_disk
from scip_spot.errors import UsageError
from scip_spot.records import Origin

SUFFIX = ".npz"
FORMAT = 1
MOST_BYTES = 256 << 20  # unpacked; a box round a whole A0 sheet is less
_FAR = 1e7
# An array's header may ask for any amount of memory, and zipfile raises RuntimeError for what it cannot unpack.
_DAMAGE = (
    OSError,
    ValueError,
    TypeError,
    KeyError,
    EOFError,
    OverflowError,
    MemoryError,
    RuntimeError,
    TokenError,
    BadZipFile,
    ZlibError,
)


def origin_bytes(origin: Origin, png: bytes, place: str) -> bytes:
    """`png` is the origin's picture, and `place` is how symbols.json lists it."""
    buffer = io.BytesIO()
    own: dict[str, Any] = {"ink": origin.ink, "box": origin.box, "dpi": origin.dpi or 0, "place": origin.place}
    own["home"] = str(origin.home)  # It is too long for an integer array.
    np.savez_compressed(buffer, allow_pickle=False, format=FORMAT, seal=_seal(png, place), **own, **origin.learnt)
    return buffer.getvalue()


def origin_from(content: bytes) -> Origin:
    """What `origin_bytes` wrote, where it was kept with its picture and so needs no seal."""
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        return _origin({name: archive[name] for name in archive.files if name not in ("format", "seal")})


def read_origin(picture: Path, place: str) -> Origin | None:
    """None if the file beside the picture is another program's, or the picture has been edited or given another box."""
    file, remedy = _beside(picture), "save the symbols again, or remove it"
    if not file.is_file():
        return None
    try:
        with ZipFile(file) as archive:
            if "seal.npy" not in archive.namelist():
                return None
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise UsageError(f"{file} unpacks to over {MOST_BYTES >> 20} MB, which no symbol needs; {remedy}")
            arrays = {name.removesuffix(".npy"): read_array(archive.open(name)) for name in archive.namelist()}
        if not np.array_equal(arrays.pop("format", 0), FORMAT):
            raise UsageError(f"{file} was saved by another version of scip-spot; {remedy}")
        return _origin(arrays) if str(arrays.pop("seal")) == _seal(picture.read_bytes(), place) else None
    except _DAMAGE as error:
        raise UsageError(f"{file} is not as it was written; {remedy}") from error


def is_saved(picture: Path) -> bool:
    """Whether the picture has our file beside it, and so was saved with a symbols.json that listed it."""
    try:
        with ZipFile(_beside(picture)) as archive:
            return "seal.npy" in archive.namelist()
    except _DAMAGE:
        return False


def _beside(picture: Path) -> Path:
    return on_disk(picture.parent, picture.stem + SUFFIX)


def _origin(arrays: dict[str, Any]) -> Origin:
    """What was learnt is checked later, against the template that it must suit."""
    ink, dpi, home = arrays.pop("ink"), float(arrays.pop("dpi")), int(str(arrays.pop("home")))
    (x0, y0, x1, y1), (x, y) = (map(float, arrays.pop(key)) for key in ("box", "place"))
    height, width = ink.shape
    is_boxed = -1 <= x0 < x1 <= width + 1 and -1 <= y0 < y1 <= height + 1
    is_placed = 0 <= x < _FAR and 0 <= y < _FAR and (dpi == 0 or 1 <= dpi < _FAR)
    if not (ink.dtype == np.uint8 and is_boxed and is_placed):
        raise ValueError("a value is out of range")
    return Origin(np.ascontiguousarray(ink), (x0, y0, x1, y1), dpi or None, home, (x, y), arrays)


def _seal(png: bytes, place: str) -> str:
    return hashlib.sha256(png + place.rpartition("@")[2].encode(errors="replace")).hexdigest()
