"""How the hot loops are compiled and cached. Plugins may use these decorators too.

numba renews a cached kernel only when the kernel's own file changes, though it also holds the code and constants that
it took from other files. So each is cached under a digest of all of those.
"""

import hashlib
import inspect
import os
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted
from platformdirs import user_cache_path

Function = Callable[..., Any]

INSTALL = Path(__file__).parent
_DIGEST_MARK = "_source_"
_NO_C_ENTRY: dict[str, Any] = {"no_cfunc_wrapper": True}  # Nothing calls it, and it is slow to compile.


def compiled(**options: Any) -> Callable[[Function], Function]:
    """numba's `njit` with these options, cached, and free of the GIL."""

    def decorate(function: Function) -> Function:
        digest = _digest(function.__module__)
        function.__qualname__ += _DIGEST_MARK + digest  # numba names the cache's files by it
        dispatcher = numba.njit(cache=True, nogil=True, **options | _NO_C_ENTRY)(function)
        _ignore_literals(dispatcher)
        _drop_stale(Path(dispatcher.stats.cache_path), Path(inspect.getfile(function)).stem, digest)
        return dispatcher

    return decorate


def _ignore_literals(dispatcher: Any) -> None:
    """numba would compile it again for each number that another kernel's source passes to it."""
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(tuple(map(numba.types.unliteral, given)), named)


kernel = compiled(fastmath=True, error_model="numpy")
# For functions that allocate nothing. Counting references to their arrays would cost more than their work.
subroutine = compiled(fastmath=True, error_model="numpy", _nrt=False)
# For small ones, which are copied into their callers.
leaf = compiled(fastmath=True, error_model="numpy", _nrt=False, forceinline=True)


@cache
def _digest(module: str) -> str:
    """Of a module's source, of how kernels are built, and of the constants and kernels that the module imports."""
    namespace = vars(sys.modules[module])
    files = namespace["__file__"], __file__, Path(__file__).with_name("lanes.py")
    digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files))
    for value in list(namespace.values()):
        for each in list(vars(value).values()) if _is_sibling(value, module) else [value]:
            if is_jitted(each):
                digest.update(each.py_func.__qualname__.encode())
            elif _is_constant(each):
                digest.update(repr(each).encode())
    return digest.hexdigest()[:10]


def _is_sibling(value: object, module: str) -> bool:
    return inspect.ismodule(value) and value.__name__.partition(".")[0] == module.partition(".")[0]


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if isinstance(value, tuple) else isinstance(value, int | float)


@cache
def _drop_stale(folder: Path, module: str, digest: str) -> None:
    for file in folder.glob(f"{module}.*{_DIGEST_MARK}*.nb[ci]"):
        if digest not in file.name:
            with suppress(OSError):
                file.unlink()


def provide_cache() -> None:
    """numba tries the install and then the user's cache folder. A read-only container with no home has neither."""
    if sys.platform == "win32" or numba.config.CACHE_DIR:  # type: ignore[attr-defined]
        return
    if _is_writable(INSTALL / "__pycache__") or _is_writable(user_cache_path("numba")):
        return
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"scip-spot-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        # Kernels are code, so nobody else may have been able to put any there.
        if status.st_uid == os.getuid() and status.st_mode & ~stat.S_ISGID == stat.S_IFDIR | 0o700:
            numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]


def _is_writable(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


provide_cache()
