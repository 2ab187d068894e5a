"""Turn evidence into scores, in rounds: each candidate alone, then close up, then beside its peers and rivals.

A score is the chance that the candidate is the symbol, so one cut-off serves every symbol and sheet.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.separations import GREY
from scip_spot.spotting.score.columns import Evidence, evidence, evidence_close_up, evidence_in_context
from scip_spot.spotting.score.conflicts import COUNTED, Scores, find_conflicts
from scip_spot.spotting.score.context import chance_of_hit, contexts
from scip_spot.spotting.score.ensemble import Ensemble
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.model import Names, load_model
from scip_spot.spotting.score.scored import DOUBTFUL, Scored
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.verifier import HOPELESS

DEMOTED = 0.4  # times its score, so that a copy in another colour is not counted
BLACKER = 2.3  # times the tone of a grey example: more than a heavier pen gives
CHUNK = 128  # candidates whose evidence one thread works out at a time


def score(verified: Sequence[Candidates], sifted: Sequence["Sifted"] | None = None) -> Scored:
    """Score one page's candidates. `sifted` is what `sift` gave for them, which no rival affects."""
    model = load_model()
    rounds = Rounds(verified, sifted or sift(verified), model.names)
    scored, table = rounds.run(model.rounds)
    is_recoloured = _recoloured(scored) & (scored.scores >= DOUBTFUL)
    scores = np.where(is_recoloured, DEMOTED, 1) * scored.scores
    return replace(scored, scores=scores, variant_scores=np.maximum(model.variants(table), is_recoloured))


def sift(verified: Sequence[Candidates]) -> list["Sifted"]:
    model = load_model()
    return list(spread(lambda each: Sifted.of(each, model.names, model.sifter), verified))


def _recoloured(scored: Scored) -> NDArray[np.bool_]:
    """Return (n,): those in another colour than their example's, where that has matches in its own.

    Black is another colour than a boxed grey. On a scan, fine grey lines get no separation of their own to see to that.
    """
    close = scored.close
    is_boxed = scored.for_each([each.target.exemplar.is_occurrence for each in scored.candidates])
    is_grey = is_boxed & (close["example_tone"] < GREY / 255) & (close["path_known"] == 0)
    is_other = (close["other_hue"] * close["example_coloured"] > 0) | is_grey & (close["tone"] > np.log(BLACKER))
    in_use = scored.symbols[(scored.beliefs >= COUNTED) & ~is_other & ~scored.is_example].tolist()
    in_use += [each.target.symbol for each in scored.candidates if each.references and len(each.references.scores)]
    return is_other & np.isin(scored.symbols, in_use)


def first_scores(candidates: Candidates) -> Floats:
    """Return (n,): the chance that each is the symbol or a variant of it, before any close look."""
    model = load_model()
    return model.sifter(table_of(evidence, candidates, model.names.alone))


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
    def of(candidates: Candidates, names: Names, sifter: Forest) -> "Sifted":
        alone = table_of(evidence, candidates, names.alone)
        first, is_seen = sifter(alone), np.array([look is not None for look in candidates.close_ups], bool)
        rows = np.flatnonzero(is_seen & (first > HOPELESS) | candidates.is_example)
        return Sifted(
            first, rows, np.hstack([alone[rows], table_of(evidence_close_up, candidates.take(rows), names.close_up)])
        )


class Rounds:
    """What stays the same from round to round, for the targets that compete on one page."""

    def __init__(self, verified: Sequence[Candidates], sifted: Sequence[Sifted], names: Names) -> None:
        self._verified, self._sifted, self._names = verified, sifted, names
        self._table = np.concatenate([each.table for each in sifted])
        self._chances = [chance_of_hit(own, each.first) for own, each in zip(verified, sifted, strict=True)]

    def run(self, ensembles: Sequence[Ensemble]) -> tuple[Scored, Floats]:
        """The hopeful candidates after a round for each ensemble, and the (n, columns) that the last one read."""
        first, rows, table = [each.first for each in self._sifted], [each.rows for each in self._sifted], self._table
        hopeful = list(map(Candidates.take, self._verified, rows))
        close = dict(zip(self._names.close_up, table[:, len(self._names.alone) :].T, strict=True))
        chunks = np.array_split(np.arange(len(table)), len(table) // CHUNK + 1)

        def scores_by(ensemble: Ensemble, table: Floats) -> Scores:
            return np.concatenate(spread(lambda own: ensemble(table[own], close["path_known"][own] > 0), chunks))

        scores = scores_by(ensembles[0], table)
        scored = Scored(self._verified, first, rows, hopeful, find_conflicts(hopeful), close, scores)
        for ensemble in ensembles[1:]:
            table = self.table(scored)
            scored = replace(scored, scores=scores_by(ensemble, table))
        return scored, table

    def table(self, scored: Scored) -> Floats:
        """Return (n, columns) for the round after those scores."""
        parts = filter(len, contexts(scored, self._chances, CHUNK))
        return np.hstack([self._table, evidence_in_context.stacked(parts, self._names.in_context)])
