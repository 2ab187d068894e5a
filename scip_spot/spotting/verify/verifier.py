"""Which rough poses to verify, and when to stop."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import ANGLE, COLUMNS, FIT, MIRRORED, SCALE, Poses, X, Y
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.geometry.thinning import SAME_PLACE, thin_out
from scip_spot.spotting.observations import Observations, join
from scip_spot.spotting.prepare.exemplars import Exemplar
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.prepare.templates import Template
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.patches import observe
from scip_spot.spotting.verify.sliding import slide

BATCH = 96  # poses that one thread verifies at a time
ROUND = 20 * BATCH
HOPELESS = 0.004  # a first score; candidates below it are not scored again
PROMISING = 0.3  # a first score
PATIENCE = 2  # times the rank of the last promising pose
# How many poses to keep at one place and size, and how far their fit may fall below the best there.
ROUGH_KEPT, FITTED_KEPT = (3, 0.07), (1, 0.08)
# A symmetric symbol fits several ways; these slight favours, as fits, make the plainest of them the one reported.
FAVOUR_SQUARE, FAVOUR_UPRIGHT, FAVOUR_UNMIRRORED = 0.004, 0.002, 0.0048

FirstScores = Callable[[Candidates], Floats]


def verify(
    pyramid: Pyramid, targets: Sequence[Target], poses: Sequence[Poses], first_scores: FirstScores
) -> list[Candidates]:
    """Each target's candidates, from its rough poses."""
    best = spread(lambda k: poses[k][_best(poses[k], targets[k].template, *ROUGH_KEPT)], range(len(targets)))

    def one(k: int) -> tuple[int, Candidates]:
        return k, _verify(pyramid, targets[k], best[k], first_scores)

    # A target with few poses cannot keep the threads busy, so those share them.
    done = dict(spread(one, [k for k, own in enumerate(best) if len(own) <= ROUND]))
    return [done[k] if k in done else one(k)[1] for k in range(len(targets))]


def _verify(pyramid: Pyramid, target: Target, poses: Poses, first_scores: FirstScores) -> Candidates:
    """Verify the rough poses, best first, and keep the best at each place and size.

    A plain symbol nearly fits every wall. So beyond the best few thousand, the hopeless are dropped at once, and the
    work ends when poses have been weak for as long again as it took to find the last promising one.
    """
    template = target.template

    def scores_of(seen: Observations) -> Floats:
        return first_scores(Candidates(target, seen, np.zeros(len(seen), bool)))

    def batch(start: int) -> tuple[Observations, bool]:
        seen = observe(pyramid, template, poses[start : start + BATCH])
        if start < ROUND:
            return seen, True
        scores = scores_of(seen)
        return seen.take(scores > HOPELESS), bool((scores > PROMISING).any())

    parts, done, promised = list[Observations](), 0, ROUND
    while not parts or done < min(len(poses), PATIENCE * promised):
        starts = range(done, min(max(1, len(poses)), done + ROUND), BATCH)
        for start, (seen, promising) in zip(starts, spread(batch, starts), strict=True):
            parts.append(seen)
            promised = max(promised, start + BATCH) if promising else promised
        done += ROUND
    seen = join(parts)
    seen = seen.take(_best(seen.poses, template, *FITTED_KEPT))
    if not target.exemplar.to_scale:
        seen = slide(pyramid, template, seen, scores_of)
    seen = seen.take(target.allows(seen.poses))
    if target.at_home:
        seen = _with_example(pyramid, target.exemplar, seen)
    return Candidates(target, seen, target.at_home & (np.arange(len(seen)) == 0))


def _best(poses: Poses, template: Template, most: int, slack: float) -> NDArray[np.intp]:
    favoured, angles = poses.copy(), poses[:, ANGLE]
    favoured[:, FIT] += (
        FAVOUR_SQUARE * np.cos(4 * angles) + FAVOUR_UPRIGHT * np.cos(angles) - FAVOUR_UNMIRRORED * poses[:, MIRRORED]
    )
    return thin_out(favoured, template.size_px * template.zoom, template.turns, most, slack)


def _with_example(pyramid: Pyramid, exemplar: Exemplar, seen: Observations) -> Observations:
    """Put the boxed example first, in place of whatever was found there."""
    pose, template = np.zeros((1, COLUMNS)), exemplar.template
    pose[0, [X, Y, SCALE]] = *exemplar.place, 1 / template.zoom
    apart = np.linalg.norm(seen.poses[:, [X, Y]] - exemplar.place, axis=1)
    return join([observe(pyramid, template, pose), seen.take(apart > SAME_PLACE * template.size_px)])
