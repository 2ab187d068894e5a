"""What is sent to another process, so that it can do a run's tasks."""

import pickle
import threading
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from scip_spot.errors import WorkerError

# PyMuPDF is not thread-safe, and Dask may run several tasks in one process.
_one_task = threading.Lock()


class Worker:
    """Travels as its recipe, and is built on its first task in each process."""

    def __init__(self, make_worker: Callable[[Any], Callable[[Any], Any]], recipe: object) -> None:
        self._version = version("scip-spot")
        self._recipe = pickle.dumps((make_worker, recipe))
        self._work: Callable[[Any], Any] | None = None

    def do(self, task: Any) -> Any:
        with _one_task:
            if self._work is None:
                if (own := version("scip-spot")) != self._version:
                    raise WorkerError(f"a worker has scip-spot {own}; install {self._version} on every worker")
                make_worker, recipe = pickle.loads(self._recipe)
                self._work = make_worker(recipe)
            return self._work(task)
