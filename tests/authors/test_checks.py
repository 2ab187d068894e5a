"""The contract checks pass every bundled plugin, and each of them fails a plugin with that fault."""

import time
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
import pytest
from scip_spot_plugins.dog import Dog
from scip_spot_plugins.nearest import Nearest
from scip_spot_plugins.scip import Scip

from scip_spot.host.registry import load_registry
from scip_spot.plugin import Pairs
from scip_spot.testing import check_descriptor, check_detector, check_index

BUNDLED = [plugin for plugin in load_registry().plugins if plugin.origin == "scip-spot"]
EVERY_CLAIM = ["shift", "quarter-turn", "rotation", "scale"]
CLAIMS = {"dog": ["shift", "quarter-turn", "rotation"]}  # its first blur is the same at every size


@pytest.mark.parametrize("plugin", BUNDLED, ids=lambda plugin: plugin.name)
def test_bundled_plugins_keep_the_contract(plugin):
    if plugin.kind == "index":
        check_index(plugin.factory())
    else:
        check = check_detector if plugin.kind == "detector" else check_descriptor
        check(plugin.factory(), CLAIMS.get(plugin.name, EVERY_CLAIM))


def spoilt(base, method, spoil):
    """The plugin, with `spoil(result, *arguments)` in place of one method's result."""

    def faulty(self, *arguments):
        return spoil(getattr(base, method)(self, *arguments), *arguments)

    return type("Spoilt", (base,), {method: faulty})()


def through_shared_state(result, *_, shared={}):  # noqa: B006
    shared["result"] = result
    time.sleep(0.005)
    return shared["result"]


def rubbing_out(result, view, *_):
    view.ink[0, 0] += 1
    return result


def drifting(result, *_, calls=count(1)):  # noqa: B008
    return result / np.float32(1 + next(calls) / 1000)


def upright(frames):
    return frames * np.float32([1, 1, 1, 0])


@pytest.mark.parametrize(
    ("spoil", "claims", "complaint"),
    [
        (lambda frames, view: frames[:, :3], [], r"shape \(0, 3\), not \(n, 4\)"),
        (lambda frames, view: frames.astype(int), [], "dtype int64"),
        (lambda frames, view: frames if len(frames) else np.ones((1, 4)), [], "blank view.*returned frames"),
        (lambda frames, view: frames[:0], [], "returned no frames"),
        (lambda frames, view: frames + 0 * view.ink[9, 9], [], "one pixel.*IndexError.*test_checks.py"),
        (lambda frames, view: frames[:1] if view.is_example else frames, [], "twin in an example"),
        (drifting, [], "not deterministic"),
        (through_shared_state, [], "not thread-safe"),
        (rubbing_out, [], "writes to its arguments"),
        (lambda frames, view: frames // [12, 12, 1, 1] * [12, 12, 1, 1] + [0, 0, 1, 0], ["shift"], "claims shift"),
        (lambda frames, view: upright(frames), ["shift", "quarter-turn"], "claims quarter-turn"),
        (lambda frames, view: upright(frames), ["shift", "rotation"], "claims rotation"),
        (lambda frames, view: frames * [1, 1, 0, 1] + [0, 0, 2, 0], ["shift", "scale"], "claims scale"),
    ],
)
def test_a_faulty_detector_fails(spoil, claims, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_detector(spoilt(Dog, "detect", spoil), claims)


@pytest.mark.parametrize(
    ("spoil", "claims", "complaint"),
    [
        (lambda vectors, *_: vectors.T, [], r"shape \(36, 7\)"),
        (lambda vectors, *_: vectors if len(vectors) else np.empty((0, 1)), [], "no frames.*shape"),
        (lambda vectors, view, _: vectors if view.ink.any() else vectors * np.nan, [], "blank view.*NaN"),
        (lambda vectors, *_: vectors - vectors.mean(axis=0), [], "depends on the other frames"),
        (lambda vectors, *_: np.ones_like(vectors), [], "do not tell figures apart"),
        (drifting, [], "not deterministic"),
        (through_shared_state, [], "not thread-safe"),
        (lambda vectors, _, frames: np.hstack([vectors, 9 * np.sin(frames[:, :2])]), ["shift"], "claims shift"),
        (lambda _, view, frames: Scip().describe(view, upright(frames)), ["shift", "rotation"], "claims rotation"),
        (lambda _, view, frames: Scip().describe(replace(view, radius_px=20.0), frames), ["scale"], "claims scale"),
    ],
)
def test_a_faulty_descriptor_fails(spoil, claims, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_descriptor(spoilt(Scip, "describe", spoil), claims)


@dataclass(frozen=True)
class Learner(Nearest):
    learns = True


def spoilt_lookup(method, spoil):
    def lookup(found, *_):
        def faulty(self, *arguments):
            return spoil(getattr(found, method)(*arguments), *arguments)

        return type("Spoilt", (type(found),), {method: faulty})(**vars(found))

    return spoilt(Learner, "lookup", lookup)


@pytest.mark.parametrize(
    ("index", "complaint"),
    [
        (spoilt(Learner, "fit", lambda *_: {"tree": np.array([object()])}), "dtype object"),
        (spoilt(Learner, "fit", lambda *_: {"centres": drifting(np.ones(3))}), "not deterministic"),
        (spoilt(Learner, "fit", lambda _, symbols: {"tops": np.array([*map(np.max, symbols)])}), "blank symbol"),
        (spoilt(Learner, "encode", lambda codes, *_: codes[1:]), "codes of shape"),
        (spoilt(Learner, "encode", through_shared_state), "not thread-safe"),
        (spoilt(Learner, "similarity", lambda scores, *_: 1 - scores), "copy first"),
        (spoilt_lookup("windows", lambda scores, *_: scores + 1), "not from 0 to 1"),
        (spoilt_lookup("windows", lambda scores, *_: 1 - scores), "does not score a copy"),
        (spoilt_lookup("pairs", lambda pairs, *_: Pairs(pairs.page, pairs.query)), "query rows from"),
        (spoilt_lookup("pairs", lambda *_: Pairs(np.arange(1), np.arange(1))), "not wanted"),
        (spoilt_lookup("pairs", lambda pairs, *_: Pairs(pairs.query * 0, pairs.page)), "with their copies"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_index_fails(index, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_index(index)


@dataclass(frozen=True)
class WithOption(Dog):
    extra: Any = field(default_factory=object)


@dataclass
class Thawed:
    name = "thawed"
    detect = Dog().detect


@pytest.mark.parametrize(
    ("detector", "complaint"),
    [
        (WithOption(extra=lambda: 0), "cannot be pickled"),
        (WithOption(), "reprs"),
        (Thawed(), "not frozen"),
        (Dog, "not its class"),
        (Scip(), "lacks detect"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_class_fails(detector, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_detector(detector)


def test_a_misspelt_claim_is_not_passed_over():
    with pytest.raises(ValueError, match="no claim 'rotate'; choose from: shift"):
        check_detector(Dog(), ["rotate"])
