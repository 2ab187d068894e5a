"""The routes that only read."""

import json
import math
from pathlib import Path
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

import scip_spot
from scip_spot.review import fields
from scip_spot.review.backend import Backend
from scip_spot.review.work import Download

TILE_PX = 512
MAX_CROP_PX = 2048
MOST_NOTICES = 3
EXPORTS = ("pdf", "xlsx", "csv", "symbols")
DOWNLOAD_TYPES = {
    ".csv": "text/csv",
    ".pdf": "application/pdf",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


async def state(backend: Backend, request: Request) -> Response:
    # Read first, so that a search that is said to have ended has all its matches in the state.
    fixed = {"project": backend.name, "against": backend.project.against, "discovers": backend.discovers}
    more = json.dumps(fixed | _running(backend))
    latest = await backend.catch_up((await backend.state()).review.sheets)
    review = await run_in_threadpool(lambda: latest.json)
    return Response(f"{review[:-1]},{more[1:]}", media_type="application/json")


async def pulse(backend: Backend, request: Request) -> Response:
    answer = {**_running(backend), "revision": await run_in_threadpool(backend.project.revision)}
    return Response(json.dumps(answer), media_type="application/json")


async def tile(backend: Backend, request: Request) -> Response:
    query = fields.read_query(request)
    scale, column, row = query.take("scale", _scale), query.take("x", fields.whole), query.take("y", fields.whole)
    sheet, side = await backend.readable_sheet(request.path_params["id"]), TILE_PX / scale
    x, y = column * side, row * side
    if x >= sheet.width or y >= sheet.height:
        raise HTTPException(404, "that tile is off the sheet")
    box = x, y, min(x + side, sheet.width), min(y + side, sheet.height)
    return _png(await backend.paint(request, "crop", sheet, box, scale))


async def crop(backend: Backend, request: Request) -> Response:
    query = fields.read_query(request)
    box, size = query.take("box", fields.box), query.take("size", fields.whole)
    if not 1 <= size <= MAX_CROP_PX:
        raise scip_spot.UsageError(f"a picture cannot be {size} pixels across; choose from 1 to {MAX_CROP_PX}")
    sheet = await backend.readable_sheet(request.path_params["id"])
    return _png(await backend.paint(request, "crop", sheet, box, size / max(box[2] - box[0], box[3] - box[1])))


async def thumbnail(backend: Backend, request: Request) -> Response:
    item = await backend.lasting("match", request.path_params["id"])
    return _png(await backend.paint(request, "thumbnail", await backend.readable_sheet(item.sheet), item.polygon))


async def example_picture(backend: Backend, request: Request) -> Response:
    example = (await backend.state()).find("example", request.path_params["id"])
    return _png(await backend.work.call("example_picture", example.id, unless_gone=request))


async def export(backend: Backend, request: Request) -> Response:
    query = fields.Fields({name: request.query_params.getlist(name) for name in ("tag", "split")})
    patterns = (query.take(name, fields.list_of(fields.text)) for name in ("tag", "split"))
    return download(await backend.work.call("export", kind_of(request, EXPORTS), *patterns, unless_gone=request))


def kind_of(request: Request, kinds: tuple[str, ...]) -> str:
    """Which export is asked for."""
    if (kind := str(request.path_params["kind"])) not in kinds:
        raise HTTPException(404, f"there is no such export; choose from: {', '.join(kinds)}")
    return kind


def download(made: Download) -> Response:
    name, content, notices = made
    if len(notices) > MOST_NOTICES:
        notices = [*notices[:MOST_NOTICES], f"The same goes for {len(notices) - MOST_NOTICES} more"]
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    headers = {"Content-Disposition": disposition, "X-Notices": json.dumps(notices)}
    return Response(content, headers=headers, media_type=DOWNLOAD_TYPES[Path(name).suffix])


def _running(backend: Backend) -> dict[str, object]:
    kinds = {"search": backend.searches, "comparing": backend.comparisons, "discovering": backend.discoveries}
    return {name: vars(each.latest) for name, each in kinds.items()}


def _scale(value: object) -> float:
    if math.frexp(scale := fields.number(value))[0] != 0.5 or not 2**-20 <= scale <= 2**10:
        raise ValueError("a power of two, up to 1024")
    return scale


def _png(content: bytes) -> Response:
    return Response(content, media_type="image/png")
