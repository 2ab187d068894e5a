"""Fit the scoring model to synthetic sheets: python training/fit_verdict.py [--cases DIR] [--keep-network]"""

import argparse
import pickle
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import FIT
from scip_spot.spotting.score.columns import evidence, soft_log
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.evidence.likeness import NETWORK_FILE
from scip_spot.spotting.score.model import FILE, ScoringModel, unfitted_model
from scip_spot.spotting.score.scoring import Rounds, Sifted, score_again, table_of
from scip_spot.spotting.verify.candidates import Candidates
from training.cases import (
    HIDDEN_VARIANT,
    RIGHT,
    TWIN,
    UNCLEAR,
    VARIANT,
    WRONG,
    Answers,
    read_case,
    write_case,
)
from training.digits import fit_digits
from training.forests import averaged
from training.pairs import galleries_of
from training.repeats import chosen_repeats, repeated
from training.views import SIFTING_TREES, TREES, fitted, of_paths
from training.weights import Rows, weighed, weights_of

# The forests get sheets that the network has not seen, or they would trust it too far.
NETWORK_SEEDS, FOREST_SEEDS = (*range(1000, 5500), *range(9000, 9180)), (*range(5500, 9000), *range(9180, 9570))
CONTEXT_ROUNDS = 2
UNLIKE_EXAMPLE = 4  # times as much do copies weigh that all differ from their example, which few sheets show
# The share of targets whose traps recur, and the power of its count by which each repeat's weight falls.
REPEATING, REPEAT_FALL = 0.5, 0.5
PLAINLY_WRONG, SAMPLED = 0.03, 0.2  # a score, and the share of such rows that is kept
PERFECT_FIT = 0.8
SHOWN = 0.012  # of the example's ink


def rows_of(file: Path, model: ScoringModel) -> Rows | None:
    """For the forest after the model's last."""
    case = read_case(file)
    case = replace(case, answers=list(map(trusted, case.groups, case.answers)))
    weigh = partial(weighed, weights_of(int(file.stem)))
    if not model.forests:
        return joined(
            weigh(table_of(evidence, each, model.alone), own)
            for each, own in zip(case.groups, case.answers, strict=True)
        )
    later = model.forests[1:]
    if not later:  # Working out the close-ups is slow, so it is kept for the later rounds.
        file.with_suffix(".sifted").write_bytes(pickle.dumps([Sifted.of(each, model) for each in case.groups]))
    sifted: list[Sifted] = pickle.loads(file.with_suffix(".sifted").read_bytes())
    answers = [telling(own[each.rows], each.table, model) for own, each in zip(case.answers, sifted, strict=True)]
    if not later:
        return joined(weigh(each.table, own) for each, own in zip(sifted, answers, strict=True))
    # Users ask for all of a sheet's symbols, some, or one, so a variant may or may not be there to compete.
    rng, parts = np.random.default_rng([int(file.stem), len(later)]), []
    for asked in np.array_split(rng.permutation(len(sifted)), rng.choice([1, 1, 1, 2, 99, 99])):
        if len(asked):
            own = [np.where((answers[k] == TWIN) & bool(case.twins[k] & {*asked}), WRONG, answers[k]) for k in asked]
            parts += rows_in_context(
                rng, [case.groups[k] for k in asked], [sifted[k] for k in asked], own, model, weigh
            )
    return joined(parts)


def rows_in_context(
    rng: np.random.Generator,
    groups: list[Candidates],
    sifted: list[Sifted],
    answers: list[Answers],
    model: ScoringModel,
    weigh: Callable[[Floats, Answers, Floats], Rows],
) -> list[Rows]:
    """For targets that are searched together."""
    unlike = (model.alone + model.close_up).index("not_same")
    scored, shares = Rounds(groups, sifted, model).start(), []
    for k, beliefs in enumerate(scored.by_target(scored.beliefs)):
        # Without paths, a crowd that differs from the example alike cannot be told from dirt on the example.
        is_trap = (answers[k] == WRONG) | (answers[k] == VARIANT) & (groups[k].target.exemplar.paths is not None)
        added = chosen_repeats(rng, beliefs * is_trap * (rng.random() < REPEATING))
        groups[k], sifted[k] = repeated(groups[k], sifted[k], added)
        rows = np.r_[np.arange(len(beliefs)), added]
        answers[k] = answers[k][rows]
        is_right = answers[k] == RIGHT
        is_unlike = is_right.sum() > 2 and np.quantile(sifted[k].table[is_right, unlike], 0.25) > 0
        shares.append(np.bincount(rows)[rows] ** -REPEAT_FALL * np.where(is_right & is_unlike, UNLIKE_EXAMPLE, 1))
    rounds = Rounds(groups, sifted, model)
    scored = rounds.start()
    for number in range(len(model.path_forests)):
        scored = replace(scored, scores=score_again(model, number, scored, rounds.table(scored)))
    # Most rows are plainly wrong, and a sample of those stands for all.
    samples = np.where(scored.scores < PLAINLY_WRONG, (rng.random(len(scored.scores)) < SAMPLED) / SAMPLED, 1)
    shares = scored.by_target(np.concatenate(shares) * samples)
    return list(map(weigh, scored.by_target(rounds.table(scored)), answers, shares))


