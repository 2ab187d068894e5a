"""One decision for overlapping claims: candidates that claim the same ink compete, whatever their symbol."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.lanes import LANES, load, magnitude, total, where, zeros
from scip_spot.spotting.fitting import SCALE, SWELL, Poses, matrices
from scip_spot.spotting.inspection import COVERED
from scip_spot.spotting.kernels import kernel, subroutine
from scip_spot.spotting.measures import loose_hits, tight_hits
from scip_spot.spotting.templates import Template
from scip_spot.spotting.trials import Trial

Scores = NDArray[np.float64]
SAMPLE = 96
SHARED_INK = 0.5  # claims conflict when more than this of either one's ink is also the other's
SHARED_AREA = 0.6  # or when their outlines overlap by this much of their union
WITHIN_INK = 0.85  # or when this much of the smaller lies where the larger has ink, as the shading of a fill does
DWARFED = 8  # with this many times less ink, a symbol is more likely lying on another than part of it


def outlines(template: Template, poses: Poses) -> NDArray[np.float64]:
    """Return (n, 4, 2): the corners of the symbol's box in each pose, in page pixels."""
    corners = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) * (*template.half, 1)
    return corners @ matrices(poses).mT


@dataclass(frozen=True, eq=False)
class Contest:
    """All trials' candidates in one list. `pairs` is (2, m) rows in conflict, both ways round, sorted by the first.

    `explained` is (n,): the log of the length of contour that a candidate accounts for, less what it lacks.
    """

    explained: Scores
    pairs: NDArray[np.intp]

    def priorities(self, scores: Scores) -> Scores:
        """A whole beats its part if both are believable, and any counted claim beats a doubtful one."""
        return self.explained + 0.7 * np.log(scores + 1e-6) - 3 * (scores < 0.5)

    def winners(self, scores: Scores, certain: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Return (n,): who keeps their place. `certain` candidates go first."""
        order = np.argsort(-(self.priorities(scores) + 100 * certain), kind="stable")
        starts = np.searchsorted(self.pairs[0], np.arange(len(scores) + 1))
        kept, beaten = np.zeros(len(scores), bool), np.zeros(len(scores), bool)
        for row in order:
            if not beaten[row]:
                kept[row] = True
                beaten[self.pairs[1, starts[row] : starts[row + 1]]] = True
        return kept


def make_contest(trials: Sequence[Trial]) -> Contest:
    polygons = shapely.polygons(np.concatenate([outlines(t.template, t.evidence.poses) for t in trials]))
    claims, explained = zip(*map(_claims, trials), strict=True)
    scales = np.concatenate([trial.evidence.poses[:, SCALE] for trial in trials])
    a, b = shapely.STRtree(polygons).query(polygons, predicate="intersects")
    lengths = np.log(np.concatenate([len(t.template.contour) * t.evidence.poses[:, SCALE] for t in trials]))
    comparable = (a < b) & (np.abs(lengths[a] - lengths[b]) < np.log(DWARFED))
    a, b = a[comparable], b[comparable]
    points = np.concatenate(claims)
    conflict = _shared_ink(points, scales, a, b) > SHARED_INK
    areas = shapely.area(polygons)
    part, whole = np.where(areas[a] < areas[b], (a, b), (b, a))[:, ~conflict]
    conflict[~conflict] = _on_ink(trials, points, part, whole) > WITHIN_INK
    unsure = ~conflict & (np.abs(np.log(areas[a] / areas[b])) < -np.log(SHARED_AREA))
    overlap = shapely.area(shapely.intersection(polygons[a[unsure]], polygons[b[unsure]]))
    conflict[unsure] = overlap > SHARED_AREA * (areas[a[unsure]] + areas[b[unsure]] - overlap)
    pairs = np.array([np.r_[a[conflict], b[conflict]], np.r_[b[conflict], a[conflict]]])
    return Contest(np.concatenate(explained), pairs[:, np.argsort(pairs[0], kind="stable")])


def _claims(trial: Trial) -> tuple[Floats, Scores]:
    """Return (n, 6, SAMPLE) contour points on the page (x, y, normal, weight if found, spacing), and `explained`."""
    template, poses, offsets = trial.template, trial.evidence.poses, trial.evidence.offsets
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
    length = template.weights.sum() / np.percentile(template.weights, 90) * poses[:, SCALE]
    return claims, np.log(length * np.maximum(2 * share - 1, 0.05))


def _on_ink(trials: Sequence[Trial], claims: Floats, part: NDArray[np.intp], whole: NDArray[np.intp]) -> Scores:
    """For each pair of rows, the share of the part's found points that lie on the ink of the whole's template."""
    shares, start = np.zeros(len(part)), 0
    for trial in trials:
        template, end = trial.template, start + len(trial.evidence)
        pairs = np.flatnonzero((whole >= start) & (whole < end))
        move = matrices(trial.evidence.poses)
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
    shares = np.zeros(len(part))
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
    shares = np.zeros(len(first))
    for k in range(len(first)):
        aside = np.float32(2 * max(scales[first[k]], scales[second[k]]))
        one, other = claims[first[k]], claims[second[k]]
        shares[k] = max(_share_on(one, other, aside), _share_on(other, one, aside))
    return shares


@subroutine
def _share_on(one: Floats, other: Floats, aside: float) -> float:
    along, shared, found = np.float32(1.5) * other[5, 0] + aside, zeros(), zeros()
    for start in range(0, SAMPLE, LANES):
        x, y, nx, ny = load(one[0], start), load(one[1], start), load(one[2], start), load(one[3], start)
        weights, met = load(one[4], start), zeros()
        for j in range(SAMPLE):
            dx, dy = other[0, j] - x, other[1, j] - y
            beside = (dx * dx + dy * dy < along * along) & (magnitude(dx * nx + dy * ny) < aside)
            met += where(beside & (nx * other[2, j] + ny * other[3, j] > 0.8), zeros() + other[4, j], 0)
        shared, found = shared + where(met > 0, weights, 0), found + weights
    return total(shared) / (total(found) + 1e-9)
