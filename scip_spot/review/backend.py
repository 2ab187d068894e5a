"""What the routes share: the project, its latest state, and the children that do the slow work."""

import asyncio
import json
import os
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

import scip_spot
from scip_spot.review.child import Child
from scip_spot.review.searches import Searches
from scip_spot.review.work import Painting, Recipe, Work

KEPT_PICTURE_BYTES = 64_000_000  # The browser is told to keep none.


class State:
    """A review, with its parts by id as an address spells it."""

    def __init__(self, review: scip_spot.Review) -> None:
        self.review = review
        examples = [*review.look_alikes, *(example for symbol in review.symbols for example in symbol.examples)]
        kinds: dict[str, Any] = dict(sheet=review.sheets, symbol=review.symbols, example=examples, match=review.items)
        kinds["zone"] = review.zones
        self._parts = {kind: {str(part.id): part for part in parts} for kind, parts in kinds.items()}

    def find(self, kind: str, id: object) -> Any:
        if str(id) not in self._parts[kind]:
            raise HTTPException(404, f"there is no such {kind}; it may have been removed in another tab")
        return self._parts[kind][str(id)]

    @cached_property
    def json(self) -> str:
        return json.dumps(self.review, default=vars, separators=(",", ":"), allow_nan=False)


class ChildQueue:
    """Requests waiting for a child. They wait here, and not on threads, so that those given up can be dropped."""

    def __init__(self, child: Child) -> None:
        self.child = child
        self._turn = asyncio.Lock()

    async def call(self, method: str, *arguments: object, unless_gone: Request | None = None) -> Any:
        async with self._turn:
            if unless_gone is not None and await unless_gone.is_disconnected():
                raise ClientDisconnect
            return await run_in_threadpool(self.child.call, method, *arguments)


class Backend:
    """A child for each kind of work, so that no search, discovery, comparison or export holds up the pictures."""

    def __init__(self, project: scip_spot.Project, recipe: Recipe) -> None:
        self.project = project
        self.name, self.discovers = recipe.path.name, recipe.discovers
        self.searches = Searches(partial(Child, partial(Work, recipe)))
        self.comparisons = Searches(partial(Child, partial(Work, recipe)))
        self.discoveries = Searches(partial(Child, partial(Work, recipe)), stays_warm=False)
        self.work = ChildQueue(Child(partial(Work, recipe)))
        self.painting = ChildQueue(Child(partial(Painting, recipe.passwords)))
        self._state = State(project.state())
        self._loading = asyncio.Lock()
        self._stamps = {sheet.file: _stamp(sheet.file) for sheet in self._state.review.sheets}
        self._kept: OrderedDict[object, bytes] = OrderedDict()
        self._kept_bytes = 0

    async def state(self) -> State:
        async with self._loading:
            if await run_in_threadpool(self.project.revision) != self._state.review.revision:
                await self._load()
            return self._state

    async def catch_up(self, sheets: Iterable[scip_spot.Sheet]) -> State:
        """A drawing that has been saved again is checked, or its new ink would show under its old matches."""
        stamps = {file: _stamp(file) for file in {sheet.file for sheet in sheets}}
        if not stamps.items() <= self._stamps.items():
            with suppress(scip_spot.SpotError):  # The sheets then say what is wrong.
                await self.work.call("reopen")
            async with self._loading:
                await self._load()
            self._stamps.update(stamps)
        return await self.state()

    async def lasting(self, kind: str, id: object) -> Any:
        """A part, for what no decision changes in it. Pictures then need not wait for tags to be shared out again."""
        with suppress(HTTPException):
            return self._state.find(kind, id)
        return (await self.state()).find(kind, id)

    async def readable_sheet(self, id: object) -> scip_spot.Sheet:
        sheet: scip_spot.Sheet = await self.lasting("sheet", id)
        if sheet.problem is not None or self._stamps.get(sheet.file) != _stamp(sheet.file):
            sheet = (await self.catch_up([sheet])).find("sheet", id)
        if sheet.problem is not None:
            raise scip_spot.DrawingError(sheet.problem)
        return sheet

    async def paint(
        self, request: Request, method: str, sheet: scip_spot.Sheet | scip_spot.SheetName, *arguments: object
    ) -> bytes:
        """A PNG made by that method of `Painting`."""
        arguments = sheet.file, sheet.page, *arguments
        key = method, arguments, self._stamps.get(sheet.file)
        if key not in self._kept:
            picture = await self.painting.call(method, *arguments, unless_gone=request)
            self._kept_bytes += len(picture) - len(self._kept.get(key, b""))
            self._kept[key] = picture
        self._kept.move_to_end(key)
        while self._kept_bytes > KEPT_PICTURE_BYTES and len(self._kept) > 1:
            self._kept_bytes -= len(self._kept.popitem(last=False)[1])
        return self._kept[key]

    def warm_up(self) -> None:
        """Get ready while the user is still looking for a symbol to box."""
        self.work.child.warm_up()
        self.searches.warm_up()

    def close(self) -> None:
        """End the children."""
        self.searches.end()
        self.comparisons.end()
        self.discoveries.end()
        self.work.child.end()
        self.painting.child.end()

    async def _load(self) -> None:
        self._state = await run_in_threadpool(lambda: State(self.project.state()))


def _stamp(file: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_mtime_ns, status.st_size
    return None
