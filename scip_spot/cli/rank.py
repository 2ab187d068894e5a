"""`scip-spot rank`"""

from typing import Annotated

from rich.table import Column
from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.logs import saying_logs
from scip_spot.settings import Settings


def rank(
    queries: Annotated[list[str], Argument(metavar="QUERY", help="Pictures of one symbol each, or folders.")],
    collection: Annotated[str, Option("--in", metavar="DIR", help="The folder of isolated symbols to rank.")],
    top: Annotated[int, Option("--top", metavar="N", help="How many results to give for each query.")] = 10,
    json: flags.Json = None,
    password: flags.Password = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Rank isolated symbols by likeness to each query."""
    settings = Settings(
        detector, descriptor, index, flags.parse_options(options), preset, plugin_files=plugin_files or ()
    )
    with saying_logs(), terminal.progress_bar() as progress:
        rankings = scip_spot.rank(
            queries,
            collection,
            top=top,
            json=json,
            password=password,
            ask_password=terminal.ask_password,
            settings=settings,
            progress=progress,
            notice=terminal.say,
        )
    rows = terminal.table("Query", Column("Rank", justify="right"), "File", Column("Score", justify="right"))
    for ranking in rankings:
        for place, ranked in enumerate(ranking.results, 1):
            rows.add_row(ranking.query, str(place), ranked.file, f"{ranked.score:.3f}")
    terminal.show(rows)
