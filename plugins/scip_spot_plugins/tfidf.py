"""A visual vocabulary, an inverted file and tf-idf weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import compiled, kernel
from scip_spot.lanes import LANES, gather, load, numbers, store, where, zeros
from scip_spot.plugin import Floats, Model, Pairs, hookimpl

Words = NDArray[np.uint16]
Ints = NDArray[np.int32]
THOROUGH = 4
CELL_PX = 16
ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Tfidf:
    """`words` cluster centres under cosine distance.

    On a sheet a query frame stands for its `nearest` words, and for four times as many in a thorough search.
    """

    name: ClassVar[str] = "tfidf"
    words: int = 1024
    nearest: int = 3

    def __post_init__(self) -> None:
        if not (2 <= self.words <= 65535 and 1 <= self.nearest <= self.words):
            raise ValueError("words must be from 2 to 65535, and nearest from 1 to words")

    def fit(self, documents: Sequence[Floats]) -> Model:
        """Return (words, length) unit `centres` and their (words,) `idf`, log(documents ÷ those holding the word)."""
        from sklearn.cluster import KMeans  # a second to import, and only training needs it

        vectors = _unit(np.vstack(documents))
        count = min(self.words, len(np.unique(vectors, axis=0)))
        centres = _unit(KMeans(count, n_init=1, max_iter=40, random_state=0).fit(vectors).cluster_centers_)
        holding = sum(_frequencies(centres, document) > 0 for document in documents)
        return {"centres": centres, "idf": np.log(len(documents) / np.maximum(holding, 1)).astype(np.float32)}

    def encode(self, model: Model, vectors: Floats, is_query: bool) -> Words:
        """Return (n, 1) words, or (n, 4 × nearest) for a query, nearest first."""
        return _nearest(model["centres"], vectors, THOROUGH * self.nearest if is_query else 1)

    def lookup(self, model: Model, codes: Words, positions: Floats) -> "InvertedFile":
        rows, starts, cells = _invert(codes, np.ascontiguousarray(positions), len(model["idf"]))
        return InvertedFile(model["idf"], rows, starts, cells, self.nearest)

    def similarity(self, model: Model, queries: Sequence[Floats], documents: Sequence[Floats]) -> Floats:
        """Return (queries, documents) cosines between weight vectors."""
        from scipy.sparse import csr_array

        def weights(group: Sequence[Floats]) -> Floats:
            counts = np.array([_frequencies(model["centres"], vectors) for vectors in group])
            return _unit(counts / np.maximum(counts.max(axis=1, keepdims=True), 1) * model["idf"])

        # One sparse row a word, listing the documents that hold it: the inverted file.
        return np.clip(weights(queries) @ csr_array(weights(documents).T), 0, 1)


@dataclass(frozen=True, eq=False)
class InvertedFile:
    """The frames that hold word w are `rows[starts[w]:starts[w + 1]]`; `cells` is each frame's (n, 2) grid cell."""

    idf: Floats
    rows: Ints
    starts: Ints
    cells: Ints
    nearest: int

    def windows(self, query: Words, window_px: float) -> Floats:
        """Return, for the window round each frame, the idf-weighted share of the query's frames whose word it has."""
        if not len(self.rows) or not len(query):
            return np.zeros(len(self.rows), np.float32)
        reach = max(1, round(window_px / CELL_PX / 2))
        return _windows(query[:, : self.nearest].copy(), self.idf, self.rows, self.starts, self.cells, reach)

    def pairs(self, query: Words, wanted: NDArray[np.bool_], thorough: bool) -> Pairs:
        return Pairs(*_pairs(query if thorough else query[:, : self.nearest].copy(), self.rows, self.starts, wanted))


def _unit(vectors: Floats) -> Floats:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def _frequencies(centres: Floats, vectors: Floats) -> NDArray[np.intp]:
    return np.bincount(_nearest(centres, vectors, 1)[:, 0], minlength=len(centres))


def _nearest(centres: Floats, vectors: Floats, count: int) -> Words:
    if count == 1:
        return _closest(*(np.require(each, np.float32, ["C", "W"]) for each in (centres, vectors)))
    words = np.empty((len(vectors), min(count, len(centres))), np.uint16)
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        _greatest(np.asarray(vectors[rows] @ centres.T, np.float32), words[rows])
    return words


