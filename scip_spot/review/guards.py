"""Who may ask, and what a browser may do with the answers."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STATIC = "/static/"  # followed by the token, since a script or style sheet cannot be asked for with a header
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
    "font-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
WRONG_ADDRESS = """<!doctype html><html lang="en"><meta charset="utf-8"><title>scip-spot</title>
<h1>This address is out of date</h1>
<p>Each run of <code>scip-spot review</code> has a new one. Open the address that it printed last.</p>
<p>Your work is saved in the project, and will be there.</p></html>"""


class Guard:
    """Stands before the whole application, so that no route can miss it. A `ticket` buys the token once."""

    def __init__(self, app: ASGIApp, token: str, ticket: str | None = None) -> None:
        self._app = app
        self._token = token
        self._ticket = ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await self._choose(HTTPConnection(scope))(scope, receive, send_guarded)

    def _choose(self, request: HTTPConnection) -> ASGIApp:
        host, port, path = request.headers.get("host"), request.scope["server"][1], request.scope["path"]
        endings = [f":{port}", ""] if port == 80 else [f":{port}"]
        if host not in [name + ending for name in ("127.0.0.1", "localhost") for ending in endings]:
            return _refusal(request, "this server answers only at 127.0.0.1")
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return _refusal(request, "this server answers only its own page")
        if self._ticket and _is_same(request.query_params.get("ticket", ""), self._ticket):
            self._ticket = None
            return RedirectResponse(f"/?token={self._token}", 303)
        if path.startswith(STATIC):
            given = path.removeprefix(STATIC).partition("/")[0]
        else:
            given = request.headers.get("x-token") or request.query_params.get("token", "")
        if _is_same(given, self._token):
            return self._app
        return _refusal(request, "the token is missing or from an earlier run")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(request: HTTPConnection, cause: str) -> Response:
    """A browser that was sent here, as by a tab that it restored, gets a page."""
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(WRONG_ADDRESS, 403)
    return JSONResponse({"error": f"{cause}; open the address that scip-spot review printed"}, 403)
