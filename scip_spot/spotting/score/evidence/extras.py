"""Ink that the example does not explain: contour of its own, and strokes that run on past their ends."""

import cv2
import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.observations import CELL_PX, GROWTHS, PASSERS, STRAYS
from scip_spot.spotting.prepare.masks import REGIONS, Masks
from scip_spot.spotting.prepare.templates import grid_shape
from scip_spot.spotting.score.columns import Columns, evidence, evidence_in_context, prefixed, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.verify.candidates import Candidates

EXTRA_KINDS = ("strays", "growths", "passers")
# Made-up points that are added to a divisor, so that one or two do not pass for all.
PRIOR_OVERRUNS, PRIOR_EXTRAS = 3, 8
EXAMPLE_MASS = 0.5  # as a peer, which has nothing extra


@evidence
def extra_contour(candidates: Candidates) -> Columns:
    shares = candidates.seen.extras.astype(np.float32) / len(candidates.template.contour)
    return prefixed("extra", _by_region(shares, candidates.masks))


@evidence
def overruns(candidates: Candidates) -> Columns:
    template, count = candidates.template, candidates.seen.overruns.sum(axis=1)
    return {
        "overrun_share": count / (len(template.overruns) + PRIOR_OVERRUNS),
        "overrun": soft_log(count / len(template.contour)),
    }


@evidence
def symmetry(candidates: Candidates) -> Columns:
    """Parts of a larger symbol tend to be symmetric about this one; clutter does not."""
    counts, masks = candidates.seen.extras, candidates.masks
    near = masks.cells.any(axis=1)
    kinds = np.stack([counts[:, STRAYS], counts[:, GROWTHS] + counts[:, PASSERS]], 1) * near.astype(np.float32)
    roots = np.sqrt(kinds)
    paired = np.max([np.vecdot(roots, roots.take(images, axis=2)) for images in masks.mirrors], axis=0)
    share = paired / (kinds.sum(axis=2) + PRIOR_EXTRAS)
    return {"symmetric_strays": share[:, 0], "symmetric_growths": share[:, 1]}


@evidence_in_context
def unusual_extras(context: Context) -> Columns:
    """The same where the peers have none."""
    candidates, peers = context.candidates, context.peers.seen
    busy = (peers.extras.sum(axis=1) > 1).astype(np.uint8)
    if len(peers):
        stacked = busy.reshape(-1, grid_shape(candidates.template, CELL_PX)[1])
        busy = cv2.dilate(stacked, np.ones((3, 3), np.uint8)).reshape(len(peers), -1)
    quiet, ending = (
        (1 - context.mean(each.astype(np.float32), 0, EXAMPLE_MASS)) ** 2 for each in (busy, peers.overruns)
    )
    shares = candidates.seen.extras * (quiet / len(candidates.template.contour))[:, None]
    return {
        **prefixed("new", _by_region(shares, candidates.masks)),
        "new_overrun": (candidates.seen.overruns * ending).sum(axis=1) / (ending.sum(axis=1) + PRIOR_OVERRUNS),
    }


def _by_region(shares: Floats, masks: Masks) -> Columns:
    """Sum (n, 3, cells) shares of unexplained contour by kind and region."""
    names = [f"{kind}_{region}" for kind in EXTRA_KINDS for region in REGIONS]
    sums = soft_log(shares.reshape(-1, shares.shape[2]) @ masks.cells).reshape(len(shares), len(names))
    return dict(zip(names, sums.T, strict=True))
