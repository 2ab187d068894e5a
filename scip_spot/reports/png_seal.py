"""The seal on a picture that we drew: a hash after the end of the PNG, which viewers ignore and editors drop."""

import hashlib
from pathlib import Path

_MARK = b"scip-spot "
_SEAL_BYTES = len(_MARK) + 64


def sealed(png: bytes) -> bytes:
    """The file's bytes, then their seal."""
    return png + _MARK + hashlib.sha256(png).hexdigest().encode()


def is_unchanged_png(file: Path) -> bool:
    """Whether the file is sealed and is still as we wrote it."""
    content = file.read_bytes() if file.suffix.lower() == ".png" else b""
    return content == sealed(content[:-_SEAL_BYTES])
