"""Reads the examples that --symbol, --symbols, --legend and --not name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import scip_spot
from scip_spot.cli import terminal
from scip_spot.drawings.typed import expand, is_wildcard
from scip_spot.errors import UsageError
from scip_spot.progress import ignore
from scip_spot.records import Example
from scip_spot.symbols.legends.records import Legend
from scip_spot.symbols.places import locate, missing, require

AUTO = "auto"


def read_examples(
    symbols: Sequence[str] | None,
    folders: Sequence[Path] | None,
    unwanted: Sequence[str] | None,
    legends: Sequence[str] | None,
    password: str | None,
    ask_password: Callable[[str], str],
    drawings: Sequence[str] = (),
    store: Path | None = None,
    skip_layers: Sequence[str] = (),
) -> tuple[list[Example], list[Example], list[Legend]]:
    """The examples, look-alikes and legends. Each of the last two is FILE@PAGE:X0,Y0,X1,Y1, or just a FILE.

    The legend "auto" is every one in the `drawings` or the `store`.
    """
    examples = [parse_symbol(each) for text in symbols or () for each in _expanded(text)]
    look_alikes = [require(text, Path()) for text in unwanted or ()]
    for folder in map(scip_spot.read_symbols, folders or ()):
        examples += folder.examples
        look_alikes += folder.look_alikes
    read = partial(scip_spot.read_legend, password=password, ask_password=ask_password)
    places = [require(text, Path()) for text in legends or () if text != AUTO]
    given = [read(place.source, place.page, place.box) for place in places]
    if AUTO in (legends or ()):
        found = _found(drawings or _indexed(store, password), password, ask_password, skip_layers)
        given += [each for each in found if not any(_overlap(each, other) for other in given)]
    return examples, look_alikes, given


def _found(
    drawings: Sequence[str], password: str | None, ask_password: Callable[[str], str], skip_layers: Sequence[str]
) -> tuple[Legend, ...]:
    with terminal.progress_bar() as progress:
        found = scip_spot.find_legends(
            drawings,
            password=password,
            ask_password=ask_password,
            skip_layers=skip_layers,
            progress=progress,
            notice=terminal.say,
        )
    if not found:
        raise UsageError(
            "no legend was found in the drawings; add the sheet that has it, "
            "or box it with --legend FILE@PAGE:X0,Y0,X1,Y1"
        )
    for legend in (each for each in found if each.copies):
        terminal.say(f"The legend on {legend.source} page {legend.page} has copies, not counted: {len(legend.copies)}")
    return found


def _indexed(store: Path | None, password: str | None) -> list[str]:
    from scip_spot.store import Store

    return [] if store is None else [each.file for each in Store(store).drawings(password, ignore)]


def _overlap(found: Legend, boxed: Legend) -> bool:
    """Whether a legend that was found is one that was boxed too."""
    from scip_spot.drawings.inputs import is_same
    from scip_spot.symbols.legends.parts import Rect

    return (
        is_same(found.source, boxed.source) and found.page == boxed.page and Rect(*found.box).gap(Rect(*boxed.box)) < 0
    )


def _expanded(text: str) -> list[str]:
    """NAME=*.png is several examples of one symbol, and *.png several symbols."""
    name, equals, files = text.rpartition("=")
    fitting = sorted(expand(files)) if is_wildcard(files) else []
    return [name + equals + file for file in fitting] or [text]


def parse_symbol(text: str) -> Example:
    """Read NAME=FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional.

    Names and file names may hold "=" and "@", so the text is cut where that leaves a file that exists.
    """
    for cut in (-1, *(at for at, letter in enumerate(text) if letter == "=")):
        if example := locate(text[cut + 1 :], Path()):
            return example if cut < 0 else replace(example, name=text[:cut].strip())
    raise missing(text.split("=", 1)[-1], Path())
