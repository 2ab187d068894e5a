"""Turn evidence into scores, in rounds: first each candidate alone, then beside its peers and rivals.

A score estimates the chance that the candidate is the symbol, so one cut-off serves every symbol and sheet.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import getitem

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import evidence, evidence_in_context, soft_log
from scip_spot.spotting.score.conflicts import find_conflicts
from scip_spot.spotting.score.context import chance_of_hit, contexts
from scip_spot.spotting.score.evidence.priors import flaws
from scip_spot.spotting.score.model import ScoringModel, load_model
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.sizing import odd_sized, with_sizes
from scip_spot.spotting.score.variants import variants
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.verifier import HOPELESS

CHUNK = 256  # candidates whose evidence one thread works out at a time
# Synthetic sheets hold more traps than real ones, which makes the forests shy. A flaw on a tidy sheet is mostly another
# symbol, but where lines run over many sure matches it is mostly clutter, so the odds are raised more.
ODDS = (1.7, 3.5)
CROSSED_SHARES = (0.03, 0.2)
CROSSED = 0.02  # of a match's own contour, in lines that pass through it
PRIOR_UNCROSSED = 5  # made-up matches, since a few show little
BELIEVED = 0.25  # the least score of a match that variants are told from
DEMOTED = 0.4  # times its score, so that a variant is shown as doubtful


def score(verified: Sequence[Candidates]) -> Scored:
    """Score one page's candidates. Where the first scores show an example's size, they are scored again with it."""
    scored = run_rounds(verified, load_model())
    sized = list(map(with_sizes, verified, scored.candidates, scored.by_target(scored.beliefs)))
    if any(after is not before for after, before in zip(sized, verified, strict=True)):
        scored = run_rounds(sized, load_model())
    return _demoted(_boosted(scored))


def first_scores(candidates: Candidates) -> Floats:
    """Return (n,): what the first round makes of each candidate."""
    return load_model().rounds[0](table_alone(candidates, load_model()))


def table_alone(candidates: Candidates, model: ScoringModel) -> Floats:
    """Return (n, columns) for the first round."""
    parts = (candidates.take(slice(start, start + CHUNK)) for start in range(0, max(1, len(candidates)), CHUNK))
    return np.concatenate(spread(lambda part: evidence.table(part, model.alone), parts))


def run_rounds(verified: Sequence[Candidates], model: ScoringModel) -> Scored:
    scored, next_table = first_round(verified, model)
    for forest in model.rounds[1:]:
        scored = replace(scored, scores=forest(next_table(scored)))
    return scored


def first_round(verified: Sequence[Candidates], model: ScoringModel) -> tuple[Scored, Callable[[Scored], Floats]]:
    """Return the candidates that have some hope, and what gives a later round's (n, columns) from their last scores."""
    tables = spread(lambda each: table_alone(each, model), verified)
    first = spread(model.rounds[0].__call__, tables)
    rows = [np.flatnonzero((own > HOPELESS) | each.is_example) for each, own in zip(verified, first, strict=True)]
    hopeful = list(map(Candidates.take, verified, rows))
    alone, scores = (np.concatenate(list(map(getitem, each, rows))) for each in (tables, first))
    chances = list(map(chance_of_hit, verified, first))

    def next_table(scored: Scored) -> Floats:
        parts = spread(lambda each: evidence_in_context.table(each, model.in_context), contexts(scored, chances, CHUNK))
        return np.hstack([alone, np.concatenate(parts)])

    return Scored(verified, first, rows, hopeful, find_conflicts(hopeful), scores), next_table


def _boosted(scored: Scored) -> Scored:
    weights = scored.beliefs**2 * ~scored.is_example
    crossed = np.concatenate([flaws(each, each.seen)["passers"] for each in scored.candidates]) > soft_log(CROSSED)
    odds = np.interp(crossed @ weights / (weights.sum() + PRIOR_UNCROSSED), CROSSED_SHARES, ODDS)
    return replace(scored, scores=odds * scored.scores / (1 + (odds - 1) * scored.scores))


def _demoted(scored: Scored) -> Scored:
    believed = scored.beliefs >= BELIEVED
    is_variant = np.concatenate(
        spread(lambda both: variants(*both), zip(scored.candidates, scored.by_target(believed), strict=True))
    )
    # Another pose of the same symbol on the same ink is the same variant.
    own, other = scored.conflicts.pairs
    is_variant[other[(is_variant & believed)[own] & (scored.symbols[own] == scored.symbols[other])]] = True
    is_odd = np.concatenate(list(map(odd_sized, scored.candidates, scored.by_target(scored.scores))))
    return replace(scored, scores=np.where(is_variant | is_odd, DEMOTED, 1) * scored.scores)
