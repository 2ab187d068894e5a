"""What a plugin may return. Kernels check no bounds, so nothing else may reach them.

Each function gives the value as the next stage needs it, or raises `ContractError`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Model, Pairs, View

KINDS = {"f": "floats", "iu": "integers", "biuf": "plain numbers"}
ROUNDING = 1e-3  # by which a score may pass 0 or 1
ONE_BITS = int(np.float32(1).view(np.uint32))


class ContractError(Exception):
    """Its text completes "the plugin returned ..."."""


def frames(value: object, view: View) -> Floats:
    found = _floats(value, "frames", (None, 4))
    if len(found):
        (height, width), (x, y, radius, _) = view.ink.shape, found.T
        if min(x.min(), y.min()) < -0.5 or x.max() > width - 0.5 or y.max() > height - 0.5:
            raise ContractError(
                f"frames outside a view {width} wide and {height} high "
                f"(x from {x.min():g} to {x.max():g}, y from {y.min():g} to {y.max():g})"
            )
        if radius.min() <= 0:
            raise ContractError(f"a frame of radius {radius.min():g}, not above 0")
    return found


def vectors(value: object, count: int) -> Floats:
    found = _floats(value, "vectors", (count, None))
    if not found.shape[1]:
        raise ContractError("vectors of length 0")
    return found


def model(value: object) -> Model:
    if not (isinstance(value, Mapping) and all(isinstance(name, str) for name in value)):
        raise ContractError(f"a model of type {type(value).__name__}, not a mapping of names to arrays")
    return {name: _numbers(array, f"the model's {name!r}") for name, array in value.items()}


def codes(value: object, count: int) -> NDArray[Any]:
    found = _numbers(value, "codes")
    if found.shape[:1] != (count,):
        raise ContractError(f"codes of shape {found.shape} for {count} vectors")
    return found


def scores(value: Any, shape: tuple[int, ...]) -> Floats:
    if _is_plainly_good(value, np.float32, ONE_BITS + 1) and value.shape == shape:
        return value
    found = _array(value, "scores", "f", shape)
    if found.size and not (found.min() >= -ROUNDING and found.max() <= 1 + ROUNDING):
        raise ContractError(f"scores from {found.min():g} to {found.max():g}, not from 0 to 1")
    return found


def pairs(value: object, query_count: int, page_count: int) -> Pairs:
    if not isinstance(value, Pairs):
        raise ContractError(f"{type(value).__name__}, not Pairs")
    if (
        _is_plainly_good(value.query, np.int32, query_count)
        and _is_plainly_good(value.page, np.int32, page_count)
        and len(value.query) == len(value.page)
    ):
        return value
    query = _rows(value.query, "query rows", None, query_count)
    return Pairs(query, _rows(value.page, "page rows", len(query), page_count))


def _is_plainly_good(value: object, dtype: type, limit: int) -> bool:
    """One pass, for the results that come thousands of times a page. Read as unsigned, negatives and NaN are huge."""
    if not (type(value) is np.ndarray and value.dtype == dtype and value.ndim == 1 and value.flags.carray):
        return False
    bits = value.view(np.uint32)
    return not len(bits) or bits.item(bits.argmax()) < limit


def _rows(value: object, what: str, count: int | None, limit: int) -> NDArray[np.int32]:
    rows = _array(value, what, "iu", (count,))
    if len(rows) and (rows.min() < 0 or rows.max() >= limit):
        raise ContractError(f"{what} from {rows.min()} to {rows.max()} where there are {limit} frames")
    return _for_kernels(rows, np.int32)


def _floats(value: object, what: str, shape: tuple[int | None, ...]) -> Floats:
    return _finite(_for_kernels(_array(value, what, "f", shape), np.float32), what)


def _numbers(value: object, what: str) -> NDArray[Any]:
    return _finite(_array(value, what, "biuf", None), what)


def _finite(array: NDArray[Any], what: str) -> NDArray[Any]:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ContractError(f"NaN or infinity in {what}")
    return array


def _array(value: object, what: str, kinds: str, shape: tuple[int | None, ...] | None) -> NDArray[Any]:
    """None in the `shape` is any length."""
    if not isinstance(value, np.ndarray | np.generic):
        raise ContractError(f"{what} of type {type(value).__name__}, not a numpy array")
    array = np.asarray(value)
    if shape is not None and not (
        array.ndim == len(shape) and all(wanted in (None, has) for wanted, has in zip(shape, array.shape, strict=True))
    ):
        raise ContractError(f"{what} of shape {array.shape}, not {str(shape).replace('None', 'n')}")
    if array.dtype.kind not in kinds:
        raise ContractError(f"{what} of dtype {array.dtype}, not {KINDS[kinds]}")
    return array


def _for_kernels(array: NDArray[Any], dtype: type) -> NDArray[Any]:
    """Any other layout would have every kernel compiled again."""
    return array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")
