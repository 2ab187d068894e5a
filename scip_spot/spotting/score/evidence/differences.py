"""What is left when the example is subtracted from a close-up.

Clutter runs out of the symbol, and background is pale. What the drafter added is dark and stays inside.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.fitting import SCALE, SWELL
from scip_spot.spotting.prepare.exemplars import Exemplar
from scip_spot.spotting.prepare.masks import distance_to
from scip_spot.spotting.prepare.templates import INKED, LEAD, LOOSE, Template, beyond_box
from scip_spot.spotting.score.columns import Columns, evidence_close_up, prefixed, soft_log
from scip_spot.spotting.verify.candidates import Candidates

TOLERANCE_PX = 1.5  # by which a stroke may be off
DARK = 0.75  # of the tone of the symbol's strokes
OUTSIDE_PX = 9  # from the hull: ink that gets this far has left the symbol
COVER_PX = 7  # what is lacking this near to ink from outside may be hidden by it
LEAST_PIECE = 0.01  # of the example's ink
NAMES = (
    "added",
    "added_rim",
    "added_most",
    "added_loose",
    "added_pieces",
    "added_dark",
    "through",
    "through_dark",
    "around",
)
LACKS = ("lack", "lack_body", "lack_letters", "lack_most", "lack_off_wires", "lack_bare", "lack_part", "lack_part_body")


@evidence_close_up
def differences(candidates: Candidates) -> Columns:
    """In the symbol's own separation, and in all the ink."""
    exemplar, columns = candidates.target.exemplar, Columns()
    swells = candidates.seen.poses[:, SWELL] / candidates.seen.poses[:, SCALE]
    for name in ("own", "whole"):
        subtract = _Subtraction(exemplar, getattr(exemplar.close_up, name))
        rows = [
            subtract(getattr(look, name), swell)
            for look, swell in zip(candidates.close_ups, swells.tolist(), strict=True)
        ]
        amounts = soft_log(2 * np.reshape(rows, (-1, len(NAMES + LACKS))))
        columns |= prefixed(name, dict(zip(NAMES + LACKS, amounts.T, strict=True)))
    return columns


def stroke_tone(picture: Ink, strokes: NDArray[np.intp]) -> float:
    """The tone of the darker of a close-up's pixels at these flat places, or next to them."""
    tones = np.sort(cv2.dilate(picture, _AROUND).ravel()[strokes])
    return max(float(tones[len(tones) * 2 // 3]), INKED / 2)


_AROUND = np.ones((3, 3), np.uint8)


class _Subtraction:
    def __init__(self, exemplar: Exemplar, example: Ink) -> None:
        template, self._masks = exemplar.template, exemplar.masks
        inked = example > stroke_tone(example, self._masks.strokes) / 2
        self._apart = distance_to(inked)
        own = inked & (self._masks.outside <= 1) & (template.nearest_kinds < LEAD)
        self._own = own if own.any() else inked
        self._letters, self._area = template.nearest_kinds == LOOSE, max(1, int(self._own.sum()))
        self._wires = _wires(template)
        reach = 2 * round(min(template.pen_px * template.zoom, 4) / 2 + TOLERANCE_PX) + 1
        self._bridge = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach + 2, reach + 2))
        self._inside, self._far = self._masks.outside == 0, self._masks.outside >= OUTSIDE_PX
        self._rim = ~self._inside & ~self._far
        self._unwired, self._beyond = inked & (template.nearest_kinds < LEAD), beyond_box(template)

    def __call__(self, picture: Ink, swell: float) -> NDArray[np.float64]:
        """Amounts for NAMES and LACKS, as shares of the example's ink."""
        tone = stroke_tone(picture, self._masks.strokes)
        inked, dark = picture > tone * 0.4, picture > tone * DARK
        surplus = inked & (self._apart > TOLERANCE_PX + max(swell, 0))
        # A line that crosses a stroke is cut in two by the subtraction, so pieces are joined across strokes.
        count, labels = cv2.connectedComponents(
            ((cv2.dilate(surplus.view(np.uint8), self._bridge) > 0) & inked).view(np.uint8)
        )

        def sizes(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
            return np.bincount(labels[surplus & mask], minlength=count)

        leaves = sizes(self._far) > 0
        inside = sizes(self._inside)
        rim = sizes(self._rim)
        deep = sizes(dark & self._inside)
        touches = np.bincount(labels[self._apart == 0], minlength=count) > 0
        added = (inside + rim) * ~leaves
        is_paper = distance_to(inked) > TOLERANCE_PX + max(-swell, 0)
        lack = self._own & is_paper
        lacking, in_letters = np.count_nonzero(lack), np.count_nonzero(lack & self._letters)
        most = cv2.connectedComponentsWithStats(lack.view(np.uint8))[2][1:, 4].max() if lacking else 0
        bare = (
            np.count_nonzero(lack & (distance_to(surplus & leaves[labels.astype(np.intp)]) > COVER_PX))
            if lacking
            else 0
        )
        pieces = np.count_nonzero(added > LEAST_PIECE * self._area) * LEAST_PIECE * self._area
        extra = inside @ ~leaves, rim @ ~leaves, added.max(), added @ ~touches, pieces, deep @ ~leaves
        amounts = [
            *extra,
            inside @ leaves,
            deep @ leaves,
            rim @ leaves,
            lacking,
            lacking - in_letters,
            in_letters,
            most,
            np.count_nonzero(lack & ~self._wires),
            bare,
            *(self._parts_on(is_paper) if lacking else (0, 0)),
        ]
        return np.array(amounts, float) / self._area

    def _parts_on(self, is_paper: NDArray[np.bool_]) -> tuple[int, int]:
        """The lacking ink that keeps to the example's box, and so is no clutter; and that which is no letter either."""
        gone = self._unwired & is_paper
        pieces = (cv2.dilate(gone.view(np.uint8), self._bridge) > 0) & self._unwired
        count, labels = cv2.connectedComponents(pieces.view(np.uint8))
        stays = np.bincount(labels[gone & self._beyond], minlength=count) == 0
        whole, body = (np.bincount(labels[each], minlength=count) @ stays for each in (gone, gone & ~self._letters))
        return int(whole), int(body)


def _wires(template: Template) -> NDArray[np.bool_]:
    """Where the lines that leave the example would lie if they went on through it."""
    mask, reach = np.zeros_like(template.ink), max(template.ink.shape)
    for x, y, nx, ny in template.contour[template.kinds >= LEAD][::3].tolist():
        at, along = np.array([x + nx + mask.shape[1] // 2, y + ny + len(mask) // 2]), reach * np.array([ny, -nx])
        cv2.line(mask, np.rint(at - along).astype(int).tolist(), np.rint(at + along).astype(int).tolist(), 1, 5)
    return mask > 0
