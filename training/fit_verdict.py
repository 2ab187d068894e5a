"""Fit the verdict's networks to synthetic sheets: python training/fit_verdict.py"""

import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from cases import UNCLEAR, Case, make_case
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from scip_spot.host.protocols import Floats
from scip_spot.spotting import verdict

SEEDS = range(1000, 1300)
NETWORKS = 2
Rows = tuple[Floats, NDArray[np.int8]]


def rows_of(case: Case, rounds: Sequence[Sequence[Floats]], seed: int) -> Rows:
    """Measures and answers for the round after those fitted so far."""
    if not rounds:
        measures = np.concatenate([verdict.first_measures(trial) for trial in case.trials])
        answers = np.concatenate(case.answers)
        return measures[answers != UNCLEAR], answers[answers != UNCLEAR]
    # Users ask for all of a sheet's symbols, some, or one, so a look-alike may or may not be there to compete.
    rng = np.random.default_rng([seed, len(rounds)])
    order = rng.permutation(len(case.trials))
    parts = []
    for group in np.array_split(order, min(len(order), rng.choice([1, 1, 2, 3, 99]))):
        hearing = verdict.judge([case.trials[k] for k in group], [verdict.network(arrays) for arrays in rounds])
        answers = np.concatenate([case.answers[k][rows] for k, rows in zip(group, hearing.rows, strict=True)])
        parts.append((hearing.measures()[answers != UNCLEAR], answers[answers != UNCLEAR]))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def fit_network(rows: Rows, seed: int) -> list[Floats]:
    """Return weights and biases in turn, with the scaling of the measures folded into the first layer."""
    measures, answers = rows
    mean, spread = measures.mean(axis=0, dtype=float).astype(np.float32), measures.std(axis=0) + 1e-3
    scaled = (measures - mean) / spread
    model = MLPClassifier((64, 32), alpha=0.05, batch_size=512, random_state=seed, warm_start=True, tol=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), threadpool_limits(1):
        for rate, steps in ((3e-3, 5000), (4e-4, 2000)):
            model.set_params(learning_rate_init=rate, max_iter=max(2, steps * 512 // len(scaled))).fit(scaled, answers)
    weights, biases = model.coefs_, model.intercepts_
    weights[0], biases[0] = weights[0] / spread[:, None], biases[0] - mean / spread @ weights[0]
    return [array.astype(np.float32) for w, b in zip(weights, biases, strict=True) for array in (w, b[None])]


def fit(cases: Sequence[Case]) -> None:
    rounds: list[list[Floats]] = []
    for _ in range(verdict.ROUNDS):
        parts = [rows_of(case, rounds, seed) for seed, case in enumerate(cases)]
        rows = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        with ProcessPoolExecutor() as pool:
            networks = list(pool.map(partial(fit_network, rows), range(NETWORKS)))
        rounds.append([np.stack(layer) for layer in zip(*networks, strict=True)])
        counted = verdict.network(rounds[-1])(rows[0]) > 0.5
        print(
            f"round {len(rounds)}: {rows[0].shape} measures, F1 {2 * rows[1][counted].sum() / (counted.sum() + rows[1].sum()):.3f}"
        )
    arrays = {f"round{r}_{k}": array for r, layers in enumerate(rounds) for k, array in enumerate(layers)}
    np.savez_compressed(verdict.FILE, allow_pickle=False, **arrays)


if __name__ == "__main__":
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as workers:
        made = list(workers.map(make_case, SEEDS))
    fit(made)
