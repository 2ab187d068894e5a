"""Workers on a Dask cluster."""

import asyncio
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError, wait
from functools import partial
from importlib.util import find_spec
from typing import Any, Self

from scip_spot.errors import PluginError, UsageError, WorkerError
from scip_spot.host.agreement import demanding, last_built
from scip_spot.run.parallel.worker import Worker

PATIENCE_S = 60  # how long a cluster may have no worker
POLL_S = 2


def check_scheduler(address: str, has_password: bool) -> None:
    """Refuse what cannot or must not be sent to a scheduler, before anything is."""
    if has_password and not _is_tls(address):
        raise UsageError(
            f"a password would travel unencrypted to {address}; use a tls:// scheduler, or leave out --scheduler"
        )
    if find_spec("distributed") is None:
        raise UsageError(
            "--scheduler needs Dask; install the extra 'cluster', in a clone with pip install '.[cluster]'"
        )


class Cluster:
    """A connection to a scheduler, which ends with the block. Dask gives a lost worker's tasks to the others."""

    def __init__(self, worker: Worker, address: str, has_password: bool) -> None:
        check_scheduler(address, has_password)
        from distributed import Client

        self._address, self._has_password = address, has_password
        try:
            self._client: Any = Client(address, set_as_default=False)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise WorkerError(
                f"cannot connect to the scheduler {address} ({cause}); check its address and any certificates"
            ) from error
        self._pickled = pickle.dumps(worker)
        self._worker: Any = None
        self._revisions = last_built()

    def start(self, task: object) -> Callable[[], Any]:
        """Start a task, and return what waits for its outcome."""
        # As bytes, because Dask would take a task's tuples and dataclasses apart.
        pickled = pickle.dumps((task, self._revisions))
        return partial(self._wait, self._client.submit(_do, self._worker, pickled, pure=False))

    def __enter__(self) -> Self:
        try:
            self._count_workers()
            # Scattered data would be lost with the worker that holds it; a task is run again.
            self._worker = self._client.submit(pickle.loads, self._pickled, pure=False)
        except BaseException as failure:
            self.__exit__(type(failure), failure, None)
            raise
        return self

    def __exit__(self, kind: object, failure: BaseException | None, traceback: object) -> None:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        self._client.close()
        if isinstance(failure, KilledWorker):
            raise WorkerError("one page killed several workers in turn; give each worker more memory") from failure
        if isinstance(failure, CancelledError | CommClosedError):
            raise WorkerError(f"the scheduler {self._address} was lost; restart it and run again") from failure
        if isinstance(failure, ImportError):
            raise WorkerError(
                f"the cluster lacks a package ({failure}); install scip-spot on the scheduler and every worker"
            ) from failure

    def _wait(self, future: Any) -> Any:
        async def gather() -> Any:
            return await self._client.gather(future, asynchronous=True)

        # Dask's own timeout does not cover fetching an outcome, which never ends if the last worker died with it.
        outcome = asyncio.run_coroutine_threadsafe(gather(), self._client.loop.asyncio_loop)
        try:
            while not wait([outcome], POLL_S).done:
                self._count_workers()
            return outcome.result()
        finally:
            outcome.cancel()

    def _count_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_S)
            addresses = list(self._client.nthreads())
        except TimeoutError:
            raise WorkerError(f"the scheduler {self._address} has no worker; start one with `dask worker`") from None
        except (OSError, RuntimeError) as error:
            raise WorkerError(f"the scheduler {self._address} was lost; restart it and run again") from error
        if self._has_password and (plain := [address for address in addresses if not _is_tls(address)]):
            raise UsageError(f"a password would travel unencrypted to the worker {plain[0]}; start it with TLS")
        self.size = max(1, len(addresses))


def _is_tls(address: str) -> bool:
    return address.startswith("tls://")


def _do(worker: Worker, pickled: bytes) -> Any:
    task, revisions = pickle.loads(pickled)
    try:
        with demanding(revisions):
            return worker.do(task)
    except PluginError as error:
        message = str(error)
    # Without its cause: Dask would pickle that too, and a plugin's own exception may not survive it.
    raise PluginError(message)
