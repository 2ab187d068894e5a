"""The first run: while it compiles the kernels as it meets them, other processes compile those that it meets last.

They hand them over through the cache. `kernels.txt` only tells what to expect, so a stale line costs nothing but time.
"""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from numba.core import event, sigutils

from scip_spot.run.parallel.jobs import BYTES_A_PROCESS, free_bytes
from scip_spot.run.parallel.worker import Worker

NOTICE = "Compiling the search kernels, which later runs reuse"
EXPECTED = Path(__file__).with_name("kernels.txt")
MOST_PROCESSES = 3  # With more, all would wait for the longest kernel.
STEPS = 5  # of the progress that is told


class Kernel(NamedTuple):
    """A line of `kernels.txt`."""

    module: str
    name: str
    signature: str


def expected_kernels() -> list[Kernel]:
    """Those that a search with the usual plugins calls, in order, but with those that others call last."""
    lines = EXPECTED.read_text(encoding="utf-8").splitlines()
    return [Kernel(*line.split(" ", 2)) for line in lines if not line.startswith("#")]


@contextmanager
def compiling(notice: Callable[[str], None], jobs: int = 1) -> Iterator[None]:
    """If a kernel is compiled within the block, tell the progress, and use up to `jobs` cores until the block ends."""
    with ExitStack() as stack, event.install_listener("numba:compile", _Listener(notice, jobs, stack)):
        yield


class _Listener(event.Listener):
    """numba compiles under one lock, so it is never called by two threads at once."""

    def __init__(self, notice: Callable[[str], None], jobs: int, stack: ExitStack) -> None:
        self._notice, self._jobs, self._stack = notice, jobs, stack
        self._expected: list[Kernel] | None = None
        self._elsewhere: dict[Kernel, Future[None]] = {}
        self._told = 0

    def on_start(self, _: event.Event) -> None:
        if self._expected is None:
            self._expected = expected_kernels()
            self._notice(NOTICE)
            # Where no process can be started, such as within a daemon, this one compiles them all.
            with suppress(OSError, RuntimeError, AssertionError):
                self._share(self._expected)
        elif self._told < (step := STEPS * sum(map(self._is_ready, self._expected)) // len(self._expected)) < STEPS:
            self._told = step
            self._notice(f"{NOTICE} ({step / STEPS:.0%})")

    def on_end(self, _: event.Event) -> None:
        pass

    def _share(self, kernels: list[Kernel]) -> None:
        if (size := min(self._jobs - 1, MOST_PROCESSES, free_bytes() // BYTES_A_PROCESS - 1)) > 0:
            from scip_spot.run.parallel.processes import Processes

            processes = self._stack.enter_context(Processes(Worker(_make_worker, None), size))
            self._elsewhere = {kernel: processes.submit(kernel) for kernel in reversed(kernels)}

    def _is_ready(self, kernel: Kernel) -> bool:
        if (future := self._elsewhere.get(kernel)) and future.done() and not future.exception():
            return True
        return bool(getattr(getattr(sys.modules.get(kernel.module), kernel.name, None), "signatures", ()))


def _make_worker(_: None) -> Callable[[Kernel], None]:
    gc.disable()  # The process is soon gone, and collecting would take a tenth of its time.
    return _compile


def _compile(kernel: Kernel) -> None:
    # The cache is keyed by the types, and would not find them under their spelling.
    types, _ = sigutils.normalize_signature(kernel.signature)
    getattr(import_module(kernel.module), kernel.name).compile(types)
