"""Turn evidence into scores, in rounds: each candidate alone, then close up, then beside its peers and rivals.

A score is the chance that the candidate is the symbol, so one cut-off serves every symbol and sheet.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import Evidence, evidence, evidence_close_up, evidence_in_context
from scip_spot.spotting.score.conflicts import COUNTED, Scores, find_conflicts
from scip_spot.spotting.score.context import chance_of_hit, contexts
from scip_spot.spotting.score.contour_model import contour_scores, designed
from scip_spot.spotting.score.model import ScoringModel, load_model
from scip_spot.spotting.score.scored import DOUBTFUL, Scored
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.verifier import HOPELESS

CONTOUR_SHARE = 0.4  # of the log-odds. More lets relatives in, and less loses hidden symbols.
PATH_SHARE = 0.5  # of the log-odds of all that, where there are paths
DEMOTED = 0.4  # times its score, so that a variant is not counted
CHUNK = 128  # candidates whose evidence one thread works out at a time


def score(verified: Sequence[Candidates], sifted: Sequence["Sifted"] | None = None) -> Scored:
    """Score one page's candidates. `sifted` is what `sift` gave for them, which no rival affects."""
    model = load_model()
    rounds = Rounds(verified, sifted or sift(verified), model)
    scored = rounds.start()
    for number in range(len(model.path_forests)):
        table = rounds.table(scored)
        scored = replace(scored, scores=score_again(model, number, scored, table))
    is_variant = (designed(scored) | _recoloured(scored)) & (scored.scores >= DOUBTFUL)
    scores = np.where(is_variant, DEMOTED, 1) * scored.scores
    return replace(scored, scores=scores, variant_scores=np.maximum(model.forests[-1](table), is_variant))


def score_again(model: ScoringModel, number: int, scored: Scored, table: Floats) -> Scores:
    """Return (n,) for the (n, columns) of that round in context, counted from 0."""
    contour = contour_scores(scored, table, model.alone + model.close_up + model.in_context)
    scores, rows = _mean(model.forests[2 + number](table), contour, CONTOUR_SHARE), scored.close["path_known"] > 0
    scores[rows] = _mean(scores[rows], model.path_forests[number](table[rows]), PATH_SHARE)
    return scores


def sift(verified: Sequence[Candidates]) -> list["Sifted"]:
    model = load_model()
    return list(spread(lambda each: Sifted.of(each, model), verified))


def _mean(first: Scores, second: Scores, share: float) -> Scores:
    """Of two chances, as log-odds, with that share for the second."""
    one, other = (np.log((each + 1e-6) / (1 - each + 1e-6)) for each in (first, second))
    return 1 / (1 + np.exp(-(1 - share) * one - share * other))


def _recoloured(scored: Scored) -> NDArray[np.bool_]:
    """Return (n,): those in another colour than their example's, where that has matches in its own."""
    is_other = scored.close["other_hue"] * scored.close["example_coloured"] > 0
    in_use = scored.symbols[(scored.beliefs >= COUNTED) & ~is_other & ~scored.is_example].tolist()
    in_use += [each.target.symbol for each in scored.candidates if each.references and len(each.references.scores)]
    return is_other & np.isin(scored.symbols, in_use)


def first_scores(candidates: Candidates) -> Floats:
    """Return (n,): the chance that each is the symbol or a variant of it, before any close look."""
    model = load_model()
    return model.forests[0](table_of(evidence, candidates, model.alone))


def table_of(kinds: Evidence[Candidates], candidates: Candidates, names: Sequence[str]) -> Floats:
    """Return (n, names)."""
    parts = (candidates.take(slice(start, start + CHUNK)) for start in range(0, len(candidates), CHUNK))
    return kinds.stacked(parts, names)


class Sifted(NamedTuple):
    """One target's (n,) `first` scores, its hopeful `rows`, and their `table` of columns alone and close up."""

    first: Scores
    rows: NDArray[np.intp]
    table: Floats

    @staticmethod
    def of(candidates: Candidates, model: ScoringModel) -> "Sifted":
        alone = table_of(evidence, candidates, model.alone)
        first, is_seen = model.forests[0](alone), np.array([look is not None for look in candidates.close_ups], bool)
        rows = np.flatnonzero(is_seen & (first > HOPELESS) | candidates.is_example)
        return Sifted(
            first, rows, np.hstack([alone[rows], table_of(evidence_close_up, candidates.take(rows), model.close_up)])
        )


class Rounds:
    """What stays the same from round to round, for the targets that compete on one page."""

    def __init__(self, verified: Sequence[Candidates], sifted: Sequence[Sifted], model: ScoringModel) -> None:
        self._verified, self._sifted, self._model = verified, sifted, model
        self._table = np.concatenate([each.table for each in sifted])
        self._chances = [chance_of_hit(own, each.first) for own, each in zip(verified, sifted, strict=True)]

    def start(self) -> Scored:
        """The hopeful candidates, each scored by itself."""
        first, rows = [each.first for each in self._sifted], [each.rows for each in self._sifted]
        hopeful = list(map(Candidates.take, self._verified, rows))
        close = dict(zip(self._model.close_up, self._table[:, len(self._model.alone) :].T, strict=True))
        scores = self._model.forests[1](self._table)
        return Scored(self._verified, first, rows, hopeful, find_conflicts(hopeful), close, scores)

    def table(self, scored: Scored) -> Floats:
        """Return (n, columns) for the round after those scores."""
        parts = filter(len, contexts(scored, self._chances, CHUNK))
        return np.hstack([self._table, evidence_in_context.stacked(parts, self._model.in_context)])
