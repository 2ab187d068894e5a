"""What each example counts on a page when it has no rival."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from scip_spot.discovery.boxes import Boxes, centres, coinciding
from scip_spot.spotting.geometry.fitting import outlines
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.scored import Scored

# As the network's log-odds: a match so far behind an example's best is a relative's, and one so alike is sure.
RELATIVE, SURE = 5.0, 2.5
OVERLAID = 0.75  # of its breadth, between the centres of two matches
TWIN_SIZES = 1.25  # the ratio; beyond it one is a part of the other


class Claim(NamedTuple):
    """The (n, 4) `boxes` of its matches and the (n,) `likeness` of each. `relatives` are counted but far less alike.

    `pieces` are those of its nominee's copies that it matches. All boxes and lengths are in pixels.
    """

    boxes: Boxes
    likeness: NDArray[np.float64]
    relatives: Boxes
    pieces: Boxes
    size_px: float
    breadth_px: float
    contour_px: float

    @property
    def usual(self) -> float:
        return float(np.median(self.likeness)) if len(self.likeness) else -np.inf

    @property
    def weight(self) -> float:
        """How many copies it is much like. A match that is just sure counts half."""
        return float((1 / (1 + np.exp(SURE - self.likeness))).sum())

    @property
    def is_fragment(self) -> bool:
        """Whether it is mostly found twice in one place, as a piece of a mesh is, and was not so drawn."""
        places = centres(self.boxes)
        is_overlaid = np.median(KDTree(places).query(places, 2)[0][:, 1]) < OVERLAID * self.breadth_px
        return bool(is_overlaid) and len(self.pieces) < len(places) / 2

    def is_larger(self, other: "Claim") -> bool:
        return self.size_px > TWIN_SIZES * other.size_px

    def is_as_large(self, other: "Claim") -> bool:
        return not (self.is_larger(other) or other.is_larger(self))


def claim_of(scored: Scored, pieces: Boxes | None) -> Claim:
    """For one target, scored alone. `pieces` are its nominee's (m, 4) copies in pixels, if they are on this page."""
    (candidates,), counted = scored.candidates, scored.final_scores[0] >= COUNTED
    likeness, target = -scored.close["not_same"][counted].astype(np.float64), candidates.target
    is_close = likeness > likeness[~candidates.is_example[counted]].max(initial=-np.inf) - RELATIVE
    corners = outlines(target.template.half, candidates.seen.poses[counted])
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
    matched = boxes if pieces is None else pieces[coinciding(pieces, boxes)]
    lengths = (target.unit_scale * each for each in (2 * min(target.template.half), len(target.template.contour)))
    return Claim(boxes[is_close], likeness[is_close], boxes[~is_close], matched, target.size_px, *lengths)
