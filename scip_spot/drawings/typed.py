"""Paths as people type them, where no shell has expanded them."""

import glob
import os

from scip_spot.paths import openable


def as_found(path: str | os.PathLike[str]) -> str:
    return openable(path)


def is_wildcard(path: str) -> bool:
    """Whether it holds * or ?, and no file is called so."""
    return bool({"*", "?"} & set(path.removeprefix("\\\\?\\"))) and not os.path.lexists(path)


def expand(wildcard: str) -> list[str]:
    """The paths that fit. Brackets are no wildcards, since they are common in the names of folders."""
    return glob.glob(os.path.expanduser(wildcard).replace("[", "[[]"), recursive=True)
