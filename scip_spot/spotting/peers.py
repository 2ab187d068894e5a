"""Numbers that set a candidate beside its symbol's likely matches, which show what varies and what does not.

Each candidate is compared with all the peers but itself, so that it cannot vouch for itself.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.fitting import ANGLE, SCALE, STRETCH, SWELL
from scip_spot.spotting.inspection import ABSENT, COVERED
from scip_spot.spotting.measures import Measures, correlation, coverages, extras, loose_hits, soft_log, tight_hits
from scip_spot.spotting.templates import CELL_PX
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.twins import twins
from scip_spot.spotting.verification import Evidence, grid_shape, join

MOST_PEERS = 96
WITNESSES = 128
Scores = NDArray[np.float64]


class Peers:
    """The likely matches of one trial. `beliefs` is (n,): each candidate's score, or 0 if it lost its place."""

    def __init__(self, trial: Trial, scores: Scores, beliefs: Scores, chance: Floats) -> None:
        self._trial, self._chance = trial, chance
        # The example agrees with itself in all its dirt, so it is no witness.
        beliefs = beliefs * ~trial.is_example
        self._rows = _sample(beliefs)
        self._evidence, self._sizes = trial.evidence.take(self._rows), trial.sizes[self._rows]
        self._beliefs = beliefs[self._rows]
        if precedent := trial.precedent:
            self._evidence = join([self._evidence, precedent.evidence])
            self._sizes = np.concatenate([self._sizes, precedent.sizes])
            self._beliefs = np.concatenate([self._beliefs, precedent.scores])
            self._rows = np.concatenate([self._rows, np.full(len(precedent.scores), -1)])
        others = np.argsort(-scores, kind="stable")[:WITNESSES]
        self._others = trial.evidence.take(others[~trial.is_example[others] & (scores[others] > 0.08)])

    def measures(self, rows: NDArray[np.intp]) -> Measures:
        trial, peers = self._trial.take(rows), self._evidence
        mix = ((rows[:, None] != self._rows) * self._beliefs**2).astype(np.float32)
        mass = mix.sum(axis=1, keepdims=True)
        return {
            "peers": np.log(mass[:, 0] + 0.1),
            **self._strokes(trial, mix, mass),
            **self._surroundings(trial, mix, mass),
            **self._poses(trial, mix, mass),
            **twins(trial, self._others),
            **{
                f"usual_{name}": (mix @ value + 0.2 * -2.5) / (mass[:, 0] + 0.2)
                for name, value in habits(self._trial, peers).items()
            },
        }

    def _strokes(self, trial: Trial, mix: Floats, mass: Floats) -> Measures:
        offsets, base = trial.evidence.offsets, trial.template.weights
        theirs = loose_hits(self._evidence.offsets)
        agreement = (mix @ theirs + 0.4) / (mass + 0.4)
        weights = np.sqrt(base) * (agreement**3 + 0.01)
        weights /= weights.sum(axis=1, keepdims=True)
        # Strokes that near misses seldom have are what tells this symbol from its background.
        telling = weights * (1.02 - self._chance) ** 2
        telling /= telling.sum(axis=1, keepdims=True)
        missed = 1 - loose_hits(offsets)
        return {
            **{f"shared_{name}": value for name, value in coverages(offsets, weights, trial.masks).items()},
            "shared": agreement @ base,
            "missed_telling": soft_log((missed * telling).sum(axis=1)),
            "absent_telling": soft_log((missed * (offsets != COVERED) * telling).sum(axis=1)),
            "chance": weights @ self._chance,
        }

    def _surroundings(self, trial: Trial, mix: Floats, mass: Floats) -> Measures:
        evidence, peers, masks = trial.evidence, self._evidence, trial.masks
        count = len(trial.template.contour)
        shape = grid_shape(trial.template, CELL_PX)
        busy = (peers.extras.sum(axis=1) > 1).astype(np.uint8).reshape(-1, shape[1])
        busy = cv2.dilate(busy, np.ones((3, 3), np.uint8)).reshape(len(peers), -1) if len(peers) else peers.extras[:, 0]
        quiet = (1 - mix @ busy.astype(np.float32) / (mass + 0.5)) ** 2
        ending = 1 - mix @ peers.overruns.astype(np.float32) / (mass + 0.5)
        near = masks.samples[:, 0] > 0
        tones, theirs, own = (
            evidence.tones.compress(near, axis=1).astype(np.float32),
            peers.tones.compress(near, axis=1).astype(np.float32),
            masks.tones[near],
        )
        mean = (mix @ theirs + 0.5 * own) / (mass + 0.5)
        variance = np.maximum((mix @ theirs**2 + 0.5 * own**2) / (mass + 0.5) - mean**2, 0)
        return {
            **extras("new", evidence.extras * (quiet / count)[:, None], masks),
            "new_overrun": (evidence.overruns * ending**2).sum(axis=1) / ((ending**2).sum(axis=1) + 3),
            "unlike_mean": soft_log(1 - correlation(tones, mean, 1 / (variance + 40**2))),
        }

    def _poses(self, trial: Trial, mix: Floats, mass: Floats) -> Measures:
        own, theirs = trial.evidence.poses, self._evidence.poses
        size = np.log(trial.sizes[:, None] / self._sizes)
        turn = np.sin(2 * (own[:, ANGLE, None] - theirs[:, ANGLE])) / 2
        stretch = own[:, STRETCH, None] - theirs[:, STRETCH]
        swell = (own[:, SWELL] / own[:, SCALE])[:, None] - theirs[:, SWELL] / theirs[:, SCALE]
        measures = {}
        for name, apart in {
            "same_size": size / 0.025,
            "near_size": size / 0.12,
            "same_turn": turn / 0.04,
            "same_stretch": stretch / 0.025,
            "same_swell": swell / 0.2,
        }.items():
            measures[name] = ((mix * np.exp(-0.5 * apart**2)).sum(axis=1) + 0.15) / (mass[:, 0] + 0.3)
        return measures


