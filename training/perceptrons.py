"""Fitting the perceptrons, and turning them into the product's plain arrays."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.perceptron import Perceptrons, standardised
from training.cases import RIGHT
from training.weights import Rows

HIDDEN = (48, 24)
FITS = 2  # to each half
PASSES, AVERAGED_PASSES = 36, 12  # The weights after the last few are averaged, which calms them.
# A column that is telling on synthetic sheets may mislead on real ones, so none may be relied on alone.
DROPPED = 0.55  # of a row's columns, at random
DECAY = 0.6  # of the weights


def fit_perceptrons(halves: Sequence[Rows], workers: Executor, count: int) -> list[Perceptrons]:
    """For each half, `count` that have not seen it."""
    table, _, weights = map(np.concatenate, zip(*halves, strict=True))
    means = np.average(table, 0, weights).astype(np.float32)
    spreads = np.sqrt(np.average((table - means) ** 2, 0, weights)).astype(np.float32) + 1e-3
    fits = (
        partial(_layers, standardised(table, means, spreads), answers == RIGHT, weights)
        for table, answers, weights in halves[::-1]
    )
    layers = (zip(*workers.map(fit, range(count)), strict=True) for fit in fits)
    return [Perceptrons(means, spreads, *map(np.stack, own)) for own in layers]


def _layers(table: Floats, is_true: NDArray[np.bool_], weights: Floats, seed: int) -> list[Floats]:
    rng, history = np.random.default_rng(seed), []
    learner = MLPClassifier(HIDDEN, alpha=DECAY, batch_size=512, learning_rate_init=2e-3, shuffle=False)
    learner.set_params(random_state=seed)
    for _ in range(PASSES):
        rows = rng.choice(len(table), len(table), p=weights / weights.sum())
        kept = rng.random(table.shape, np.float32) > DROPPED
        learner.partial_fit(table[rows] * kept / (1 - DROPPED), is_true[rows], classes=[False, True])
        history.append(list(map(np.vstack, zip(learner.coefs_, learner.intercepts_, strict=True))))
    return [np.mean(layer, axis=0) for layer in zip(*history[-AVERAGED_PASSES:], strict=True)]


def pooled(one: Perceptrons, other: Perceptrons) -> Perceptrons:
    """All the networks of both, which must standardise alike."""
    return Perceptrons(one.means, one.spreads, *map(np.concatenate, zip(one[2:], other[2:], strict=True)))
