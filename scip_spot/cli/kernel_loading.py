"""Loading our cached kernels without first setting up numba's compiler. Only `launch` may ask for this.

Each short cut replaces a private part of numba, and is left out if that part has gone.
"""

from functools import wraps
from typing import Any

# Other people's kernels may need more of numba than its runtime, as those that hash strings do.
OURS = ("scip_spot.", "scip_spot_plugins.")


def load_kernels_directly() -> None:
    from numba.core import caching, codegen, environment

    _skip_compiler(caching.Cache)
    _skip_imports(environment)
    _put_off_symbols(codegen.JitEngine)


def _skip_compiler(cache_class: Any) -> None:
    """Before it looks in its cache, numba imports all that it can compile. The compiler does so too, if needed."""
    from numba.core.runtime import rtsys

    if not all(hasattr(cache_class, name) for name in ("_load_overload", "_guard_against_spurious_io_errors")):
        return
    usual = cache_class.load_overload

    def load_overload(cache: Any, signature: Any, context: Any) -> Any:
        if not str(getattr(cache, "_py_func", cache).__module__).startswith(OURS):
            return usual(cache, signature, context)
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache_class.load_overload = load_overload


def _skip_imports(environment: Any) -> None:
    """A kernel names each of numba's modules that it was compiled from. Machine code has no use for their globals."""
    if not (usual := getattr(environment, "_rebuild_env", None)):
        return

    @wraps(usual)
    def rebuild(module: str, *details: Any) -> Any:
        return usual("numba" if module.startswith("numba.") else module, *details)

    environment._rebuild_env = rebuild


def _put_off_symbols(engine_class: Any) -> None:
    """Listing a kernel's symbols takes longer than loading it, and only the compiler asks for them."""
    if not all(hasattr(engine_class, name) for name in ("_load_defined_symbols", "is_symbol_defined")):
        return
    list_symbols, is_defined = engine_class._load_defined_symbols, engine_class.is_symbol_defined
    unlisted: list[tuple[Any, Any]] = []

    def is_symbol_defined(engine: Any, name: str) -> Any:
        while unlisted:
            list_symbols(*unlisted.pop())
        return is_defined(engine, name)

    engine_class._load_defined_symbols = lambda engine, module: unlisted.append((engine, module))
    engine_class.is_symbol_defined = is_symbol_defined
