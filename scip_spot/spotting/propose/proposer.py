"""Which sizes to try on a page, and how well a rough pose must fit at each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.host.protocols import Model, Pipeline
from scip_spot.records import Box
from scip_spot.spotting.describe.levels import DescribedInk, Key, blocks, tiles_near, within
from scip_spot.spotting.geometry.fitting import COLUMNS, FIT, MIRRORED, SCALE, Poses, X, Y
from scip_spot.spotting.geometry.pyramid import level_for
from scip_spot.spotting.geometry.thinning import thin_out
from scip_spot.spotting.prepare.targets import STEPS_AN_OCTAVE, Target, size_steps_near
from scip_spot.spotting.prepare.templates import Template
from scip_spot.spotting.propose.poses import CLEAR_FIT, LENIENT, poses_in
from scip_spot.spotting.propose.queries import Query, make_query
from scip_spot.spotting.threads import spread

# Fits are shares of a query's contour.
STRICT_FITS = (0.55, 0.76)  # the range of the least fit at sizes not known to be used
UNKNOWN_SIZE_FIT = 0.62  # the least, where no size is known
PROVING_FIT = 0.66  # the least that shows a size to be in use
NEAR_BEST = 0.08  # where no size is known, a fit within this of the best proves its size
MOST_PROOFS = 6  # poses that are verified for that, at each size
FINE_STEPS = 16  # an octave, to which a size in use is rounded
MOST_HIDDEN = 24  # poses that are verified to tell whether any copy is hidden
# Of a mesh's solid outline: the least fit worth magnifying, and what a fit counts for beside one of the mesh itself.
OUTLINE_FIT, OUTLINE_WORTH = 0.6, 0.65
SMALL_PX = 36  # below it a symbol has a dozen interest points or fewer
# Among the poses at the example's size, best first: the rank of a usual true match, and of a chance fit.
USUAL_RANK, CHANCE_RANK = 7, 120
# A pose at another size is kept, or proves that size, within so much of the usual fit or so much above chance.
KEPT_BELOW_USUAL, KEPT_ABOVE_CHANCE = 0.18, 0.05
PROOF_BELOW_USUAL, PROOF_ABOVE_CHANCE = 0.04, 0.18
CLEAR_MIRROR_FIT, MIRROR_LEAD = 0.85, 0.08  # a mirror image that fits so well, and so much better, is one

Request = tuple[Target, set[float], float]  # sizes to search, and the least fit
LikelySizes = Callable[[Target, Poses], NDArray[np.float64]]  # verifies a few poses


class Proposer:
    """Queries are made when first needed, and kept for later pages."""

    def __init__(self, pipeline: Pipeline, model: Model) -> None:
        self.pipeline, self.model = pipeline, model
        self._made: dict[tuple[Template, float, bool, int, bool, bool, bool], Query | None] = {}

    def propose(
        self, page: DescribedInk, targets: Sequence[Target], ignored: Sequence[Box], likely_sizes: LikelySizes
    ) -> list[Poses]:
        """Return (n, COLUMNS) rough poses for each target, with none centred in the `ignored` boxes, in pixels.

        The example's own size is searched leniently, the others strictly, then leniently those that the page uses.
        A mesh, or a small symbol that is seen to be hidden in places, is last sought on the page magnified.
        """
        own = [{1.0} & set(target.size_steps) if target.trusted else set() for target in targets]
        first = self._search(page, [(*both, LENIENT) for both in zip(targets, own, strict=True)], ignored)
        bars = [_bars(poses, t.template) if done else None for t, poses, done in zip(targets, first, own, strict=True)]
        others = [
            (target, set(target.size_steps) - done, bar[0] if bar else LENIENT if target.varies else UNKNOWN_SIZE_FIT)
            for target, done, bar in zip(targets, own, bars, strict=True)
        ]
        second = self._search(page, others, ignored)
        proofs = [_proofs(poses, t, bar and bar[1]) for t, poses, bar in zip(targets, second, bars, strict=True)]
        proven = spread(lambda both: _used_sizes(*both, likely_sizes), zip(targets, proofs, strict=True))
        used = [(target, sizes - done, LENIENT) for target, sizes, done in zip(targets, proven, own, strict=True)]
        found = list(map(np.concatenate, zip(first, second, self._search(page, used, ignored), strict=True)))
        sizes = map(set.union, own, proven)
        finer = spread(lambda each: _finer(*each, likely_sizes), zip(targets, sizes, found, strict=True))
        found = [self._with_finer(page, *each, ignored) for each in zip(finer, found, strict=True)]
        return [_allowed(poses, target) for poses, target in zip(found, targets, strict=True)]

    def propose_clear(
        self,
        page: DescribedInk,
        wanted: Sequence[tuple[Target, set[float]]],
        ignored: Sequence[Box],
        least_fit: float = CLEAR_FIT,
    ) -> list[Poses]:
        """The same at given sizes, for symbols in plain view only."""
        found = self._search(page, [(target, sizes, least_fit) for target, sizes in wanted], ignored)
        return [_allowed(poses, target) for poses, (target, _) in zip(found, wanted, strict=True)]

    def _with_finer(self, page: DescribedInk, request: Request, poses: Poses, ignored: Sequence[Box]) -> Poses:
        """The poses, and those that a request finds in the magnified tiles round them."""
        target, near = request[0], poses
        if not request[1]:
            return poses
        if target.shows_mesh:
            # An outline fits well at any angle, and must not crowd out the pose at which the mesh does.
            near, poses = poses[poses[:, FIT] > OUTLINE_FIT], poses.copy()
            poses[:, FIT] *= OUTLINE_WORTH
        tiles_at = partial(tiles_near, near[:, [X, Y]], target.size_px)
        return np.concatenate([poses, *self._search(page, [request], ignored, tiles_at)])

    def _search(
        self,
        page: DescribedInk,
        requests: Sequence[Request],
        ignored: Sequence[Box],
        tiles_at: Callable[[int], set[Key]] | None = None,
    ) -> list[Poses]:
        """On the whole page, or only in some tiles at each level."""
        by_level: dict[int, list[tuple[int, tuple[Query, float]]]] = {}
        for number, queries in enumerate(spread(self._queries, requests)):
            for query in queries:
                by_level.setdefault(query.level, []).append((number, (query, requests[number][2])))
        levels = {level: page.level(level, tiles_at(level) if tiles_at else None) for level in sorted(by_level)}
        tasks = [(level, block) for level, tiles in levels.items() for block in blocks(tiles)]
        results = spread(
            lambda task: poses_in(page, levels[task[0]], task[1], [each for _, each in by_level[task[0]]]), tasks
        )
        found: list[list[Poses]] = [[np.empty((0, COLUMNS))] for _ in requests]
        for (level, _), result in zip(tasks, results, strict=True):
            for (number, _), poses in zip(by_level[level], result, strict=True):
                found[number].append(poses)
        return [_outside(np.concatenate(parts), ignored) for parts in found]

    def _queries(self, request: Request) -> list[Query]:
        target, sizes, least = request
        template, thorough = target.template, least == LENIENT
        # A slim symbol has few points to start from, so even if it is symmetric it needs the chances of both hands.
        hands = (False,) if template.is_own_mirror and (thorough or template.slimness < 1) else (False, True)
        queries = []
        for size, mirrored in product(sorted(filter(target.is_searchable, sizes)), hands):
            scale = target.unit_scale * size
            key = template, scale, mirrored, target.finest_level, target.varies, target.shows_mesh, thorough
            if key not in self._made:
                self._made[key] = make_query(target, size, mirrored, self.pipeline, self.model, thorough)
            queries.append(self._made[key])
        return [query for query in queries if query]


def _outside(poses: Poses, boxes: Sequence[Box]) -> Poses:
    for box in boxes:
        poses = poses[~within(poses, np.array(box[:2]), np.array(box[2:]))]
    return poses


def _allowed(poses: Poses, target: Target) -> Poses:
    poses = poses if target.settings.mirror else _unmirrored(poses, target.template)
    return poses[target.allows(poses)]


def _unmirrored(poses: Poses, template: Template) -> Poses:
    """Drop the mirrored poses, and others on a clear mirror image, which could pass for a damaged symbol."""
    plain = poses[poses[:, MIRRORED] == 0]
    mirrored = poses[(poses[:, MIRRORED] == 1) & (poses[:, FIT] > CLEAR_MIRROR_FIT)]
    places, reach = shapely.points(plain[:, [X, Y]]), template.size_px * template.zoom * plain[:, SCALE] / 2
    own, other = shapely.STRtree(shapely.points(mirrored[:, [X, Y]])).query(places, "dwithin", reach)
    return np.delete(plain, own[mirrored[other, FIT] > plain[own, FIT] + MIRROR_LEAD], axis=0)


def _one_a_place(poses: Poses, template: Template) -> Poses:
    """Best first."""
    return poses[thin_out(poses, template.size_px * template.zoom, template.turns, 1, 0.0)]


def _bars(poses: Poses, template: Template) -> tuple[float, float]:
    """From the poses at the example's size: the least rough fit to keep at other sizes, and one that proves a size.

    Both are low for a dirty example, whose true matches fit badly, and for an unusual one, which chance seldom fits.
    """
    fits = _one_a_place(poses, template)[:, FIT]
    usual, chance = (fits[rank] if len(fits) > rank else LENIENT for rank in (USUAL_RANK, CHANCE_RANK))
    least = float(np.clip(min(usual - KEPT_BELOW_USUAL, chance + KEPT_ABOVE_CHANCE), *STRICT_FITS))
    return least, min(usual - PROOF_BELOW_USUAL, chance + PROOF_ABOVE_CHANCE)


def _used_sizes(target: Target, proofs: Poses, likely_sizes: LikelySizes) -> set[float]:
    """A small symbol has few points to start from, so on a dirty page it needs the chances of the next sizes too."""
    is_beside = (np.abs(target.steps_of(proofs)) == 1) & target.trusted & (target.size_px < SMALL_PX)
    likely = likely_sizes(target, proofs)
    steps = size_steps_near(np.r_[likely, proofs[is_beside, SCALE] / target.unit_scale])
    return {step if step == 1 and target.trusted else _as_drawn(step, likely) for step in steps}


def _as_drawn(step: float, sizes: NDArray[np.float64]) -> float:
    """The usual one of the sizes at that step. A jagged symbol fits poorly from half a step away."""
    near = np.log2(sizes[np.abs(np.log2(sizes / step)) <= 0.5 / STEPS_AN_OCTAVE])
    return 2 ** (round(np.median(near) * FINE_STEPS) / FINE_STEPS) if len(near) else step


def _finer(target: Target, sizes: set[float], poses: Poses, likely_sizes: LikelySizes) -> Request:
    """Those of the sizes in use that are worth seeking on the page magnified.

    Only there does a mesh show its angle. A small symbol has more points there, which helps where copies are hidden.
    """
    fine = replace(target, proposed_finely=True)
    if target.exemplar.is_mesh and target.magnified < 0 <= level_for(target.size_px, target.finest_level):
        return replace(fine, shows_mesh=True), sizes, LENIENT
    sizes = {size for size in sizes if level_for(target.size_px * size, target.magnified) < target.finest_level}
    if sizes:
        best = _one_a_place(poses, target.template)
        if len(likely_sizes(target, best[best[:, FIT] < CLEAR_FIT][:MOST_HIDDEN])):
            return fine, sizes, LENIENT
    return fine, set(), LENIENT


def _proofs(poses: Poses, target: Target, proof: float | None) -> Poses:
    """The best few poses of each size that fit well enough to show, once verified, that the page uses it."""
    proof = poses[:, FIT].max(initial=0) - NEAR_BEST if proof is None else proof
    good = poses if target.varies else poses[poses[:, FIT] >= max(PROVING_FIT, proof)]
    good = _one_a_place(good, target.template)
    steps = target.steps_of(good)
    return np.concatenate([good[:0], *(good[steps == step][:MOST_PROOFS] for step in np.unique(steps))])
