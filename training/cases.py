"""Searches of synthetic sheets, with the right answer for each candidate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.registry import build_pipeline
from scip_spot.records import Example
from scip_spot.settings import Settings
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.describe.levels import DescribedPage
from scip_spot.spotting.geometry.fitting import FIT, SCALE
from scip_spot.spotting.prepare.exemplars import Symbol, fingerprint, make_exemplar
from scip_spot.spotting.prepare.targets import targets_on
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.verifier import verify
from training.synthetic.sheets import Sheet, make_sheet

# A RELATIVE is another symbol in plain view; on a HIDDEN_RELATIVE, damage or clutter may mask the difference.
WRONG, RIGHT, UNCLEAR, HIDDEN_RELATIVE, RELATIVE = range(5)
MOST_CANDIDATES = 120  # a target; beyond these only poor fits are left out


@dataclass(frozen=True, eq=False)
class Case:
    """One search: for each target, (n,) answers."""

    groups: list[Candidates]
    answers: list[NDArray[np.int8]]


def make_case(seed: int) -> Case:
    """Four seeds in five give a small sheet: cheap, so that many families of look-alikes are seen."""
    small = seed % 5 > 0
    settings = Settings(sizes=(0.9, 1.1) if small else None)
    rng, sheet, pipeline = np.random.default_rng([seed, 1]), make_sheet(seed, small), build_pipeline(Settings())
    page = Page("sheet", 1, sheet.ink, (1, 1), 300)
    boxed = small or rng.random() < 0.75
    symbols = []
    for number, box in sheet.examples.items():
        source = page if boxed else Page("model", 1, sheet.models[number], (1, 1), None)
        exemplar = make_exemplar(Example("", "", box=box if boxed else None), source, fingerprint(source))
        symbols.append(Symbol(str(number), (exemplar,)))
    targets, described = (
        targets_on(page, symbols, settings),
        DescribedPage(page.ink, pipeline, vocabulary.load(pipeline)),
    )
    poses = Proposer(pipeline, described.model).propose(described, targets)
    groups = verify(described.pyramid, targets, poses, lambda some: np.ones(len(some)))
    groups = [_thinned(rng, candidates, sheet) for candidates in groups]
    return Case(groups, [_answers(candidates, sheet) for candidates in groups])


def _thinned(rng: np.random.Generator, candidates: Candidates, sheet: Sheet) -> Candidates:
    merit = (
        candidates.seen.poses[:, FIT]
        + 0.25 * rng.random(len(candidates.seen))
        + 2 * (_answers(candidates, sheet) != WRONG)
    )
    return candidates.take(np.sort(np.argsort(-merit)[:MOST_CANDIDATES]))


def _answers(candidates: Candidates, sheet: Sheet) -> NDArray[np.int8]:
    """The best fit at each instance is right. Others there, and the example itself, teach nothing."""
    poses = candidates.seen.poses
    answers = np.full(len(poses), WRONG, np.int8)
    own = [instance for instance in sheet.instances if instance.symbol == int(candidates.target.name)]
    size = poses[:, SCALE] * 2 * np.hypot(*candidates.template.half)
    for instance in sheet.instances:
        if instance.symbol != int(candidates.target.name):
            near = np.linalg.norm(poses[:, :2] - instance.centre, axis=1) < 0.2 * size
            answers[near & (np.abs(np.log(size / instance.diagonal_px)) < 0.4)] = (
                RELATIVE if instance.is_clear and own[0].is_clear else HIDDEN_RELATIVE
            )
    for instance in own:
        apart = np.linalg.norm(poses[:, :2] - instance.centre, axis=1) / size
        ratio = np.abs(
            np.log(
                candidates.sizes * own[0].radius_px / instance.radius_px
                if candidates.target.trusted
                else size / instance.diagonal_px
            )
        )
        answers[(apart < 0.2) & (ratio < 0.3) & (answers != RIGHT)] = UNCLEAR
        near = np.flatnonzero((apart < 0.13) & (ratio < 0.2))
        if len(near):
            answers[near[np.argmax(poses[near, FIT] - ratio[near] - apart[near])]] = RIGHT
    answers[candidates.is_example] = UNCLEAR
    return answers
