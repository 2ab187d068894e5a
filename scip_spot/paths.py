"""What a path means: which file it is, and the form in which the system takes it."""

import ntpath
import os
import sys
from contextlib import suppress

# Windows refuses a folder of 248 characters and a file of 260. The rest is room for the names that we add.
_LONG_PATH = 200


def identity(path: str | os.PathLike[str]) -> object:
    """Equal for two spellings of one file, and for links to it."""
    with suppress(OSError):
        if (status := os.stat(path)).st_ino:  # Some network drives number every file 0.
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def openable(path: str | os.PathLike[str]) -> str:
    """The path as it was given, unless it is too long for Windows in that form."""
    if sys.platform == "win32" and len(absolute := os.path.abspath(path)) >= _LONG_PATH:
        return extended(absolute)
    return os.fspath(path)


def extended(absolute: str) -> str:
    """A Windows path in the form that has no limit on length."""
    path = ntpath.normpath(absolute)
    if path.startswith(("\\\\?\\", "\\\\.\\")):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path
