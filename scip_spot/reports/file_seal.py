"""The seal on an output other than a PDF: the hash of all that precedes it, at a place that readers ignore."""

import hashlib
import re
from pathlib import Path

_MARK = b"scip-spot "
SEAL_BYTES = len(_MARK) + 64
# Only what closes a CSV row, a JSON object or an XML comment may follow.
_SEAL = re.compile(rb'scip-spot [0-9a-f]{64}(\r\n|"\n}\n| -->\n|)\Z')
_TAIL_BYTES = SEAL_BYTES + 8


def sealed(content: bytes) -> bytes:
    """The bytes, then their seal."""
    return content + _MARK + hashlib.sha256(content).hexdigest().encode()


def has_intact_seal(file: Path) -> bool:
    """Whether the file is sealed and is still as we wrote it."""
    with file.open("rb") as stream:
        start = stream.seek(max(0, file.stat().st_size - _TAIL_BYTES))
        found = _SEAL.search(stream.read())
        if found is None:
            return False
        stream.seek(0)
        content = stream.read(start + found.start(1))
    return content == sealed(content[:-SEAL_BYTES])
