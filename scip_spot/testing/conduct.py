"""What is asked of every kind of plugin."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import fields, is_dataclass
from threading import Barrier
from typing import Any

import numpy as np

from scip_spot.errors import PluginError
from scip_spot.host.guards import GUARDS
from scip_spot.host.loading import check_class
from scip_spot.host.options import options_of

THREADS = 4


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)


@contextmanager
def trying(case: str) -> Iterator[None]:
    """Turn a guard's error into a failed check that names the input."""
    try:
        yield
    except PluginError as error:
        raise AssertionError(f"given {case}, {str(error).rpartition('; ')[0]}") from error.__cause__


def guarded_pair(kind: str, plugin: Any) -> tuple[Any, Any]:
    """The plugin as a run holds it, and as a worker would rebuild it from its options."""
    require(not isinstance(plugin, type), f"give an instance of the {kind}, not its class")
    factory = type(plugin)
    try:
        check_class(kind, factory)
        options = {option.name: getattr(plugin, option.name) for option in options_of(factory)}
    except TypeError as error:
        raise AssertionError(str(error)) from None
    require(factory.__dataclass_params__.frozen, "the dataclass is not frozen, though threads share it")
    try:
        options = pickle.loads(pickle.dumps(options))
    except Exception as error:
        raise AssertionError(f"the options cannot be pickled, so they cannot reach a worker ({error})") from error
    twin = factory(**options)
    require(repr(twin) == repr(plugin), f"equal options give the reprs {plugin!r} and {twin!r}, so no store would suit")
    return GUARDS[kind](plugin, factory.__module__), GUARDS[kind](twin, factory.__module__)


def check_calls(twins: tuple[Any, Any], call: Callable[..., Any], cases: Sequence[tuple[Any, ...]]) -> None:
    """`call(plugin, *case)` must leave the case as it was, and give one answer in any order and any thread."""
    (plugin, twin), before = twins, deepcopy(cases)
    answers = [deepcopy(call(plugin, *case)) for case in cases]
    require(same(cases, before), "it writes to its arguments, which the run goes on using")
    for each in twins:
        again = [call(each, *case) for case in reversed(cases)]
        require(same(again[::-1], answers), "it is not deterministic: the same input gave another answer")
    start = Barrier(THREADS)

    def agrees(thread: int) -> bool:
        start.wait()
        order = [(thread + k) % len(cases) for k in range(len(cases))]
        return all(same(call(twin, *cases[k]), answers[k]) for k in order)

    complaint = "it is not thread-safe: calls made side by side"
    with ThreadPoolExecutor(THREADS) as pool:
        try:
            require(all(pool.map(agrees, range(THREADS))), f"{complaint} gave other answers")
        except PluginError as error:
            raise AssertionError(f"{complaint} failed: {error}") from error


def same(one: Any, other: Any) -> bool:
    """Whether arrays, or records and collections of them, are equal but for the rounding of sums made in threads."""
    if isinstance(one, np.ndarray):
        return one.shape == other.shape and np.allclose(one, other, rtol=1e-5, atol=1e-6)
    if is_dataclass(one):
        return all(same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(same(one[name], other[name]) for name in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other)
