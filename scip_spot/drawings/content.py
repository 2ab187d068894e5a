"""Telling whether a file still holds what it did."""

import hashlib
import os
import time
from dataclasses import dataclass

from scip_spot.errors import DrawingError

CLOCK_TICK_NS = 2 * 10**9  # of the coarsest file system in use, FAT


@dataclass(frozen=True)
class Content:
    """A file's SHA-256 `digest`, and a `stamp` of its size and times that saves hashing it again."""

    stamp: str
    digest: str


def content_of(file: str, known: Content | None = None, otherwise: str = "check its name") -> Content:
    """What the file holds now. It is hashed unless it still has the `known` stamp."""
    try:
        status = os.stat(file)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        if known and known.stamp == stamp:
            return known
        # A file written this very moment could change again without its times changing.
        settled = time.time_ns() - status.st_mtime_ns > CLOCK_TICK_NS
        with open(file, "rb") as stream:
            return Content(stamp if settled else "", hashlib.file_digest(stream, "sha256").hexdigest())
    except OSError as error:
        raise DrawingError(f"{file}: cannot be read ({error.strerror}); put it back, or {otherwise}") from None
