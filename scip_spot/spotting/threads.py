"""Threads within one page. Work is split the same way for any number of them, so results do not depend on it."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_libraries = cache(ThreadpoolController)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Let `spread` use that many threads. BLAS gets none of its own: they would fight ours, and reorder its sums."""
    pool = ThreadPoolExecutor(count) if count > 1 else None
    token = _pool.set(pool)
    try:
        with _libraries().limit(limits=1, user_api="blas"):
            yield
    finally:
        _pool.reset(token)
        if pool:
            pool.shutdown(cancel_futures=True)


def spread(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """Like `map`. A call from within `work` runs in that thread, so the pool cannot wait on itself."""
    pool = _pool.get()
    return list(pool.map(work, items) if pool else map(work, items))
