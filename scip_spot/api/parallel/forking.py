"""Whether workers may be copies of this process, which start at once with its libraries, kernels and queries."""

import os
import sys
import threading
from contextlib import suppress

_allowed = False


def allow_forking() -> None:
    """For the command line only. A library cannot know what locks its caller's threads hold."""
    global _allowed
    _allowed = True


def can_fork() -> bool:
    """Not if a library has threads of its own, as a plugin's OpenMP may: a copy would wait for them for ever."""
    if _allowed and sys.platform == "linux":
        with suppress(OSError):
            return len(os.listdir("/proc/self/task")) == threading.active_count()
    return False
