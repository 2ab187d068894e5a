"""The routes that change the project. Each returns the id of what it made, if anything."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from scip_spot.review.backend import Backend
from scip_spot.review.fields import box, decision, list_of, number, optional, read_body, stroke, text, whole


async def add_symbol(backend: Backend, request: Request) -> object:
    body = await read_body(request)
    name, sheet, place = body.take("name", text), body.take("sheet", whole), body.take("box", box)
    erased = body.take("erased", optional(list_of(stroke))) or []
    await backend.readable_sheet(sheet)
    return await backend.work.call("change", "add_symbol", name, sheet, place, erased)


async def rename_symbol(backend: Backend, request: Request) -> None:
    name = (await read_body(request)).take("name", text)
    symbol = (await backend.state()).find("symbol", request.path_params["id"])
    await run_in_threadpool(backend.project.rename_symbol, symbol.id, name)


async def remove_symbol(backend: Backend, request: Request) -> None:
    symbol = (await backend.state()).find("symbol", request.path_params["id"])
    await run_in_threadpool(backend.project.remove_symbol, symbol.id)


async def add_example(backend: Backend, request: Request) -> object:
    return await backend.work.call("change", "use_as_example", (await read_body(request)).take("item", text))


async def remove_example(backend: Backend, request: Request) -> None:
    example = (await backend.state()).find("example", request.path_params["id"])
    await run_in_threadpool(backend.project.remove_example, example.id)


async def name_variant(backend: Backend, request: Request) -> object:
    body = await read_body(request)
    return await backend.work.call("change", "name_variant", body.take("name", text), body.take("items", list_of(text)))


async def decide(backend: Backend, request: Request) -> None:
    body = await read_body(request)
    items, symbol = body.take("items", list_of(text)), body.take("symbol", optional(whole))
    await run_in_threadpool(backend.project.decide, items, body.take("decision", decision), symbol)


async def add_match(backend: Backend, request: Request) -> object:
    body = await read_body(request)
    sheet, symbol, place = body.take("sheet", whole), body.take("symbol", whole), body.take("box", box)
    return await run_in_threadpool(backend.project.add_match, sheet, symbol, place)


async def remove_drawing(backend: Backend, request: Request) -> None:
    sheet = (await backend.state()).find("sheet", request.path_params["id"])
    await run_in_threadpool(backend.project.remove_drawing, sheet.file)


async def set_threshold(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.project.set_threshold, (await read_body(request)).take("value", number))


async def undo(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.project.undo)


async def redo(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.project.redo)


async def start_search(backend: Backend, request: Request) -> None:
    body, state = await read_body(request), await backend.state()
    sheets, first = body.take("sheets", optional(list_of(whole))), body.take("first", optional(whole))
    for sheet in sheets or ():
        state.find("sheet", sheet)
    backend.searches.start("search", sheets, first)
    backend.discoveries.give_way()


async def cancel_search(backend: Backend, request: Request) -> None:
    await run_in_threadpool(backend.searches.cancel)
