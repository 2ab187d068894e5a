"""Searches of synthetic sheets, with the right answer for each candidate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.registry import build_pipeline
from scip_spot.records import Example
from scip_spot.settings import Settings
from scip_spot.spotting import vocabulary
from scip_spot.spotting.fitting import FIT, SCALE
from scip_spot.spotting.search import PageSearch
from scip_spot.spotting.symbols import make_pattern
from scip_spot.spotting.trials import Trial
from scip_spot.synthetic.sheets import Sheet, make_sheet

# A RELATIVE is another symbol in plain view; on a HIDDEN_RELATIVE, damage or clutter may mask the difference.
WRONG, RIGHT, UNCLEAR, HIDDEN_RELATIVE, RELATIVE = range(5)
MOST_CANDIDATES = 120  # a trial; beyond these only poor fits are left out


@dataclass(frozen=True, eq=False)
class Case:
    """One search: for each trial, (n,) answers."""

    trials: list[Trial]
    answers: list[NDArray[np.int8]]


def make_case(seed: int) -> Case:
    """Four seeds in five give a small sheet: cheap, so that many families of look-alikes are seen."""
    small = seed % 5 > 0
    settings = Settings(sizes=(0.9, 1.1) if small else None)
    rng, sheet, pipeline = np.random.default_rng([seed, 1]), make_sheet(seed, small), build_pipeline(Settings())
    page = Page("sheet", 1, sheet.ink, (1, 1), 300)
    boxed = small or rng.random() < 0.75
    patterns = []
    for number, box in sheet.examples.items():
        if boxed:
            patterns.append((number, make_pattern(Example("", "", box=box), page, 0)))
        else:
            patterns.append(
                (number, make_pattern(Example("", ""), Page("model", 1, sheet.models[number], (1, 1), None), 1))
            )
    trials = PageSearch(pipeline, vocabulary.load(pipeline), settings).trials(page, 0, patterns)
    trials = [_thinned(rng, trial, sheet) for trial in trials]
    return Case(trials, [_answers(trial, sheet) for trial in trials])


def _thinned(rng: np.random.Generator, trial: Trial, sheet: Sheet) -> Trial:
    merit = (
        trial.evidence.poses[:, FIT] + 0.25 * rng.random(len(trial.evidence)) + 2 * (_answers(trial, sheet) != WRONG)
    )
    return trial.take(np.sort(np.argsort(-merit)[:MOST_CANDIDATES]))


def _answers(trial: Trial, sheet: Sheet) -> NDArray[np.int8]:
    """The best fit at each instance is right. Others there, and the example itself, teach nothing."""
    poses = trial.evidence.poses
    answers = np.full(len(poses), WRONG, np.int8)
    own = [instance for instance in sheet.instances if instance.symbol == trial.symbol]
    size = poses[:, SCALE] * 2 * np.hypot(*trial.template.half)
    for instance in sheet.instances:
        if instance.symbol != trial.symbol:
            near = np.linalg.norm(poses[:, :2] - instance.centre, axis=1) < 0.2 * size
            answers[near & (np.abs(np.log(size / instance.diagonal_px)) < 0.4)] = (
                RELATIVE if instance.is_clear and own[0].is_clear else HIDDEN_RELATIVE
            )
    for instance in own:
        apart = np.linalg.norm(poses[:, :2] - instance.centre, axis=1) / size
        ratio = np.abs(
            np.log(
                trial.sizes * own[0].radius_px / instance.radius_px if trial.trusted else size / instance.diagonal_px
            )
        )
        answers[(apart < 0.2) & (ratio < 0.3) & (answers != RIGHT)] = UNCLEAR
        near = np.flatnonzero((apart < 0.13) & (ratio < 0.2))
        if len(near):
            answers[near[np.argmax(poses[near, FIT] - ratio[near] - apart[near])]] = RIGHT
    answers[trial.is_example] = UNCLEAR
    return answers
