"""One template's candidates on one page."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.fitting import SCALE
from scip_spot.spotting.masks import Masks
from scip_spot.spotting.templates import Template
from scip_spot.spotting.verification import Evidence


@dataclass(frozen=True, eq=False)
class Precedent:
    """The best matches on the example's own page, with (n,) `sizes` and `scores`. They inform every other page."""

    evidence: Evidence
    sizes: NDArray[np.float64]
    scores: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Trial:
    """`unit_scale` is the pose scale of a match as large as the example; the example's size may not be `trusted`.

    `is_example` is (n,), true for the candidate that is the boxed example itself. For an example `in_legend`, what is
    trusted are the `usual_sizes` of its matches, as multiples of its own.
    """

    symbol: int
    template: Template
    masks: Masks
    unit_scale: float
    trusted: bool
    evidence: Evidence
    is_example: NDArray[np.bool_]
    precedent: Precedent | None = None
    usual_sizes: tuple[float, ...] = (1,)
    in_legend: bool = False

    @property
    def sizes(self) -> NDArray[np.float64]:
        return self.evidence.poses[:, SCALE] / self.unit_scale

    def off_sizes(self, evidence: Evidence) -> NDArray[np.float64]:
        """Return (n,): the log of each pose's size over the nearest usual one."""
        ratios = np.log(evidence.poses[:, SCALE, None] / self.unit_scale / self.usual_sizes)
        return ratios[np.arange(len(ratios)), np.abs(ratios).argmin(axis=1)]

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Trial":
        return replace(self, evidence=self.evidence.take(rows), is_example=self.is_example[rows])
