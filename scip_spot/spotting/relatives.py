"""Tell a symbol's relatives from the symbol when they were not asked for and so cannot compete.

The forests forgive a great deal, as hidden symbols need. These rules then look among the matches for a difference
that is designed rather than accidental: one that is clean, recurs exactly, and that other matches do not have.
"""

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.fitting import STRETCH
from scip_spot.spotting.inspection import GROWTHS, PASSERS, STRAYS, TONE_STEP_PX
from scip_spot.spotting.measures import soft_log
from scip_spot.spotting.templates import LEAD
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.twins import lacks, surplus, twins
from scip_spot.spotting.verification import Evidence, grid_shape, join

WITNESSES = 128


def relatives(trial: Trial, matches: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return (n,): the candidates that are a related symbol. `matches` is (n,), those believed so far."""
    rows = np.flatnonzero(matches & ~trial.is_example)
    others = trial.evidence.take(rows[:: len(rows) // WITNESSES + 1])
    if trial.precedent:
        others = join([others, trial.precedent.evidence])
    template, evidence, masks = trial.template, trial.evidence, trial.masks
    seen, lacking = twins(trial, others), _lacking(trial, evidence)
    # Shares of the symbol's own contour: inside its hull, on the rim, further out.
    extras = evidence.extras @ masks.cells[:, :3] / len(template.contour)

    # A part is gone and nothing, such as other text, stands in its place.
    lesser = (lacking > 0.07) & (seen["twin_lack"] > 0.92) & (seen["held"] > 0.75)
    lesser &= seen["amount_near"] < soft_log(0.008)
    # Where other matches do have something else there, the part is a label, and a symbol may go without one.
    inside = others.extras[:, :PASSERS].sum(axis=1) @ masks.cells[:, 0] / len(template.contour)
    lesser &= np.count_nonzero((_lacking(trial, others) > 0.03) & (inside > 0.02)) < max(3, 0.12 * len(others))

    # A part is added: within the outline, small and hugging it, or all round it. Tags and walls are none of these.
    within = extras[:, GROWTHS, 0] > 0.035
    hugging = (extras[:, STRAYS, :2].sum(axis=1) > 0.012) & (extras[:, STRAYS].sum(axis=1) < 0.12)
    greater = (within | hugging | _framed(trial)) & (seen["amount_wide"] > soft_log(0.025)) & (lacking < 0.035)
    greater &= (seen["twin_wide"] > 0.88) & (seen["plainer_share_wide"] > 0) & (extras[:, PASSERS, 0] < 0.02)

    # Where many matches are damaged, two of them will be damaged alike by chance.
    damaged = ((lacking > 0.1) & (seen["second_twin_lack"] < 0.95)) | (
        (seen["amount_near"] > soft_log(0.04)) & (seen["second_twin_near"] < 0.9)
    )
    is_tidy = damaged[rows].sum() <= 0.2 * len(rows)

    # Other proportions, where the symbol is otherwise drawn exactly: the letter O beside a circle.
    stretches = np.abs(others.poses[:, STRETCH])
    is_exact = (stretches < 0.015).sum() >= 2 and ((stretches > 0.02) & (stretches < 0.06)).mean() < 0.1
    reshaped = is_exact & (np.abs(evidence.poses[:, STRETCH]) > 0.075) & (lacking < 0.07)

    return (((lesser | greater | reshaped) & is_tidy) | _refilled(trial)) & ~trial.is_example


def _lacking(trial: Trial, evidence: Evidence) -> Floats:
    """The share that is missing, wires aside."""
    return lacks(evidence) @ (trial.template.weights * (trial.template.kinds < LEAD))


def _framed(trial: Trial) -> NDArray[np.bool_]:
    """Whether there is more ink in nearly every direction outside the symbol."""
    rows, columns = grid_shape(trial.template, TONE_STEP_PX)
    y, x = np.indices((rows, columns)).reshape(2, -1)
    sectors = np.eye(16, dtype=np.float32)[
        (np.arctan2(y - rows / 2, x - columns / 2) / np.pi * 8 + 16).astype(int) % 16
    ]
    outside = 1 - trial.masks.samples[:, :1]
    return (surplus(trial, trial.evidence) @ (sectors * outside) > 1).sum(axis=1) >= 13


def _refilled(trial: Trial) -> NDArray[np.bool_]:
    """Filled for hollow, or hollow or grey for filled, over more of the symbol than a blot or an erasure takes."""
    tones = trial.evidence.tones
    dark = (tones > 0.5 * tones.max(axis=1, keepdims=True)).astype(np.float32)
    fill, paper = trial.masks.samples[:, 2:].T
    return (dark @ paper > 0.8 * paper.sum() + 2) | ((1 - dark) @ fill > 0.8 * fill.sum() + 8)
