"""The size, angle, proportions and pen width at which the example fitted."""

import numpy as np

from scip_spot.spotting.geometry.fitting import ANGLE, SCALE, STRETCH, SWELL
from scip_spot.spotting.score.columns import Columns, evidence, evidence_in_context, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.verify.candidates import Candidates

FINEST_SCALE = 1.5  # page pixels for a template pixel, beyond which the page shows no more
SWELL_UNIT_PX = 3  # brings a swell into the range of a share
# How far two poses may differ and still be alike: as a log of size, in radians, as a stretch, and in pixels.
SAME_SIZE, NEAR_SIZE, SAME_TURN, SAME_STRETCH, SAME_SWELL_PX = 0.025, 0.12, 0.04, 0.025, 0.2
PRIOR_MASS = 0.3  # of made-up peers, half of which are alike


@evidence
def pose(candidates: Candidates) -> Columns:
    poses, size, trusted = candidates.seen.poses, candidates.off_sizes(candidates.seen), candidates.target.trusted
    swell = poses[:, SWELL] / poses[:, SCALE]
    return {
        "trusted": trusted,
        "size": size,
        "off_size": soft_log(np.abs(size)) * trusted,
        "fineness": np.log(np.minimum(poses[:, SCALE], FINEST_SCALE)),
        "off_square": soft_log(np.abs(np.sin(2 * poses[:, ANGLE]))),
        "stretch": soft_log(np.abs(poses[:, STRETCH])),
        "swell": swell,
        "off_swell": soft_log(np.abs(swell) / SWELL_UNIT_PX),
    }


@evidence_in_context
def usual_pose(context: Context) -> Columns:
    """The share of the peers that lie alike."""
    own, theirs = context.candidates.seen.poses, context.peers.seen.poses
    size = np.log(context.candidates.sizes[:, None] / context.peers.sizes)
    differences = {
        "same_size": size / SAME_SIZE,
        "near_size": size / NEAR_SIZE,
        "same_turn": np.sin(2 * (own[:, ANGLE, None] - theirs[:, ANGLE])) / 2 / SAME_TURN,
        "same_stretch": (own[:, STRETCH, None] - theirs[:, STRETCH]) / SAME_STRETCH,
        "same_swell": ((own[:, SWELL] / own[:, SCALE])[:, None] - theirs[:, SWELL] / theirs[:, SCALE]) / SAME_SWELL_PX,
    }
    return {
        name: ((context.mix * np.exp(-(apart**2) / 2)).sum(axis=1) + PRIOR_MASS / 2) / (context.mass[:, 0] + PRIOR_MASS)
        for name, apart in differences.items()
    }
