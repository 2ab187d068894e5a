"""The checks of an index."""

from typing import Any

import numpy as np

from scip_spot.host.protocols import Floats, Index, Lookup, Model
from scip_spot.testing.conduct import check_calls, guarded_pair, require, trying

SYMBOLS, FRAMES, LENGTH = 12, 20, 36
WINDOW_PX = 48.0
LEAST_SHARE = 0.8  # of a query's frames that must be paired with their own copies


def check_index(index: Index) -> None:
    """Check the contract, and that copies of a query's vectors are scored highest and paired, wherever they lie."""
    twins = guarded_pair("index", index)
    guard, random = twins[0], np.random.default_rng(0)
    vectors = random.random((SYMBOLS, FRAMES, LENGTH), np.float32) ** 4
    symbols = list(vectors / np.linalg.norm(vectors, axis=2, keepdims=True))
    blank = np.empty((0, LENGTH), np.float32)
    model: Model = {}
    if getattr(index, "learns", True):
        with trying("the vectors of some symbols"):
            check_calls(twins, lambda each, documents: each.fit(documents), [(symbols,), (symbols[:6],)])
        with trying("a blank symbol among others"):
            model = guard.fit([*symbols, blank])
    with trying("isolated symbols"):
        check_calls(twins, lambda each, *case: each.similarity(*case), [(model, [one], symbols) for one in symbols[:4]])
        scores = guard.similarity(model, symbols, symbols)
        require((scores.argmax(axis=1) == np.arange(SYMBOLS)).all(), "similarity does not put a symbol's copy first")
    with trying("a blank symbol among others"):
        guard.similarity(model, symbols[:1], [blank, *symbols])

    # Each symbol's frames lie together, too far from the next for one window to hold both.
    places = random.uniform(0, 24, (SYMBOLS, FRAMES, 2)) + 200 * np.mgrid[:4, :3].reshape(2, -1).T[:, None]
    page, positions = np.vstack(symbols), places.reshape(-1, 2).astype(np.float32)
    with trying("a page"):
        check_calls(twins, _search, [(model, page, positions, query) for query in symbols[:4]])
        for shift in (0, 1003.5):
            _check_found(guard, model, symbols, positions + np.float32(shift))
    with trying("no vectors"):
        guard.encode(model, blank, False)
    with trying("a page and a query of one frame each"):
        _search(guard, model, page[:1], positions[:1], page[:1])


def _lookup(index: Index, model: Model, page: Floats, positions: Floats) -> Lookup:
    return index.lookup(model, index.encode(model, page, False), positions)


def _search(index: Index, model: Model, page: Floats, positions: Floats, query: Floats) -> list[Any]:
    lookup, codes = _lookup(index, model, page, positions), index.encode(model, query, True)
    pairs = [lookup.pairs(codes, np.ones(len(page), bool), thorough) for thorough in (False, True)]
    return [codes, lookup.windows(codes, WINDOW_PX), *pairs]


def _check_found(index: Index, model: Model, symbols: list[Floats], positions: Floats) -> None:
    lookup, owners = _lookup(index, model, np.vstack(symbols), positions), np.arange(len(positions)) // FRAMES
    for number, symbol in enumerate(symbols):
        codes, own = index.encode(model, symbol, True), owners == number
        for window_px in (WINDOW_PX, 0.0) if getattr(index, "takes_whole_windows", False) else (WINDOW_PX,):
            scores = lookup.windows(codes, window_px)
            require(scores[own].mean() > scores[~own].mean(), "windows does not score a copy of the query higher")
        for thorough in (False, True):
            for wanted in (np.zeros_like(own), own, ~own, np.ones_like(own)):
                pairs = lookup.pairs(codes, wanted.copy(), thorough)
                require(wanted[pairs.page].all(), "pairs returns frames that are not wanted")
            paired = np.unique(pairs.query[pairs.page == number * FRAMES + pairs.query])
            require(len(paired) >= LEAST_SHARE * FRAMES, "pairs does not pair a query's frames with their copies")
