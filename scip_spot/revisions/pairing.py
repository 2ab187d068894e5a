"""Which old sheet each new one is a revision of. Each is laid over only the few that look most like it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from scip_spot.revisions.aligning import Overlay, align
from scip_spot.revisions.sketches import Sketch, unit_descriptors
from scip_spot.revisions.warps import Floats

_SHORTLIST = 3
_ROUNDS = 3
# Of one drawing this much must be on the other sheet, and of the other drawing this much.
_MOST, _LEAST = 0.5, 0.25
# Live text, and after it the order of the sheets, decide between overlays that are about as good.
_WORDS, _ORDER = 0.05, 0.002


@dataclass(frozen=True)
class Pairing:
    """Pairs that line up, and those that their names or places pair but that do not."""

    overlays: list[Overlay]
    unaligned: list[tuple[Sketch, Sketch]]


def pair_sheets(old: Sequence[Sketch], new: Sequence[Sketch], begin: Callable[[Sketch], None]) -> Pairing:
    """`begin` hears of each new sheet as its turn comes."""
    if not (old and new):
        return Pairing([], [])
    words = _shared_words(old, new)
    order = 1 / (1 + np.abs(np.subtract.outer(np.arange(len(new)), np.arange(len(old)))))
    named = np.equal.outer(*(np.array([_label(sketch) for sketch in side], object) for side in (new, old)))
    hopes = _votes(old, new) + words + 0.02 * order + 0.05 * named
    tried: dict[tuple[int, int], Overlay] = {}
    worth = np.zeros(hopes.shape)
    pairs: dict[int, int] = {}
    for turn in range(_ROUNDS):
        for row, column in sorted(_worth_trying(hopes, pairs) - set(tried)):
            if not turn:
                begin(new[row])
            overlay = tried[row, column] = align(old[column], new[row])
            hopes[row, column] = -1
            if _lines_up(overlay):
                tie_break = _WORDS * words[row, column] + _ORDER * (order[row, column] + named[row, column])
                # A high power, so that one true pair is worth more than two of similar floors.
                worth[row, column] = (overlay.likeness + tie_break) ** 8 + 1e-9
        rows, columns = linear_sum_assignment(worth, maximize=True)
        pairs = {row: column for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if worth[row, column]}
    left_new, left_old = set(range(len(new))) - set(pairs), set(range(len(old))) - set(pairs.values())
    unaligned = []
    for row, column in np.argwhere(named | (named.size == 1)).tolist():
        if row in left_new and column in left_old:
            unaligned.append((old[column], new[row]))
            left_new.remove(row)
            left_old.remove(column)
    return Pairing([tried[pair] for pair in pairs.items()], unaligned)


def _lines_up(overlay: Overlay) -> bool:
    are_blank = not len(overlay.old.points) and not len(overlay.new.points)
    return are_blank or (max(overlay.shares) >= _MOST and min(overlay.shares) >= _LEAST)


def _label(sketch: Sketch) -> str:
    return f"{Path(sketch.name.file).stem.casefold()} {sketch.name.page}"


def _worth_trying(hopes: Floats, pairs: dict[int, int]) -> set[tuple[int, int]]:
    """The best hopes among the sheets with no partner yet, and the sheets that follow or precede a pair."""
    rows, columns = (
        np.setdiff1d(np.arange(n), list(taken)) for n, taken in zip(hopes.shape, (pairs, pairs.values()), strict=True)
    )
    wanted = {(row + step, column + step) for row, column in pairs.items() for step in (-1, 1)}
    wanted = {(row, column) for row, column in wanted if 0 <= row < hopes.shape[0] and 0 <= column < hopes.shape[1]}
    if len(rows) and len(columns):
        left = hopes[np.ix_(rows, columns)]
        for row, own in zip(rows.tolist(), left, strict=True):
            best = np.argsort(-own)[:_SHORTLIST]
            wanted |= {(row, int(columns[k])) for k in best if own[k] >= 0.5 * own[best[0]]}
        wanted |= set(zip(rows[left.argmax(axis=0)].tolist(), columns.tolist(), strict=True))
    return wanted


def _votes(old: Sequence[Sketch], new: Sequence[Sketch]) -> Floats:
    """(new, old), the best in each row 1. A feature votes for its nearest by how much nearer that is than others."""
    votes = np.zeros((len(new), len(old)))
    owners = np.repeat(np.arange(len(old)), [len(sketch.points) for sketch in old])
    if len(old) == 1 or len(owners) < 8:
        return votes
    # The leading directions hold nearly all of a descriptor, in a quarter of the memory.
    sample = np.vstack([unit_descriptors(sketch)[:: len(owners) // 20_000 + 1] for sketch in old])
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -32:].astype(np.float32)
    known = np.vstack([unit_descriptors(sketch) @ axes for sketch in old])
    cv2.setRNGSeed(0)
    index = cv2.flann.Index(known, {"algorithm": 1, "trees": 2})
    for row, sketch in zip(votes, new, strict=True):
        if len(sketch.points):
            nearest, squares = index.knnSearch(unit_descriptors(sketch) @ axes, 4, params={"checks": 48})
            margins = 1 - np.sqrt((squares[:, :-1] + 1e-3) / (squares[:, -1:] + 1e-3))
            row += np.bincount(owners[nearest[:, :-1].astype(int)].ravel(), margins.ravel() ** 2, len(old))
    return votes / votes.max(axis=1, keepdims=True).clip(1e-9)


def _shared_words(old: Sequence[Sketch], new: Sequence[Sketch]) -> Floats:
    """(new, old), 0 to 1. Rare texts, such as a sheet's number and title, count the most."""
    sheets = Counter(words for sketch in (*old, *new) for words in sketch.words)
    numbers = {words: number for number, words in enumerate(sheets)}

    def vectors(sketches: Iterable[Sketch]) -> csr_array:
        own = [sorted(sketch.words) for sketch in sketches]
        weights = [np.array([1 / max(sheets[words], 2) for words in each]) for each in own]
        values = np.concatenate([each / (np.linalg.norm(each) or 1) for each in weights])
        columns = np.array([numbers[words] for each in own for words in each], int)
        return csr_array((values, columns, np.cumsum([0, *map(len, own)])), shape=(len(own), len(numbers) + 1))

    return (vectors(new) @ vectors(old).T).toarray()
