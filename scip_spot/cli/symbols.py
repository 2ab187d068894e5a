"""Reads the examples that --symbol, --symbols, --legend and --not name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import scip_spot
from scip_spot.drawings.typed import expand, is_wildcard
from scip_spot.records import Example
from scip_spot.symbols.legends.records import Legend
from scip_spot.symbols.places import locate, missing, require


def read_examples(
    symbols: Sequence[str] | None,
    folders: Sequence[Path] | None,
    unwanted: Sequence[str] | None,
    legends: Sequence[str] | None,
    password: str | None,
    ask_password: Callable[[str], str],
) -> tuple[list[Example], list[Example], list[Legend]]:
    """The examples, look-alikes and legends. Each of the last two is FILE@PAGE:X0,Y0,X1,Y1, or just a FILE."""
    examples = [parse_symbol(each) for text in symbols or () for each in _expanded(text)]
    look_alikes = [require(text, Path()) for text in unwanted or ()]
    for folder in map(scip_spot.read_symbols, folders or ()):
        examples += folder.examples
        look_alikes += folder.look_alikes
    read = partial(scip_spot.read_legend, password=password, ask_password=ask_password)
    places = [require(text, Path()) for text in legends or ()]
    return examples, look_alikes, [read(place.source, place.page, place.box) for place in places]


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
