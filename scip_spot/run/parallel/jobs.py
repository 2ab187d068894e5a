"""Sharing cores between processes, which take a page each, and threads within a page."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from scip_spot.errors import UsageError

PAGES_A_PROCESS = 3  # with fewer, starting it costs more than it gains over threads
# A run peaks at 0.3 GB on an A4 sheet of 9 million pixels, and at 1.6 GB on a crowded A0 one of 140 million.
BYTES_A_PROCESS = 250_000_000
BYTES_A_PIXEL = 10
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def count_jobs(jobs: int | None) -> int:
    """`jobs`, or for None the cores that this process may use."""
    if jobs is None:
        from loky import cpu_count

        return cpu_count()
    if jobs < 1:
        raise UsageError(f"a run cannot have {jobs} jobs; give 1 or more")
    return jobs


def share_jobs(jobs: int, pages: int, most_pixels: Callable[[], float]) -> tuple[int, int]:
    """The number of processes, and of threads in each. There is memory for all to hold the largest page at once."""
    processes = min(jobs, pages // PAGES_A_PROCESS)
    if processes > 1:
        processes = min(processes, int(free_bytes() / (BYTES_A_PROCESS + BYTES_A_PIXEL * most_pixels())))
    processes = max(1, processes)
    return processes, jobs // processes


def free_bytes() -> int:
    import psutil

    free = psutil.virtual_memory().available
    for limit in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such limit.
            free = min(free, int(limit.read_text()) - psutil.Process().memory_info().rss)
    return free
