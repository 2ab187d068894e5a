"""Choosing one example of each shape that recurs on a page and looks like a device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from scip_spot.discovery.boxes import Boxes, centres, grown, inside, sides
from scip_spot.discovery.lettering import Lettering
from scip_spot.discovery.pieces import HARMONICS, RINGS, Freed, Pieces
from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.separations import ALL_INK

ALIKE = 0.16  # the greatest distance between the signatures of two copies
SIZE_WEIGHT, SIZE_BLUR_PX = 1.6, 4
LEAST_COPIES = 2
MOSTLY = 0.6
MOST_NOMINEES = 56  # on one page
FAR_BEHIND = 5.5  # in promise, behind the best few
# What is enough of each to make a shape no less likely a device.
ENOUGH_COPIES, ENOUGH_DETAIL, ENOUGH_PX, ENOUGH_APART = 12, 24, 45, 3.5
MOST_CLUTTER, LINE_LIKE, SOLID = 2.5, 0.55, 0.85


@dataclass(frozen=True, eq=False)
class Nominee:
    """The (n, 4) `boxes` of a shape's copies, in page coordinates, the best example first.

    `promise` is like the log-odds that it is a device. Copies on other pages have a like `signature`.
    """

    boxes: Boxes
    promise: float
    signature: NDArray[np.float64]
    freed: Freed


def nominate(page: Page, cuts: Sequence[Pieces], lettering: Lettering, taken: Boxes) -> list[Nominee]:
    """Likeliest devices first. Nothing inside the boxes `taken`, in page coordinates, is a copy."""
    per_unit, found = np.tile(page.px_per_unit, 2), []
    has_background = sum(cut.freed is Freed.WHOLE and not cut.pen.hue for cut in cuts) > 1
    for cut in cuts:
        is_letter, is_taken = lettering.holds(cut), inside(cut.boxes, grown(taken * per_unit, 0, 3))
        signatures = np.column_stack([cut.shapes, SIZE_WEIGHT * np.log(cut.radii + SIZE_BLUR_PX)])
        for rows in _clusters(signatures, cut):
            free = rows[~(is_letter | is_taken)[rows]]
            if len(free) < LEAST_COPIES or is_letter[rows].mean() > MOSTLY or lettering.resembles(cut, free[0]):
                continue
            is_faint = has_background and cut.pen == ALL_INK
            if is_faint and sides(cut.boxes[free[0]]).max() < ENOUGH_PX:
                continue
            promise = _promise(cut, free) - 3 * is_letter[rows].mean() + bool(cut.pen.hue) - 2.5 * is_faint
            found.append(Nominee(cut.boxes[free] / per_unit, float(promise), signatures[free[0]], cut.freed))
    return _distinct(sorted(found, key=lambda each: -each.promise))


def _clusters(signatures: NDArray[np.float64], cut: Pieces) -> Iterator[NDArray[np.intp]]:
    """The rows of each set of like pieces. The first is typical, clean, and stands square."""
    if len(signatures) < LEAST_COPIES:
        return
    # The nearest few show where a cluster's middle is, in a time that a texture does not square.
    tree, is_free = KDTree(signatures), np.ones(len(signatures), bool)
    apart = np.minimum(tree.query(signatures, 6, eps=0.5, distance_upper_bound=ALIKE)[0], ALIKE)
    for seed in np.argsort(apart.sum(axis=1), kind="stable"):
        if is_free[seed] and apart[seed, 1] < ALIKE:
            rows = np.array(tree.query_ball_point(signatures[seed], ALIKE))
            rows = rows[is_free[rows]]
            is_free[rows] = False
            oddness = np.linalg.norm(signatures[rows] - np.median(signatures[rows], axis=0), axis=1) / ALIKE
            areas = sides(cut.boxes[rows]).prod(axis=1)
            yield rows[np.argsort(oddness / 2 + 2 * cut.clutter[rows] + areas / areas.min(), kind="stable")]


def _promise(cut: Pieces, rows: NDArray[np.intp]) -> float:
    """A device is common, detailed, not tiny, no mere line, and stands clear of other ink and of its own copies."""
    size, places = sides(cut.boxes[rows[0]]).max(), centres(cut.boxes[rows])
    apart = np.median(KDTree(places).query(places, 2)[0][:, 1]) / size
    outer_rings = cut.shapes[rows[0]].reshape(HARMONICS, -1)[:, 2:].sum(axis=1)
    enough = min(np.median(cut.detail[rows]), ENOUGH_DETAIL) * min(size, ENOUGH_PX) * np.clip(apart, 1, ENOUGH_APART)
    clutter = min(np.quantile(cut.clutter[rows], 0.25), MOST_CLUTTER)
    # Other ink round a piece suggests that it was cut from something larger, but a run was drawn by itself.
    faults = (0.6 if cut.freed is Freed.RUN else 1.5) * clutter + 0.3 * (cut.freed is Freed.RUBBED)
    faults += 6 * max(0, outer_rings[2] / (outer_rings[0] + 1e-6) - LINE_LIKE)
    if cut.freed is Freed.RUBBED and cut.shapes[rows[0], : RINGS // 2].min() > SOLID:
        # Where walls meet there is a solid body too, but not a round one.
        faults += -1 if cut.is_round(rows[0]) else 2
    return float(np.log(min(len(rows), ENOUGH_COPIES) - 1.3) + 1.5 * np.log(enough) - faults)


def _distinct(nominees: Sequence[Nominee]) -> list[Nominee]:
    """Leave out each that is mostly another cut of a better one's copies, or a part of them."""
    kept, taken = list[Nominee](), np.empty((0, 4))
    for each in nominees:
        if len(kept) == MOST_NOMINEES or (kept[2:] and each.promise < kept[2].promise - FAR_BEHIND):
            break
        if inside(each.boxes, taken).mean() < 0.5:
            kept.append(each)
            taken = np.concatenate([taken, grown(each.boxes, 0.12)])
    return kept
