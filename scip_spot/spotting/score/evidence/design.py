"""Signs of a variant that are slight in any one column: a part fewer, one outside the box, or other proportions.

Such a difference is designed rather than accidental if it is clean, recurs exactly, and other matches do not have it.
"""

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import STRETCH
from scip_spot.spotting.observations import PASSERS, STRAYS, TONE_STEP_PX, Observations, lacks
from scip_spot.spotting.prepare.templates import LEAD, grid_shape
from scip_spot.spotting.score.columns import Columns, evidence_in_context, prefixed, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.recurrence import recurring_flaws, surplus
from scip_spot.spotting.verify.candidates import Candidates

# Shares of the symbol's contour.
PART_GONE, PART_ADDED, HUGGING, WHOLE, UNCROSSED = 0.07, 0.025, (0.0225, 0.12), 0.035, 0.02
NOTHING_INSTEAD, LABEL_GONE, LABEL_INK = 0.008, 0.03, 0.02
HELD = 0.75  # of a lacking part, by some other match
SAME_LACK, SAME_ADDITION = 0.92, 0.88  # cosines between a flaw and its repeat
EXACT, LOOSELY, RESHAPED, FEW_LOOSE = 0.015, (0.02, 0.06), 0.075, 0.1  # three stretches, and a share of the matches
FRAME_SECTORS = 13  # of 16


@evidence_in_context
def design(context: Context) -> Columns:
    """With the columns of recurring flaws, which it builds on."""
    candidates, peers = context.candidates, context.peers.seen
    template, seen, masks = candidates.template, candidates.seen, candidates.masks
    flaws, lacking = recurring_flaws(candidates, context.peers.others), _lacking(candidates, seen)
    # Shares of the symbol's own contour: inside its hull, on the rim, further out.
    extras = seen.extras @ masks.cells[:, :3] / len(template.contour)

    # A part that other matches have is gone, and nothing, such as other text, stands in its place.
    lesser = (lacking > PART_GONE) & (flaws["repeat_lack"] > SAME_LACK) & (flaws["held"] > HELD)
    lesser &= flaws["amount_near"] < soft_log(NOTHING_INSTEAD)
    # Where other matches do have something else there, the part is a label, and a symbol may go without one.
    inside = peers.extras[:, :PASSERS].sum(axis=1) @ masks.cells[:, 0] / len(template.contour)
    labelled = np.count_nonzero((_lacking(candidates, peers) > LABEL_GONE) & (inside > LABEL_INK)) / (len(peers) + 1)

    # A part is added: small and hugging the outline, or all round it. Tags and walls are neither.
    hugging = (extras[:, STRAYS, :2].sum(axis=1) > HUGGING[0]) & (extras[:, STRAYS].sum(axis=1) < HUGGING[1])
    greater = (hugging | _framed(candidates)) & (flaws["amount_wide"] > soft_log(PART_ADDED)) & (lacking < WHOLE)
    greater &= (
        (flaws["repeat_wide"] > SAME_ADDITION) & (flaws["plainer_share_wide"] > 0) & (extras[:, PASSERS, 0] < UNCROSSED)
    )

    # Other proportions, where the symbol is otherwise drawn exactly: the letter O beside a circle.
    stretches = np.abs(peers.poses[:, STRETCH])
    is_exact = (stretches < EXACT).sum() >= 2 and (
        (stretches > LOOSELY[0]) & (stretches < LOOSELY[1])
    ).mean() < FEW_LOOSE
    reshaped = is_exact & (np.abs(seen.poses[:, STRETCH]) > RESHAPED) & (lacking < PART_GONE)

    signs = {"lesser": lesser, "greater": greater, "reshaped": reshaped, "otherwise": lesser | greater | reshaped}
    return flaws | {"labelled": labelled} | prefixed("designed", signs)


def _lacking(candidates: Candidates, seen: Observations) -> Floats:
    """The share that is missing, wires aside."""
    return lacks(seen) @ (candidates.template.weights * (candidates.template.kinds < LEAD))


def _framed(candidates: Candidates) -> NDArray[np.bool_]:
    """Whether there is more ink in nearly every direction outside the symbol."""
    rows, columns = grid_shape(candidates.template, TONE_STEP_PX)
    y, x = np.indices((rows, columns)).reshape(2, -1)
    sectors = np.eye(16, dtype=np.float32)[
        (np.arctan2(y - rows / 2, x - columns / 2) / np.pi * 8 + 16).astype(int) % 16
    ]
    outside = 1 - candidates.masks.samples[:, :1]
    return (surplus(candidates, candidates.seen) @ (sectors * outside) > 1).sum(axis=1) >= FRAME_SECTORS
