"""The one search of its kind that may be running: for symbols, for repeated shapes, or of an old revision."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from starlette.exceptions import HTTPException

import scip_spot
from scip_spot.review.child import Child
from scip_spot.review.failures import explain


@dataclass(frozen=True)
class Search:
    """How the latest search stands. `doing` is its last step or notice, such as that kernels are being compiled."""

    number: int = 0
    running: bool = False
    doing: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


class Searches:
    """Runs searches in a child, which is replaced when one is cancelled. `outcome` is what the last one returned.

    Unless the child `stays_warm`, each search has its own, so that its memory is given back.
    """

    def __init__(self, make_child: Callable[[], Child], stays_warm: bool = True) -> None:
        self._stays_warm = stays_warm
        self.latest = Search()
        self.outcome: Any = None
        self._make_child = make_child
        self._child = make_child()
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._child.warm_up()

    def start(self, method: str, *arguments: object) -> None:
        """Call that method of `Work`."""
        with self._lock:
            if self.latest.running:
                raise HTTPException(409, "a search is already running; wait for it, or cancel it")
            self.latest = Search(self.latest.number + 1, running=True, doing="Starting")
            threading.Thread(target=self._run, args=(self._child, method, arguments), daemon=True).start()

    def cancel(self) -> None:
        """The sheets that are done stay saved."""
        with self._lock:
            if not self.latest.running:
                return
            child, self._child = self._child, self._make_child()
            self.latest = replace(self.latest, running=False, doing="Cancelled")
        child.end()
        if self._stays_warm:
            self.warm_up()

    def give_way(self) -> None:
        """Let the search under way have only the processor time that others leave."""
        self._child.give_way()

    def end(self) -> None:
        self._child.end()

    def _run(self, child: Child, method: str, arguments: tuple[object, ...]) -> None:
        def update(**changes: Any) -> None:
            with self._lock:
                if child is self._child:
                    self.latest = replace(self.latest, **changes)

        def hear(news: scip_spot.Progress | str) -> None:
            if isinstance(news, str):
                update(doing=news)
            else:
                update(doing=news.doing, done=news.done, total=news.total)

        try:
            try:
                self.outcome = child.call(method, *arguments, hear=hear)
            finally:
                if not self._stays_warm:
                    child.rest()
        except Exception as error:
            update(running=False, doing="", error=str(explain(error)))
        else:
            update(running=False, doing="", done=self.latest.total)
