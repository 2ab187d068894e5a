"""`scip-spot discover`"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from rich.table import Column
from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.logs import saying_logs
from scip_spot.cli.symbols import read_examples
from scip_spot.discovery.records import Discovery
from scip_spot.errors import SpotError
from scip_spot.reports.wording import writable
from scip_spot.settings import Settings

MOST_PICTURED = 24


def discover(
    drawings: Annotated[
        list[str] | None, Argument(metavar="DRAWING", help="PDF, PNG, JPEG or TIFF files, or folders.")
    ] = None,
    symbol: flags.Symbol = None,
    symbols: flags.Symbols = None,
    legend: flags.Legend = None,
    unwanted: flags.Not = None,
    project: Annotated[
        Path | None, Option("--project", metavar="FILE", help="List what this project's counts leave over.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Save the groups in this new folder, for --symbols.")
    ] = None,
    json: flags.Json = None,
    force: flags.Force = False,
    pages: flags.Pages = None,
    password: flags.Password = None,
    jobs: flags.Jobs = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Find the repeated symbols with no example, or those that your symbols leave over."""
    settings = Settings(
        detector, descriptor, index, flags.parse_options(options), preset, plugin_files=plugin_files or ()
    )
    ask, given = cache(terminal.ask_password), drawings or []
    examples, look_alikes, legends = read_examples(symbol, symbols, unwanted, legend, password, ask, given)
    has_symbols = bool(examples or legends or look_alikes) or project is not None
    show = partial(_show, are_leftovers=has_symbols)
    with terminal.showing_unwritten(show), saying_logs(), terminal.progress_bar() as progress:
        shared: dict[str, Any] = {
            "password": password,
            "ask_password": ask,
            "settings": settings,
            "jobs": jobs,
            "progress": progress,
        }
        counted = None
        if has_symbols:
            counted = scip_spot.find(
                given,
                examples,
                project=project,
                legends=legends,
                look_alikes=look_alikes,
                pages=_pages(pages),
                **shared,
            )
            given = given or list(dict.fromkeys(page.file for page in counted.pages))
        found = scip_spot.discover(
            given, counted, folder=output, json=json, force=force, pages=_pages(pages), notice=terminal.say, **shared
        )
    show(found)
    if reasons := [page.reason for page in (*found.pages, *(counted.pages if counted else ())) if not page.searched]:
        raise SpotError(f"not every page could be searched: {'. '.join(dict.fromkeys(filter(None, reasons)))}")


def _pages(text: str | None) -> Iterator[int] | None:
    return None if text is None else flags.parse_pages(text)


def _show(found: Discovery, are_leftovers: bool) -> None:
    from scip_spot.cli.text_pictures import picture_rows

    if found.groups:
        pictured = [(f"{number:2}", group.picture) for number, group in enumerate(found.groups[:MOST_PICTURED], 1)]
        terminal.show_unwrapped("\n".join([*picture_rows(pictured), ""]))
        rows = terminal.table(Column("", justify="right"), "Name", Column("Count", justify="right"), "Example")
        for number, group in enumerate(found.groups, 1):
            example, box = group.example, ",".join(f"{side:.1f}" for side in group.example.box or ())
            place = f"{example.source}@{example.page}:{box}"
            rows.add_row(str(number), writable(group.name), str(len(group.matches)), writable(place))
        terminal.show(rows)
    else:
        terminal.show("No repeated symbol is left over." if are_leftovers else "No repeated symbol was found.")
    if found.unmatched_rows:
        terminal.show("\nLegend rows with no match:")
        terminal.show_unwrapped("\n".join(f"  {writable(row.name)}" for row in found.unmatched_rows))
    if tags := Counter(each.text.words for each in found.stray_tags):
        terminal.show(writable("\nTags beside no match: " + ", ".join(f"{tag} x{n}" for tag, n in tags.most_common())))
