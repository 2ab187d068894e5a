"""Time whole runs of the command line."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

SCIP_SPOT = Path(sys.executable).with_name("scip-spot")


def timed(title: str, *arguments: str | Path, program: Sequence[str | Path] = (SCIP_SPOT,)) -> float:
    """Run a program, print its time and the peak memory of its largest process, and return the seconds."""
    start = time.perf_counter()
    command = [*program, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"This failed; run it to see why: {subprocess.list2cmdline(command)}")
    print(f"{title}: {seconds:.1f} s, {usage.ru_maxrss / 2**20:.2f} GB", flush=True)
    return seconds
