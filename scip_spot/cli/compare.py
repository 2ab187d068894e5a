"""`scip-spot compare`"""

from functools import cache
from pathlib import Path
from typing import Annotated

from rich.table import Column
from typer import Argument, Option

from scip_spot import api
from scip_spot.cli import flags, terminal
from scip_spot.cli.logs import saying_logs
from scip_spot.cli.symbols import parse_legend, parse_look_alike, parse_symbol
from scip_spot.errors import SpotError, UsageError
from scip_spot.revisions.records import Comparison
from scip_spot.settings import Settings


def compare(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier revision: a PDF, PNG, JPEG or TIFF, or a folder.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later revision.")],
    symbol: Annotated[
        list[str] | None,
        Option(
            "--symbol",
            metavar="NAME=FILE@PAGE:X0,Y0,X1,Y1",
            help="An example of a symbol: a box on a page, or just a FILE. Repeatable.",
        ),
    ] = None,
    symbols: Annotated[
        list[Path] | None, Option("--symbols", metavar="DIR", help="A folder of examples. Repeatable.")
    ] = None,
    legend: Annotated[
        list[str] | None,
        Option("--legend", metavar="FILE@PAGE:X0,Y0,X1,Y1", help="Each row of this legend is a symbol. Repeatable."),
    ] = None,
    unwanted: Annotated[
        list[str] | None,
        Option("--not", metavar="FILE@PAGE:X0,Y0,X1,Y1", help="A look-alike that must not be counted. Repeatable."),
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="The marked copy of NEW, or a folder for several.")
    ] = None,
    json: flags.Json = None,
    csv: Annotated[Path | None, Option("--csv", metavar="FILE", help="Write one row a change as CSV.")] = None,
    xlsx: Annotated[
        Path | None, Option("--xlsx", metavar="FILE", help="Write quantities, changes and sheets as a workbook.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite a file that someone else wrote or changed.")] = False,
    sizes: Annotated[
        str | None, Option("--sizes", metavar="MIN-MAX", help="The sizes to search, as multiples of the example.")
    ] = None,
    angles: Annotated[
        str, Option("--angles", metavar="any|right|upright", help="Every angle, quarter turns, or no turn.")
    ] = Settings.angles,
    no_mirror: Annotated[bool, Option("--no-mirror", help="Do not search for mirror images.")] = False,
    password: flags.Password = None,
    jobs: flags.Jobs = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Say which symbols were added, removed, moved or replaced between two revisions."""
    settings = Settings(
        detector=detector,
        descriptor=descriptor,
        index=index,
        options=flags.parse_options(options),
        preset=preset,
        sizes=None if sizes is None else flags.parse_sizes(sizes),
        angles=angles,
        mirror=not no_mirror,
        plugin_files=plugin_files or (),
    )
    examples = [parse_symbol(text) for text in symbol or ()]
    look_alikes = [parse_look_alike(text) for text in unwanted or ()]
    for folder in map(api.read_symbols, symbols or ()):
        examples += folder.examples
        look_alikes += folder.look_alikes
    if not (examples or legend):
        raise UsageError("there is no symbol to compare; give --symbol NAME=FILE, --symbols DIR or --legend")
    ask_password = cache(terminal.ask_password)
    legends = [parse_legend(text, password, ask_password) for text in legend or ()]
    if all(path is None for path in (output, json, csv, xlsx)):
        output = "."
    with saying_logs(), terminal.progress_bar() as progress:
        comparison = api.compare(
            old,
            new,
            examples,
            legends=legends,
            look_alikes=look_alikes,
            output=api.Output(pdf=output, json=json, csv=csv, xlsx=xlsx, force=force),
            password=password,
            ask_password=ask_password,
            settings=settings,
            jobs=jobs,
            progress=progress,
            notice=terminal.say,
        )
    _show(comparison)
    for advice in comparison.advice:
        terminal.say(advice.message if advice.symbol is None else f"{advice.symbol}: {advice.message}")
    if reasons := [pair.reason for pair in comparison.sheets if pair.outcome == "not searched"]:
        raise SpotError(f"not every page could be compared: {'. '.join(dict.fromkeys(filter(None, reasons)))}")


def _show(comparison: Comparison) -> None:
    from scip_spot.reports.change_tables import NOT_COMPARED_NOTE, quantity_table

    titles, *rows = quantity_table(comparison)
    totals = [sum(int(row[k]) for row in rows) for k in range(1, len(titles))]
    # Columns of noughts are left out, so that the table fits a terminal.
    shown = [k for k, total in enumerate(totals, 1) if total or k <= 3 or "not compared" in str(titles[k])]

    def cell(k: int, number: str | float) -> str:
        return f"{number:+}" if titles[k] == "Change" and number else str(number)

    columns = [Column(str(titles[k]), cell(k, totals[k - 1]), justify="right") for k in shown]
    table = terminal.table(Column("Symbol", "Total"), *columns, footer=True)
    for row in rows:
        table.add_row(str(row[0]), *(cell(k, row[k]) for k in shown))
    terminal.show(table)
    others = [pair for pair in comparison.sheets if pair.outcome != "compared"]
    print(f"\nPairs of sheets compared: {len(comparison.sheets) - len(others)}")
    for pair in others:
        print(pair)
    if not comparison.is_whole:
        print(NOT_COMPARED_NOTE)
