"""Fit the scoring model to synthetic sheets: python training/fit_verdict.py"""

import re
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, cycle
from multiprocessing import get_context

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.model import FILE, ScoringModel, unfitted_model
from scip_spot.spotting.score.scoring import first_round, table_alone
from training.cases import HIDDEN_RELATIVE, RELATIVE, RIGHT, UNCLEAR, Case, make_case

ROUNDS = 3
SEEDS = range(1000, 2300)
# Whatever else is seen, more of these may only lower a score, and more of those only raise it.
AGAINST = re.compile(
    r"(body_|shared_)?(missed|absent|unhidden|tight_but|inexact|worst)|off_s[iw]|stretch|unc|unlike|overrun(_share)?$|hollow"
)
IN_FAVOUR = re.compile(r"same_|near_size|lead_in")
# The share of each kind of answer that is learnt from. Relatives are far commoner here than on real sheets.
KEPT = {UNCLEAR: 0.0, HIDDEN_RELATIVE: 0.08, RELATIVE: 0.25}
Rows = tuple[Floats, NDArray[np.int8]]


def rows_of(case: Case, model: ScoringModel, seed: int) -> Rows:
    """Columns and answers for the round after the model's last."""
    if not model.rounds:
        return joined([(table_alone(each, model), own) for each, own in zip(case.groups, case.answers, strict=True)])
    # Users ask for all of a sheet's symbols, some, or one, so a look-alike may or may not be there to compete.
    rng = np.random.default_rng([seed, len(model.rounds)])
    order = rng.permutation(len(case.groups))
    parts = []
    for asked in np.array_split(order, min(len(order), rng.choice([1, 1, 2, 99, 99]))):
        scored, next_table = first_round([case.groups[k] for k in asked], model)
        for forest in model.rounds[1:]:
            scored = replace(scored, scores=forest(next_table(scored)))
        answers = np.concatenate([case.answers[k][rows] for k, rows in zip(asked, scored.rows, strict=True)])
        parts.append((next_table(scored), answers))
    return joined(parts)


def joined(parts: Sequence[Rows]) -> Rows:
    measures, answers = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
    return measures, answers


def sampled(rows: Rows) -> Rows:
    measures, answers = rows
    kept = np.random.default_rng(0).random(len(answers)) < [KEPT.get(answer, 1) for answer in answers.tolist()]
    return measures[kept], answers[kept]


def fit_forest(rows: Rows, names: Sequence[str], trees: int) -> Forest:
    model = HistGradientBoostingClassifier(
        learning_rate=18 / trees,
        max_iter=trees,
        min_samples_leaf=60,
        l2_regularization=10,
        max_features=0.15,
        max_bins=63,
        monotonic_cst=[bool(IN_FAVOUR.match(name)) - bool(AGAINST.match(name)) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(rows[0], rows[1] == RIGHT)
    parts = [predictors[0].nodes for predictors in model._predictors]
    roots = np.cumsum([0, *map(len, parts[:-1])])
    nodes = np.concatenate(parts)
    leaf = nodes["is_leaf"] > 0
    return Forest(
        roots.astype(np.int32),
        np.where(leaf, -1, nodes["feature_idx"]).astype(np.int16),
        np.where(leaf, nodes["value"] + model._baseline_prediction.item() / trees, nodes["num_threshold"]).astype("f4"),
        (np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, [*map(len, parts)])[:, None]).astype("i4"),
    )


def fit(cases: Sequence[Case]) -> None:
    # A later round must see the earlier ones' mistakes, so each half of the sheets is scored by the other's forests.
    model = unfitted_model()
    held_out = [model, model]
    for number in range(ROUNDS):
        with ProcessPoolExecutor(
            mp_context=get_context("spawn"), initializer=threadpool_limits, initargs=(1,)
        ) as workers:
            rows = list(workers.map(rows_of, cases, cycle(held_out), count(), chunksize=20))
        names = model.alone + (model.in_context if number else ())
        halves = sampled(joined(rows[::2])), sampled(joined(rows[1::2]))
        for half in (0, 1):
            forest = fit_forest(halves[1 - half], names, 100)
            held_out[half] = model._replace(rounds=(*held_out[half].rounds, forest))
        counted, answers = held_out[0].rounds[-1](halves[0][0]) > 0.5, halves[0][1] == RIGHT
        f1 = 2 * answers[counted].sum() / (counted.sum() + answers.sum())
        print(f"round {number}: F1 {f1:.3f} on {len(answers)} unseen candidates")
        model = model._replace(rounds=(*model.rounds, fit_forest(joined(halves), names, 350)))
    model.save(FILE)


if __name__ == "__main__":
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as workers:
        made = list(workers.map(make_case, SEEDS))
    fit(made)
