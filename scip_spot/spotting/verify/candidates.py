"""One target's verified poses on one page."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.fitting import SCALE
from scip_spot.spotting.observations import Observations, References, Rows
from scip_spot.spotting.prepare.masks import Masks
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.prepare.templates import Template


@dataclass(frozen=True, eq=False)
class Candidates:
    """What was `seen` at n poses. `is_example` is (n,), true for the one that is the boxed example itself."""

    target: Target
    seen: Observations
    is_example: NDArray[np.bool_]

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

    def off_sizes(self, seen: Observations) -> NDArray[np.float64]:
        """Return (n,): the log of each pose's size over the nearest usual one, or 0 if no size is trusted."""
        ratios = np.log(seen.poses[:, SCALE, None] / self.target.unit_scale / self.target.usual_sizes)
        return ratios[np.arange(len(ratios)), np.abs(ratios).argmin(axis=1)] * self.target.trusted

    def take(self, rows: Rows) -> "Candidates":
        return Candidates(self.target, self.seen.take(rows), self.is_example[rows])
