"""Turn measures into scores, in rounds: first each candidate alone, then beside its peers and rivals.

Each round is a boosted forest fitted to synthetic sheets by training/fit_verdict.py. A score estimates the chance
that the candidate is the symbol, so one cut-off serves every symbol and sheet.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.decision import Scores, make_contest
from scip_spot.spotting.forest import Forest
from scip_spot.spotting.inspection import PASSERS
from scip_spot.spotting.measures import Measures, alone, soft_log, table
from scip_spot.spotting.peers import Peers, chance_of_hit, habits
from scip_spot.spotting.relatives import relatives
from scip_spot.spotting.sizing import odd_sized, with_sizes
from scip_spot.spotting.threads import spread
from scip_spot.spotting.trials import Trial

FILE = Path(__file__).with_name("models") / "verdict.npz"
ROUNDS = 3
HOPELESS = 0.004  # candidates below this after the first round are not heard again
CHUNK = 256
# Synthetic sheets hold more traps than real ones, which makes the forests shy. A flaw on a tidy sheet is mostly another
# symbol, but where lines run over many sure matches it is mostly clutter, so the odds are raised more.
ODDS = (1.7, 3.5)
CROSSED_SHARES = (0.03, 0.2)
CROSSED = 0.02  # of a match's own contour, in lines that pass through it
RELATIVE_SCORE = 0.4  # so a relative is shown as doubtful


@cache
def shipped_rounds() -> tuple[Forest, ...]:
    with np.load(FILE) as arrays:
        return tuple(Forest(*(arrays[f"{name}{k}"] for name in Forest._fields)) for k in range(ROUNDS))


def first_measures(trial: Trial) -> Floats:
    """Return (n, measures) for the first round."""
    starts = range(0, max(1, len(trial.evidence)), CHUNK)
    parts = (trial.take(slice(start, start + CHUNK)) for start in starts)
    return np.concatenate(spread(lambda part: table(alone(part), len(part.evidence)), parts))


def first_scores(trial: Trial) -> Floats:
    """Return (n,): what the first round makes of each candidate."""
    return shipped_rounds()[0](first_measures(trial))


class Hearing:
    """The candidates of one page that the first round left some hope for. `scores` runs over all trials in turn."""

    def __init__(self, trials: Sequence[Trial], first_round: Forest) -> None:
        measures = [first_measures(trial) for trial in trials]
        scores = spread(first_round.__call__, measures)
        self.rows = [np.flatnonzero((s > HOPELESS) | t.is_example) for t, s in zip(trials, scores, strict=True)]
        self.trials = [trial.take(rows) for trial, rows in zip(trials, self.rows, strict=True)]
        self.first_scores = scores
        self.scores = np.concatenate([s[rows] for s, rows in zip(scores, self.rows, strict=True)])
        self._alone = np.concatenate([columns[rows] for columns, rows in zip(measures, self.rows, strict=True)])
        self._chances = [chance_of_hit(trial, s) for trial, s in zip(trials, scores, strict=True)]
        self._examples = np.concatenate([trial.is_example for trial in self.trials])
        self._symbols = np.repeat([trial.symbol for trial in trials], [len(rows) for rows in self.rows])
        self._habits = [habits(trial, trial.evidence) for trial in self.trials]
        self._later_names: list[str] = []
        self.contest = make_contest(self.trials)

    @property
    def names(self) -> list[str]:
        """Those of the columns that `measures` last returned."""
        return [*alone(self.trials[0].take(slice(0))), *self._later_names]

    def by_trial(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(values, np.cumsum([len(rows) for rows in self.rows])[:-1])

    def winners(self) -> NDArray[np.bool_]:
        return self.contest.winners(self.scores, self._examples)

    def measures(self) -> Floats:
        """Return (n, measures) for the next round."""
        beliefs = self.scores * self.winners()
        sheet = self._sheet(beliefs)
        rivals = self._rivals()
        groups = zip(self.trials, self.by_trial(self.scores), self.by_trial(beliefs), self._chances, strict=True)
        tasks = [
            (peers, rows)
            for peers, count in ((Peers(*group), len(group[1])) for group in groups)
            for rows in np.array_split(np.arange(count), count // CHUNK + 1)
        ]
        among = spread(lambda task: {**task[0].measures(task[1]), **sheet}, tasks)
        parts = [table(measures, len(rows)) for measures, (_, rows) in zip(among, tasks, strict=True)]
        self._later_names = [*among[0], *rivals]
        return np.hstack([self._alone, np.concatenate(parts), table(rivals, len(beliefs))])

    def hear(self, next_round: Forest) -> None:
        self.scores = next_round(self.measures())

    def settle(self) -> None:
        """Make the scores final."""
        odds = np.interp(self._crossed_share(), CROSSED_SHARES, ODDS)
        self.scores = odds * self.scores / (1 + (odds - 1) * self.scores)
        believed = self.winners() & (self.scores >= 0.25)
        matches = self.by_trial(believed)
        is_relative = np.concatenate(spread(lambda both: relatives(*both), zip(self.trials, matches, strict=True)))
        # Another pose of the same symbol on the same ink is the same relative.
        own, other = self.contest.pairs
        is_relative[other[(is_relative & believed)[own] & (self._symbols[own] == self._symbols[other])]] = True
        is_odd = np.concatenate(list(map(odd_sized, self.trials, self.by_trial(self.scores))))
        self.scores[is_relative | is_odd] *= RELATIVE_SCORE

    def _crossed_share(self) -> float:
        """The share of the likely matches that other lines run over. A few matches show little."""
        weights = (self.scores * self.winners()) ** 2 * ~self._examples
        crossed = np.concatenate([h[f"extra_{PASSERS}"] for h in self._habits]) > soft_log(CROSSED)
        return float(crossed @ weights / (weights.sum() + 5))

    def _sheet(self, beliefs: Scores) -> Measures:
        """The habits of the sheet's draughtsman and scanner, from the likely matches of every symbol."""
        weights = beliefs**2 * ~self._examples
        return {
            f"sheet_{name}": (np.concatenate([h[name] for h in self._habits]) @ weights - 1.25) / (weights.sum() + 0.5)
            for name in self._habits[0]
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


def hear(trials: Sequence[Trial], rounds: Sequence[Forest]) -> Hearing:
    hearing = Hearing(trials, rounds[0])
    for later in rounds[1:]:
        hearing.hear(later)
    return hearing


def judge(trials: Sequence[Trial]) -> Hearing:
    """Score one page's candidates. A legend's symbols are heard again once their sizes are known."""
    hearing = hear(trials, shipped_rounds())
    if any(trial.in_legend and not trial.trusted for trial in trials):
        beliefs = hearing.by_trial(hearing.scores * hearing.winners())
        sized = list(map(with_sizes, trials, hearing.trials, beliefs))
        if any(after is not before for after, before in zip(sized, trials, strict=True)):
            hearing = hear(sized, shipped_rounds())
    hearing.settle()
    return hearing
