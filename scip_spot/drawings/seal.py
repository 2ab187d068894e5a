"""The seal on an annotated PDF: it says that we wrote the file, and shows whether it has changed since.

The seal is a PDF comment holding the hash of all that precedes it. It sits just before the last `startxref`,
where it moves no object, and it can be read without a password.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import BinaryIO

from scip_spot.drawings.provenance import Provenance, as_comment

# Other programs drop comments when they save, but keep this key in the document catalog.
CATALOG_KEY = "ScipSpot"
# On a summary page: the symbols of its whole summary.
SUMMARY_KEY = "ScipSpotSummary"

_TAIL_BYTES = 256
_SEAL = re.compile(rb"%scip-spot ([0-9a-f]{64})\nstartxref\s+\d+\s+%%EOF\s*\Z")


def seal(file: Path, provenance: Provenance) -> None:
    """Seal a PDF that has just been written."""
    with file.open("r+b") as stream:
        start, tail = _tail(stream)
        cut = tail.rindex(b"startxref")
        stream.seek(start + cut)
        stream.write(b"%" + as_comment(provenance) + b"\n")
        digest = _digest(stream, end := stream.tell())
        stream.seek(end)
        stream.write(b"%scip-spot " + digest + b"\n" + tail[cut:])


def is_sealed(file: Path) -> bool:
    """Whether the file ends in a seal."""
    with file.open("rb") as stream:
        return _SEAL.search(_tail(stream)[1]) is not None


def is_unchanged(file: Path) -> bool:
    """Whether the file is sealed and is still as we wrote it."""
    with file.open("rb") as stream:
        start, tail = _tail(stream)
        found = _SEAL.search(tail)
        return found is not None and found[1] == _digest(stream, start + found.start())


def _tail(stream: BinaryIO) -> tuple[int, bytes]:
    start = stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return start, stream.read()


def _digest(stream: BinaryIO, length: int) -> bytes:
    digest = hashlib.sha256()
    stream.seek(0)
    while block := stream.read(min(1 << 20, length - stream.tell())):
        digest.update(block)
    return digest.hexdigest().encode()
