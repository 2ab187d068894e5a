"""`scip-spot legend`"""

from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.records import Box
from scip_spot.symbols.places import require


def legend(
    place: Annotated[
        str, Argument(metavar="FILE@PAGE:X0,Y0,X1,Y1", help="A box round the legend; without one, the whole page.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Save the symbols in this new folder, for --symbols.")
    ] = None,
    language: Annotated[str | None, Option("--language", hidden=True)] = None,
    password: flags.Password = None,
) -> None:
    """List the symbols of a legend, and save them."""
    if language is not None:
        terminal.say("--language has no effect: OCR reads Latin, Greek, Chinese and Japanese writing without it")
    boxed, ask = require(place, Path()), cache(terminal.ask_password)
    read = scip_spot.read_legend(boxed.source, boxed.page, boxed.box, password=password, ask_password=ask)
    if output is not None:
        scip_spot.write_symbols(output, read.examples, password=password, ask_password=ask)
    rows = terminal.table("Name", "Box", "Skipped because")
    for example in read.examples:
        rows.add_row(example.name, _written(example.box or read.box), "")
    for row in read.skipped:
        rows.add_row(row.text, _written(row.box), row.reason)
    terminal.show(rows)
    for notice in read.notices:
        terminal.say(notice)
    if output is not None:
        terminal.say(f"Wrote {output}")


def _written(box: Box) -> str:
    return ",".join(f"{side:.1f}" for side in box)
