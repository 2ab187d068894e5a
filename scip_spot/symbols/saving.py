"""Folders of symbols, as `--symbols` reads them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from os import PathLike
from pathlib import Path

from scip_spot.drawings.inputs import Input, Opener
from scip_spot.drawings.typed import as_found
from scip_spot.host.registry import build_pipeline
from scip_spot.records import Example, Origin
from scip_spot.settings import Settings
from scip_spot.spotting.prepare.origins import origin_of
from scip_spot.spotting.spotter import Spotter
from scip_spot.symbols.cutouts import Cutout, cut_out
from scip_spot.symbols.examples import check_examples, holders_of, nameless
from scip_spot.symbols.folder import Folder, read_folder, write_folder
from scip_spot.symbols.legends.copies import legend_pictures


def read_symbols(folder: str | PathLike[str]) -> Folder:
    """The `examples` and `look_alikes` in a folder."""
    return read_folder(Path(as_found(folder)))


def write_symbols(
    folder: str | PathLike[str],
    examples: Iterable[Example],
    look_alikes: Iterable[Example] = (),
    *,
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
) -> None:
    """Cut the examples out of their pages into a new or empty folder, which then needs no other file."""
    wanted, unwanted = list(examples), nameless(look_alikes)
    check_examples(wanted, unwanted)
    every = wanted + unwanted
    holders = holders_of(every, [], Opener(password, ask_password))
    cutouts, origins = cut_examples(every, holders), learn_origins(every, holders, Settings())
    write_folder(Path(folder), zip((example.name for example in every), cutouts, origins, strict=True))


def learn_origins(examples: Sequence[Example], holders: Sequence[Input], settings: Settings) -> list[Origin | None]:
    """Search each page that holds a boxed example, as `find` would, and keep what the example learns there."""
    if all(example.origin or example.box is None for example in examples):
        return [example.origin for example in examples]
    read = cache(lambda holder, number: holder.read(number))
    pairs = [(example, read(holder, example.page)) for example, holder in zip(examples, holders, strict=True)]
    symbols = Spotter(build_pipeline(settings), settings).prepare(pairs, ignored=legend_pictures)
    exemplars = {
        name: chain.from_iterable([symbol.exemplars for symbol in symbols if symbol.name == name])
        for name in {example.name for example in examples}
    }
    learnt = [origin_of(example, next(exemplars[example.name])) for example in examples]
    return [example.origin or origin for example, origin in zip(examples, learnt, strict=True)]


def cut_examples(examples: Sequence[Example], holders: Sequence[Input]) -> list[Cutout]:
    """Each page is read once, and only one is held at a time."""
    places = [(holder, example.page) for example, holder in zip(examples, holders, strict=True)]
    cutouts: dict[int, Cutout] = {}
    for holder, number in dict.fromkeys(places):
        page = holder.read(number)
        cutouts |= {k: cut_out(examples[k], page) for k, place in enumerate(places) if place == (holder, number)}
    return [cutouts[k] for k in range(len(examples))]
