"""The server's addresses."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from scip_spot.review import changes, discoveries, revisions, takeoffs, views
from scip_spot.review.backend import Backend
from scip_spot.review.failures import to_response
from scip_spot.review.guards import STATIC

Handler = Callable[[Backend, Request], Awaitable[object]]

FILES = Path(__file__).with_name("static")
# Not from `mimetypes`, which on Windows may call a script plain text.
FILE_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".png": "image/png"}
ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/state", views.state),
    ("GET", "/api/pulse", views.pulse),
    ("GET", "/api/sheets/{id}/tile", views.tile),
    ("GET", "/api/sheets/{id}/crop", views.crop),
    ("GET", "/api/items/{id}/thumbnail", views.thumbnail),
    ("GET", "/api/examples/{id}/picture", views.example_picture),
    ("GET", "/api/export/{kind}", views.export),
    ("POST", "/api/symbols", changes.add_symbol),
    ("PATCH", "/api/symbols/{id}", changes.rename_symbol),
    ("DELETE", "/api/symbols/{id}", changes.remove_symbol),
    ("POST", "/api/examples", changes.add_example),
    ("DELETE", "/api/examples/{id}", changes.remove_example),
    ("POST", "/api/variants", changes.name_variant),
    ("POST", "/api/decisions", changes.decide),
    ("POST", "/api/matches", changes.add_match),
    ("PUT", "/api/threshold", changes.set_threshold),
    ("POST", "/api/undo", changes.undo),
    ("POST", "/api/redo", changes.redo),
    ("POST", "/api/search", changes.start_search),
    ("DELETE", "/api/search", changes.cancel_search),
    ("DELETE", "/api/sheets/{id}/drawing", changes.remove_drawing),
    ("POST", "/api/legends/reading", takeoffs.read_legend),
    ("POST", "/api/legends", takeoffs.add_legend),
    ("POST", "/api/zones", takeoffs.add_zone),
    ("POST", "/api/zones/markups", takeoffs.import_zones),
    ("PATCH", "/api/zones/{id}", takeoffs.change_zone),
    ("DELETE", "/api/zones/{id}", takeoffs.remove_zone),
    ("POST", "/api/tags", takeoffs.set_tag),
    ("POST", "/api/discovery", discoveries.start),
    ("DELETE", "/api/discovery", discoveries.cancel),
    ("GET", "/api/discovery", discoveries.findings),
    ("GET", "/api/discovery/{run:int}/groups/{group:int}", discoveries.picture),
    ("POST", "/api/discovery/symbols", discoveries.count),
    ("POST", "/api/discovery/rows", discoveries.count_row),
    ("POST", "/api/comparison", revisions.start),
    ("DELETE", "/api/comparison", revisions.cancel),
    ("GET", "/api/comparison", revisions.comparison),
    ("GET", "/api/comparison/export/{kind}", revisions.export),
    ("GET", "/api/comparison/changes/{number:int}/{side}", revisions.picture),
]


def make_app(backend: Backend, token: str) -> ASGIApp:
    """The page and its API, to be put behind a `Guard`."""
    files = {file.relative_to(FILES).as_posix(): file for file in FILES.rglob("*") if file.is_file()}

    async def page(backend: Backend, request: Request) -> Response:
        # The page names its files relatively, and this puts the token in their addresses.
        html = files["index.html"].read_text(encoding="utf-8")
        return HTMLResponse(html.replace("<head>", f'<head><base href="{STATIC}{token}/">', 1))

    async def static(backend: Backend, request: Request) -> Response:
        if (file := files.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        return Response(file.read_bytes(), media_type=FILE_TYPES.get(file.suffix, "text/plain"))

    every = [("GET", "/", page), ("GET", STATIC + "{token}/{name:path}", static), *ROUTES]
    app = Starlette(
        routes=[_route(backend, *route) for route in every],
        exception_handlers={HTTPException: lambda _, error: to_response(error)},
    )
    app.router.redirect_slashes = False
    return app


def _route(backend: Backend, method: str, path: str, handler: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await handler(backend, request)
            if isinstance(answer, Response):
                return answer
            made = {} if answer is None else {"id": answer}
            return JSONResponse({"revision": await run_in_threadpool(backend.project.revision), **made})
        except ClientDisconnect:
            return Response(status_code=204)
        except Exception as error:
            return to_response(error)

    return Route(path, endpoint, methods=[method])
