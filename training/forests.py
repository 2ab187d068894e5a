"""Fitting boosted trees, and turning them into the product's plain arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.forest import Forest


class ForestShape(NamedTuple):
    """Of a forest. Each split chooses among a `column_share` of the columns, and several `fits` are averaged."""

    trees: int
    leaves: int = 31
    column_share: float = 0.15
    fits: int = 1


def fit_forest(
    table: Floats,
    is_true: NDArray[np.bool_],
    shape: ForestShape,
    weights: Floats | None = None,
    directions: Sequence[int] | None = None,
) -> Forest:
    """`directions` say of each column whether more of it may only raise the chance (1), only lower it (-1), or both."""
    forest, *others = (
        _arrays(_learner(shape, directions, seed).fit(table, is_true, sample_weight=weights))
        for seed in range(shape.fits)
    )
    for count, other in enumerate(others, 2):
        forest = averaged(forest, other, 1 / count)
    return forest


def _learner(shape: ForestShape, directions: Sequence[int] | None, seed: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        learning_rate=min(0.25, 22 / shape.trees * (31 / shape.leaves) ** 0.5),
        max_iter=shape.trees,
        min_samples_leaf=40,
        l2_regularization=5,
        max_leaf_nodes=shape.leaves,
        max_features=shape.column_share,
        max_bins=63,
        monotonic_cst=directions,
        early_stopping=False,
        random_state=seed,
    )


def _arrays(model: HistGradientBoostingClassifier) -> Forest:
    trees = model.n_iter_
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


def averaged(one: Forest, other: Forest, other_share: float = 0.5) -> Forest:
    """The forest whose log-odds are the mean of theirs."""
    columns, values, shift = np.r_[one.columns, other.columns], np.r_[one.values, other.values], len(one.columns)
    shares = np.repeat(np.array([1 - other_share, other_share], np.float32), [shift, len(other.columns)])
    scaled = np.where(columns < 0, values * shares, values)
    return Forest(np.r_[one.roots, other.roots + shift], columns, scaled, np.r_[one.children, other.children + shift])
