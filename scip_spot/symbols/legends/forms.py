"""The several forms of a symbol that one row may show."""

from itertools import pairwise

import cv2

from scip_spot.symbols.legends.alike import count_shapes
from scip_spot.symbols.legends.parts import Mask, Pieces, around, groups
from scip_spot.symbols.legends.rows import Row

_WELL_APART, _JUST_APART = 1.2, 0.2  # letter heights between forms: usually, and in a cell that is crammed
_ABOUT_AS_TALL = 0.6  # of the row's height; a lower thing is a part of its neighbour
_WIDEST = 3  # times its height; a wider thing is a lead or a line
_LEAST_CRAMMED = 3  # forms; two figures close together are more often one symbol
_CLOSED = 0.7  # of a figure's hull that its outline encloses; strokes and letters enclose less


def forms_of(row: Row, pieces: Pieces, letter: float) -> list[Row]:
    """Forms are of about one size, and either well apart, or several whole figures in a line that all differ."""
    forms = _parted(row, pieces, max(_WELL_APART * letter, _ABOUT_AS_TALL * row.drawn.height))
    if len(forms) < 2:
        forms = _parted(row, pieces, _JUST_APART * letter)
        if not _are_crammed(forms, pieces, letter):
            return [row]
    for label in row.labels:
        min(forms, key=lambda form: form.drawn.gap(label.rect)).labels.append(label)
    return forms


def _parted(row: Row, pieces: Pieces, apart: float) -> list[Row]:
    """From the left, or none if any part could not be a form."""
    chains = groups(row.pieces, [pieces.rects[k] for k in row.pieces], apart)
    rects = [around(pieces.rects[k] for k in chain) for chain in chains]
    if any(rect.height < _ABOUT_AS_TALL * row.drawn.height or rect.width > _WIDEST * rect.height for rect in rects):
        return []
    return sorted(map(Row, chains, rects), key=lambda form: form.drawn.x)


def _are_crammed(forms: list[Row], pieces: Pieces, letter: float) -> bool:
    if len(forms) < _LEAST_CRAMMED or any(one.drawn.gap_x(other.drawn) <= 0 for one, other in pairwise(forms)):
        return False
    masks = [pieces.mask(form.pieces, form.drawn) for form in forms]
    are_figures = all(len(mask) > letter and _is_closed(mask) for mask in masks)
    return are_figures and count_shapes(masks) == len(masks)


def _is_closed(mask: Mask) -> bool:
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    return cv2.contourArea(outline) > _CLOSED * cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask)))
