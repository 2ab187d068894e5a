"""Loading our cached kernels without first setting up numba's compiler. Only `launch` may ask for this."""

import functools
from importlib import import_module
from typing import Any

# Other people's kernels may need more of numba than its runtime, as those that hash strings do.
OURS = ("scip_spot.", "scip_spot_plugins.")


def load_kernels_directly() -> None:
    """Before it looks in its cache, numba imports all that it can compile, which takes longer than the loading.

    The compiler does the same for itself if a kernel is not cached.
    """
    from numba.core.caching import Cache
    from numba.core.runtime import rtsys

    if not all(hasattr(Cache, name) for name in ("_load_overload", "_guard_against_spurious_io_errors")):
        return
    usual = Cache.load_overload

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        if not str(getattr(cache, "_py_func", cache).__module__).startswith(OURS):
            return usual(cache, signature, context)
        rtsys.initialize(context)
        _import_array_maths()
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    setattr(Cache, "load_overload", load_overload)  # noqa: B010


@functools.cache
def _import_array_maths() -> None:
    """Kernels refer to this module, which imports SciPy's linear algebra only to learn whether it is installed.

    It is, since we depend on it. A kernel that uses it still imports it.
    """
    linalg = vars(import_module("numba.np.linalg"))
    if check := linalg.get("ensure_blas"):
        linalg["ensure_blas"] = lambda: None
        try:
            import_module("numba.np.arraymath")
        finally:
            linalg["ensure_blas"] = check
