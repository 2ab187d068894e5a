"""The flags that commands share, and the reading of their values."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

from scip_spot.errors import UsageError
from scip_spot.records import Box
from scip_spot.symbols.places import between

Symbol = Annotated[
    list[str] | None,
    Option(
        "--symbol",
        metavar="NAME=FILE@PAGE:X0,Y0,X1,Y1",
        help="An example of a symbol: a box on a page, or just a FILE. Repeatable.",
    ),
]
Symbols = Annotated[list[Path] | None, Option("--symbols", metavar="DIR", help="A folder of examples. Repeatable.")]
Legend = Annotated[
    list[str] | None,
    Option(
        "--legend",
        metavar="auto|FILE@PAGE:X0,Y0,X1,Y1",
        help="Each row of this legend, or of all that are found, is a symbol. Repeatable.",
    ),
]
Not = Annotated[
    list[str] | None,
    Option("--not", metavar="FILE@PAGE:X0,Y0,X1,Y1", help="A look-alike that must not be counted. Repeatable."),
]
Sizes = Annotated[
    str | None, Option("--sizes", metavar="MIN-MAX", help="The sizes to search, as multiples of the example.")
]
Angles = Annotated[str, Option("--angles", metavar="any|right|upright", help="Every angle, quarter turns, or no turn.")]
NoMirror = Annotated[bool, Option("--no-mirror", help="Do not search for mirror images.")]
Force = Annotated[bool, Option("--force", help="Overwrite another result, or someone else's file.")]
Pages = Annotated[str | None, Option("--pages", metavar="1,3-5", help="Only these pages.")]
Json = Annotated[Path | None, Option("--json", metavar="FILE", help="Write the result as JSON.")]
Password = Annotated[
    str | None,
    Option("--password", metavar="TEXT", envvar="SCIP_SPOT_PASSWORD", help="Opens the PDFs that need one."),
]
Detector = Annotated[str, Option("--detector", metavar="NAME", help="The detector plugin.")]
Descriptor = Annotated[str, Option("--descriptor", metavar="NAME", help="The descriptor plugin.")]
Index = Annotated[str, Option("--index", metavar="NAME", help="The index plugin.")]
Options = Annotated[
    list[str] | None, Option("--set", metavar="PLUGIN.OPTION=VALUE", help="Set a plugin's option. Repeatable.")
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Run this file and offer its plugins. Repeatable.")
]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="How many cores to use; by default all.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Send the pages to this Dask scheduler's workers.")
]
Preset = Annotated[
    str | None, Option("--preset", metavar="NAME", help="'paper' is the published method, for isolated symbols.")
]


def parse_options(texts: Sequence[str] | None) -> dict[str, str]:
    """Read values of --set, such as "scip.rings=5". The last value of an option wins."""
    options = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise UsageError(f"--set {text!r} has no value; write it like --set scip.rings=5")
        options[key.strip()] = value.strip()
    return options


def parse_pages(text: str) -> Iterator[int]:
    """Read "1,3-5". The numbers come lazily, so a range far past the last page costs nothing."""
    spans = []
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})(?:\s*-\s*(\d{1,18}))?\s*", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else None
        if not span or span.start < 1:
            raise UsageError(f"--pages {text!r} is not a list of pages; write it like 1,3-5, counting from 1")
        spans.append(span)
    return chain.from_iterable(spans)


def parse_region(text: str) -> Box:
    """Read "X0,Y0,X1,Y1": any two opposite corners."""
    try:
        x0, y0, x1, y1 = map(float, text.split(","))
    except ValueError:
        raise UsageError(f"--region {text!r} is not a box; write it like 0,0,1200,800") from None
    return between(x0, y0, x1, y1)


def parse_sizes(text: str | None) -> tuple[float, float] | None:
    """Read "0.5-2", or "1" for one size."""
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d*\.?\d+)(?:\s*-\s*(\d*\.?\d+))?\s*", text)
    if not found:
        raise UsageError(f"--sizes {text!r} is not a range of sizes; write it like 0.5-2, or 1 for one size")
    return float(found[1]), float(found[2] or found[1])


def parse_times(texts: list[str] | None) -> dict[str, int]:
    times: dict[str, int] = {}
    for text in texts or ():
        if not (found := re.fullmatch(r"(.+)=\s*(\d{1,9})\s*", text, re.ASCII)):
            raise UsageError(f"{text!r} is not a multiplier; give a sheet or zone and a whole number, like 'E-102=4'")
        if times.setdefault(found[1].strip(), int(found[2])) != int(found[2]):
            raise UsageError(f"{found[1].strip()!r} has two multipliers; give one")
    return times
