"""Numbers that describe how well each candidate fits, taken by itself."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.fitting import ANGLE, SCALE, STRETCH, SWELL
from scip_spot.spotting.inspection import ABSENT, COVERED, GROWTHS, OFFSET_UNITS, PASSERS, STRAYS, Bytes
from scip_spot.spotting.masks import Masks
from scip_spot.spotting.templates import DETAIL
from scip_spot.spotting.trials import Trial

Measures = dict[str, Any]  # an (n,) array, or one number that holds for all n


def _ramp(full_px: float, none_px: float) -> Callable[[Bytes], Floats]:
    shares = np.interp(np.arange(256) / OFFSET_UNITS, (full_px, none_px), (1, 0)).astype(np.float32)
    # Several times quicker than indexing.
    return lambda at: np.asarray(cv2.LUT(at, shares) if at.size else at, np.float32).reshape(at.shape)


# How much each stored offset counts as a hit.
exact_hits, tight_hits, loose_hits = _ramp(0.15, 0.6), _ramp(0.6, 1.5), _ramp(1.5, 3.2)


def table(measures: Measures, count: int) -> Floats:
    """Return (count, measures)."""
    columns = np.empty((count, len(measures)), np.float32)
    for k, values in enumerate(measures.values()):
        columns[:, k] = values
    return columns


def soft_log(share: NDArray[Any] | float) -> NDArray[Any]:
    """Spread out small shares, where the differences that matter lie."""
    return np.log(np.maximum(share, 0) + 0.02)


def alone(trial: Trial) -> Measures:
    template, masks, evidence = trial.template, trial.masks, trial.evidence
    poses, count = evidence.poses, len(template.contour)
    tight = tight_hits(evidence.offsets)
    kinds = np.eye(5, dtype=np.float32)[template.kinds]
    by_kind = (tight @ kinds + 3 * (tight @ template.weights)[:, None]) / (kinds.sum(axis=0) + 3)
    body = template.weights * np.where(template.kinds <= DETAIL, 1, 0.03).astype(np.float32)
    size = trial.off_sizes(evidence)
    overrun = evidence.overruns.sum(axis=1)
    return {
        **masks.traits,
        **coverages(evidence.offsets, template.weights[None], masks),
        **{f"missed_kind_{kind}": soft_log(1 - by_kind[:, kind]) for kind in range(5)},
        **{
            f"body_{name}": value for name, value in coverages(evidence.offsets, body[None] / body.sum(), masks).items()
        },
        **extras("extra", evidence.extras.astype(np.float32) / count, masks),
        **_tones(evidence.tones, masks),
        **_design(evidence.extras, masks),
        "missed_balanced": soft_log((1 - tight) @ masks.balanced),
        "unhidden_balanced": soft_log(
            ((1 - loose_hits(evidence.offsets)) * (evidence.offsets != COVERED)) @ masks.balanced
        ),
        "overrun_share": overrun / (len(template.overruns) + 3),
        "overrun": soft_log(overrun / count),
        "trusted": trial.trusted,
        "size": size * trial.trusted,
        "off_size": soft_log(np.abs(size)) * trial.trusted,
        "fineness": np.log(np.minimum(poses[:, SCALE], 1.5)),
        "off_square": soft_log(np.abs(np.sin(2 * poses[:, ANGLE]))),
        "stretch": soft_log(np.abs(poses[:, STRETCH])),
        "swell": poses[:, SWELL] / poses[:, SCALE],
        "off_swell": soft_log(np.abs(poses[:, SWELL] / poses[:, SCALE]) / 3),
    }


def coverages(offsets: NDArray[np.uint8], weights: Floats, masks: Masks) -> Measures:
    """How much of the contour is missed, and in what pattern. `weights` is (n or 1, points), rows summing to 1."""
    missed, inexact = (1 - loose_hits(offsets)) * weights, (1 - tight_hits(offsets)) * weights
    unhidden = missed * (offsets != COVERED)
    total, loosely, seen = missed.sum(axis=1), inexact.sum(axis=1), unhidden.sum(axis=1)
    absent = np.vecdot(offsets == ABSENT, weights)
    measures = {
        "missed": soft_log(total),
        "missed_share": total,
        "missed_tight": soft_log(loosely),
        "inexact": 1 - np.vecdot(exact_hits(offsets), weights) / np.maximum(1 - total, 0.05),
        "covered": soft_log(total - seen),
        "absent": soft_log(absent),
        "displaced": soft_log(seen - absent),
        "unhidden": soft_log(seen),
        "worst_patch": (unhidden @ masks.patches / (weights @ masks.patches + 0.01)).max(axis=1),
        "worst_facing": (unhidden @ masks.facings / (weights @ masks.facings + 0.04)).max(axis=1),
    }
    # What hides a symbol takes one side of it; what merely resembles a symbol differs all over.
    for name, cuts in zip(("sixth", "third"), masks.cuts, strict=True):
        measures[f"missed_but_{name}"] = soft_log(total - (missed @ cuts).max(axis=1))
        measures[f"tight_but_{name}"] = soft_log(loosely - (inexact @ cuts).max(axis=1))
    return measures


def extras(name: str, shares: Floats, masks: Masks) -> Measures:
    """Sum (n, 3, cells) shares of unexplained contour by kind and mask."""
    sums = soft_log(shares.reshape(-1, shares.shape[2]) @ masks.cells).reshape(len(shares), 3 * masks.cells.shape[1])
    return {f"{name}_{k}": column for k, column in enumerate(sums.T)}


def correlation(tones: Floats, model: Floats, mask: Floats) -> Floats:
    """Weighted correlation of (n, samples) tones with a model; `model` and `mask` are (samples,) or (n, samples)."""
    mask = mask / np.maximum(mask.sum(axis=-1, keepdims=True), 1e-6)
    tones, model = tones - np.vecdot(tones, mask)[..., None], model - np.vecdot(model, mask)[..., None]
    weighted = model * mask
    return np.vecdot(tones, weighted) / np.sqrt(np.vecdot(tones * tones, mask) * np.vecdot(model, weighted) + 1)


def _design(counts: NDArray[np.uint8], masks: Masks) -> Measures:
    """Parts of a larger symbol tend to be symmetric about this one; clutter does not."""
    near = masks.cells.any(axis=1)
    kinds = np.stack([counts[:, STRAYS], counts[:, GROWTHS] + counts[:, PASSERS]], 1) * near.astype(np.float32)
    roots = np.sqrt(kinds)
    paired = np.max([np.vecdot(roots, roots.take(images, axis=2)) for images in masks.mirrors], axis=0)
    share = paired / (kinds.sum(axis=2) + 8)
    return {"symmetric_strays": share[:, 0], "symmetric_growths": share[:, 1]}


def _tones(samples: Bytes, masks: Masks) -> Measures:
    near = masks.samples[:, 0] > 0
    tones = samples.compress(near, axis=1).astype(np.float32)
    model, (_, stroke, fill, paper) = masks.tones[near], masks.samples[near].T
    depth = (tones * tones) @ stroke / (tones @ stroke + 1) + 1
    share = np.minimum(tones / depth[:, None], 1)
    return {
        "uncorrelated": soft_log(1 - correlation(tones, model, np.ones_like(model))),
        "pale_strokes": soft_log((stroke.sum() - share @ stroke) / (stroke.sum() + 1)),
        "hollow_fill": soft_log((fill.sum() - share @ fill) / (fill.sum() + 4)),
        "inked_paper": soft_log(share @ paper / (paper.sum() + 4)),
        "ink_amount": np.log((share.sum(axis=1) + 1) / (model.sum() / max(model.max(), 1) + 1)),
    }