@kernel
def _closest(centres: Floats, vectors: Floats) -> Words:
    """Return (n, 1). A sheet has a million frames, and writing down all their cosines would take longest."""
    words, last, length = np.empty((len(vectors), 1), np.uint16), len(centres) - 1, vectors.shape[1]
    parts = np.empty((length, 2 * LANES), np.float32)
    for start in range(0, len(vectors), 2 * LANES):
        for k in range(2 * length):
            store(parts, k * LANES, gather(vectors, (numbers() + (start + k % 2 * LANES)) * length + k // 2))
        top = next_top = zeros() - 2
        best = next_best = numbers() * 0
        for word in range(0, last + 1, 4):
            one, two, three = centres[word], centres[min(word + 1, last)], centres[min(word + 2, last)]
            four = centres[min(word + 3, last)]
            a = b = c = d = e = f = g = h = zeros()
            for k in range(np.uint32(length)):
                u, v = load(parts, 2 * k * LANES), load(parts, (2 * k + 1) * LANES)
                a, b, c, d = a + u * one[k], b + u * two[k], c + u * three[k], d + u * four[k]
                e, f, g, h = e + v * one[k], f + v * two[k], g + v * three[k], h + v * four[k]
            for k, (seen, next_seen) in enumerate(((a, e), (b, f), (c, g), (d, h))):
                best, top = where(seen > top, word + k, best), max(seen, top)
                next_best, next_top = where(next_seen > next_top, word + k, next_best), max(next_seen, next_top)
        store(words, start, best)
        store(words, start + LANES, next_best)
    return words


@compiled()
def _greatest(cosines: Floats, words: Words) -> None:
    """Fill each row of `words` with the columns of that row's greatest cosines, which are spoilt. Ties go by column."""
    tops, columns = np.empty(LANES, np.float32), np.empty(LANES, np.int32)
    width = cosines.shape[1]
    for row in range(len(cosines)):
        top, column = zeros() - np.inf, numbers()
        for start in range(0, width, LANES):
            seen = load(cosines, row * width + start)
            better = (seen > top) & (numbers() < width - start)
            top, column = where(better, seen, top), where(better, numbers() + start, column)
        store(tops, 0, top)
        store(columns, 0, column)
        for k in range(words.shape[1]):
            if k:  # The last winner's lane needs its next best.
                lane = words[row, k - 1] % LANES
                cosines[row, words[row, k - 1]] = tops[lane] = -np.inf
                for other in range(lane, width, LANES):
                    if cosines[row, other] > tops[lane]:
                        tops[lane], columns[lane] = cosines[row, other], other
            best = 0
            for lane in range(1, LANES):
                if (tops[lane] > tops[best]) | ((tops[lane] == tops[best]) & (columns[lane] < columns[best])):
                    best = lane
            words[row, k] = columns[best]


@compiled()
def _invert(codes: Words, positions: Floats, words: int) -> tuple[Ints, Ints, Ints]:
    starts = np.empty(words + 1, np.int32)
    starts[:] = 0
    left = top = np.float32(np.inf)
    for i in range(len(codes)):
        starts[codes[i, 0] + 1] += 1
        left, top = min(left, positions[i, 0]), min(top, positions[i, 1])
    for word in range(words):
        starts[word + 1] += starts[word]
    rows, cells, ends = np.empty(len(codes), np.int32), np.empty((len(codes), 2), np.int32), starts.copy()
    for i in range(len(codes)):
        rows[ends[codes[i, 0]]] = i
        ends[codes[i, 0]] += 1
        cells[i, 0], cells[i, 1] = (positions[i, 0] - left) / CELL_PX, (positions[i, 1] - top) / CELL_PX
    return rows, starts, cells


@compiled()
def _windows(query: Words, idf: Floats, rows: Ints, starts: Ints, cells: Ints, reach: int) -> Floats:
    # Up to 64 of the query's frames each get a bit, so pooling cells into windows is a bitwise or.
    bits, height, width = min(64, len(query)), 0, 0
    for i in range(len(cells)):
        width, height = max(width, cells[i, 0] + 1), max(height, cells[i, 1] + 1)
    stride = width + 2 * reach
    held = np.empty((height + 2 * reach + 1) * stride, np.uint64)
    byte_weights, total = np.empty((8, 256), np.float32), np.float32(0)
    held[:] = byte_weights[:] = 0
    for bit in range(bits):
        frame, mark = bit * len(query) // bits, np.uint64(1) << np.uint64(bit)
        for word in query[frame]:
            for k in range(starts[word], starts[word + 1]):
                row = np.uint32(rows[np.uint32(k)])
                held[np.uint32((cells[row, 1] + reach) * stride + cells[row, 0] + reach)] |= mark
        # The bytes whose highest bit this is weigh that much more than the same bytes without it.
        weight, value = idf[query[frame, 0]] + np.float32(1e-6), np.uint32(1 << bit % 8)
        for byte in range(value):
            byte_weights[bit // 8, value + byte] = byte_weights[bit // 8, byte] + weight
        total += weight
    windows = _pooled(_pooled(held, 1, 2 * reach + 1), stride, 2 * reach + 1)
    scores = np.empty(len(cells), np.float32)
    for i in range(len(cells)):
        window, weight = windows[np.uint32(cells[i, 1] * stride + cells[i, 0])], np.float32(0)
        for part in range(8):
            weight += byte_weights[part, (window >> np.uint64(8 * part)) & np.uint64(255)]
        scores[i] = min(np.float32(1), weight / total)
    return scores


@compiled()
def _pooled(sets: NDArray[np.uint64], stride: int, count: int) -> NDArray[np.uint64]:
    """The union of `count` sets from each on, `stride` apart."""
    unions = np.empty(len(sets) - (count - 1) * stride, np.uint64)
    unions[:] = 0
    for k in range(count):
        later = sets[k * stride :]
        for at in range(np.uint64(len(unions))):
            unions[at] |= later[at]
    return unions


@kernel
def _pairs(query: Words, rows: Ints, starts: Ints, wanted: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    most = 1
    for word in query.ravel():
        most += starts[word + 1] - starts[word]
    of_query, of_page = np.empty(most, np.int32), np.empty(most, np.int32)
    n = 0
    for frame in range(len(query)):
        for word in query[frame]:
            for k in range(starts[word], starts[word + 1]):
                of_query[n], of_page[n] = frame, rows[k]
                n += wanted[rows[k]]
    return of_query[:n], of_page[:n]


@hookimpl
def scip_spot_indexes() -> list[type[Tfidf]]:
    return [Tfidf]
