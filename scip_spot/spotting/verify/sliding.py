"""Place a long, thin symbol along its length. Its sides fit well even with its ends in the wrong place."""

from collections.abc import Callable
from itertools import product

import numpy as np

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import ANGLE, FIT, SCALE, Poses, X, Y
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.geometry.thinning import thin_out
from scip_spot.spotting.observations import Observations, join
from scip_spot.spotting.prepare.templates import Template
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.patches import observe

LONG = 5  # times as long as wide
# How far each end is moved, in template pixels, and the least first score that is worth it.
ROUNDS = ((6, 0.01), (3, 0.1))


def is_long(template: Template) -> bool:
    return max(template.half) >= LONG * min(template.half)


def slide(
    pyramid: Pyramid, template: Template, finest: int, seen: Observations, scores_of: Callable[[Observations], Floats]
) -> Observations:
    """Replace each hopeful candidate of such a symbol by the best fitting of its neighbouring poses."""

    def best(tries: Poses) -> Observations:
        tried = observe(pyramid, template, tries, finest)
        return tried.take(np.argsort(-tried.poses[:, FIT], kind="stable")[:1])

    for move_px, least in ROUNDS:
        moved = spread(best, _neighbours(seen.poses[scores_of(seen) > least], template, move_px))
        seen = join([seen, *moved])
        seen = seen.take(thin_out(seen.poses, template.size_px * template.zoom, template.turns, 1, 1.0))
    return seen


def _neighbours(poses: Poses, template: Template, move_px: float) -> Poses:
    """Return (n, 18, COLUMNS): each pose with either end still or moved either way, and also end for end."""
    tail, head, turn = np.array(list(product((0, -move_px, move_px), (0, -move_px, move_px), (0, np.pi)))).T
    along = poses[:, ANGLE, None] + np.pi / 2 * (template.half[1] > template.half[0])
    shift = (tail + head) / 2 * poses[:, SCALE, None]
    tries = np.repeat(poses[:, None], len(turn), axis=1)
    tries[..., X] += shift * np.cos(along)
    tries[..., Y] += shift * np.sin(along)
    tries[..., SCALE] *= 1 + (head - tail) / (2 * max(template.half))
    tries[..., ANGLE] += turn
    return tries
