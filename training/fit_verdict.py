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
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import FIT
from scip_spot.spotting.score.columns import evidence
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.ensemble import Ensemble
from scip_spot.spotting.score.evidence.likeness import NETWORK_FILE
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.model import FILE, ROUNDS, Names, ScoringModel, given_names
from scip_spot.spotting.score.scoring import Rounds, Sifted, table_of
from scip_spot.spotting.verify.candidates import Candidates
from training.cases import (
    HIDDEN_VARIANT,
    RIGHT,
    TWIN,
    UNCLEAR,
    VARIANT,
    WRONG,
    Answers,
    drill_of,
    read_case,
    write_case,
)
from training.digits import fit_digits
from training.forests import averaged
from training.pairs import galleries_of
from training.perceptrons import FITS, fit_perceptrons, pooled
from training.repeats import chosen_repeats, repeated
from training.showing import SHOWING, any_difference, telling
from training.views import PATH_TREES, SIFTING_TREES, TREES, fitted, of_paths
from training.weights import Rows, emphasised, weighed

# The model gets sheets that the network has not seen, or it would trust it too far.
NETWORK_SEEDS = (*range(1000, 5500), *range(9000, 9180))
MODEL_SEEDS = (*range(100, 1000), *range(5500, 9000), *range(9180, 11890))
VARIANTS = VARIANT, HIDDEN_VARIANT
UNLIKE_EXAMPLE = 4  # times as much do copies weigh that all differ from their example, which few sheets show
# The share of targets whose traps recur, and the power of its count by which each repeat's weight falls.
REPEATING, REPEAT_FALL = 0.5, 0.5
ABSENT_SHARE, ABSENT_WEIGHTS = 0.6, (0.3, 0.35)  # of targets with relatives, and of their wrong candidates and variants
PLAINLY_WRONG, SAMPLED = 0.03, 0.2  # a score, and the share of such rows that is kept
LAST_FITS = 2  # times as many fits are averaged in the last round, whose noise alone decides counts near the cut-off
PERFECT_FIT = 0.8


class Fold(NamedTuple):
    """What has been fitted so far, to half of the sheets."""

    names: Names
    sifter: Forest | None = None
    rounds: tuple[Ensemble, ...] = ()


def rows_of(file: Path, fold: Fold) -> Rows | None:
    """For what is to be fitted next."""
    case, names = read_case(file), fold.names
    case = replace(case, answers=list(map(trusted, case.groups, case.answers)))
    weigh = partial(weighed, int(file.stem))
    if not fold.sifter:
        return joined(
            weigh(table_of(evidence, each, names.alone), own)
            for each, own in zip(case.groups, case.answers, strict=True)
        )
    kept = file.with_suffix(".sifted")
    if not fold.rounds:  # Working out the close-ups is slow, so it is kept for the later rounds.
        kept.write_bytes(pickle.dumps([Sifted.of(each, names, fold.sifter) for each in case.groups]))
    sifted: list[Sifted] = pickle.loads(kept.read_bytes())
    shows = SHOWING.get(drill_of(int(file.stem)), any_difference)
    answers = [
        telling(own[each.rows], shows(dict(zip(names.alone + names.close_up, each.table.T, strict=True))))
        for own, each in zip(case.answers, sifted, strict=True)
    ]
    if not fold.rounds:
        return joined(weigh(each.table, own) for each, own in zip(sifted, answers, strict=True))
    # Users ask for all of a sheet's symbols, some, or one, so a variant may or may not be there to compete.
    rng, parts = np.random.default_rng([int(file.stem), len(fold.rounds)]), []
    for asked in np.array_split(rng.permutation(len(sifted)), rng.choice([1, 1, 1, 2, 99, 99])):
        if len(asked):
            own = [np.where((answers[k] == TWIN) & bool(case.twins[k] & {*asked}), WRONG, answers[k]) for k in asked]
            parts += rows_in_context(rng, [case.groups[k] for k in asked], [sifted[k] for k in asked], own, fold, weigh)
    # On many sheets of a set a symbol does not occur, or only as its example, while its relatives do.
    weigh = partial(weigh, lone_shares=ABSENT_WEIGHTS)
    for group, whole, told in zip(case.groups, sifted, answers, strict=True):
        if RIGHT in told and VARIANT in told and group.target.exemplar.to_scale and rng.random() < ABSENT_SHARE:
            left = ~np.isin(told, (RIGHT, UNCLEAR)) | group.is_example[whole.rows]
            rest = whole._replace(rows=whole.rows[left], table=whole.table[left])
            parts += rows_in_context(rng, [group], [rest], [told[left]], fold, weigh)
    return joined(parts)


