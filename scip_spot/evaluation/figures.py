"""The frozen records that `evaluate` returns. A share of nothing is None."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field
from itertools import pairwise
from typing import Literal

from scip_spot.records import Box
from scip_spot.settings import Settings

PAPER_RECALL = 0.7  # where the paper quotes its precision


@dataclass(frozen=True)
class Tally:
    """Counted matches that are `right` or `false`, and instances `missed`. Some `doubtful` ones are right too."""

    right: int = 0
    false: int = 0
    missed: int = 0
    doubtful: int = 0
    doubtful_right: int = 0

    @property
    def wanted(self) -> int:
        return self.right + self.missed

    @property
    def precision(self) -> float | None:
        return _share(self.right, self.right + self.false)

    @property
    def recall(self) -> float | None:
        return _share(self.right, self.wanted)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.right, self.right + self.false + self.wanted)

    @property
    def recall_with_doubtful(self) -> float | None:
        return _share(self.right + self.doubtful_right, self.wanted)


def total(tallies: Iterable[Tally]) -> Tally:
    """Their sum."""
    return Tally(*map(sum, zip(*map(astuple, tallies), strict=True)))


@dataclass(frozen=True)
class CutOff:
    """One point of a precision-recall curve. `at` is the least score taken, or in a ranking the number of results."""

    at: float
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return _share(2 * self.precision * self.recall, self.precision + self.recall) or 0.0


@dataclass(frozen=True)
class Mistake:
    """A counted match that is "false", or an instance that was "missed"."""

    kind: Literal["false", "missed"]
    file: str
    page: int
    symbol: str
    box: Box


@dataclass(frozen=True)
class SheetFigures:
    """How well symbols were found. `curve` runs through counted and doubtful matches, best first."""

    overall: Tally
    by_symbol: Mapping[str, Tally]
    by_drawing: Mapping[str, Tally]
    by_condition: Mapping[str, Tally]
    curve: tuple[CutOff, ...] = field(repr=False)
    mistakes: tuple[Mistake, ...] = field(repr=False)

    @property
    def best(self) -> CutOff | None:
        """The cut-off with the highest F1, chosen in hindsight."""
        return max(self.curve, key=lambda cut: cut.f1, default=None)


@dataclass(frozen=True)
class RankFigures:
    """How well one folder of queries ranked the collection: `curve` is their mean after 1, 2, ... results."""

    curve: tuple[CutOff, ...]
    by_symbol: Mapping[str, tuple[CutOff, ...]] = field(repr=False)

    @property
    def first_right(self) -> float:
        """The share of queries whose first result is right."""
        return self.curve[0].precision

    def precision_at(self, recall: float = PAPER_RECALL) -> float | None:
        """Interpolated between cut-offs; None if that recall is never reached."""
        if self.curve[0].recall >= recall:
            return self.curve[0].precision
        for before, after in pairwise(self.curve):
            if after.recall >= recall:
                way = (recall - before.recall) / (after.recall - before.recall)
                return before.precision + way * (after.precision - before.precision)
        return None


@dataclass(frozen=True)
class Evaluation:
    """One configuration's figures: `sheets` on a set of drawings, or `rankings` for each folder of queries.

    If any page could not be searched it has neither, and `failure` says why.
    """

    name: str
    settings: Settings
    seconds: float
    sheets: SheetFigures | None = None
    rankings: Mapping[str, RankFigures] = field(default_factory=dict)
    failure: str | None = None


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
