"""One decision for overlapping claims: candidates that claim the same ink compete, whatever their symbol."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, subroutine
from scip_spot.lanes import LANES, load, magnitude, total, where, zeros
from scip_spot.spotting.geometry.fitting import SCALE, SWELL, matrices, outlines
from scip_spot.spotting.observations import COVERED, loose_hits, tight_hits
from scip_spot.spotting.verify.candidates import Candidates

Scores = NDArray[np.float64]
COUNTED = 0.5  # the least score of a match that is counted
SAMPLE = 96  # of a candidate's contour points
# Parts of a priority, in which 1 is worth e times as much contour explained.
SCORE_WEIGHT, DOUBT_COST, CERTAINTY = 0.7, 3, 100
FULL_WEIGHT_PERCENTILE = 90  # of a template's weights: that of a point which counts whole
LEAST_EXPLAINED = 0.05  # of a template's contour
# Two sampled points are on the same stroke within so many of their spacings, and at this cosine.
ALONG_SPACINGS, SAME_FACING = 1.5, 0.8
SHARED_INK = 0.5  # claims conflict when more than this of either one's ink is also the other's
SHARED_AREA = 0.6  # or when their outlines overlap by this much of their union
WITHIN_INK = 0.85  # or when this much of the smaller lies where the larger has ink, as the shading of a fill does
DWARFED = 8  # with this many times less ink, a symbol is more likely lying on another than part of it


@dataclass(frozen=True, eq=False)
class Conflicts:
    """All targets' candidates in one list. `pairs` is (2, m) rows in conflict, both ways round, sorted by the first.

    `explained` is (n,): the log of the length of contour that a candidate accounts for, less what it lacks.
    """

    explained: Scores
    pairs: NDArray[np.intp]

    def priorities(self, scores: Scores) -> Scores:
        """A whole beats its part if both are believable, and any counted claim beats a doubtful one."""
        return self.explained + SCORE_WEIGHT * np.log(scores + 1e-6) - DOUBT_COST * (scores < COUNTED)

    def winners(self, scores: Scores, certain: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return (n,): who keeps their place. `certain` candidates go first."""
        order = np.argsort(-(self.priorities(scores) + CERTAINTY * certain), kind="stable")
        starts = np.searchsorted(self.pairs[0], np.arange(len(scores) + 1))
        kept, beaten = np.zeros(len(scores), bool), np.zeros(len(scores), bool)
        for row in order:
            if not beaten[row]:
                kept[row] = True
                beaten[self.pairs[1, starts[row] : starts[row + 1]]] = True
        return kept


def find_conflicts(groups: Sequence[Candidates]) -> Conflicts:
    polygons = shapely.polygons(np.concatenate([outlines(t.template.half, t.seen.poses) for t in groups]))
    claims, explained = zip(*map(_claims, groups), strict=True)
    scales = np.concatenate([candidates.seen.poses[:, SCALE] for candidates in groups])
    a, b = shapely.STRtree(polygons).query(polygons, predicate="intersects")
    lengths = np.log(np.concatenate([len(t.template.contour) * t.seen.poses[:, SCALE] for t in groups]))
    comparable = (a < b) & (np.abs(lengths[a] - lengths[b]) < np.log(DWARFED))
    a, b = a[comparable], b[comparable]
    points = np.concatenate(claims)
    conflict = _shared_ink(points, scales, a, b) > SHARED_INK
    areas = shapely.area(polygons)
    part, whole = np.where(areas[a] < areas[b], (a, b), (b, a))[:, ~conflict]
    conflict[~conflict] = _on_ink(groups, points, part, whole) > WITHIN_INK
    unsure = ~conflict & (np.abs(np.log(areas[a] / areas[b])) < -np.log(SHARED_AREA))
    overlap = shapely.area(shapely.intersection(polygons[a[unsure]], polygons[b[unsure]]))
    conflict[unsure] = overlap > SHARED_AREA * (areas[a[unsure]] + areas[b[unsure]] - overlap)
    pairs = np.array([np.r_[a[conflict], b[conflict]], np.r_[b[conflict], a[conflict]]])
    return Conflicts(np.concatenate(explained), pairs[:, np.argsort(pairs[0], kind="stable")])