def rows_in_context(
    rng: np.random.Generator,
    groups: list[Candidates],
    sifted: list[Sifted],
    answers: list[Answers],
    fold: Fold,
    weigh: Callable[[Floats, Answers, Floats], Rows],
) -> list[Rows]:
    """For targets that are searched together."""
    unlike = (fold.names.alone + fold.names.close_up).index("not_same")
    (scored, _), shares = Rounds(groups, sifted, fold.names).run(fold.rounds[:1]), []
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
    rounds = Rounds(groups, sifted, fold.names)
    scored, _ = rounds.run(fold.rounds)
    # Most rows are plainly wrong, and a sample of those stands for all.
    samples = np.where(scored.scores < PLAINLY_WRONG, (rng.random(len(scored.scores)) < SAMPLED) / SAMPLED, 1)
    shares = scored.by_target(np.concatenate(shares) * samples)
    return list(map(weigh, scored.by_target(rounds.table(scored)), answers, shares))


def trusted(candidates: Candidates, answers: Answers) -> Answers:
    """Dirt can move an example's centre so far that all its copies are called wrong, however well they fit."""
    is_perfect = (answers == WRONG) & (candidates.seen.poses[:, FIT] > PERFECT_FIT)
    return np.where(is_perfect & (RIGHT not in answers), UNCLEAR, answers).astype(np.int8)


def joined(parts: Iterable[Rows | None]) -> Rows | None:
    kept = [part for part in parts if part]
    if not kept:
        return None
    table, answers, weights = map(np.concatenate, zip(*kept, strict=True))
    return table, answers, weights


def fit(files: Sequence[Path], workers: ProcessPoolExecutor) -> ScoringModel:
    """A later round must see the earlier ones' mistakes, so each half of the sheets is scored by the other's fold.

    What ships is the mean of the two.
    """
    names = given_names()

    def halves_of(folds: Sequence[Fold], columns: Sequence[str]) -> list[Rows]:
        rows = list(workers.map(rows_of, files, cycle(folds), chunksize=10))
        return [emphasised(half, columns) for k in (0, 1) if (half := joined(rows[k::2]))]

    sifters = fitted(halves_of([Fold(names)], names.alone), names.alone, [RIGHT, *VARIANTS], SIFTING_TREES)
    one, other = folds = [Fold(names, sifter) for sifter in sifters]
    for number in range(ROUNDS):
        columns = names.alone + names.close_up + (names.in_context if number else ())
        halves = halves_of(folds, columns)
        ensembles = zip(
            folds, ensembles_of(halves, columns, workers, LAST_FITS if number == ROUNDS - 1 else 1), strict=True
        )
        one, other = folds = [fold._replace(rounds=(*fold.rounds, own)) for fold, own in ensembles]
        table, answers, _ = halves[0]
        counted, is_true = one.rounds[-1](table, table[:, columns.index("path_known")] > 0) > COUNTED, answers == RIGHT
        f1 = 2 * is_true[counted].sum() / (counted.sum() + is_true.sum())
        print(f"round {number + 1}: F1 {f1:.3f} on {len(counted)} unseen candidates", flush=True)
    variants = reduce(averaged, fitted(halves, columns, VARIANTS, SIFTING_TREES))
    return ScoringModel(names, reduce(averaged, sifters), tuple(map(_mean, one.rounds, other.rounds)), variants)


def ensembles_of(
    halves: Sequence[Rows], columns: Sequence[str], workers: ProcessPoolExecutor, times: int
) -> list[Ensemble]:
    """For each half, the one that has not seen it, of so many `times` the usual number of fits."""
    trees, path_trees = (shape._replace(fits=times * shape.fits) for shape in (TREES, PATH_TREES))
    forests, path_forests = fitted(halves, columns, [RIGHT], trees), of_paths(halves, columns, path_trees)
    return list(map(Ensemble, forests, fit_perceptrons(halves, workers, times * FITS), path_forests))


def _mean(one: Ensemble, other: Ensemble) -> Ensemble:
    return Ensemble(
        averaged(one.forest, other.forest),
        pooled(one.perceptrons, other.perceptrons),
        averaged(one.path_forest, other.path_forest),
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
    parser.add_argument("--keep-network", action="store_true", help="keep the network, and so do without PyTorch")
    asked = parser.parse_args()
    fit_digits()
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=threadpool_limits, initargs=(1,))
    with tempfile.TemporaryDirectory() as scratch, pool:
        folder = asked.cases or Path(scratch)
        if not asked.keep_network:
            refit_network(cases_in(folder, NETWORK_SEEDS, pool), pool)
        fit(cases_in(folder, MODEL_SEEDS, pool), pool).save(FILE)
