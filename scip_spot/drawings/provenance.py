"""What a marked file is the result of, as a set of hashes that it holds in a comment near its end.

One hash is of the drawing's path, and the others are one a symbol. A result whose set lies within another's says
nothing that the other does not, so the other may replace it.
"""

import hashlib
import os
import re
from collections.abc import Iterable

import numpy as np

from scip_spot.records import Source

Provenance = frozenset[str]

_TAIL_BYTES = 1 << 16
_COMMENT = re.compile(rb"scip-spot of((?: [0-9a-f]{12})+)")


def provenance(drawing: Source, asked: object = None, symbols: Iterable[str] = ()) -> Provenance:
    """`asked` is whatever else decides the marks, such as the pages searched. Only its `repr` is used."""
    place = drawing.tobytes() if isinstance(drawing, np.ndarray) else os.path.normcase(os.path.realpath(drawing))
    own = _hash(place)
    return frozenset([own, *(_hash(repr((own, asked, name))) for name in symbols)])


def as_comment(hashes: Provenance) -> bytes:
    return " ".join(["scip-spot of", *sorted(hashes)]).encode()


def provenance_in(file: str | os.PathLike[str]) -> Provenance:
    """Empty where the file does not say."""
    with open(file, "rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        comments = _COMMENT.findall(stream.read())
    return frozenset(comments[-1].decode().split() if comments else ())


def _hash(value: str | bytes) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else os.fsencode(value)).hexdigest()[:12]
