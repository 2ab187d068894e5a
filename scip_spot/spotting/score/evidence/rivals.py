"""How the strongest other symbol that claims the same ink compares."""

import numpy as np

from scip_spot.spotting.score.columns import Columns, evidence_in_context
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.paths import PATH_FLAWS
from scip_spot.spotting.score.scored import Scored

SUREST_LOG_ODDS = 6
FLAWS = (
    "not_same",
    "not_strokes",
    "unlike_any_way",
    "rings",
    "off_grain",
    "off_tone",
    "other_hue",
    "off_printed_size",
    "off_outer_size",
    "whole_added",
    "whole_lack",
    *PATH_FLAWS,
)
CLEAR_LEAD = 0.25  # as a log of the length of contour explained


@evidence_in_context
def rival(context: Context) -> Columns:
    return {name: values[context.rows] for name, values in context.page.once(_rivals).items()}


def _rivals(page: Scored) -> Columns:
    conflicts, scores, rows = page.conflicts, page.scores, np.arange(len(page.scores))
    own, other = conflicts.pairs[:, page.symbols[conflicts.pairs[0]] != page.symbols[conflicts.pairs[1]]]
    order, strongest = np.argsort(conflicts.priorities(scores)[other], kind="stable"), rows.copy()
    strongest[own[order]] = other[order]
    log_odds = np.clip(np.log((scores + 1e-6) / (1 - scores + 1e-6)), -SUREST_LOG_ODDS, SUREST_LOG_ODDS)
    lead = np.tanh((conflicts.explained - conflicts.explained[strongest]) / CLEAR_LEAD)
    return {
        "rival": scores[strongest] * (strongest != rows),
        "lead_in_score": log_odds - log_odds[strongest],
        "lead_in_ink": lead,
        "lead_in_ink_believed": lead * scores[strongest],
        **{f"lead_in_{name}": page.close[name][strongest] - page.close[name] for name in FLAWS},
    }
