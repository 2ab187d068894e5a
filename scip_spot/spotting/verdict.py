"""Turn measures into scores, in rounds: first each candidate alone, then beside its peers and rivals.

Each round is a small network fitted to synthetic sheets by training/fit_verdict.py. A score estimates the chance
that the candidate is the symbol, so one cut-off serves every symbol and sheet.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.decision import Scores, make_contest
from scip_spot.spotting.measures import Measures, alone, table
from scip_spot.spotting.peers import Peers, chance_of_hit, habits
from scip_spot.spotting.trials import Trial

Round = Callable[[Floats], Scores]
FILE = Path(__file__).with_name("models") / "verdict.npz"
ROUNDS = 3
HOPELESS = 0.01  # candidates below this after the first round are not heard again
CHUNK = 1024


@cache
def shipped_rounds() -> tuple[Round, ...]:
    with np.load(FILE) as arrays:
        return tuple(network([arrays[f"round{r}_{k}"] for k in range(6)]) for r in range(ROUNDS))


def network(arrays: Sequence[Floats]) -> Round:
    """Average networks of three layers, given as (networks, inputs, outputs) weights and their biases in turn."""

    def score(measures: Floats) -> Scores:
        hidden = np.maximum(measures @ arrays[0] + arrays[1], 0)
        hidden = np.maximum(hidden @ arrays[2] + arrays[3], 0)
        logits = (hidden @ arrays[4] + arrays[5]).mean(axis=0)[:, 0].astype(float)
        return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))

    return score


def first_measures(trial: Trial) -> Floats:
    """Return (n, measures) for the first round."""
    parts = [trial.take(slice(start, start + CHUNK)) for start in range(0, max(1, len(trial.evidence)), CHUNK)]
    return np.concatenate([table(alone(part), len(part.evidence)) for part in parts])


class Hearing:
    """The candidates of one page that the first round left some hope for. `scores` runs over all trials in turn."""

    def __init__(self, trials: Sequence[Trial], first_round: Round) -> None:
        measures = [first_measures(trial) for trial in trials]
        scores = [first_round(columns) for columns in measures]
        self.rows = [np.flatnonzero((s > HOPELESS) | t.is_example) for t, s in zip(trials, scores, strict=True)]
        self.trials = [trial.take(rows) for trial, rows in zip(trials, self.rows, strict=True)]
        self.first_scores = scores
        self.scores = np.concatenate([s[rows] for s, rows in zip(scores, self.rows, strict=True)])
        self._alone = np.concatenate([columns[rows] for columns, rows in zip(measures, self.rows, strict=True)])
        self._chances = [chance_of_hit(trial, s) for trial, s in zip(trials, scores, strict=True)]
        self._crowds = [np.log1p(len(trial.evidence) / (1 + s.sum())) for trial, s in zip(trials, scores, strict=True)]
        self._examples = np.concatenate([trial.is_example for trial in self.trials])
        self._symbols = np.repeat([trial.symbol for trial in trials], [len(rows) for rows in self.rows])
        self.contest = make_contest(self.trials)

    def by_trial(self, values: NDArray[np.generic]) -> list[NDArray[np.generic]]:
        return np.split(values, np.cumsum([len(rows) for rows in self.rows])[:-1])

    def winners(self) -> NDArray[np.bool_]:
        return self.contest.winners(self.scores, self._examples)

    def measures(self) -> Floats:
        """Return (n, measures) for the next round."""
        beliefs = self.scores * self.winners()
        sheet = self._sheet(beliefs)
        parts = []
        for k, (scores, believed) in enumerate(zip(self.by_trial(self.scores), self.by_trial(beliefs), strict=True)):
            peers = Peers(self.trials[k], scores, believed, self._chances[k])
            for rows in np.array_split(np.arange(len(scores)), len(scores) // CHUNK + 1):
                parts.append(table({**peers.measures(rows), **sheet, "crowd": self._crowds[k]}, len(rows)))
        return np.hstack([self._alone, np.concatenate(parts), table(self._rivals(), len(beliefs))])

    def hear(self, next_round: Round) -> None:
        self.scores = next_round(self.measures())

    def _sheet(self, beliefs: Scores) -> Measures:
        """The habits of the sheet's draughtsman and scanner, from the likely matches of every symbol."""
        each = [habits(trial, trial.evidence) for trial in self.trials]
        weights = beliefs**2 * ~self._examples
        return {
            "sheet_matches": np.log1p(min(weights.sum(), 60)),
            **{
                f"sheet_{name}": (np.concatenate([h[name] for h in each]) @ weights - 1.25) / (weights.sum() + 0.5)
                for name in each[0]
            },
        }

    def _rivals(self) -> Measures:
        """How the strongest other symbol that claims the same ink compares."""
        own, other = self.contest.pairs[:, self._symbols[self.contest.pairs[0]] != self._symbols[self.contest.pairs[1]]]
        order = np.argsort(self.contest.priorities(self.scores)[other], kind="stable")
        rival = np.arange(len(self.scores))
        rival[own[order]] = other[order]
        contested = rival != np.arange(len(self.scores))
        logits = np.clip(np.log((self.scores + 1e-6) / (1 - self.scores + 1e-6)), -6, 6)
        lead = self.contest.explained - self.contest.explained[rival]
        return {
            "rival": self.scores[rival] * contested,
            "lead_in_score": logits - logits[rival],
            "lead_in_ink": np.tanh(4 * lead),
            "lead_in_ink_believed": np.tanh(4 * lead) * self.scores[rival],
        }


def judge(trials: Sequence[Trial], rounds: Sequence[Round]) -> Hearing:
    hearing = Hearing(trials, rounds[0])
    for later in rounds[1:]:
        hearing.hear(later)
    return hearing
