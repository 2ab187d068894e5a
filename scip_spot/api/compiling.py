"""Setting up for kernels to run, and telling the caller why a first run is slow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

NOTICE = "Compiling the search kernels, which takes about a minute; later runs reuse them"

# The command line's set-up of numba waits here, so that other work can start before numba is imported.
preparations: list[Callable[[], None]] = []


@contextmanager
def announcing_compilation(notice: Callable[[str], None]) -> Iterator[None]:
    """Give one notice if a kernel is compiled within the block. Loading one from the cache gives none."""
    from numba.core import event

    while preparations:
        preparations.pop()()
    unsaid = [NOTICE]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if unsaid:  # numba compiles under one lock, so two threads cannot both get here.
                notice(unsaid.pop())

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
