"""The other end of a `Child`."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from scip_spot.review.failures import explain


def main() -> None:
    # Whatever a library or plugin prints or reads must stay out of the pipes.
    requests, answers = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    stream, sending = os.fdopen(answers, "wb"), threading.Lock()

    def send(kind: str, value: object) -> None:
        with sending, suppress(BrokenPipeError):
            stream.write(pickle.dumps((kind, value)))
            stream.flush()

    make, worker = inbox.get(), None
    while True:
        method, arguments, tells = inbox.get()
        try:
            worker = worker or make()
            keywords = {"tell": lambda news: send("news", news)} if tells else {}
            send("result", getattr(worker, method)(*arguments, **keywords))
        except Exception as error:
            send("error", explain(error))


def _listen(requests: int, inbox: "SimpleQueue[Any]") -> None:
    """The pipe closes when the server ends, however it ends."""
    stream = os.fdopen(requests, "rb")
    try:
        while True:
            inbox.put(pickle.load(stream))
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


if __name__ == "__main__":
    main()
