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
from scip_spot.spotting.score.columns import evidence, evidence_close_up, evidence_in_context
from scip_spot.spotting.score.conflicts import find_conflicts
from scip_spot.spotting.score.context import chance_of_hit, contexts
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import unexamined
from scip_spot.spotting.verify.patches import observe

FILE = Path(__file__).parents[1] / "models" / "verdict.npz"


class ScoringModel(NamedTuple):
    """The first of the `forests` sifts by the columns of a candidate `alone`, and the second adds its `close_up`.

    The rest add those `in_context` too: each but the last scores again, and the last tells variants.
    Each that scores again has one of the `path_forests` beside it, which sees no ink.
    """

    alone: tuple[str, ...]
    close_up: tuple[str, ...]
    in_context: tuple[str, ...]
    forests: tuple[Forest, ...] = ()
    path_forests: tuple[Forest, ...] = ()

    def save(self, file: Path) -> None:
        arrays = {
            f"{kind}_{name}{k}": part
            for kind in _KINDS
            for k, forest in enumerate(getattr(self, kind))
            for name, part in forest._asdict().items()
        }
        np.savez_compressed(file, allow_pickle=False, **{name: getattr(self, name) for name in _GROUPS}, **arrays)


_GROUPS, _KINDS = ScoringModel._fields[:3], ScoringModel._fields[3:]


def unfitted_model() -> ScoringModel:
    """With the columns that the registered evidence gives, as it shows when it is given no candidate."""
    page = Page("", 1, np.pad(np.full((16, 16), 255, np.uint8), 8), (1, 1), None)
    (target,) = targets_on(page, [Symbol("", (make_exemplar(Example("", ""), page, 0),))], Settings())
    none = unexamined(target, observe(Pyramid(page.ink), target.template, np.empty((0, COLUMNS))))
    close = {name: np.empty(0, np.float32) for name in evidence_close_up.columns(none)}
    scored = Scored([none], [np.empty(0)], [np.empty(0, np.intp)], [none], find_conflicts([none]), close, np.empty(0))
    (context,) = contexts(scored, [chance_of_hit(none, scored.scores)], 1)
    return ScoringModel(tuple(evidence.columns(none)), tuple(close), tuple(evidence_in_context.columns(context)))


@cache
def load_model(file: Path = FILE) -> ScoringModel:
    with np.load(file) as arrays:
        forests, path_forests = (
            tuple(
                Forest(*(arrays[f"{kind}_{name}{k}"] for name in Forest._fields))
                for k in range(sum(name.startswith(f"{kind}_roots") for name in arrays))
            )
            for kind in _KINDS
        )
        alone, close_up, in_context = (tuple(arrays[name].tolist()) for name in _GROUPS)
    model, given = ScoringModel(alone, close_up, in_context, forests, path_forests), unfitted_model()
    if differing := {name for group in _GROUPS for name in {*getattr(given, group)} ^ {*getattr(model, group)}}:
        raise SpotError(
            f"{file} was fitted to other evidence ({', '.join(sorted(differing))}); "
            "fit it again with python training/fit_verdict.py --keep-network"
        )
    return model
