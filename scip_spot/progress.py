"""How a run tells its caller what it is doing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """The step that is starting, and how many of the run's pages are done."""

    doing: str
    done: int
    total: int


def ignore(_: object) -> None:
    """The callback of a caller that does not listen."""
