"""One page's candidates with their scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.conflicts import COUNTED, Conflicts, Scores
from scip_spot.spotting.verify.candidates import Candidates

DOUBTFUL = 0.15  # the least score of a match that is shown, unless it is a variant
VARIANT_CLAIM = 0.3  # a variant competes for its place as if it had this score

Outcome = TypeVar("Outcome")


@dataclass(frozen=True, eq=False)
class Scored:
    """`verified` are all of each target's candidates, with their `first_scores`.

    `candidates` are those `rows` of them that had some hope. The (n,) `scores` and `conflicts` run over these, target
    after target, as do the `close` columns of their close-ups. The last round adds `variant_scores`: the chance that
    each is another device of the symbol's family.
    """

    verified: Sequence[Candidates]
    first_scores: Sequence[Scores]
    rows: Sequence[NDArray[np.intp]]
    candidates: Sequence[Candidates]
    conflicts: Conflicts
    close: Mapping[str, Floats]
    scores: Scores
    variant_scores: Scores | None = None
    _known: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def is_example(self) -> NDArray[np.bool_]:
        return np.concatenate([each.is_example for each in self.candidates])

    @cached_property
    def symbols(self) -> NDArray[np.intp]:
        """(n,): each candidate's symbol, by number."""
        return self.for_each([each.target.symbol for each in self.candidates])

    @cached_property
    def hopeful_first_scores(self) -> Scores:
        """(n,): each candidate's first score."""
        return np.concatenate([scores[rows] for scores, rows in zip(self.first_scores, self.rows, strict=True)])

    @cached_property
    def is_variant(self) -> NDArray[np.bool_]:
        """(n,): the candidates that are not counted, and are likelier than not a variant."""
        chances = np.zeros_like(self.scores) if self.variant_scores is None else self.variant_scores
        return (chances >= COUNTED) & (self.scores < COUNTED) & ~self.is_example

    @cached_property
    def winners(self) -> NDArray[np.bool_]:
        """(n,): the candidates that keep their place."""
        return self.conflicts.winners(np.maximum(self.scores, VARIANT_CLAIM * self.is_variant), self.is_example)

    @cached_property
    def beliefs(self) -> Scores:
        """(n,): each candidate's score, or 0 if it lost its place."""
        return self.scores * self.winners

    @cached_property
    def final_scores(self) -> list[Scores]:
        """For each target, the beliefs, with 1 for the boxed example."""
        return self.by_target(np.where(self.is_example, self.winners, self.beliefs))

    @cached_property
    def shown(self) -> list[NDArray[np.bool_]]:
        """For each target, the candidates that are reported, as counted or as doubtful."""
        return self.by_target(self.winners & ((self.scores >= DOUBTFUL) | self.is_variant | self.is_example))

    def once(self, work: Callable[["Scored"], Outcome]) -> Outcome:
        """What `work` makes of these scores, which is kept."""
        if work not in self._known:
            self._known[work] = work(self)
        return self._known[work]

    def for_each(self, values: Sequence[Any]) -> NDArray[Any]:
        """Return (n,): for each candidate, its target's value."""
        return np.repeat(values, list(map(len, self.candidates)))

    def by_target(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(values, np.cumsum(list(map(len, self.candidates)))[:-1])
