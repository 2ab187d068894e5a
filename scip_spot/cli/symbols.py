"""Reads the examples that --symbol, --legend and --not name."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scip_spot import api
from scip_spot.legends.records import Legend
from scip_spot.records import Example
from scip_spot.symbols.places import locate, missing, require


def parse_symbol(text: str) -> Example:
    """Read NAME=FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional.

    Names and file names may hold "=" and "@", so the text is cut where that leaves a file that exists.
    """
    for cut in (-1, *(at for at, letter in enumerate(text) if letter == "=")):
        if example := locate(text[cut + 1 :], Path()):
            return example if cut < 0 else replace(example, name=text[:cut].strip())
    raise missing(text.split("=", 1)[-1], Path())


def parse_legend(text: str, password: str | None, ask_password: Callable[[str], str]) -> Legend:
    """Read the legend at FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional."""
    place = require(text, Path())
    return api.read_legend(place.source, place.page, place.box, password=password, ask_password=ask_password)


def parse_look_alike(text: str) -> Example:
    """Read FILE@PAGE:X0,Y0,X1,Y1, where all but FILE is optional."""
    return require(text, Path())
