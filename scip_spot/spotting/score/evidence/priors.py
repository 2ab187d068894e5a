"""What to expect: how telling the example is, and how roughly its matches and the whole sheet are drawn."""

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import ANGLE, STRETCH
from scip_spot.spotting.observations import ABSENT, COVERED, Observations, loose_hits, tight_hits
from scip_spot.spotting.score.columns import Columns, evidence, evidence_in_context, prefixed, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.extras import EXTRA_KINDS
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

USUAL_FLAW = -2.5  # as a `soft_log`, where there is no match to tell
SYMBOL_PRIOR_MASS, SHEET_PRIOR_MASS = 0.2, 0.5  # of made-up matches with that flaw


@evidence
def example(candidates: Candidates) -> Columns:
    return candidates.masks.traits


@evidence_in_context
def usual_flaws(context: Context) -> Columns:
    """Of the symbol's peers."""
    usual = {
        name: context.mean(values[:, None], USUAL_FLAW, SYMBOL_PRIOR_MASS)[:, 0]
        for name, values in flaws(context.candidates, context.peers.seen).items()
    }
    return {"peers": np.log(context.mass[:, 0] + SYMBOL_PRIOR_MASS / 2), **prefixed("usual", usual)}


@evidence_in_context
def sheet_flaws(context: Context) -> Columns:
    """Of the likely matches of every symbol, which show the sheet's drafter and scanner."""
    return context.page.once(_sheet_flaws)


def _sheet_flaws(page: Scored) -> Columns:
    weights, parts = page.beliefs**2 * ~page.is_example, [flaws(each, each.seen) for each in page.candidates]
    sums = {name: np.concatenate([part[name] for part in parts]) @ weights for name in parts[0]}
    mass = weights.sum() + SHEET_PRIOR_MASS
    return {f"sheet_{name}": (total + SHEET_PRIOR_MASS * USUAL_FLAW) / mass for name, total in sums.items()}


def flaws(candidates: Candidates, seen: Observations) -> dict[str, Floats]:
    """(n,) amounts: how roughly each pose of that target is drawn, and how much is hidden or cluttered."""
    weights, inside = candidates.template.weights, candidates.masks.cells[:, 0] / len(candidates.template.contour)
    loose = loose_hits(seen.offsets) @ weights
    return {
        "missed": soft_log(1 - loose),
        "absent": soft_log((seen.offsets == ABSENT) @ weights),
        "covered": soft_log((seen.offsets == COVERED) @ weights),
        "rough": soft_log(loose - tight_hits(seen.offsets) @ weights),
        "stretch": soft_log(np.abs(seen.poses[:, STRETCH])),
        "off_square": soft_log(np.abs(np.sin(2 * seen.poses[:, ANGLE]))),
        "off_size": soft_log(np.abs(candidates.off_sizes(seen))),
        **{name: soft_log(seen.extras[:, kind] @ inside) for kind, name in enumerate(EXTRA_KINDS)},
    }