def _claims(candidates: Candidates) -> tuple[Floats, Scores]:
    """Return (n, 6, SAMPLE) contour points on the page (x, y, normal, weight if found, spacing), and `explained`."""
    template, poses, offsets = candidates.template, candidates.seen.poses, candidates.seen.offsets
    rows = np.resize(template.scattered, SAMPLE)
    move = matrices(poses)
    normals = move[:, :, :2] @ template.contour[rows, 2:].T
    normals /= np.sqrt(normals[:, :1] ** 2 + normals[:, 1:] ** 2)
    claims = np.empty((len(poses), 6, SAMPLE), np.float32)
    claims[:, :2] = (
        move[:, :, :2] @ template.contour[rows, :2].T + move[:, :, 2:] - normals * poses[:, SWELL, None, None]
    )
    claims[:, 2:4], claims[:, 4] = normals, loose_hits(offsets.take(rows, axis=1)) * template.weights[rows]
    claims[:, 5] = poses[:, SCALE, None] * max(2, len(template.contour) / SAMPLE)
    share = (loose_hits(offsets) + tight_hits(offsets) + (offsets == COVERED)) @ template.weights / 2
    length = template.weights.sum() / np.percentile(template.weights, FULL_WEIGHT_PERCENTILE) * poses[:, SCALE]
    return claims, np.log(length * np.maximum(2 * share - 1, LEAST_EXPLAINED))


def _on_ink(groups: Sequence[Candidates], claims: Floats, part: NDArray[np.intp], whole: NDArray[np.intp]) -> Scores:
    """For each pair of rows, the share of the part's found points that lie on the ink of the whole's template."""
    shares, start = np.zeros(len(part)), 0
    for candidates in groups:
        template, end = candidates.template, start + len(candidates.seen)
        pairs = np.flatnonzero((whole >= start) & (whole < end))
        move = matrices(candidates.seen.poses)
        back = np.concatenate([np.linalg.inv(move[:, :, :2]), move[:, :, 2:]], axis=2)
        inked = template.ink > template.ink.max() // 4
        shares[pairs] = _inked_share(inked, *template.half, back, whole[pairs] - start, claims, part[pairs])
        start = end
    return shares


@kernel
def _inked_share(
    inked: NDArray[np.bool_],
    half_width: float,
    half_height: float,
    back: NDArray[np.float64],
    whole: NDArray[np.intp],
    claims: Floats,
    part: NDArray[np.intp],
) -> Scores:
    """`back` is (n, 2, 3): the inverse of each pose's linear map, then its place."""
    shares = np.empty(len(part))
    for k in range(len(part)):
        move, points, on, found = back[whole[k]], claims[part[k]], 0.0, 1e-9
        for i in range(SAMPLE):
            dx, dy = points[0, i] + points[2, i] - move[0, 2], points[1, i] + points[3, i] - move[1, 2]
            x, y = move[0, 0] * dx + move[0, 1] * dy, move[1, 0] * dx + move[1, 1] * dy
            found += points[4, i]
            if abs(x) <= half_width and abs(y) <= half_height:
                on += points[4, i] * inked[int(y + inked.shape[0] / 2), int(x + inked.shape[1] / 2)]
        shares[k] = on / found
    return shares


@kernel
def _shared_ink(claims: Floats, scales: Scores, first: NDArray[np.intp], second: NDArray[np.intp]) -> Scores:
    """For each pair, the greater share of one's found points that lie on the other's."""
    shares = np.empty(len(first))
    for k in range(len(first)):
        aside = np.float32(2 * max(scales[first[k]], scales[second[k]]))
        one, other = claims[first[k]], claims[second[k]]
        shares[k] = max(_share_on(one, other, aside), _share_on(other, one, aside))
    return shares


@subroutine
def _share_on(one: Floats, other: Floats, aside: float) -> float:
    along, shared, found = np.float32(ALONG_SPACINGS) * other[5, 0] + aside, zeros(), zeros()
    for start in range(0, SAMPLE, LANES):
        x, y, nx, ny = load(one[0], start), load(one[1], start), load(one[2], start), load(one[3], start)
        weights, met = load(one[4], start), zeros()
        for j in range(SAMPLE):
            dx, dy = other[0, j] - x, other[1, j] - y
            beside = (dx * dx + dy * dy < along * along) & (magnitude(dx * nx + dy * ny) < aside)
            met += where(beside & (nx * other[2, j] + ny * other[3, j] > SAME_FACING), zeros() + other[4, j], 0)
        shared, found = shared + where(met > 0, weights, 0), found + weights
    return total(shared) / (total(found) + 1e-9)
