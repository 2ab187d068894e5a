"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_KERNEL: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
_SUBROUTINE: dict[str, Any] = {**_KERNEL, "_nrt": False}

kernel: Decorator = njit(**_KERNEL)
# For functions that allocate nothing. Counting references to their arrays would cost more than their work.
subroutine: Decorator = njit(**_SUBROUTINE)
# For small ones, which are copied into their callers.
leaf: Decorator = njit(**_SUBROUTINE, forceinline=True)
