"""The `scip-spot` command, and the one place where a failure becomes an exit status."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from scip_spot.cli.terminal import say
from scip_spot.errors import SpotError, UsageError

# Each is the function of that name in the module of that name.
COMMANDS = ("find", "discover", "compare", "review", "legend", "index", "rank", "evaluate", "plugins", "inkscape")


def overview(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version and stop.")] = False,
) -> None:
    """Find every occurrence of a symbol in technical drawings from one example."""
    if show_version:
        print(f"scip-spot {version('scip-spot')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise typer.Exit(UsageError.exit_status)


def _app(arguments: Sequence[str]) -> typer.Typer:
    """Setting up a command's flags takes time, so only the one that is run is set up."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(overview)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command()(getattr(import_module(f"scip_spot.cli.{name}"), name))
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return _app(arguments)(args=arguments, prog_name="scip-spot", standalone_mode=False) or 0
    except SpotError as error:
        message, status = str(error), error.exit_status
    except typer.TyperException as error:
        message, status = f"{error.format_message().rstrip('.')} (see --help)", UsageError.exit_status
    say("scip-spot: " + " ".join(message.splitlines()))
    return status
