"""Damage differs each time, so a part that several candidates lack, or have besides, marks another symbol."""

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import SCALE
from scip_spot.spotting.observations import TONE_STEP_PX, Observations, lacks, loose_hits
from scip_spot.spotting.prepare.templates import grid_shape
from scip_spot.spotting.score.columns import SOFTNESS, Columns, soft_log
from scip_spot.spotting.verify.candidates import Candidates

ELSEWHERE = 0.5  # of the symbol's size: a candidate nearer than this is on the same ink
# Ranges over which something goes from not counting to counting whole.
WHOLE = (0.7, 0.95)  # the share of its contour that another candidate has
HOLDS = (0.6, 0.8)  # the share of this one's lack that it has
ALIKE = (0.75, 0.875)  # the cosine between two flaws
INKED_TONES = (0.2, 13 / 15)  # as shares of the patch's darkest
PLAINER = 0.35  # of this one's flaw


def recurring_flaws(candidates: Candidates, others: Observations) -> Columns:
    """Compare each candidate's flaws with those of `others` elsewhere on the page."""
    own, template = candidates.seen, candidates.template
    apart = np.linalg.norm(own.poses[:, None, :2] - others.poses[:, :2], axis=2)
    elsewhere = (apart > ELSEWHERE * template.size_px * template.zoom * own.poses[:, SCALE, None]).astype(np.float32)
    lacking, found, count = lacks(own), loose_hits(others.offsets), elsewhere.sum(axis=1) + 1
    # Whether others have what this one lacks: if so it is part of the symbol, not dirt on the example.
    held = lacking * template.weights @ found.T / (lacking @ template.weights + SOFTNESS)[:, None]
    held *= elsewhere * _ramp(found @ template.weights, *WHOLE)
    columns = {"held": held.max(axis=1, initial=0), "holders": np.log1p(_ramp(held, *HOLDS).sum(axis=1))}
    tones, their_tones = surplus(candidates, own), surplus(candidates, others)
    grid = np.arange(tones.shape[1]).reshape(grid_shape(template, TONE_STEP_PX))
    # A symmetric symbol may have been fitted any way round.
    flips = [grid[::down, ::across].ravel() for down in (1, -1) for across in (1, -1)]
    flaws = {"lack": (lacking, [lacks(others)])}
    for name, mask in zip(("near", "wide"), candidates.masks.round_about, strict=True):
        flaws[name] = (tones.take(mask, axis=1), [their_tones.take(flip[mask], axis=1) for flip in flips])
    for name, (mine, ways) in flaws.items():
        amount, amounts = np.vecdot(mine, mine), [np.vecdot(way, way) for way in ways]
        cosines = [
            mine @ way.T / np.sqrt(np.outer(amount + 1, its + 1)) for way, its in zip(ways, amounts, strict=True)
        ]
        best = -np.sort(-np.pad(np.max(cosines, axis=0) * elsewhere, ((0, 0), (0, 2))), axis=1)
        alike, share = _ramp(best, *ALIKE).sum(axis=1), amount / len(template.contour)
        plainer = (elsewhere * (amounts[0] < PLAINER * amount[:, None])).sum(axis=1)
        columns |= {
            f"amount_{name}": soft_log(share),
            f"repeat_{name}": best[:, 0],
            f"second_repeat_{name}": best[:, 1],
            f"repeat_share_{name}": alike / count,
            f"plainer_share_{name}": plainer / count,
            f"recurring_{name}": soft_log(share * np.minimum(alike, 2) * np.minimum(plainer, 1)),
        }
    return columns


def surplus(candidates: Candidates, seen: Observations) -> Floats:
    """Return (n, samples) from 0 to 1: ink where the example has none."""
    tones = seen.tones.astype(np.float32)
    return _ramp(tones / (tones.max(axis=1, keepdims=True) + 1), *INKED_TONES) * candidates.masks.bare


def _ramp(values: Floats, none: float, whole: float) -> Floats:
    return np.clip((values - none) / (whole - none), 0, 1)
