"""Running page tasks: here, in other processes, or on a cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from scip_spot.run.parallel.worker import Worker

if TYPE_CHECKING:
    from scip_spot.run.parallel.cluster import Cluster
    from scip_spot.run.parallel.processes import Processes

Recipe = TypeVar("Recipe")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Enough that one slow page seldom leaves the other workers idle, and few enough that memory stays flat.
TASKS_A_WORKER = 4


def run_tasks(
    make_worker: Callable[[Recipe], Callable[[Task], Outcome]],
    recipe: Recipe,
    tasks: Iterable[Task],
    jobs: int = 1,
    scheduler: str | None = None,
    has_password: bool = False,
) -> Generator[Outcome, None, None]:
    """Yield `make_worker(recipe)(task)` for each task, in order. Each process calls `make_worker` once.

    The work is done on the Dask `scheduler` if there is one, else in `jobs` processes, or in this one if that is 1.
    `make_worker` must be importable, and the rest picklable. `has_password` says that they hold a password.
    Close the generator to stop the workers early.
    """
    if scheduler is None and jobs == 1:
        yield from map(make_worker(recipe), tasks)
        return

    worker, waiting = Worker(make_worker, recipe), iter(tasks)
    with _pool(worker, jobs, scheduler, has_password) as pool:
        started: deque[Callable[[], Outcome]] = deque()
        while True:
            started.extend(map(pool.start, islice(waiting, max(0, TASKS_A_WORKER * pool.size - len(started)))))
            if not started:
                return
            yield started.popleft()()


def _pool(worker: Worker, jobs: int, scheduler: str | None, has_password: bool) -> "Processes | Cluster":
    if scheduler is None:
        from scip_spot.run.parallel.processes import Processes

        return Processes(worker, jobs)
    from scip_spot.run.parallel.cluster import Cluster

    return Cluster(worker, scheduler, has_password)
