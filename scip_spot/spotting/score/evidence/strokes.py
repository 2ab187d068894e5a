"""How much of the example's contour is there, and in what pattern it is missed."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.observations import ABSENT, COVERED, exact_hits, lacks, loose_hits, tight_hits
from scip_spot.spotting.prepare.masks import Masks
from scip_spot.spotting.prepare.templates import DETAIL, KINDS
from scip_spot.spotting.score.columns import Columns, evidence, evidence_in_context, prefixed, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.verify.candidates import Candidates

KIND_PRIOR_POINTS = 3  # made-up points of each kind, which fare as the whole contour does
FRINGE_WEIGHT = 0.03  # of wires and loose pieces, where only the body is asked about
# Shares of the contour that are added to a divisor, so that next to nothing does not pass for all.
LEAST_FOUND, LEAST_PATCH, LEAST_FACING = 0.05, 0.01, 0.04
EXAMPLE_MASS = 0.4  # as a peer, of which all is there
LEAST_AGREEMENT = 0.01  # the weight of a point that no peer has
ALWAYS_BY_CHANCE = 1.02  # above 1, so that no point's weight is 0


@evidence
def contour(candidates: Candidates) -> Columns:
    template, masks, offsets = candidates.template, candidates.masks, candidates.seen.offsets
    tight, kinds = tight_hits(offsets), np.eye(len(KINDS), dtype=np.float32)[template.kinds]
    overall = KIND_PRIOR_POINTS * (tight @ template.weights)[:, None]
    by_kind = (tight @ kinds + overall) / (kinds.sum(axis=0) + KIND_PRIOR_POINTS)
    body = template.weights * np.where(template.kinds <= DETAIL, 1, FRINGE_WEIGHT).astype(np.float32)
    return {
        **_misses(offsets, template.weights[None], masks),
        **prefixed("body", _misses(offsets, body[None] / body.sum(), masks)),
        **{f"missed_{kind}": soft_log(1 - share) for kind, share in zip(KINDS, by_kind.T, strict=True)},
        "missed_balanced": soft_log((1 - tight) @ masks.balanced),
        "unhidden_balanced": soft_log(lacks(candidates.seen) @ masks.balanced),
    }


@evidence_in_context
def shared_contour(context: Context) -> Columns:
    """The same for the strokes that the peers share. A wire or a number in the example loses its weight."""
    offsets, base = context.candidates.seen.offsets, context.candidates.template.weights
    agreement = context.mean(loose_hits(context.peers.seen.offsets), 1, EXAMPLE_MASS)
    weights = np.sqrt(base) * (agreement**3 + LEAST_AGREEMENT)
    weights /= weights.sum(axis=1, keepdims=True)
    # Strokes that near misses seldom have are what tells this symbol from its background.
    telling = weights * (ALWAYS_BY_CHANCE - context.chance) ** 2
    telling /= telling.sum(axis=1, keepdims=True)
    missed = 1 - loose_hits(offsets)
    return {
        **prefixed("shared", _misses(offsets, weights, context.candidates.masks)),
        "shared": agreement @ base,
        "missed_telling": soft_log((missed * telling).sum(axis=1)),
        "absent_telling": soft_log((missed * (offsets != COVERED) * telling).sum(axis=1)),
        "chance": weights @ context.chance,
    }


def _misses(offsets: NDArray[np.uint8], weights: Floats, masks: Masks) -> Columns:
    """How much of the contour is missed, and in what pattern. `weights` is (n or 1, points), rows summing to 1."""
    missed, inexact = (1 - loose_hits(offsets)) * weights, (1 - tight_hits(offsets)) * weights
    unhidden = missed * (offsets != COVERED)
    total, loosely, seen = missed.sum(axis=1), inexact.sum(axis=1), unhidden.sum(axis=1)
    absent = np.vecdot(offsets == ABSENT, weights)
    columns = {
        "missed": soft_log(total),
        "missed_share": total,
        "missed_tight": soft_log(loosely),
        "inexact": 1 - np.vecdot(exact_hits(offsets), weights) / np.maximum(1 - total, LEAST_FOUND),
        "covered": soft_log(total - seen),
        "absent": soft_log(absent),
        "displaced": soft_log(seen - absent),
        "unhidden": soft_log(seen),
        "worst_patch": (unhidden @ masks.patches / (weights @ masks.patches + LEAST_PATCH)).max(axis=1),
        "worst_facing": (unhidden @ masks.facings / (weights @ masks.facings + LEAST_FACING)).max(axis=1),
    }
    # What hides a symbol takes one side of it; what merely resembles a symbol differs all over.
    for name, cuts in zip(("sixth", "third"), masks.cuts, strict=True):
        columns[f"missed_but_{name}"] = soft_log(total - (missed @ cuts).max(axis=1))
        columns[f"tight_but_{name}"] = soft_log(loosely - (inexact @ cuts).max(axis=1))
    return columns
