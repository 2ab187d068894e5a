"""Nothing that breaks the contract gets past a guard."""

import pickle
import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scip_spot_plugins.dog import Dog

from scip_spot import PluginError, Settings
from scip_spot.host.guards import DescriptorGuard, DetectorGuard, IndexGuard
from scip_spot.host.registry import build_pipeline
from scip_spot.plugin import Pairs, View

VIEW = View(np.zeros((10, 20), np.uint8), np.empty((0, 4), np.float32), 11.0)
THREE = np.ones((3, 4), np.float32)
ROWS = np.arange(2, dtype=np.int32)


def call(method, answer):
    """Call a guarded method with 3 frames or vectors, 2 of them in a query."""
    plugin = SimpleNamespace(name="mine", **{method: lambda *_: answer()})
    plugin.lookup, index = lambda *_: plugin, IndexGuard(plugin, "mine.py")
    return {
        "detect": lambda: DetectorGuard(plugin, "mine.py").detect(VIEW),
        "describe": lambda: DescriptorGuard(plugin, "mine.py").describe(VIEW, THREE),
        "fit": lambda: index.fit([THREE]),
        "encode": lambda: index.encode({}, THREE, False),
        "similarity": lambda: index.similarity({}, [THREE], [THREE, THREE]),
        "windows": lambda: index.lookup({}, THREE, THREE[:, :2]).windows(THREE[:2], 9),
        "pairs": lambda: index.lookup({}, THREE, THREE[:, :2]).pairs(THREE[:2], np.ones(3, bool), False),
    }[method]()


@pytest.mark.parametrize(
    ("method", "answer", "fault"),
    [
        ("detect", None, "of type NoneType"),
        ("detect", np.ones((2, 3)), r"shape \(2, 3\), not \(n, 4\)"),
        ("detect", np.ones((2, 4), int), "dtype int64"),
        ("detect", THREE * [1, 1, 1, np.inf], "NaN or infinity"),
        ("detect", THREE * [20, 1, 1, 1], "outside"),
        ("detect", THREE * [1, 10, 1, 1], "outside"),
        ("detect", THREE * [-1, 1, 1, 1], "outside"),
        ("detect", THREE * [1, 1, 0, 1], "radius 0"),
        ("describe", THREE[:2], r"not \(3, n\)"),
        ("describe", THREE[:, :0], "length 0"),
        ("describe", THREE * np.nan, "NaN"),
        ("fit", [THREE], "not a mapping"),
        ("fit", {"tree": object()}, "'tree' of type object"),
        ("encode", THREE[:2], "for 3 vectors"),
        ("encode", np.array(["a", "b", "c"]), "not plain numbers"),
        ("similarity", np.ones((2, 1)), r"not \(1, 2\)"),
        ("windows", np.ones(1, np.float32), r"not \(3,\)"),
        *[("windows", np.float32([0, bad, 1]), "not from 0 to 1") for bad in (np.nan, -0.1, 1.1)],
        ("pairs", (ROWS, ROWS), "not Pairs"),
        ("pairs", Pairs(ROWS, ROWS[:1]), "page rows of shape"),
        ("pairs", Pairs(ROWS + 1, ROWS), "query rows from 1 to 2"),
        ("pairs", Pairs(ROWS, ROWS + 2), "page rows from 2 to 3"),
        ("pairs", Pairs(ROWS, ROWS - 1), "page rows from -1"),
        ("pairs", Pairs(ROWS, np.arange(2) + 2**32), "page rows from 4294967296"),
        ("pairs", Pairs(ROWS / 2, ROWS), "not integers"),
    ],
)
def test_a_bad_result_names_the_plugin(method, answer, fault):
    with pytest.raises(PluginError, match=f"'mine' of mine.py broke its contract: {method} returned .*{fault}"):
        call(method, lambda: answer)


def test_good_results_are_laid_out_as_kernels_take_them():
    frames = call("detect", lambda: np.asfortranarray(THREE * [19, 9, 1, 1]))
    assert (frames.dtype, frames.flags.c_contiguous, frames[0].tolist()) == (np.float32, True, [19, 9, 1, 1])
    pairs = call("pairs", lambda: Pairs(ROWS, np.arange(1, 3)))
    assert (pairs.query.dtype, pairs.page.dtype, pairs.page.tolist()) == (np.int32, np.int32, [1, 2])


def test_an_exit_is_a_failure_but_lack_of_memory_and_ctrl_c_are_not():
    def raising(error):
        raise error

    with pytest.raises(PluginError, match=r"failed in detect \(SystemExit"):
        call("detect", sys.exit)
    for error, passed in [(MemoryError, MemoryError), (cv2.error("std::bad_alloc"), MemoryError)]:
        with pytest.raises(passed):
            call("detect", lambda error=error: raising(error))
    with pytest.raises(KeyboardInterrupt):
        call("detect", lambda: raising(KeyboardInterrupt))


def test_a_guard_passes_for_its_plugin():
    guard = build_pipeline(Settings(options={"dog.spacing_px": 3})).detector
    assert (repr(guard), guard.spacing_px, hasattr(guard, "absent")) == (repr(Dog(spacing_px=3.0)), 3, False)
    assert pickle.loads(pickle.dumps(guard)) == guard
