"""Nearest neighbours among the vectors themselves, with no vocabulary."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.plugin import Floats, Model, Pairs, hookimpl

Codes = NDArray[np.float16]
THOROUGH = 2
TIE = 0.01  # between cosines; the frames round a circle all look alike, and only one of them gives the pose
CELL_PX = 16
WINDOW_FRAMES = 16  # of a query, by which windows are scored
COSINES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Nearest:
    """Exact nearest neighbours under cosine distance; nothing is learnt.

    On a sheet the `share` of the frames that lie nearest to a query are each paired with their `neighbours` nearest
    frames of it, and with any that tie for nearest. A thorough search doubles both. Neighbours are sought from the
    page's side, so that no number of copies of a symbol can crowd one out.
    """

    name: ClassVar[str] = "nearest"
    learns: ClassVar[bool] = False
    takes_whole_windows: ClassVar[bool] = True
    neighbours: int = 2
    share: float = 0.3

    def __post_init__(self) -> None:
        if not (1 <= self.neighbours <= 32 and 0 < self.share <= 1):
            raise ValueError("neighbours must be from 1 to 32, and share above 0 and at most 1")

    def fit(self, documents: Sequence[Floats]) -> Model:
        return {}

    def encode(self, model: Model, vectors: Floats, is_query: bool) -> Codes:
        """Return (n, length) unit vectors, at half precision since a page keeps them all."""
        return _unit(vectors).astype(np.float16)

    def lookup(self, model: Model, codes: Codes, positions: Floats) -> "Neighbours":
        cells = (positions - positions.min(axis=0, initial=np.inf)) // CELL_PX
        return Neighbours(_unit(codes), cells.astype(np.intp), self.neighbours, self.share)

    def similarity(self, model: Model, queries: Sequence[Floats], documents: Sequence[Floats]) -> Floats:
        """Return (queries, documents): the mean likeness of a vector to its nearest in the other symbol, both ways."""
        scores = np.zeros((len(queries), len(documents)), np.float32)
        sizes = np.array([len(document) for document in documents], np.intp)
        held = np.flatnonzero(sizes)
        if not len(held):
            return scores
        vectors, sizes = _unit(np.vstack([documents[k] for k in held.tolist()])), sizes[held]
        starts = np.cumsum(sizes) - sizes
        for row, query in zip(scores, queries, strict=True):
            there, back = np.zeros(len(held)), np.full(len(vectors), -1, np.float32)
            for cosines in _cosines(_unit(query), vectors):
                there += _likeness(np.maximum.reduceat(cosines, starts, axis=1)).sum(axis=0) / len(query)
                back = np.maximum(back, cosines.max(axis=0))
            row[held] = np.minimum(1, (there + np.add.reduceat(_likeness(back), starts) / sizes) / 2)
        return scores


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The (n, length) unit `vectors` of some frames, and each frame's (n, 2) grid cell."""

    vectors: Floats
    cells: NDArray[np.intp]
    neighbours: int
    share: float

    def windows(self, query: Codes, window_px: float) -> Floats:
        """Return, for the window round each frame, the mean likeness of the query's frames to their nearest in it."""
        if not len(self.vectors) or not len(query):
            return np.zeros(len(self.vectors), np.float32)
        if not window_px:
            return _likeness(_nearest(self.vectors, _unit(query)))
        sample = _unit(query[:: math.ceil(len(query) / WINDOW_FRAMES)])
        width, height = self.cells.max(axis=0) + 1
        places = self.cells[:, 1] * width + self.cells[:, 0]
        window = np.ones((2 * max(1, round(window_px / CELL_PX / 2)) + 1,) * 2, np.uint8)
        total = np.zeros(height * width, np.float32)
        for cosines in sample @ self.vectors.T:
            best = np.zeros(height * width, np.float32)
            np.maximum.at(best, places, cosines)
            total += _likeness(np.asarray(cv2.dilate(best.reshape(height, width), window), np.float32).ravel())
        return total[places] / np.float32(len(sample))

    def pairs(self, query: Codes, wanted: NDArray[np.bool_], thorough: bool) -> Pairs:
        rows, effort = np.flatnonzero(wanted).astype(np.int32), THOROUGH if thorough else 1
        if not len(rows) or not len(query):
            return Pairs(rows[:0], rows[:0])
        asked = _unit(query)
        cosines = _nearest(self.vectors[rows], asked)
        place = len(rows) - math.ceil(min(1, effort * self.share) * len(rows))
        rows = rows[cosines >= np.partition(cosines, place)[place]]
        parts = _cosines(self.vectors[rows], asked)
        chosen = np.concatenate([_neighbours(part, effort * self.neighbours, effort * TIE) for part in parts])
        of_rows, of_query = np.divmod(np.flatnonzero(chosen), len(asked))
        return Pairs(of_query.astype(np.int32), rows[of_rows])


def _unit(vectors: Floats) -> Floats:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), np.float32(1e-9))[:, None]


def _likeness(cosines: Floats) -> Floats:
    """1 less the distance between unit vectors, and at least 0."""
    return 1 - np.sqrt(np.clip(2 - 2 * cosines, 0, 1))


def _cosines(vectors: Floats, others: Floats) -> Iterator[Floats]:
    """The (vectors, others) cosines, a few rows at a time."""
    step = max(16, COSINES_AT_ONCE // len(others))
    return (vectors[start : start + step] @ others.T for start in range(0, len(vectors), step))


def _nearest(vectors: Floats, others: Floats) -> Floats:
    """Return the (n,) cosines to the nearest of `others`."""
    return np.concatenate([cosines.max(axis=1) for cosines in _cosines(vectors, others)])


def _neighbours(cosines: Floats, count: int, tie: float) -> NDArray[np.bool_]:
    """Mark in each row the `count` greatest, and all within `tie` of the greatest. The cosines are spoilt."""
    chosen, each = cosines >= cosines.max(axis=1, keepdims=True) - np.float32(tie), np.arange(len(cosines))
    for _ in range(min(count, cosines.shape[1])):
        best = cosines.argmax(axis=1)
        chosen[each, best], cosines[each, best] = True, -np.inf
    return chosen


@hookimpl
def scip_spot_indexes() -> list[type[Nearest]]:
    return [Nearest]
