"""The size, angle, proportions and pen width at which the example fitted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.fitting import ANGLE, SCALE, STRETCH, SWELL
from scip_spot.spotting.score.columns import Columns, evidence, evidence_close_up, evidence_in_context, soft_log
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.context import MOST_OTHERS, Context
from scip_spot.spotting.score.scored import Scored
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
        "fineness": np.log(np.minimum(poses[:, SCALE] / 2.0**candidates.target.magnified, FINEST_SCALE)),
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


@evidence_close_up
def printed_size(candidates: Candidates) -> Columns:
    """Even an example that is not to scale is often drawn at the size of its copies."""
    target = candidates.target
    return {
        "off_printed_size": soft_log(np.abs(np.log(candidates.sizes))),
        "off_outer_size": soft_log(2 * np.abs(np.log(_outer_sizes(candidates)))),
        "to_scale": target.exemplar.to_scale,
        "magnified": target.magnified,
    }


@evidence_in_context
def common_scale(context: Context) -> Columns:
    """Examples from one source are mostly enlarged alike."""
    symbols, sizes, beliefs = context.page.once(_likely_sizes)
    weights = beliefs * (symbols != context.candidates.target.symbol)
    alike = np.exp(-((np.log(context.candidates.sizes[:, None] / sizes) / NEAR_SIZE) ** 2) * 2)
    return {"common_scale": (alike @ weights + PRIOR_MASS / 2) / (weights.sum() + PRIOR_MASS)}


def _likely_sizes(page: Scored) -> tuple[NDArray[Any], ...]:
    rows = np.flatnonzero((page.beliefs > COUNTED) & ~page.is_example)
    rows = rows[:: len(rows) // MOST_OTHERS + 1]
    return page.symbols[rows], np.concatenate([each.sizes for each in page.candidates])[rows], page.beliefs[rows] ** 2


def _outer_sizes(candidates: Candidates) -> NDArray[np.float64]:
    """With the pen's swell, which on a solid shape cannot be told from its size."""
    poses, template = candidates.seen.poses, candidates.template
    return candidates.sizes * np.maximum(
        1 + 2 * poses[:, SWELL] / poses[:, SCALE] / (template.size_px * template.zoom), 0.5
    )
