"""The fitted model: a forest for each round, and the names of the columns that they were fitted to."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import scip_spot.spotting.score.evidence  # noqa: F401
from scip_spot.drawings.page import Page
from scip_spot.errors import SpotError
from scip_spot.records import Example
from scip_spot.settings import Settings
from scip_spot.spotting.geometry.fitting import COLUMNS
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.prepare.exemplars import Symbol, make_exemplar
from scip_spot.spotting.prepare.targets import targets_on
from scip_spot.spotting.score.columns import evidence, evidence_in_context
from scip_spot.spotting.score.conflicts import find_conflicts
from scip_spot.spotting.score.context import chance_of_hit, contexts
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.patches import observe

FILE = Path(__file__).parents[1] / "models" / "verdict.npz"


class ScoringModel(NamedTuple):
    """The first round reads the columns of a candidate `alone`; the others read those and then those `in_context`."""

    alone: tuple[str, ...]
    in_context: tuple[str, ...]
    rounds: tuple[Forest, ...] = ()

    def save(self, file: Path) -> None:
        arrays = {f"{name}{k}": part for k, forest in enumerate(self.rounds) for name, part in forest._asdict().items()}
        np.savez_compressed(file, allow_pickle=False, alone=self.alone, in_context=self.in_context, **arrays)


def unfitted_model() -> ScoringModel:
    """With the columns that the registered evidence gives, as it shows when it is given no candidate."""
    page = Page("", 1, np.pad(np.full((16, 16), 255, np.uint8), 8), (1, 1), None)
    (target,) = targets_on(page, [Symbol("", (make_exemplar(Example("", ""), page, 0),))], Settings())
    none = Candidates(target, observe(Pyramid(page.ink), target.template, np.empty((0, COLUMNS))), np.empty(0, bool))
    scored = Scored([none], [np.empty(0)], [np.empty(0, np.intp)], [none], find_conflicts([none]), np.empty(0))
    (context,) = contexts(scored, [chance_of_hit(none, scored.scores)], 1)
    return ScoringModel(tuple(evidence.columns(none)), tuple(evidence_in_context.columns(context)))


@cache
def load_model(file: Path = FILE) -> ScoringModel:
    with np.load(file) as arrays:
        count = sum(name.startswith("roots") for name in arrays)
        rounds = tuple(Forest(*(arrays[f"{name}{k}"] for name in Forest._fields)) for k in range(count))
        model = ScoringModel(tuple(arrays["alone"].tolist()), tuple(arrays["in_context"].tolist()), rounds)
    given = unfitted_model()
    if differing := {*given.alone} ^ {*model.alone} | {*given.in_context} ^ {*model.in_context}:
        raise SpotError(
            f"{file} was fitted to other evidence ({', '.join(sorted(differing))}); "
            "fit it again with python training/fit_verdict.py"
        )
    return model
