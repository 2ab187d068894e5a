"""What a later round knows besides the candidate: its symbol's likely matches, its rivals, and the page.

A symbol's likely matches are its peers. They show what varies and what does not. Each candidate is compared with all
the peers but itself, so that it cannot vouch for itself.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.observations import join, loose_hits
from scip_spot.spotting.score.conflicts import Scores
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

MOST_PEERS = 96
LEAST_PEER_SCORE = 0.15
MOST_OTHERS = 128
LEAST_OTHER_SCORE = 0.08
MISS_SCORE = 0.1  # a candidate below it shows what the page is like where the symbol is not
MOST_MISSES = 500
SLIGHT = 0.01  # of a peer
PRIOR_MISSES = 4  # made-up misses, of which half have each point


class Peers:
    """The likely matches of one target. `beliefs` is (n,): each candidate's score, or 0 if it lost its place.

    `rows` are the peers' rows among the candidates, or -1 for those on the example's page. `others` are the
    candidates with the best first `scores`, and so variants too.
    """

    def __init__(self, candidates: Candidates, scores: Scores, beliefs: Scores) -> None:
        # The example agrees with itself in all its dirt, so it is no peer.
        beliefs = beliefs * ~candidates.is_example
        rows = np.argsort(-beliefs, kind="stable")[: np.count_nonzero(beliefs > LEAST_PEER_SCORE)]
        self.rows = rows = rows[:: len(rows) // MOST_PEERS + 1]
        self.seen, self.sizes, self.beliefs = candidates.seen.take(rows), candidates.sizes[rows], beliefs[rows]
        if references := candidates.references:
            self.seen = join([self.seen, references.seen])
            self.sizes = np.concatenate([self.sizes, references.sizes])
            self.beliefs = np.concatenate([self.beliefs, references.scores])
            self.rows = np.concatenate([rows, np.full(len(references.scores), -1)])
        best = np.argsort(-scores, kind="stable")[:MOST_OTHERS]
        self.others = candidates.seen.take(best[~candidates.is_example[best] & (scores[best] > LEAST_OTHER_SCORE)])


@dataclass(frozen=True, eq=False)
class Context:
    """Some of one target's `candidates`, which are these `rows` of the `page`'s.

    `mix` is (n, peers): how much each peer counts for each candidate. The first peers are `peer_rows` of the page's.
    `chance` is (points,): how often each contour point finds a partner where the symbol is not.
    """

    candidates: Candidates
    rows: NDArray[np.intp]
    peers: Peers
    mix: Floats
    peer_rows: NDArray[np.intp]
    chance: Floats
    page: Scored

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def mass(self) -> Floats:
        """(n, 1): how many sure peers each candidate's are worth."""
        return self.mix.sum(axis=1, keepdims=True)

    @property
    def mix_here(self) -> Floats:
        return self.mix[:, : len(self.peer_rows)]

    def mean_here(self, values: Floats) -> Floats:
        """Return (n,): the mean over the peers on this page, of a column for all the page. With none, its own."""
        return (self.mix_here @ values[self.peer_rows] + SLIGHT * values[self.rows]) / (
            self.mix_here.sum(axis=1) + SLIGHT
        )

    def usual(self, names: Iterable[str]) -> dict[str, Floats]:
        """For each of these close-up columns, the mean of the peers here, and how far each candidate is beyond it."""
        columns, close = dict[str, Floats](), self.page.close
        for name in names:
            usual = self.mean_here(close[name])
            columns |= {f"usual_{name}": usual, f"beyond_usual_{name}": close[name][self.rows] - usual}
        return columns

    def mean(self, values: NDArray[Any], prior: Any, prior_mass: float) -> Floats:
        """Return (n, k): the peers' mean of their (peers, k) values, with `prior_mass` made-up peers at `prior`."""
        return (self.mix @ values + prior_mass * prior) / (self.mass + prior_mass)


def contexts(page: Scored, chances: Sequence[Floats], most_rows: int) -> Iterator[Context]:
    """All the page's candidates, in order, a few at a time."""
    parts = map(page.by_target, (np.arange(len(page.scores)), page.hopeful_first_scores, page.beliefs))
    for candidates, chance, on_page, scores, beliefs in zip(page.candidates, chances, *parts, strict=True):
        peers = Peers(candidates, scores, beliefs)
        for rows in np.array_split(np.arange(len(candidates)), len(candidates) // most_rows + 1):
            mix = ((rows[:, None] != peers.rows) * peers.beliefs**2).astype(np.float32)
            yield Context(
                candidates.take(rows), on_page[rows], peers, mix, on_page[peers.rows[peers.rows >= 0]], chance, page
            )


def chance_of_hit(candidates: Candidates, scores: Scores) -> Floats:
    """Return (points,): how often each contour point finds a partner where the symbol is not."""
    rows = np.flatnonzero(scores < MISS_SCORE)
    rows = rows[:: len(rows) // MOST_MISSES + 1]
    return (loose_hits(candidates.seen.offsets[rows]).sum(axis=0) + PRIOR_MISSES / 2) / (len(rows) + PRIOR_MISSES)
