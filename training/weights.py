"""What each candidate of a synthetic sheet weighs, so that together they stand for real sheets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import soft_log
from training.cases import HIDDEN_VARIANT, RIGHT, TWIN, VARIANT, WRONG, Answers, drill_of
from training.showing import SHOWN
from training.synthetic.styles import random_style

Rows = tuple[Floats, Answers, Floats]  # columns, answers and weights

# What a wrong candidate and a variant weigh beside a right one. Every synthetic sheet is full of both, while among real
# ones only trade sheets are; on a building plan a flaw is nearly always clutter.
TRAP_WEIGHTS = {"trade": (1.6, 0.7), "schematic": (0.4, 0.4), "diagram": (1.5, 1.3), "plan": (0.35, 0.05)}
# No other sheet teaches that a part beside the body counts.
DRILL_WEIGHTS = dict.fromkeys(("attachments", "arms", "rarities"), (1.6, 1.4))
HIDDEN_SHARE = 0.06  # of a variant's weight, where it may be past telling
VARIANT_FALL, RIGHT_FALL = 0.4, 0.2  # the power of its count by which the weight of each of a target's falls
USUAL_COPIES = 5
LONE_SHARES = 0.6, 0.1  # of the weights of wrong candidates and of variants, where the example has no copy


def weights_of(seed: int) -> Floats:
    """For each answer, on the sheet of that seed."""
    drill = drill_of(seed)
    kind = "trade" if drill else random_style(np.random.default_rng(seed)).kind
    wrong, variant = DRILL_WEIGHTS.get(drill, TRAP_WEIGHTS[kind])
    weights = np.zeros(TWIN + 1)
    weights[[WRONG, RIGHT, HIDDEN_VARIANT, VARIANT]] = wrong, 1, HIDDEN_SHARE * variant, variant
    return weights


def weighed(
    seed: int,
    table: Floats,
    answers: Answers,
    shares: Floats | float = 1,
    lone_shares: tuple[float, float] = LONE_SHARES,
) -> Rows:
    """One target's rows that teach something. Copies of a symbol are much alike, so many weigh less each."""
    by_answer, counts = weights_of(seed), np.bincount(answers)[answers]
    weights = (
        shares
        * by_answer[answers]
        * np.where(answers == WRONG, 1, (USUAL_COPIES / counts) ** np.where(answers == RIGHT, RIGHT_FALL, VARIANT_FALL))
    )
    # What a user boxes mostly recurs, so copies that all differ from the example alike may well show its dirt.
    if RIGHT not in answers and drill_of(seed) != "rarities":
        weights *= np.where(answers == WRONG, *lone_shares)
    return table[weights > 0], answers[weights > 0], weights[weights > 0]


def emphasised(rows: Rows, names: Sequence[str]) -> Rows:
    """With more weight on what real sheets show more often than synthetic ones, and less on the opposite."""
    table, answers, weights = rows
    columns, is_right, is_wrong = dict(zip(names, table.T, strict=True)), answers == RIGHT, answers == WRONG
    # Before the close-up nothing shows whether there are paths, and a candidate that is dropped then is lost.
    has_paths = columns.get("path_known", np.ones(len(table))) > 0
    is_lacking = columns.get("path_lack", np.full(len(table), -np.inf)) > soft_log(0.06)
    # A block is scaled freely, and then keeps its paths.
    is_scaled = is_right & has_paths & (np.abs(columns["size"]) > 0.07)
    factors: list[tuple[NDArray[np.bool_], float]] = [(is_scaled & ~is_lacking, 3), (is_scaled & is_lacking, 1.5)]
    if "peers" in columns:
        from_legend, has_peers, in_crowd = columns["to_scale"] == 0, columns["peers"] > 1, columns["peers"] > 2
        factors += [
            # A block is drawn in one pen, among other short strokes.
            (is_right & (columns["beyond_usual_path_other_style"] > 1.5), 0.2),
            (is_right & has_paths & (columns["path_added_rim"] > soft_log(0.04)), 2),
            (is_right & ~has_paths & (columns["not_clear"] > 0), 1.3),
            (is_right & ~has_paths & (columns["wires"] > 0) & (columns["whole_added_rim"] > soft_log(SHOWN)), 1.4),
            # A whole sheet has thousands of letters, of every size.
            (is_wrong & (columns["in_line"] >= 2), 3),
            (is_wrong & ~has_paths & has_peers & (columns["same_size"] < 0.1), 2.5),
            (is_wrong & in_crowd & (columns["same_size"] < 0.1), 2.5),
            (is_right & in_crowd & ~has_paths & (columns["near_size"] < 0.2), 0.35),
            # A mesh is known by how much is drawn, whatever lies at its rim.
            (is_right & (columns["path_overdrawn"] > 2.5) & (columns["path_behind_best"] > 0.5), 3),
            # Furniture may have a device's shape, but is drawn in another pen and with other lines.
            (~is_right & (columns["path_other_style"] > -1) & (np.abs(columns["path_length"]) > 0.7), 2),
            # What another copy has too is seldom dirt on the example.
            (~is_right & has_paths & is_lacking & (columns["path_copies"] > 0) & (columns["same_size"] > 0.5), 1.4),
            # A legend's picture is often drawn otherwise than its copies, and their siblings have rows of their own.
            (is_right & from_legend & ~has_paths & (columns["not_same"] > 0), 6),
            (~is_right & ~is_wrong & from_legend, 0.25),
            # A sibling that occurs once is the one that a user overlooks.
            ((answers == VARIANT) & has_peers & (columns["repeat_share_near"] < 0.02), 2),
        ]
    return table, answers, weights * np.prod([np.where(chosen, factor, 1) for chosen, factor in factors], axis=0)
