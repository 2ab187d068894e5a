"""A real sheet repeats its chance fits, in every room and every note. A small synthetic one has each just once."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import X
from scip_spot.spotting.score.scoring import Sifted
from scip_spot.spotting.verify.candidates import Candidates

MOST_REPEATS = 30  # of one
MOST_ADDED = 70
APART_PX = 1000  # between repeats, which lie off the sheet


def chosen_repeats(rng: Generator, scores: Floats) -> NDArray[np.intp]:
    """Rows to add again: one or two many times, or all a few times. `scores` is (n,), with 0 for those to leave out."""
    rows = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0.02)]
    if rng.random() < 0.6:
        rows = rng.permutation(rows[:4])[: rng.integers(1, 3)]
    return np.tile(rows, round(MOST_REPEATS ** rng.uniform(0.2, 1)))[:MOST_ADDED]


def repeated(candidates: Candidates, sifted: Sifted, rows: NDArray[np.intp]) -> tuple[Candidates, Sifted]:
    """With those of the sifted `rows` added again, each at a place of its own."""
    count, own = len(candidates), sifted.rows[rows]
    more = candidates.take(np.r_[np.arange(count), own])
    poses = more.seen.poses.copy()
    poses[count:, X] -= APART_PX * (MOST_ADDED * candidates.target.symbol + 2 + np.arange(len(rows)))
    return replace(more, seen=replace(more.seen, poses=poses)), Sifted(
        np.r_[sifted.first, sifted.first[own]],
        np.r_[sifted.rows, count + np.arange(len(rows))],
        np.vstack([sifted.table, sifted.table[rows]]),
    )
