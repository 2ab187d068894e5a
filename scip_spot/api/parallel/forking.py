"""Copies of this process as workers, which start at once with its libraries, kernels and queries."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Outcome = TypeVar("Outcome")

_allowed = False


def allow_forking() -> None:
    """For the command line only. A library cannot know what locks its caller's threads hold."""
    global _allowed
    _allowed = True


def can_fork() -> bool:
    """Not if a library has threads of its own, as a plugin's OpenMP may: a copy would wait for them for ever."""
    if _allowed and sys.platform == "linux":
        with suppress(OSError):
            return len(os.listdir("/proc/self/task")) == threading.active_count()
    return False


@contextmanager
def ahead(work: Callable[[], Outcome]) -> Iterator[Callable[[], Outcome]]:
    """Begin `work`, which must change nothing, in a copy of this process. Yield what waits for its outcome.

    If there can be no copy, or it fails, the work is done here when it is asked for, and so fails as it would have.
    """
    child = None
    reading, writing = os.pipe()
    with open(reading, "rb") as source, open(writing, "wb") as sink:
        with suppress(OSError):
            child = os.fork() if can_fork() else None
        if child == 0:
            try:
                source.close()
                pickle.dump(work(), sink, pickle.HIGHEST_PROTOCOL)
                sink.flush()
            finally:
                os._exit(0)

        def outcome() -> Outcome:
            with suppress(EOFError, pickle.UnpicklingError):
                return pickle.load(source)
            return work()

        try:
            sink.close()
            yield outcome
        finally:
            if child:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
