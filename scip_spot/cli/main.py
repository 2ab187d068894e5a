"""The `scip-spot` command, and the one place where a failure becomes an exit status."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from scip_spot.cli.find import find
from scip_spot.cli.index import index
from scip_spot.cli.kernel_cache import provide_kernel_cache
from scip_spot.cli.plugins import plugins
from scip_spot.cli.rank import rank
from scip_spot.cli.terminal import say
from scip_spot.errors import SpotError, UsageError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (find, index, rank, plugins):
    app.command()(command)


@app.callback(invoke_without_command=True)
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


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    provide_kernel_cache()
    try:
        return app(args=arguments, prog_name="scip-spot", standalone_mode=False) or 0
    except SpotError as error:
        message, status = str(error), error.exit_status
    except typer.TyperException as error:
        message, status = f"{error.format_message().rstrip('.')} (see --help)", UsageError.exit_status
    say("scip-spot: " + " ".join(message.splitlines()))
    return status
