"""How the ink's tone compares, sample by sample."""

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import Columns, evidence, evidence_in_context, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.verify.candidates import Candidates

PRIOR_SAMPLES = 4  # added to a divisor, so that a symbol with next to no fill or paper does not lack all of it
EXAMPLE_MASS = 0.5  # as a peer
TONE_NOISE = 40  # of 255: how much a sample varies though all peers agree


@evidence
def tones(candidates: Candidates) -> Columns:
    masks = candidates.masks
    near = masks.samples[:, 0] > 0
    seen = candidates.seen.tones.compress(near, axis=1).astype(np.float32)
    model, (_, stroke, fill, paper) = masks.tones[near], masks.samples[near].T
    depth = (seen * seen) @ stroke / (seen @ stroke + 1) + 1
    share = np.minimum(seen / depth[:, None], 1)
    return {
        "uncorrelated": soft_log(1 - _correlation(seen, model, np.ones_like(model))),
        "pale_strokes": soft_log((stroke.sum() - share @ stroke) / (stroke.sum() + 1)),
        "hollow_fill": soft_log((fill.sum() - share @ fill) / (fill.sum() + PRIOR_SAMPLES)),
        "inked_paper": soft_log(share @ paper / (paper.sum() + PRIOR_SAMPLES)),
        "ink_amount": np.log((share.sum(axis=1) + 1) / (model.sum() / max(model.max(), 1) + 1)),
    }


@evidence_in_context
def usual_tones(context: Context) -> Columns:
    """Against the peers' mean picture, most where they agree."""
    masks = context.candidates.masks
    near = masks.samples[:, 0] > 0
    seen, theirs = (
        each.tones.compress(near, axis=1).astype(np.float32) for each in (context.candidates.seen, context.peers.seen)
    )
    mean = context.mean(theirs, masks.tones[near], EXAMPLE_MASS)
    variance = np.maximum(context.mean(theirs**2, masks.tones[near] ** 2, EXAMPLE_MASS) - mean**2, 0)
    return {"unlike_mean": soft_log(1 - _correlation(seen, mean, 1 / (variance + TONE_NOISE**2)))}


def _correlation(tones: Floats, model: Floats, mask: Floats) -> Floats:
    """Weighted correlation of (n, samples) tones with a model; `model` and `mask` are (samples,) or (n, samples)."""
    mask = mask / np.maximum(mask.sum(axis=-1, keepdims=True), 1e-6)
    tones, model = tones - np.vecdot(tones, mask)[..., None], model - np.vecdot(model, mask)[..., None]
    weighted = model * mask
    return np.vecdot(tones, weighted) / np.sqrt(np.vecdot(tones * tones, mask) * np.vecdot(model, weighted) + 1)
