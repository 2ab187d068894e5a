"""A place for compiled kernels where numba has none, as in a read-only container with no home."""

import os
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

INSTALL = Path(__file__).parent


def provide_kernel_cache() -> None:
    """Call it before numba is imported. numba tries the install and then the user's cache folder, and else fails."""
    if sys.platform == "win32" or "NUMBA_CACHE_DIR" in os.environ:
        return
    if _is_writable(INSTALL / "__pycache__") or _is_writable(user_cache_path("numba")):
        return
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"scip-spot-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        # Kernels are code, so nobody else may have been able to put any there.
        if status.st_uid == os.getuid() and status.st_mode & ~stat.S_ISGID == stat.S_IFDIR | 0o700:
            os.environ["NUMBA_CACHE_DIR"] = str(folder)


def _is_writable(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)