def trusted(candidates: Candidates, answers: Answers) -> Answers:
    """Dirt can move an example's centre so far that all its copies are called wrong, however well they fit."""
    is_perfect = (answers == WRONG) & (candidates.seen.poses[:, FIT] > PERFECT_FIT)
    return np.where(is_perfect & (RIGHT not in answers), UNCLEAR, answers).astype(np.int8)


def telling(answers: Answers, table: Floats, model: ScoringModel) -> Answers:
    """A variant that shows no difference within its outline is as good as hidden: neighbours and tags look the same."""
    columns = dict(zip(model.alone + model.close_up, table.T, strict=True))
    shown = np.max([columns[f"whole_{name}"] for name in ("added", "added_rim", "through", "lack")], axis=0) > soft_log(
        2 * SHOWN
    )
    return np.where((answers == VARIANT) & ~shown, HIDDEN_VARIANT, answers).astype(np.int8)


def joined(parts: Iterable[Rows | None]) -> Rows | None:
    kept = [part for part in parts if part]
    if not kept:
        return None
    table, answers, weights = map(np.concatenate, zip(*kept, strict=True))
    return table, answers, weights


def fit(files: Sequence[Path], workers: ProcessPoolExecutor) -> ScoringModel:
    """A later round must see the earlier ones' mistakes, so each half of the sheets is scored by the other's forests.

    What ships is the mean of the two.
    """
    model = unfitted_model()
    folds = [model, model]
    for number, shape in enumerate([SIFTING_TREES, *[TREES] * (1 + CONTEXT_ROUNDS)]):
        rows = list(workers.map(rows_of, files, cycle(folds), chunksize=10))
        names = sum((model.alone, model.close_up, model.in_context)[: number + 1], ())
        wanted = [RIGHT] if number else [RIGHT, VARIANT, HIDDEN_VARIANT]
        halves = [half for k in (0, 1) if (half := joined(rows[k::2]))]
        forests = fitted(halves, names, wanted, shape)
        if number > 1:
            paths = zip(folds, of_paths(halves, names), strict=True)
            folds = [each._replace(path_forests=(*each.path_forests, forest)) for each, forest in paths]
        folds = [each._replace(forests=(*each.forests, forest)) for each, forest in zip(folds, forests, strict=True)]
        counted, is_true = forests[0](halves[0][0]) > COUNTED, np.isin(halves[0][1], wanted)
        f1 = 2 * is_true[counted].sum() / (counted.sum() + is_true.sum())
        print(f"round {number}: F1 {f1:.3f} on {len(counted)} unseen candidates", flush=True)
    variants = reduce(averaged, fitted(halves, names, [VARIANT, HIDDEN_VARIANT], SIFTING_TREES))
    one, other = folds
    return model._replace(
        forests=(*map(averaged, one.forests, other.forests), variants),
        path_forests=tuple(map(averaged, one.path_forests, other.path_forests)),
    )


def refit_network(files: Sequence[Path], workers: ProcessPoolExecutor) -> None:
    from training.networks import fit_network  # PyTorch is large, and nothing else needs it.

    fit_network(list(chain.from_iterable(workers.map(galleries_of, files, chunksize=10)))).save(NETWORK_FILE)


def cases_in(folder: Path, seeds: Sequence[int], workers: ProcessPoolExecutor) -> list[Path]:
    folder.mkdir(exist_ok=True)
    files = [folder / f"{seed}.case" for seed in seeds]
    list(workers.map(write_case, files, chunksize=10))
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cases", type=Path, help="keep the searched sheets here, and reuse them while only evidence changes"
    )
    parser.add_argument("--keep-network", action="store_true", help="fit only the forests, which needs no PyTorch")
    asked = parser.parse_args()
    fit_digits()
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=threadpool_limits, initargs=(1,))
    with tempfile.TemporaryDirectory() as scratch, pool:
        folder = asked.cases or Path(scratch)
        if not asked.keep_network:
            refit_network(cases_in(folder, NETWORK_SEEDS, pool), pool)
        fit(cases_in(folder, FOREST_SEEDS, pool), pool).save(FILE)
