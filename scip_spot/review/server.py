"""Listening on loopback until Ctrl-C."""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

import scip_spot
from scip_spot.review.app import make_app
from scip_spot.review.backend import Backend
from scip_spot.review.guards import Guard
from scip_spot.review.work import Recipe

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """A socket on that port, or for 0 on any free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise scip_spot.SpotError(f"port {port} cannot be used ({cause}); give another --port, or none") from None


def serve(
    listener: socket.socket, project: scip_spot.Project, recipe: Recipe, announce: Callable[[str], None], browse: bool
) -> None:
    """Serve the project until Ctrl-C. `announce` is given the page's address once it answers."""
    address, token = f"http://{HOST}:{listener.getsockname()[1]}/", secrets.token_urlsafe(24)
    # Other users can read the browser's command line, so it is given a ticket that works once, and not the token.
    ticket = secrets.token_urlsafe(24) if browse else None
    backend = Backend(project, recipe)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            announce(f"{address}?token={token}")
            if browse:
                threading.Thread(target=webbrowser.open, args=(f"{address}?ticket={ticket}",), daemon=True).start()
            backend.warm_up()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # With the children gone, no request has anything to wait for.
            backend.close()
            for connection in list(self.server_state.connections):
                connection.transport.abort()
            await super().shutdown(sockets)

        def handle_exit(self, sig: int, frame: object) -> None:
            self.should_exit = True  # uvicorn's own would raise the signal again, and so end with a failure.

    # An access log would hold the token.
    config = uvicorn.Config(
        Guard(make_app(backend, token), token, ticket),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    # Without this, each small answer waits 40 ms for the one before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        Server(config).run([listener])
    finally:
        backend.close()
