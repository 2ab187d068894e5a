"""From a page's hearing to the matches that are reported."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats
from scip_spot.records import NAMELESS, Match
from scip_spot.spotting.decision import Scores, outlines
from scip_spot.spotting.fitting import ANGLE, MIRRORED, X, Y
from scip_spot.spotting.measures import loose_hits
from scip_spot.spotting.symbols import Symbol
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.verdict import Hearing

COUNTED = 0.5
DOUBTFUL = 0.15
# A point that fewer of the counted matches share is dirt on the example; one that more share is the symbol's.
SHARED = (0.35, 0.6)


def final_scores(hearing: Hearing) -> list[Scores]:
    """For each trial, (n,) scores: 1 for the boxed example, and 0 for a candidate that lost its place."""
    examples = np.concatenate([trial.is_example for trial in hearing.trials])
    scores = np.where(examples, 1, hearing.scores) * hearing.winners()
    return [part.astype(np.float64) for part in hearing.by_trial(scores)]


def list_matches(page: Page, symbols: Sequence[Symbol], hearing: Hearing) -> tuple[Match, ...]:
    """The counted and doubtful matches of the named symbols. The hearing has a trial for each example, in order."""
    examples = [(symbol.name, *each) for symbol in symbols for each in enumerate(symbol.example_sizes(page), 1)]
    return tuple(
        match
        for (name, number, size), trial, scores in zip(examples, hearing.trials, final_scores(hearing), strict=True)
        if name != NAMELESS
        for match in _matches(page, name, number, size, trial.take(scores >= DOUBTFUL), scores[scores >= DOUBTFUL])
    )


def witnesses(trial: Trial, scores: Scores) -> Floats:
    """Return (witnesses, points): what the counted matches, here and on the example's page, have of its contour."""
    offsets = [trial.evidence.offsets[(scores >= COUNTED) & ~trial.is_example]]
    return loose_hits(np.concatenate(offsets + ([trial.precedent.evidence.offsets] if trial.precedent else [])))


def symbol_weights(trial: Trial, seen: Floats, own: Floats | None = None) -> Floats:
    """Return (points,) weights that sum to 1 and leave out what the (witnesses, points) `seen` show to be dirt.

    `own` is (n, points), for n candidates that are themselves witnesses, and makes the result (n, points). What a
    match lacks must not excuse the lack, so its own misses are not heard.
    """
    # Half a vote goes to the example, so that with no witness all of it counts.
    shared = (seen.sum(axis=0) + 0.5) / (len(seen) + 0.5 - (0 if own is None else 1 - own))
    weights = trial.template.weights * np.interp(shared, SHARED, (0.001, 1))
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)


def _visible(trial: Trial, scores: Scores) -> NDArray[np.float32]:
    found, seen = loose_hits(trial.evidence.offsets), witnesses(trial, scores)
    is_witness = (scores >= COUNTED) & ~trial.is_example
    return (found * symbol_weights(trial, seen, np.where(is_witness[:, None], found, 1))).sum(axis=1)


def _matches(page: Page, name: str, example: int, example_size: float, trial: Trial, scores: Scores) -> list[Match]:
    poses, sizes, visible = trial.evidence.poses, trial.sizes * example_size, _visible(trial, scores)
    polygons = (outlines(trial.template, poses) / page.px_per_unit).round(2)
    return [
        Match(
            file=page.file,
            page=page.number,
            symbol=name,
            status="match" if scores[k] >= COUNTED else "doubtful",
            score=math.floor(scores[k] * 1000) / 1000,
            box=(*polygons[k].min(axis=0).tolist(), *polygons[k].max(axis=0).tolist()),
            polygon=tuple((x, y) for x, y in polygons[k].tolist()),
            rotation=round(math.degrees(poses[k, ANGLE]), 1) % 360,
            scale=round(float(sizes[k]), 3),
            mirrored=bool(poses[k, MIRRORED]),
            visible=round(float(visible[k]), 2),
            example=example,
        )
        for k in np.lexsort((poses[:, X], poses[:, Y]))
    ]
