"""Workers on this machine. Unlike multiprocessing's, loky's do not run the caller's script again."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any, Self

from loky import ProcessPoolExecutor

from scip_spot.errors import WorkerError
from scip_spot.run.parallel.worker import Worker

_worker: Worker


class Processes:
    """`size` processes, which end with the block."""

    def __init__(self, worker: Worker, size: int) -> None:
        self.size = size
        self._pool = ProcessPoolExecutor(size, initializer=_begin, initargs=(worker, os.getpid()))

    def start(self, task: object) -> Callable[[], Any]:
        """Start a task, and return what waits for its outcome."""
        return self.submit(task).result

    def submit(self, task: object) -> Future[Any]:
        with _holding_ctrl_c():
            return self._pool.submit(_do, task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        self._pool.shutdown(kill_workers=True)
        if isinstance(failure, BrokenExecutor):
            raise WorkerError(
                "a worker process died, perhaps for lack of memory; run again with fewer jobs, such as --jobs 1"
            ) from failure


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Put Ctrl-C off until the block ends: a worker half started would print a traceback, and not be ended."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it within the block would let the signal through again.
    held: list[int] = []
    # Workers inherit the mask. The handler is for a signal that reaches another of our threads.
    is_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number)) if is_main else None
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        if is_main:
            signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if held:
            signal.raise_signal(signal.SIGINT)


def _begin(worker: Worker, parent: int) -> None:
    global _worker
    _worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    import psutil

    try:
        process = psutil.Process(parent)
        while process.is_running():
            time.sleep(1)
    finally:
        os._exit(1)


def _do(task: object) -> Any:
    return _worker.do(task)
