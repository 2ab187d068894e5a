"""A score is the chance of being right, on synthetic sheets that the model was not fitted to."""

import numpy as np

from scip_spot.spotting.score.scoring import score
from training.cases import RIGHT, make_case
from training.fit_verdict import MODEL_SEEDS, NETWORK_SEEDS
from training.weights import weights_of

HELD_OUT = range(1, 61)


def test_scores_match_the_share_that_is_right():
    assert not set(HELD_OUT) & {*MODEL_SEEDS, *NETWORK_SEEDS}
    rows = []
    for seed in HELD_OUT:
        if (case := make_case(seed)).groups:
            scored = score(case.groups)
            answers = np.concatenate([own[kept] for own, kept in zip(case.answers, scored.rows, strict=True)])
            rows.append([scored.scores, answers == RIGHT, weights_of(seed)[answers]])
    scores, is_right, weights = np.hstack(rows)
    for least, most, slack in ((0, 0.15, 0.03), (0.15, 0.5, 0.2), (0.5, 0.85, 0.1), (0.85, 1, 0.05)):
        band = (scores > least) & (scores <= most) & (weights > 0)
        assert band.sum() > 20
        assert abs(np.average(is_right[band] - scores[band], weights=weights[band])) < slack
