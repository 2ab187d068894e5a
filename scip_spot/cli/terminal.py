"""What the user sees: tables on stdout, progress and messages on stderr. No text is read as markup."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from getpass import getpass
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from scip_spot.errors import UnwrittenError
from scip_spot.progress import Progress

if TYPE_CHECKING:
    from scip_spot.records import Advice

UNWRAPPED_WIDTH = 10_000


def say(message: str) -> None:
    """Write one message to stderr."""
    print(message, file=sys.stderr)


def say_advice(advice: Iterable["Advice"]) -> None:
    for each in advice:
        say(each.message if each.symbol is None else f"{each.symbol}: {each.message}")


@contextmanager
def showing_unwritten(show: Callable[[Any], None]) -> Iterator[None]:
    """Show the result even if an output fails within the block."""
    try:
        yield
    except UnwrittenError as error:
        show(error.result)
        raise


def ask_password(question: str) -> str:
    """Ask without showing the answer. Off a terminal there is nobody to ask, and the answer is empty."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return ""
    try:
        return getpass(f"{question}: ")
    except EOFError:
        return ""


def table(*columns: Column | str, footer: bool = False) -> Table:
    """An empty table in the style that all commands share."""
    return Table(*columns, box=box.SIMPLE, show_edge=False, pad_edge=False, show_footer=footer)


def show(rows: Table | str) -> None:
    """Write a table or a line to stdout. In a pipe each row stays on one line, however long."""
    width = None if sys.stdout.isatty() else UNWRAPPED_WIDTH
    for column in rows.columns if isinstance(rows, Table) else ():
        column.overflow = "fold"
    _console(width).print(rows)


def show_unwrapped(text: str) -> None:
    """Write lines to stdout with no breaks added, so that they can be pasted."""
    _console(None).print(text, soft_wrap=True)


def _console(width: int | None) -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe cannot encode a name such as "Ω".
    return Console(markup=False, emoji=False, highlight=False, width=width)


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Yield the API's progress callback. The bar is drawn only on a terminal, and is gone when the work ends."""
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        yield lambda _: None
        return
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
    )
    task = bar.add_task("", total=None)

    def update(step: Progress) -> None:
        bar.update(task, description=step.doing, completed=step.done, total=step.total)
        if not bar.live.is_started:
            stack.enter_context(bar)  # Any sooner, it would draw over a password prompt.

    with ExitStack() as stack:
        yield update