def habits(trial: Trial, evidence: Evidence) -> dict[str, Floats]:
    """(n,) measures of how roughly each match is drawn and how much is hidden or cluttered."""
    weights, inside = trial.template.weights, trial.masks.cells[:, 0] / len(trial.template.contour)
    loose = loose_hits(evidence.offsets) @ weights
    return {
        "missed": soft_log(1 - loose),
        "absent": soft_log((evidence.offsets == ABSENT) @ weights),
        "covered": soft_log((evidence.offsets == COVERED) @ weights),
        "rough": soft_log(loose - tight_hits(evidence.offsets) @ weights),
        "stretch": soft_log(np.abs(evidence.poses[:, STRETCH])),
        "off_square": soft_log(np.abs(np.sin(2 * evidence.poses[:, ANGLE]))),
        "off_size": soft_log(np.abs(trial.off_sizes(evidence)) * trial.trusted),
        **{f"extra_{kind}": soft_log(evidence.extras[:, kind] @ inside) for kind in range(3)},
    }


def chance_of_hit(trial: Trial, scores: Scores) -> Floats:
    """Return (points,): how often each contour point finds a partner where the symbol is not."""
    rows = np.flatnonzero(scores < 0.1)
    rows = rows[:: len(rows) // 500 + 1]
    return (loose_hits(trial.evidence.offsets[rows]).sum(axis=0) + 2) / (len(rows) + 4)


def _sample(beliefs: Scores) -> NDArray[np.intp]:
    """Rows of the believed candidates; of very many, an even sample from best to worst."""
    rows = np.argsort(-beliefs, kind="stable")[: np.count_nonzero(beliefs > 0.15)]
    return rows[:: len(rows) // MOST_PEERS + 1]
