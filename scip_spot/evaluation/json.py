"""Figures as JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scip_spot.evaluation.figures import CutOff, Evaluation, RankFigures, SheetFigures, Tally
from scip_spot.reports.json import FORMAT, write_json


def write_evaluations(evaluations: Iterable[Evaluation], truth: Path, out: Path) -> None:
    """Write what `evaluate` measured."""
    write_json({"format": FORMAT, "truth": str(truth), "evaluations": list(map(_evaluation, evaluations))}, out)


def _evaluation(evaluation: Evaluation) -> dict[str, Any]:
    settings = evaluation.settings
    options = {key: str(value) for key, value in settings.options.items()}
    return {
        "name": evaluation.name,
        "settings": vars(settings) | {"options": options, "plugin_files": list(map(str, settings.plugin_files))},
        "seconds": round(evaluation.seconds, 1),
        "failure": evaluation.failure,
        "sheets": evaluation.sheets and _sheets(evaluation.sheets),
        "rankings": {folder: _ranking(figures) for folder, figures in evaluation.rankings.items()},
    }


def _sheets(figures: SheetFigures) -> dict[str, Any]:
    # A false match has no condition, so there only recall means anything.
    recalls = {name: {"wanted": tally.wanted, "recall": tally.recall} for name, tally in figures.by_condition.items()}
    return {
        "overall": _tally(figures.overall),
        "by_symbol": _tallies(figures.by_symbol),
        "by_drawing": _tallies(figures.by_drawing),
        "by_condition": recalls,
        "best": figures.best and _cut_off(figures.best),
        "curve": list(map(_cut_off, figures.curve)),
        "mistakes": [
            asdict(mistake) | {"box": [round(float(side), 2) for side in mistake.box]} for mistake in figures.mistakes
        ],
    }


def _ranking(figures: RankFigures) -> dict[str, Any]:
    return {
        "first_right": figures.first_right,
        "precision_at_70_recall": figures.precision_at(),
        "curve": list(map(_cut_off, figures.curve)),
        "by_symbol": {name: list(map(_cut_off, curve)) for name, curve in figures.by_symbol.items()},
    }


def _tallies(tallies: Mapping[str, Tally]) -> dict[str, Any]:
    return {name: _tally(tally) for name, tally in tallies.items()}


def _tally(tally: Tally) -> dict[str, Any]:
    derived = ("wanted", "precision", "recall", "f1", "recall_with_doubtful")
    return asdict(tally) | {name: getattr(tally, name) for name in derived}


def _cut_off(cut: CutOff) -> dict[str, float]:
    return asdict(cut) | {"f1": cut.f1}
