"""Telling the user which outputs hold, unencrypted, something from a drawing that has a password."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from scip_spot.drawings.inputs import Input

_MOST_NAMED = 5


def say_unencrypted(
    outputs: Iterable[str | PathLike[str]], sources: Iterable[Input], notice: Callable[[str], None]
) -> None:
    """`outputs` were written in the clear, from those `sources`."""
    files, names = list(dict.fromkeys(each.file for each in sources if each.protected)), list(map(str, outputs))
    if files and names:
        notice(unencrypted(names, files))


def unencrypted(outputs: Sequence[str], protected: Sequence[str]) -> str:
    """The sentence that says so."""
    more = f" and {len(protected) - _MOST_NAMED} more" if protected[_MOST_NAMED:] else ""
    files = ", ".join(protected[:_MOST_NAMED]) + more
    return f"Not encrypted, though made from the password-protected {files}: {', '.join(outputs)}"
