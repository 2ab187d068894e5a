"""`scip-spot compare`"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

from rich.table import Column
from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.logs import saying_logs
from scip_spot.cli.symbols import read_examples
from scip_spot.errors import SpotError, UsageError
from scip_spot.reports.atomic import check_outputs, target_of
from scip_spot.reports.output import UNNAMED
from scip_spot.reports.wording import writable
from scip_spot.revisions.records import Comparison, Quantity
from scip_spot.settings import Settings


def compare(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier revision: a PDF, PNG, JPEG or TIFF, or a folder.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later revision.")],
    symbol: flags.Symbol = None,
    symbols: flags.Symbols = None,
    legend: flags.Legend = None,
    unwanted: flags.Not = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="OUT", help="The annotated copy of NEW, or a folder for several.")
    ] = None,
    json: flags.Json = None,
    csv: Annotated[Path | None, Option("--csv", metavar="FILE", help="Write one row a change as CSV.")] = None,
    xlsx: Annotated[
        Path | None, Option("--xlsx", metavar="FILE", help="Write quantities, changes and sheets as a workbook.")
    ] = None,
    overlay: Annotated[
        Path | None,
        Option("--overlay", metavar="FILE", help="Write a PDF of all changed ink, symbol or not. It needs no symbols."),
    ] = None,
    force: flags.Force = False,
    pages: flags.Pages = None,
    sizes: flags.Sizes = None,
    angles: flags.Angles = Settings.angles,
    no_mirror: flags.NoMirror = False,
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
        sizes=flags.parse_sizes(sizes),
        angles=angles,
        mirror=not no_mirror,
        plugin_files=plugin_files or (),
    )
    ask_password = cache(terminal.ask_password)  # A legend is often in a drawing that is opened again.
    examples, look_alikes, legends = read_examples(
        symbol, symbols, unwanted, legend, password, ask_password, [new, old]
    )
    named = [path for path in (output, json, csv, xlsx) if path is not None]
    if not (examples or legend) and (named or overlay is None):
        raise UsageError("there is no symbol to compare; give --symbol NAME=FILE, --symbols DIR or --legend")
    if overlay is not None:
        if any(target_of(overlay) == target_of(path) for path in named):
            raise UsageError(f"{overlay}: two outputs would be written here; give each its own name")
        check_outputs([overlay], [each.source for each in (*examples, *look_alikes)], force)
        with saying_logs(), terminal.progress_bar() as progress:
            scip_spot.overlay(
                *(old, new, overlay),
                force=force,
                pages=None if pages is None else flags.parse_pages(pages),
                password=password,
                ask_password=ask_password,
                progress=progress,
                notice=terminal.say,
            )
        if not (examples or legend):
            return
    pdf = output if named or overlay else UNNAMED
    with terminal.showing_unwritten(_show), saying_logs(), terminal.progress_bar() as progress:
        comparison = scip_spot.compare(
            old,
            new,
            examples,
            legends=legends,
            look_alikes=look_alikes,
            output=scip_spot.Output(pdf=pdf, json=json, csv=csv, xlsx=xlsx, force=force),
            pages=None if pages is None else flags.parse_pages(pages),
            password=password,
            ask_password=ask_password,
            settings=settings,
            jobs=jobs,
            progress=progress,
            notice=terminal.say,
        )
    _show(comparison)
    if reasons := [pair.reason for pair in comparison.sheets if pair.outcome == "not searched"]:
        raise SpotError(f"not every page could be compared: {'. '.join(dict.fromkeys(filter(None, reasons)))}")


def _show(comparison: Comparison) -> None:
    quantities = comparison.quantities
    columns = {
        "Old": ("{}", "old"),
        "New": ("{}", "new"),
        "Change": ("{:+}", "change"),
        "Added": ("{}", "added"),
        "Removed": ("{}", "removed"),
        "Replaced": ("+{} -{}", "replacing", "replaced"),
        "Moved": ("{}", "moved"),
    }
    if any(each.doubtful for each in quantities):
        columns["Doubtful"] = ("{}", "doubtful")
    if comparison.retagged:
        columns["Retagged"] = ("{}", "retagged")
    _show_table("Symbol", columns, quantities)
    others = [pair for pair in comparison.sheets if pair.outcome != "compared"]
    print(f"\nPairs of sheets compared: {len(comparison.sheets) - len(others)}")
    for pair in others:
        print(writable(str(pair)))
    if not comparison.is_whole:
        print("What was not compared is in none of the numbers above. It holds:\n")
        _show_table("Not compared", {"Old": ("{}", "old_not_compared"), "New": ("{}", "new_not_compared")}, quantities)
    terminal.say_advice(comparison.advice)


def _show_table(title: str, columns: Mapping[str, Sequence[str]], quantities: Sequence[Quantity]) -> None:
    """A column is a format, and the fields that fill it."""

    def cells(summed: Sequence[Quantity]) -> Iterator[str]:
        for form, *fields in columns.values():
            numbers = [sum(getattr(each, field) for each in summed) for field in fields]
            yield form.format(*numbers) if any(numbers) else "0"

    totals = (Column(name, total, justify="right") for name, total in zip(columns, cells(quantities), strict=True))
    table = terminal.table(Column(title, "Total"), *totals, footer=True)
    for each in quantities:
        table.add_row(each.symbol, *cells([each]))
    terminal.show(table)
