"""The routes that compare the review with an old revision. The last comparison is kept in memory only."""

import json
from pathlib import Path

import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

import scip_spot
from scip_spot.review.backend import Backend
from scip_spot.review.views import download, kind_of

EXPORTS = ("pdf", "xlsx", "csv", "overlay")
SURROUNDINGS = 1.0  # shown on each side of a change, in sizes of its symbol


async def start(backend: Backend, request: Request) -> None:
    if not backend.project.against:
        raise scip_spot.UsageError("there is no old revision; start the review with --against OLD")
    if backend.searches.latest.running:
        raise HTTPException(409, "a search is running; wait for it, or cancel it")
    backend.comparisons.start("compare")


async def cancel(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.comparisons.cancel)


async def comparison(backend: Backend, request: Request) -> Response:
    """null if there is none yet."""
    answer = backend.comparisons.outcome and await run_in_threadpool(_describe, *backend.comparisons.outcome)
    return Response(json.dumps(answer), media_type="application/json")


async def picture(backend: Backend, request: Request) -> Response:
    """A change's place on its new sheet, or on the old one as it would lie on the new."""
    _, found = _latest(backend)
    number, side = request.path_params["number"], request.path_params["side"]
    listed = *found.changes, *found.retagged
    if number >= len(listed) or side not in ("old", "new"):
        raise HTTPException(404, "there is no such change; the revisions may have been compared again")
    change = listed[number]
    x0, y0, x1, y1 = _window(change)
    sheet, square = scip_spot.SheetName(change.file, change.page), np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    if side == "old":
        old = scip_spot.SheetName(change.old_file, change.old_page)
        (alignment,) = (p.alignment for p in found.sheets if (p.old, p.new) == (old, sheet) and p.alignment)
        matrix = np.array(alignment.matrix)
        sheet, square = old, np.linalg.solve(matrix[:, :2], (square - matrix[:, 2]).T).T
    content = await backend.paint(request, "place", sheet, tuple(map(tuple, square.tolist())))
    return Response(content, media_type="image/png")


async def export(backend: Backend, request: Request) -> Response:
    kind, (revision, found) = kind_of(request, EXPORTS), _latest(backend)
    if revision != (await backend.catch_up((await backend.state()).review.sheets)).review.revision:
        raise HTTPException(409, "the review has changed since it was compared; compare again")
    if kind == "overlay":
        return download(await backend.work.call("export_overlay", found, unless_gone=request))
    return download(await backend.work.call("export_changes", kind, found, unless_gone=request))


def _latest(backend: Backend) -> tuple[int, scip_spot.Comparison]:
    if backend.comparisons.outcome is None:
        raise HTTPException(404, "nothing has been compared yet; compare first")
    revision, found = backend.comparisons.outcome
    return revision, found


def _describe(revision: int, found: scip_spot.Comparison) -> dict[str, object]:
    def short(pair: scip_spot.SheetPair) -> str:
        old, new = (name and name._replace(file=Path(name.file).name) for name in (pair.old, pair.new))
        return str(scip_spot.SheetPair(old, new, pair.outcome, reason=pair.reason))

    return {
        "revision": revision,
        "changes": [{**vars(change), "window": _window(change)} for change in (*found.changes, *found.retagged)],
        "compared": sum(pair.outcome == "compared" for pair in found.sheets),
        "left_out": [{"new": pair.new, "text": short(pair)} for pair in found.sheets if pair.outcome != "compared"],
        "quantities": [{**vars(each), "new": each.new, "change": each.change} for each in found.quantities],
        "advice": [f"{each.symbol}: {each.message}" if each.symbol else each.message for each in found.advice],
    }


def _window(change: scip_spot.Change) -> tuple[float, float, float, float]:
    """A square of the new sheet that holds the symbol, where it was, and some surroundings."""
    points = np.array([*change.polygon, *(change.was or ())])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.ptp(points, axis=0).max() / 2 + SURROUNDINGS * np.ptp(change.polygon, axis=0).max()
    x0, y0, x1, y1 = np.concatenate([middle - reach, middle + reach]).tolist()
    return x0, y0, x1, y1
