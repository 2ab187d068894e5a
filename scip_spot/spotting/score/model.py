"""The fitted model: what sifts, scores each round and tells variants, and the names of the columns that it reads."""

from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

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
from scip_spot.spotting.score.ensemble import Ensemble
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.perceptron import Perceptrons
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import unexamined
from scip_spot.spotting.verify.patches import observe

FILE = Path(__file__).parents[1] / "models" / "verdict.npz"
ROUNDS = 3

Part = TypeVar("Part", Forest, Perceptrons)


class Names(NamedTuple):
    """Of the columns: of a candidate `alone`, of its `close_up`, and of it `in_context`. A table has them in turn."""

    alone: tuple[str, ...]
    close_up: tuple[str, ...]
    in_context: tuple[str, ...]


class ScoringModel(NamedTuple):
    """The `sifter` reads a candidate's columns alone. The first of the `rounds` adds its close-up's, and the rest all.

    `variants` reads what the last round does.
    """

    names: Names
    sifter: Forest
    rounds: tuple[Ensemble, ...]
    variants: Forest

    def save(self, file: Path) -> None:
        parts: dict[str, NamedTuple] = {"names": self.names, "sifter": self.sifter, "variants": self.variants}
        parts |= {f"{name}{k}": part for k, own in enumerate(self.rounds) for name, part in own._asdict().items()}
        arrays = {f"{part}_{name}": array for part, own in parts.items() for name, array in own._asdict().items()}
        np.savez_compressed(file, allow_pickle=False, **arrays)


def given_names() -> Names:
    """Of the columns that the registered evidence gives, as it shows when it is given no candidate."""
    page = Page("", 1, np.pad(np.full((16, 16), 255, np.uint8), 8), (1, 1), None)
    (target,) = targets_on(page, [Symbol("", (make_exemplar(Example("", ""), page, 0),))], Settings())
    none = unexamined(target, observe(Pyramid(page.ink), target.template, np.empty((0, COLUMNS))))
    close = {name: np.empty(0, np.float32) for name in evidence_close_up.columns(none)}
    scored = Scored([none], [np.empty(0)], [np.empty(0, np.intp)], [none], find_conflicts([none]), close, np.empty(0))
    (context,) = contexts(scored, [chance_of_hit(none, scored.scores)], 1)
    return Names(tuple(evidence.columns(none)), tuple(close), tuple(evidence_in_context.columns(context)))


@cache
def load_model(file: Path = FILE) -> ScoringModel:
    with np.load(file) as arrays:

        def part(kind: type[Part], prefix: str) -> Part:
            return kind._make(arrays[f"{prefix}_{name}"] for name in kind._fields)

        names = Names._make(tuple(arrays[f"names_{group}"].tolist()) for group in Names._fields)
        rounds = tuple(
            Ensemble(part(Forest, f"forest{k}"), part(Perceptrons, f"perceptrons{k}"), part(Forest, f"path_forest{k}"))
            for k in range(ROUNDS)
        )
        model = ScoringModel(names, part(Forest, "sifter"), rounds, part(Forest, "variants"))
    if differing := {name for own, given in zip(names, given_names(), strict=True) for name in {*own} ^ {*given}}:
        raise SpotError(
            f"{file} was fitted to other evidence ({', '.join(sorted(differing))}); "
            "fit it again with python training/fit_verdict.py --keep-network"
        )
    return model
