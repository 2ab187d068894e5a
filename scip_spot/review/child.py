"""A process that works for the server and stays warm between calls. It never outlives the server."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import Any

import psutil

import scip_spot


class Child:
    """Calls the methods of what `make()` returns, one at a time, in a process that is started when needed.

    `make` is pickled and sent through a pipe, so a password in it is on no command line and no disk.
    """

    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make
        self._process: subprocess.Popen[bytes] | None = None
        self._belongings = ExitStack()
        self._is_ended = False
        self._calling = threading.Lock()
        self._starting = threading.Lock()

    def call(self, method: str, *arguments: object, hear: Callable[[Any], None] | None = None) -> Any:
        """The method's result. With `hear`, it is given a function `tell` whose argument is passed on to `hear`."""
        with self._calling:
            try:
                return self._exchange((method, arguments, hear is not None), hear)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._reap()
                raise scip_spot.WorkerError(
                    "the process doing this died, perhaps for lack of memory; close other programs and try again"
                ) from None

    def warm_up(self) -> None:
        """Start loading the libraries, without waiting. The next call meets any failure again."""

        def run() -> None:
            with suppress(scip_spot.SpotError):
                self.call("warm_up")

        threading.Thread(target=run, daemon=True).start()

    def give_way(self) -> None:
        """Give the process, if there is one, the lowest priority."""
        with self._starting, suppress(OSError, psutil.Error):
            if self._process is None or self._process.returncode is not None:
                return
            if sys.platform == "win32":
                psutil.Process(self._process.pid).nice(psutil.IDLE_PRIORITY_CLASS)
            else:
                os.setpriority(os.PRIO_PGRP, self._process.pid, 19)

    def rest(self) -> None:
        """Kill the process. The next call starts another."""
        with self._calling:
            self._reap()

    def end(self) -> None:
        """Kill the process and its workers, for good. A call that is under way fails."""
        with self._starting:
            self._is_ended = True
            if self._process is not None:
                _kill(self._process)
        with self._calling:
            self._reap()

    def _exchange(self, request: object, hear: Callable[[Any], None] | None) -> Any:
        if self._process is not None and self._process.poll() is not None:
            self._reap()
        messages = [request] if self._process else [self._make, request]
        process = self._process or self._start()
        assert process.stdin and process.stdout
        for message in messages:
            pickle.dump(message, process.stdin)
        process.stdin.flush()
        while True:
            kind, value = pickle.load(process.stdout)
            if kind == "result":
                return value
            if kind == "error":
                raise value
            assert hear is not None
            hear(value)

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._starting:
            if self._is_ended:
                raise EOFError
            # -P keeps the user's folder off the import path. In a session of its own, Ctrl-C does not reach it.
            command = [sys.executable, "-P", "-m", "scip_spot.review.child_main"]
            environment = {name: value for name, value in os.environ.items() if name != "SCIP_SPOT_PASSWORD"}
            # A killed process cannot clear away its temporary files, which may show a drawing.
            scratch = TemporaryDirectory(prefix="scip-spot-", ignore_cleanup_errors=True)
            environment["TMPDIR"] = self._belongings.enter_context(scratch)
            theirs, ours = os.pipe()
            self._belongings.callback(os.close, ours)
            try:
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=environment,
                    start_new_session=True,
                    pass_fds=[theirs] if sys.platform == "linux" else [],
                )
                _kill_on_closing(theirs, self._process.pid)
            finally:
                os.close(theirs)
            return self._process

    def _reap(self) -> None:
        with self._starting:
            process, self._process = self._process, None
            with self._belongings:
                if process is not None:
                    with suppress(OSError), process:
                        _kill(process)


def _kill_on_closing(pipe: int, group: int) -> None:
    """The child's own watch needs the GIL, which PyMuPDF may hold for many seconds. Linux can end it at once."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is not None:
        return  # Its id may be someone else's by now.
    with suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            for worker in psutil.Process(process.pid).children(recursive=True):
                worker.kill()
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
