"""The routes for legends, zones and tags."""

import json

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

import scip_spot
from scip_spot.review.backend import Backend
from scip_spot.review.fields import box, flag, list_of, optional, part, point, read_body, stroke, text, whole


async def read_legend(backend: Backend, request: Request) -> Response:
    """Nothing is saved: the page sends back the rows that the user keeps."""
    body = await read_body(request)
    key, place = body.take("sheet", whole), body.take("box", box)
    sheet = await backend.readable_sheet(key)
    legend, names = await backend.work.call("read_legend", sheet.file, sheet.page, place, unless_gone=request)
    rows = [
        {"name": name, "printed": each.name, "caption": caption, "box": each.box, "erased": each.erased}
        for each, name, caption in zip(legend.examples, names, legend.captions, strict=True)
    ]
    return _json(box=legend.box, rows=rows, skipped=list(map(vars, legend.skipped)), notices=legend.notices)


async def add_legend(backend: Backend, request: Request) -> None:
    body = await read_body(request)
    key, place, rows = body.take("sheet", whole), body.take("box", box), body.take("rows", list_of(part))
    sheet = await backend.readable_sheet(key)
    examples = tuple(
        scip_spot.Example(
            *(row.take("name", text), sheet.file, sheet.page, row.take("box", box)),
            erased=row.take("erased", list_of(stroke)),
            to_scale=False,
        )
        for row in rows
    )
    legend = scip_spot.Legend(sheet.file, sheet.page, place, examples)
    await backend.work.call("change", "add_legend", legend, [example.name for example in examples])


async def add_zone(backend: Backend, request: Request) -> object:
    body = await read_body(request)
    name, sheet = body.take("name", text), body.take("sheet", optional(whole))
    polygon, excluded = body.take("polygon", list_of(point)), body.take("excluded", flag)
    if sheet is not None:
        await backend.readable_sheet(sheet)
    return await backend.work.call("change", "add_zone", name, sheet, polygon, excluded)


async def import_zones(backend: Backend, request: Request) -> Response:
    added, notices = await backend.work.call("import_zones")
    return _json(added=added, notices=notices, revision=await run_in_threadpool(backend.project.revision))


async def change_zone(backend: Backend, request: Request) -> None:
    body = await read_body(request)
    name, excluded = body.take("name", optional(text)), body.take("excluded", optional(flag))
    zone = (await backend.state()).find("zone", request.path_params["id"])
    await run_in_threadpool(backend.project.change_zone, zone.id, name, excluded)


async def remove_zone(backend: Backend, request: Request) -> None:
    zone = (await backend.state()).find("zone", request.path_params["id"])
    await run_in_threadpool(backend.project.remove_zone, zone.id)


async def set_tag(backend: Backend, request: Request) -> None:
    body = await read_body(request)
    await run_in_threadpool(backend.project.set_tag, body.take("item", text), body.take("tag", optional(text)))


def _json(**values: object) -> Response:
    return Response(json.dumps(values, default=lambda array: array.tolist()), media_type="application/json")
