"""One target's verified poses on one page."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.fitting import SCALE
from scip_spot.spotting.observations import Observations, References, Rows, join
from scip_spot.spotting.prepare.masks import Masks
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.prepare.templates import Template


@dataclass(frozen=True, eq=False)
class Candidates:
    """What was `seen` at n poses. `is_example` is (n,), true for the one that is the boxed example itself.

    `close_ups` is (n,): a `CloseUp` of each that was worth one, or None. If there were too many poses to verify them
    all, the candidates are not `whole`.
    """

    target: Target
    seen: Observations
    is_example: NDArray[np.bool_]
    close_ups: NDArray[np.object_]
    whole: bool = True

    def __len__(self) -> int:
        return len(self.seen)

    @property
    def template(self) -> Template:
        return self.target.template

    @property
    def masks(self) -> Masks:
        return self.target.exemplar.masks

    @property
    def references(self) -> References | None:
        """The matches on the example's page, unless this is that page."""
        return None if self.target.at_home else self.target.exemplar.references

    @property
    def sizes(self) -> NDArray[np.float64]:
        return self.seen.poses[:, SCALE] / self.target.unit_scale

    @property
    def weight(self) -> int:
        """About how many bytes they hold."""
        looks = sum(look is not None for look in self.close_ups)
        return int(sum(part.nbytes for part in vars(self.seen).values()) + 2 * looks * self.template.ink.nbytes)

    def off_sizes(self, seen: Observations) -> NDArray[np.float64]:
        """Return (n,): the log of each pose's size, or 0 if the example's is not trusted."""
        return np.log(seen.poses[:, SCALE] / self.target.unit_scale) * self.target.trusted

    def take(self, rows: Rows) -> "Candidates":
        return Candidates(self.target, self.seen.take(rows), self.is_example[rows], self.close_ups[rows], self.whole)


def unexamined(target: Target, seen: Observations) -> Candidates:
    """Candidates of which none is the example or has had a close look."""
    return Candidates(target, seen, np.zeros(len(seen), bool), np.full(len(seen), None))


def joined(one: Candidates, other: Candidates) -> Candidates:
    """Both's candidates, as the first one's target's."""
    is_example, close = np.r_[one.is_example, other.is_example], np.r_[one.close_ups, other.close_ups]
    return Candidates(one.target, join([one.seen, other.seen]), is_example, close, one.whole and other.whole)
