"""Expected failures. Each message is one line that names the cause and the remedy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any


class SpotError(Exception):
    """Base of every failure that the user can put right."""

    exit_status = 1


class UsageError(SpotError):
    """The request itself is wrong: an unknown option, a box off the page, a blank example."""

    exit_status = 2


class DrawingError(SpotError):
    """A file or page cannot be read."""


class OutputError(SpotError):
    """A result cannot, or must not, be written."""


class UnwrittenError(OutputError):
    """The work is done, but an output is missing or not in its place. `result` is what the call would have returned."""

    def __init__(self, message: str, result: Any = None, written: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.result, self.written = result, list(written)


class PluginError(SpotError):
    """A chosen plugin failed to load or broke its contract."""


class WorkerError(SpotError):
    """A worker process died, or the cluster cannot be used."""
