"""`scip-spot review`"""

import os
from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.launch import tune_process
from scip_spot.cli.symbols import read_examples
from scip_spot.errors import UsageError
from scip_spot.settings import Settings


def review(
    drawings: Annotated[
        list[str] | None, Argument(metavar="DRAWING", help="PDF, PNG, JPEG or TIFF files, or folders.")
    ] = None,
    store: Annotated[
        Path | None, Option("--store", metavar="DIR", help="Review this store instead of drawings.")
    ] = None,
    project: Annotated[
        Path | None,
        Option(
            "--project",
            metavar="FILE",
            help="Keeps symbols and decisions; by default the drawings' own NAME.review, here.",
        ),
    ] = None,
    symbol: flags.Symbol = None,
    symbols: flags.Symbols = None,
    legend: flags.Legend = None,
    unwanted: flags.Not = None,
    against: Annotated[
        list[str] | None,
        Option("--against", metavar="OLD", help="An older revision to compare with: a file or a folder. Repeatable."),
    ] = None,
    port: Annotated[
        int,
        Option("--port", metavar="N", min=0, max=65535, help="The port; by default a free one.", show_default=False),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    no_discover: Annotated[
        bool, Option("--no-discover", help="Do not look for symbols unasked when a project has none.")
    ] = False,
    password: flags.Password = None,
    jobs: flags.Jobs = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Discover or box symbols, check the matches and export them, in a page in the browser."""
    from scip_spot.review.server import listen, serve
    from scip_spot.review.work import Recipe
    from scip_spot.run.parallel.jobs import count_jobs

    settings = Settings(
        detector, descriptor, index, flags.parse_options(options), preset, plugin_files=plugin_files or ()
    )
    jobs = count_jobs(jobs)
    ask_password = cache(terminal.ask_password)  # A legend is often in a drawing that is opened again.
    examples, look_alikes, legends = read_examples(
        symbol, symbols, unwanted, legend, password, ask_password, drawings or (), store
    )
    path = project or _default_project(drawings, store, password, settings)
    is_new = not os.path.exists(path)
    with listen(port) as listener:
        opened = scip_spot.Project(
            path,
            drawings or (),
            store=store,
            against=against or (),
            password=password,
            ask_password=ask_password,
            settings=settings,
            notice=terminal.say,
        )
        if examples or look_alikes:
            opened.import_symbols(examples, look_alikes)
        for each in legends:
            opened.add_legend(each)
            for row in each.skipped:
                terminal.say(f"Skipped the legend's row {row.text!r}: {row.reason}")
            for line in each.notices:
                terminal.say(line)
        if any(sheet.protected for sheet in opened.state().sheets):
            terminal.say(
                f"{path} has no password. It holds the names, typed tags and places of what you count, "
                "but no readable picture or page text of a drawing that needs one."
            )
        terminal.say(f"{'Saving your work in' if is_new else 'Carrying on with'} {path}. Press Ctrl-C to stop.")
        recipe = Recipe(path, store, opened.passwords, settings, jobs, tune_process, opened.against, not no_discover)
        serve(listener, opened, recipe, lambda address: print(address, flush=True), browse=not no_browser)


def _default_project(drawings: list[str] | None, store: Path | None, password: str | None, settings: Settings) -> Path:
    from scip_spot.host.registry import build_pipeline
    from scip_spot.project.naming import default_project
    from scip_spot.project.work import list_given
    from scip_spot.run.batch import open_store

    if (first := drawings[0] if drawings else store) is None:
        raise UsageError("there is nothing to review; give a drawing, a folder, --store DIR or --project FILE")
    return default_project(first, list_given(drawings or (), open_store(store, build_pipeline(settings)), password))
