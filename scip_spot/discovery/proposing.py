"""Proposals for dozens of examples at once, many of which will turn out to be no device."""

from collections.abc import Mapping, Sequence

import numpy as np

from scip_spot.host.protocols import Model, Pipeline
from scip_spot.records import Box
from scip_spot.spotting.describe.levels import DescribedInk
from scip_spot.spotting.geometry.fitting import FIT, Poses
from scip_spot.spotting.geometry.thinning import thin_out
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.propose.proposer import LikelySizes, Proposer

LEAST_FIT = 0.62  # Looking for symbols that are more hidden takes many times as long.
SURE_FIT = 0.88
MOST_UNSURE = 160  # poses of one example on one page
# An example that fits so often, and so many times as often as it stood clear, is a part of letters, lines or textures.
MOST_SURE, MOST_SURE_A_COPY = 300, 12


class QuickProposer(Proposer):
    """Looks at each example's own size alone, unless it has other `sizes`, and passes on only its better poses.

    `copies` says how many of each symbol, by name, are known to stand clear.
    """

    def __init__(self, pipeline: Pipeline, model: Model, copies: Mapping[str, int]) -> None:
        super().__init__(pipeline, model)
        self.copies, self.sizes = copies, dict[str, set[float]]()

    def propose(
        self, page: DescribedInk, targets: Sequence[Target], ignored: Sequence[Box], likely_sizes: LikelySizes
    ) -> list[Poses]:
        found = self.propose_clear(
            page, [(target, self.sizes.get(target.name, {1.0})) for target in targets], ignored, LEAST_FIT
        )
        return list(map(self._better, found, targets))

    def _better(self, poses: Poses, target: Target) -> Poses:
        template = target.template
        poses = poses[thin_out(poses, template.size_px * template.zoom, template.turns, 2, 0.05)]
        sure = np.count_nonzero(poses[:, FIT] > SURE_FIT)
        if target.at_home and sure > MOST_SURE + MOST_SURE_A_COPY * self.copies[target.name]:
            return poses[:0]
        return poses[np.argsort(-poses[:, FIT], kind="stable")[: sure + MOST_UNSURE]]
