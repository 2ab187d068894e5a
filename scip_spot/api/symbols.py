"""Folders of symbols, as `--symbols` reads them."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from scip_spot.records import Example

if TYPE_CHECKING:
    from scip_spot.api.inputs import Input
    from scip_spot.symbols.cutouts import Cutout
    from scip_spot.symbols.folder import Folder


def read_symbols(folder: str | PathLike[str]) -> "Folder":
    """The `examples` and `look_alikes` in a folder."""
    from scip_spot.symbols.folder import read_folder

    return read_folder(Path(folder))


def write_symbols(
    folder: str | PathLike[str],
    examples: Iterable[Example],
    look_alikes: Iterable[Example] = (),
    *,
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
) -> None:
    """Cut the examples out of their pages into a new or empty folder, which then needs no other file."""
    from scip_spot.api.inputs import Opener, check_examples, nameless
    from scip_spot.api.pages import holders_of
    from scip_spot.symbols.folder import write_folder
    from scip_spot.symbols.origins import origin_of

    wanted, unwanted = list(examples), nameless(look_alikes)
    check_examples(wanted, unwanted)
    every = wanted + unwanted
    cutouts = cut_examples(every, holders_of(every, [], Opener(password, ask_password)))
    write_folder(Path(folder), zip((example.name for example in every), cutouts, map(origin_of, every), strict=True))


def cut_examples(examples: Sequence[Example], holders: Sequence["Input"]) -> list["Cutout"]:
    """Each page is read once, and only one is held at a time."""
    from scip_spot.symbols.cutouts import cut_out

    places = [(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
    cutouts: dict[int, Cutout] = {}
    for holder, number in dict.fromkeys(places):
        page = holder.read(number)
        cutouts |= {k: cut_out(examples[k], page) for k, place in enumerate(places) if place == (holder, number)}
    return [cutouts[k] for k in range(len(examples))]
