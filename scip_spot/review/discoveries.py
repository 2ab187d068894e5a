"""The routes that discover symbols, or what the count leaves over. The last findings are kept in memory only."""

import json
from typing import Literal

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

import scip_spot
from scip_spot.review.backend import Backend
from scip_spot.review.fields import list_of, part, read_body, text, whole
from scip_spot.review.findings import Findings, Offer


async def start(backend: Backend, request: Request) -> None:
    """Two tabs on a new project both ask, and share the one run."""
    if backend.discoveries.latest.running:
        return
    if backend.searches.latest.running:
        raise HTTPException(409, "a search is running; wait for it, or cancel it")
    backend.discoveries.start("discover", backend.discoveries.latest.number + 1)


async def cancel(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.discoveries.cancel)


async def findings(backend: Backend, request: Request) -> Response:
    """null if there are none yet."""
    found: Findings | None = backend.discoveries.outcome
    return Response(json.dumps(found and found.shown), media_type="application/json")


async def picture(backend: Backend, request: Request) -> Response:
    offer = _offer(backend, request.path_params["run"], request.path_params["group"])
    return Response(offer.picture, media_type="image/png")


async def count(backend: Backend, request: Request) -> None:
    """Make symbols of groups, in one step. Those that are given one name are examples of one symbol."""
    body = await read_body(request)
    run, groups = body.take("run", whole), body.take("groups", list_of(part))
    chosen = [(_offer(backend, run, each.take("group", whole)), each.take("name", text)) for each in groups]
    if not chosen:
        raise scip_spot.UsageError("there is no group to count; tick at least one")
    await _check_sheets(backend, {sheet for offer, _ in chosen for sheet in offer.sheets})
    examples = [example for offer, name in chosen for example in offer.named(name)]
    await backend.work.call("change", "import_symbols", examples)


async def count_row(backend: Backend, request: Request) -> None:
    """Make a symbol of a legend's row. It is added as a legend of one row, so that its own picture is not counted."""
    body = await read_body(request)
    offer = _offer(backend, body.take("run", whole), body.take("row", whole), "row")
    await _check_sheets(backend, set(offer.sheets))
    sheet, row = await backend.readable_sheet(offer.sheets[0]), offer.examples[0]
    assert row.box is not None
    await backend.work.call("change", "add_legend", scip_spot.Legend(sheet.file, sheet.page, row.box, (row,)))


async def _check_sheets(backend: Backend, wanted: set[int]) -> None:
    state = await backend.catch_up((await backend.state()).review.sheets)
    if not wanted <= {sheet.id for sheet in state.review.sheets if not sheet.problem}:
        raise HTTPException(409, "a drawing has changed since these were found; look again")


def _offer(backend: Backend, run: int, number: int, kind: Literal["group", "row"] = "group") -> Offer:
    found: Findings | None = backend.discoveries.outcome
    offers = () if found is None or found.run != run else found.groups if kind == "group" else found.rows
    if number >= len(offers):
        raise HTTPException(404, f"there is no such {kind}; the drawings may have been looked at again")
    return offers[number]
