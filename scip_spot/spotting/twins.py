"""Damage differs each time, so a part that several candidates lack, or have besides, marks another symbol."""

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.fitting import SCALE
from scip_spot.spotting.inspection import COVERED, TONE_STEP_PX
from scip_spot.spotting.measures import Measures, loose_hits, soft_log
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.verification import Evidence, grid_shape


def twins(trial: Trial, others: Evidence) -> Measures:
    """Compare each candidate's flaws with those of `others` elsewhere on the page."""
    own, template = trial.evidence, trial.template
    apart = np.linalg.norm(own.poses[:, None, :2] - others.poses[:, :2], axis=2)
    witness = (apart > 0.5 * template.size_px * template.zoom * own.poses[:, SCALE, None]).astype(np.float32)
    lacking, found = lacks(own), loose_hits(others.offsets)
    # Whether others have what this one lacks: if so it is part of the symbol, not dirt on the example.
    held = lacking * template.weights @ found.T / (lacking @ template.weights + 0.02)[:, None]
    held *= witness * np.clip(found @ template.weights * 4 - 2.8, 0, 1)
    measures = {"held": held.max(axis=1, initial=0), "holders": np.log1p(np.clip(held * 5 - 3, 0, 1).sum(axis=1))}
    tones, their_tones = surplus(trial, own), surplus(trial, others)
    grid = np.arange(tones.shape[1]).reshape(grid_shape(template, TONE_STEP_PX))
    # A symmetric symbol may have been fitted any way round.
    flips = [grid[::down, ::across].ravel() for down in (1, -1) for across in (1, -1)]
    flaws = {"lack": (lacking, [lacks(others)])}
    for name, mask in zip(("near", "wide"), trial.masks.round_about, strict=True):
        flaws[name] = (tones.take(mask, axis=1), [their_tones.take(flip[mask], axis=1) for flip in flips])
    for name, (mine, ways) in flaws.items():
        amount, amounts = np.vecdot(mine, mine), [np.vecdot(way, way) for way in ways]
        cosines = [
            mine @ way.T / np.sqrt(np.outer(amount + 1, its + 1)) for way, its in zip(ways, amounts, strict=True)
        ]
        best = -np.sort(-np.pad(np.max(cosines, axis=0) * witness, ((0, 0), (0, 2))), axis=1)
        alike = np.clip(best * 8 - 6, 0, 1).sum(axis=1)
        plainer = (witness * (amounts[0] < 0.35 * amount[:, None])).sum(axis=1)
        share = amount / len(template.contour)
        measures |= {
            f"amount_{name}": soft_log(share),
            f"twin_{name}": best[:, 0],
            f"second_twin_{name}": best[:, 1],
            f"twin_share_{name}": alike / (witness.sum(axis=1) + 1),
            f"plainer_share_{name}": plainer / (witness.sum(axis=1) + 1),
            f"recurring_{name}": soft_log(share * np.minimum(alike, 2) * np.minimum(plainer, 1)),
        }
    return measures


def surplus(trial: Trial, evidence: Evidence) -> Floats:
    """Return (n, samples) from 0 to 1: ink where the example has none."""
    tones = evidence.tones.astype(np.float32)
    return np.clip(tones * (1.5 / (tones.max(axis=1, keepdims=True) + 1)) - 0.3, 0, 1) * trial.masks.bare


def lacks(evidence: Evidence) -> Floats:
    """Return (n, points): 1 where a point is missed and nothing covers it."""
    return (1 - loose_hits(evidence.offsets)) * (evidence.offsets != COVERED)
