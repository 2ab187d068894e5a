"""What each candidate of a synthetic sheet weighs, so that together they stand for real sheets."""

from collections.abc import Sequence

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import soft_log
from training.cases import HIDDEN_VARIANT, RIGHT, TWIN, VARIANT, WRONG, Answers, drill_of
from training.synthetic.styles import random_style

Rows = tuple[Floats, Answers, Floats]  # columns, answers and weights

# What a wrong candidate and a variant weigh beside a right one. Every synthetic sheet is full of both, while among real
# ones only trade sheets are; on a building plan a flaw is nearly always clutter.
TRAP_WEIGHTS = {"trade": (1.6, 1.0), "schematic": (0.4, 0.6), "diagram": (1.5, 1.3), "plan": (0.35, 0.05)}
HIDDEN_SHARE = 0.06  # of a variant's weight, where it may be past telling
VARIANT_FALL, RIGHT_FALL = 0.4, 0.2  # the power of its count by which the weight of each of a target's falls
USUAL_COPIES = 5
LONE_SHARES = 0.6, 0.1  # of the weights of wrong candidates and of variants, where the example has no copy


def weights_of(seed: int) -> Floats:
    """For each answer, on the sheet of that seed."""
    wrong, variant = TRAP_WEIGHTS["trade" if drill_of(seed) else random_style(np.random.default_rng(seed)).kind]
    weights = np.zeros(TWIN + 1)
    weights[[WRONG, RIGHT, HIDDEN_VARIANT, VARIANT]] = wrong, 1, HIDDEN_SHARE * variant, variant
    return weights


def weighed(by_answer: Floats, table: Floats, answers: Answers, shares: Floats | float = 1) -> Rows:
    """One target's rows that teach something. Copies of a symbol are much alike, so many weigh less each."""
    counts = np.bincount(answers, minlength=len(by_answer))[answers]
    weights = (
        shares
        * by_answer[answers]
        * np.where(answers == WRONG, 1, (USUAL_COPIES / counts) ** np.where(answers == RIGHT, RIGHT_FALL, VARIANT_FALL))
    )
    # What a user boxes mostly recurs, so copies that all differ from the example alike show its dirt.
    if RIGHT not in answers:
        weights *= np.where(answers == WRONG, *LONE_SHARES)
    return table[weights > 0], answers[weights > 0], weights[weights > 0]


def emphasis(table: Floats, answers: Answers, names: Sequence[str]) -> Floats:
    """Return (n,) factors for rows in context: above 1 for what real vector sheets show more often than synthetic."""
    columns, is_right, is_wrong = dict(zip(names, table.T, strict=True)), answers == RIGHT, answers == WRONG
    factors = [
        # A block is scaled freely, but drawn in one pen, among other short strokes.
        (is_right & (np.abs(columns["size"]) > 0.07), 3),
        (is_right & (columns["beyond_usual_path_other_style"] > 1.5), 0.2),
        (is_right & (columns["path_added_rim"] > soft_log(0.04)), 2),
        # A whole sheet has thousands of letters.
        (is_wrong & (columns["in_line"] >= 2), 2),
        # In a legend, siblings have rows of their own.
        (~is_right & ~is_wrong & (columns["to_scale"] == 0), 0.25),
        # A sibling that occurs once is the one that a user overlooks.
        ((answers == VARIANT) & (columns["peers"] > 1) & (columns["repeat_share_near"] < 0.02), 2),
    ]
    return np.prod([np.where(chosen, factor, 1) for chosen, factor in factors], axis=0)
