"""`scip-spot index`"""

from pathlib import Path
from typing import Annotated

from rich.table import Column, Table
from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.logs import saying_logs
from scip_spot.errors import SpotError
from scip_spot.settings import Settings


def index(
    store: Annotated[Path, Option("--store", metavar="DIR", help="The store to create or bring up to date.")],
    drawings: Annotated[
        list[str] | None, Argument(metavar="DRAWING", help="PDF, PNG, JPEG or TIFF files, or folders.")
    ] = None,
    prune: Annotated[bool, Option("--prune", help="Remove the drawings whose files are not there.")] = False,
    train: Annotated[bool, Option("--train", help="Learn the vocabulary from the drawings.")] = False,
    keep_protected: Annotated[
        bool, Option("--keep-protected", help="Store readable copies of PDFs that need a password.")
    ] = False,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    password: flags.Password = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Describe drawings once, so that `find --store` searches them faster."""
    settings = Settings(
        detector, descriptor, index, flags.parse_options(options), preset, plugin_files=plugin_files or ()
    )
    with saying_logs(), terminal.progress_bar() as progress:
        update = scip_spot.index(
            drawings or (),
            store,
            train=train,
            keep_protected=keep_protected,
            prune=prune,
            jobs=jobs,
            scheduler=scheduler,
            password=password,
            settings=settings,
            progress=progress,
            notice=terminal.say,
        )
    for file in update.removed:
        terminal.say(f"Removed {file} from the store: the file is gone")
    for file in update.missing:
        terminal.say(f"Kept {file} in the store, though the file is not there; put it back, or remove it with --prune")
    terminal.show(_count_table(update))
    for reason in update.failures:
        terminal.say(f"Not indexed: {reason}")
    if update.failures:
        raise SpotError("some drawings are not indexed; put right what is listed above and run again")


def _count_table(update: "scip_spot.Update") -> Table:
    counts = {
        "Added": len(update.added),
        "Changed": len(update.changed),
        "Moved": len(update.moved),
        "Removed": len(update.removed),
        "Unchanged": update.unchanged,
        "Pages described": update.described,
    }
    rows = terminal.table(*(Column(title, justify="right") for title in counts))
    rows.add_row(*map(str, counts.values()))
    return rows
