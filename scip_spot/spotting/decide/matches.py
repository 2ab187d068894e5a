"""From a page's scored candidates to the matches that are reported."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats
from scip_spot.records import NAMELESS, Match, PageResult
from scip_spot.spotting.decide.variants import group, variant_at
from scip_spot.spotting.geometry.fitting import ANGLE, MIRRORED, X, Y, outlines
from scip_spot.spotting.observations import loose_hits
from scip_spot.spotting.score.conflicts import COUNTED, Scores
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

# A point that fewer of the counted matches share is dirt on the example; one that more share is the symbol's.
SHARED = (0.35, 0.6)
DIRT_WEIGHT = 0.001


def decide(page: Page, scored: Scored) -> PageResult:
    """The counted and doubtful matches of the named symbols, and their variants."""
    matches, looks, is_variant = list[Match](), {}, scored.by_target(scored.is_variant)
    for candidates, scores, shown, flags in zip(
        scored.candidates, scored.final_scores, scored.shown, is_variant, strict=True
    ):
        if candidates.target.name != NAMELESS:
            rows = np.flatnonzero(shown)
            rows = rows[np.lexsort(candidates.seen.poses[rows][:, [X, Y]].T)]
            for row, match in zip(rows, _matches(page, candidates.take(rows), scores[rows]), strict=True):
                if flags[row]:
                    looks[len(matches)] = variant_at(match.symbol, candidates.close_ups[row])
                matches.append(match)
    variants, numbers = group(looks.values())
    for at, number in zip(looks, numbers, strict=True):
        matches[at] = replace(matches[at], variant=number)
    return PageResult(page.file, page.number, True, tuple(matches), variants=tuple(variants))


def counted_hits(candidates: Candidates, scores: Scores) -> Floats:
    """Return (matches, points): what the counted matches, here and on the example's page, have of its contour."""
    offsets = [candidates.seen.offsets[(scores >= COUNTED) & ~candidates.is_example]]
    return loose_hits(np.concatenate(offsets + ([candidates.references.seen.offsets] if candidates.references else [])))


def symbol_weights(candidates: Candidates, seen: Floats, own: Floats | None = None) -> Floats:
    """Return (points,) weights that sum to 1 and leave out what the (matches, points) `seen` show to be dirt.

    `own` is (n, points), for n candidates that are among those matches, and makes the result (n, points). What a
    match lacks must not excuse the lack, so its own misses are left out.
    """
    # Half a vote goes to the example, so that with no match all of it counts.
    shared = (seen.sum(axis=0) + 0.5) / (len(seen) + 0.5 - (0 if own is None else 1 - own))
    weights = candidates.template.weights * np.interp(shared, SHARED, (DIRT_WEIGHT, 1))
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)


def _visible(candidates: Candidates, scores: Scores) -> NDArray[np.float32]:
    found, seen = loose_hits(candidates.seen.offsets), counted_hits(candidates, scores)
    is_counted = (scores >= COUNTED) & ~candidates.is_example
    return (found * symbol_weights(candidates, seen, np.where(is_counted[:, None], found, 1))).sum(axis=1)


def _matches(page: Page, candidates: Candidates, scores: Scores) -> list[Match]:
    poses = candidates.seen.poses
    sizes = candidates.sizes * candidates.target.example_size
    visible = _visible(candidates, scores)
    polygons = (outlines(candidates.template.half, poses) / page.px_per_unit).round(2)
    return [
        Match(
            file=page.file,
            page=page.number,
            symbol=candidates.target.name,
            status="match" if scores[k] >= COUNTED else "doubtful",
            score=math.floor(scores[k] * 1000) / 1000,
            box=(*polygons[k].min(axis=0).tolist(), *polygons[k].max(axis=0).tolist()),
            polygon=tuple((x, y) for x, y in polygons[k].tolist()),
            rotation=round(math.degrees(poses[k, ANGLE]), 1) % 360,
            scale=round(float(sizes[k]), 3),
            mirrored=bool(poses[k, MIRRORED]),
            visible=round(float(visible[k]), 2),
            example=candidates.target.example,
        )
        for k in range(len(poses))
    ]
