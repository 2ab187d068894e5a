"""Opening the project, first in the server and then in the same way in each child."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scip_spot


@dataclass
class Recipe:
    """The arguments of a `Project`. `set_up` is an importable function that a child calls before it opens one."""

    path: Path
    drawings: Sequence[str] = ()
    store: Path | None = None
    password: str | None = field(default=None, repr=False)
    settings: scip_spot.Settings | None = None
    jobs: int | None = None
    set_up: Callable[[], None] | None = None
    _answers: dict[str, str] = field(default_factory=dict, init=False, repr=False)
    _said: set[str] = field(default_factory=set, init=False, repr=False)

    def open(self, ask_password: Callable[[str], str] = lambda _: "") -> scip_spot.Project:
        """What was asked or said at an earlier opening is not asked or said again."""

        def answer(question: str) -> str:
            if question not in self._answers:
                self._answers[question] = ask_password(question)
            return self._answers[question]

        return scip_spot.Project(
            self.path,
            self.drawings,
            store=self.store,
            password=self.password,
            ask_password=answer,
            settings=self.settings,
            notice=self._say,
        )

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr)
