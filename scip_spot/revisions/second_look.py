"""Changed ink that no match covers is tried against the examples, or a symbol that a search missed would go untold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from scip_spot.revisions.aligning import Overlay
from scip_spot.revisions.inks import Inks, Patch
from scip_spot.revisions.sightings import NEW, OLD, Sighting
from scip_spot.revisions.sketches import FAINT, INKED, Ink, picture
from scip_spot.revisions.warps import Floats, Warp

_MOST_BLOTS = 150  # on each side; a sheet with more was redrawn, and the largest are tried
_BLOT_SIZES = (0.5, 1.3)  # as multiples of the symbol's
_ALIKE, _THE_SAME = 0.88, 0.94  # correlations for a doubtful and a counted match
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def overlooked(inks: Inks, sightings: Sequence[Sighting], side: int, pictures: Mapping[str, Ink]) -> list[Sighting]:
    """Further sightings on one side, at quarter turns and at the size that the counted ones of both sides have."""
    models = defaultdict(list)
    for each in sightings:
        if each.is_counted and each.match.example == 1 and each.match.decision != "added":
            models[each.match.symbol].append(each)
    usual = [sorted(own, key=lambda each: each.size)[len(own) // 2] for own in models.values()]
    taken = shapely.STRtree([shapely.Polygon(each.outline) for each in sightings if each.side == side])
    found: list[Sighting] = []
    for box, warp in _blots(inks.overlay, side):
        centre, size = shapely.Point(box.mean(axis=0)), np.ptp(box, axis=0).max()
        models_here = [each for each in usual if _BLOT_SIZES[0] <= size / each.size <= _BLOT_SIZES[1]]
        is_taken = len(taken.query(centre, "intersects")) or any(
            shapely.Polygon(e.outline).contains(centre) for e in found
        )
        if is_taken or not models_here or inks.warp_at(box, NEW) is not warp:
            continue
        patch = inks.patch(box.mean(axis=0) + (_SQUARE - 0.5) * max(each.size for each in models_here), warp)
        tries = [(*_best_pose(patch, side, each, pictures[each.match.symbol]), each) for each in models_here]
        likeness, outline, model = max(tries, key=lambda each: each[0])
        if likeness >= _ALIKE and not len(taken.query(shapely.Polygon(outline).centroid, "intersects")):
            own = inks.back(outline, warp) if side == OLD else outline
            (x0, y0), (x1, y1) = own.min(axis=0).round(2).tolist(), own.max(axis=0).round(2).tolist()
            match = replace(
                model.match, box=(x0, y0, x1, y1), polygon=tuple(map(tuple, own)), tag=None, texts=(), score=likeness
            )
            # A look-alike correlates well too, so only the very same strokes are counted.
            is_counted = likeness >= _THE_SAME and patch.is_exactly(patch.draw(outline, pictures[match.symbol]), side)
            found.append(Sighting(match if is_counted else replace(match, status="doubtful"), side, outline, warp))
    return found


def _blots(overlay: Overlay, side: int) -> Iterator[tuple[Floats, Warp]]:
    """The boxes, (2, 2) on the new page, of the ink that only one side has."""
    for warp in overlay.warps:
        both = warp.draw(picture(overlay.old), overlay.new.shape), picture(overlay.new)
        alone = (both[side] >= INKED) & (cv2.dilate(both[1 - side], np.ones((3, 3), np.uint8)) < 3 * FAINT)
        stats = cv2.connectedComponentsWithStats(cv2.dilate(alone.astype(np.uint8), np.ones((5, 5), np.uint8)))[2][1:]
        for x, y, width, height, _ in stats[np.argsort(-stats[:, cv2.CC_STAT_AREA])[:_MOST_BLOTS]].tolist():
            yield np.array([(x + 2, y + 2), (x + width - 2, y + height - 2)]) / overlay.new.px_per_unit, warp


def _best_pose(patch: Patch, side: int, model: Sighting, example: Ink) -> tuple[float, Floats]:
    """The best correlation of the example near the patch's middle, and its outline there on the new page."""
    to_patch = Warp(patch.matrix)
    sides = np.hypot(*np.diff(to_patch.forward(model.outline[:3]), axis=0).T)
    width, height = np.maximum(np.rint(sides), 2).astype(int).tolist()
    # The paper round it must be fairly clear too, or a part of a larger symbol would do.
    upright = np.pad(cv2.resize(np.invert(example)[1:-1, 1:-1], (width, height), interpolation=cv2.INTER_AREA), 2)
    middle, reach = len(patch.inks[side]) // 2, round(0.8 * max(width, height)) + 4
    window = cv2.GaussianBlur(patch.inks[side], (0, 0), 1)[
        middle - reach : middle + reach, middle - reach : middle + reach
    ]
    drawn, corners = cv2.GaussianBlur(upright, (0, 0), 1), _SQUARE * (width, height) + 1.5
    tries = []
    # Transposing and flipping by turns goes through every quarter turn of both hands.
    for step in range(8):
        _, likeness, _, place = cv2.minMaxLoc(cv2.matchTemplate(window, drawn, cv2.TM_CCOEFF_NORMED))
        tries.append((likeness, to_patch.back(corners + place + middle - reach)))
        if step % 2:
            drawn, corners = cv2.flip(drawn, 1), corners * (-1, 1) + (drawn.shape[1] - 1, 0)
        else:
            drawn, corners = cv2.transpose(drawn), corners[:, ::-1]
    return max(tries, key=lambda each: each[0])
