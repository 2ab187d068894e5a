"""How the hot loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_KERNEL: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
_LEAF: dict[str, Any] = {**_KERNEL, "forceinline": True, "_nrt": False}

kernel: Decorator = njit(**_KERNEL)
# For small functions that allocate nothing. Counting references to their arrays would cost more than their work.
leaf: Decorator = njit(**_LEAF)
