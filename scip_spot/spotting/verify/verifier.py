"""From rough poses to candidates. The work is a fixed amount for each pose, so it grows in line with the ink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import ANGLE, FIT, MIRRORED, SCALE, Poses, X, Y
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.geometry.thinning import SAME_PLACE, thin_out
from scip_spot.spotting.observations import Observations, join
from scip_spot.spotting.prepare.close_ups import CloseUp, close_ups, thinnest_line
from scip_spot.spotting.prepare.exemplars import own_pose
from scip_spot.spotting.prepare.paths import differences
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.prepare.templates import Template
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates, unexamined
from scip_spot.spotting.verify.lettering import turn_back
from scip_spot.spotting.verify.ordering import LIKELY, Tried, in_order, joined_tries
from scip_spot.spotting.verify.patches import observe
from scip_spot.spotting.verify.sliding import is_long, slide
from scip_spot.spotting.verify.stubs import stubs_at

BATCH = 96  # poses that one thread verifies at a time
FEW = 20 * BATCH  # A target with no more poses cannot keep several threads busy.
MOST_POSES = 1_000_000  # of one example on one page, which is otherwise not fully searched
HOPELESS = 0.07  # a first score; candidates below it get no close look
MOST_HOPELESS = 200  # are kept, to show what the page is like where the symbol is not
# At most so many hopeful candidates of one size lie in a cell, whose side is this share of the symbol's size.
CROWD, CROWD_CELL = 4, 0.5
# How many poses to keep at one place and size, and how far their fit may fall below the best there.
ROUGH_KEPT, FITTED_KEPT = (3, 0.07), (1, 0.08)
# A symmetric symbol fits several ways; these slight favours, as fits, make the plainest of them the one reported.
FAVOUR_SQUARE, FAVOUR_UPRIGHT, FAVOUR_UNMIRRORED = 0.004, 0.002, 0.0048

FirstScores = Callable[[Candidates], Floats]


@dataclass(frozen=True, eq=False)
class Verifier:
    """For one separation of a `page`, whose pyramid is `own`. `whole` is that of all the page's ink."""

    page: Page
    own: Pyramid
    whole: Pyramid
    first_scores: FirstScores

    def verify(self, targets: Sequence[Target], poses: Sequence[Poses]) -> list[Candidates]:
        """Each target's candidates, from its rough poses."""
        best = spread(lambda k: poses[k][_best(poses[k], targets[k].template, *ROUGH_KEPT)], range(len(targets)))

        def one(k: int) -> tuple[int, Candidates]:
            return k, replace(self._verify(targets[k], best[k][:MOST_POSES]), whole=len(best[k]) <= MOST_POSES)

        done = dict(spread(one, [k for k, own in enumerate(best) if len(own) <= FEW]))
        return [done[k] if k in done else one(k)[1] for k in range(len(targets))]

    def likely_sizes(self, target: Target, poses: Poses) -> NDArray[np.float64]:
        """The fitted sizes of those of a few rough poses that are likelier than not."""
        seen, scores = self._try_out(target, poses)
        return seen.poses[scores > LIKELY, SCALE] / target.unit_scale

    def _try_out(self, target: Target, poses: Poses) -> Tried:
        """What is at the poses and its (n,) first scores. Of many, only the hopeful are kept."""

        def batch(start: int) -> Tried:
            seen = observe(self.own, target.template, poses[start : start + BATCH], target.magnified)
            scores = self.first_scores(unexamined(target, seen))
            kept = (scores > HOPELESS) | (start < FEW)
            return seen.take(kept), scores[kept]

        return joined_tries(spread(batch, range(0, max(1, len(poses)), BATCH)))

    def _verify(self, target: Target, poses: Poses) -> Candidates:
        template = target.template

        def scores_of(seen: Observations) -> Floats:
            return self.first_scores(unexamined(target, seen))

        seen, scores = in_order(target, poses, partial(self._try_out, target))
        best = _best(seen.poses, template, *FITTED_KEPT)
        seen, scores = seen.take(best), scores[best]
        if not target.exemplar.to_scale and is_long(template):
            seen = slide(self.own, template, target.magnified, seen, scores_of)
            scores = scores_of(seen)
        allowed = target.allows(seen.poses)
        if target.at_home:
            # The boxed example goes first, in place of whatever was found there.
            allowed &= (
                np.linalg.norm(seen.poses[:, [X, Y]] - target.exemplar.place, axis=1) > SAME_PLACE * target.size_px
            )
        seen, scores = seen.take(allowed), scores[allowed]
        if target.at_home:
            example = self._example(target)
            seen, scores = join([example, seen]), np.r_[scores_of(example), scores]
        is_example = target.at_home & (np.arange(len(seen)) == 0)
        hopeful = (scores > HOPELESS) & _uncrowded(seen.poses, template, scores) | is_example
        kept = hopeful | (scores <= HOPELESS) & (np.cumsum(scores <= HOPELESS) <= MOST_HOPELESS)
        looks, rows = np.full(len(seen), None), np.flatnonzero(hopeful)
        parts = spread(
            lambda start: self._look(target, seen.poses[rows[start : start + BATCH]]), range(0, len(rows), BATCH)
        )
        looks[rows] = np.fromiter(chain.from_iterable(parts), object, len(rows))
        return Candidates(target, seen, is_example, looks).take(kept)

    def _look(self, target: Target, poses: Poses) -> list[CloseUp]:
        template = target.template
        own = self.own.samples(template.frames(poses), template.ink.shape[1], len(template.ink), target.magnified)
        turned = turn_back(self.own, template, poses, own, target.magnified)
        line_px = thinnest_line(target.separation, target.magnified < 0)
        looks = close_ups(self.page, template, poses, own, self.whole, line_px, target.unit_scale)
        paths = differences(self.page, template, target.exemplar.masks, target.exemplar.paths, poses)
        stubs = stubs_at(self.own, self.whole, template, target.exemplar.masks, poses)
        return [
            look._replace(whole=look.own if back else look.whole, paths=its_paths, stubs=its_stubs, turned_back=back)
            for look, back, its_paths, its_stubs in zip(looks, turned.tolist(), paths, stubs, strict=True)
        ]

    def _example(self, target: Target) -> Observations:
        pose = own_pose(target.template, target.exemplar.place, target.exemplar.fineness)
        return observe(self.own, target.template, pose, target.magnified)


def _uncrowded(poses: Poses, template: Template, scores: Floats) -> NDArray[np.bool_]:
    """Return (n,): the best few in each cell. Each candidate then has a bounded number of rivals, on any texture."""
    octaves = np.floor(np.log2(poses[:, SCALE]))
    cells = np.floor(poses[:, [X, Y]] / (CROWD_CELL * template.size_px * template.zoom * 2**octaves)[:, None])
    order = np.lexsort((-scores, *cells.T, octaves))
    keys, kept = np.column_stack([cells, octaves])[order], np.ones(len(poses), bool)
    kept[order[CROWD:]] = (keys[CROWD:] != keys[:-CROWD]).any(axis=1)
    return kept


def _best(poses: Poses, template: Template, most: int, slack: float) -> NDArray[np.intp]:
    favoured, angles = poses.copy(), poses[:, ANGLE]
    favoured[:, FIT] += (
        FAVOUR_SQUARE * np.cos(4 * angles) + FAVOUR_UPRIGHT * np.cos(angles) - FAVOUR_UNMIRRORED * poses[:, MIRRORED]
    )
    return thin_out(favoured, template.size_px * template.zoom, template.turns, most, slack)
