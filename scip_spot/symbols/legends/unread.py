"""Lettering seen in the ink of a small part of a page. Unlike `lines_in_ink`, it is quick amid a drawing's clutter.

A part has few pieces and a page has many parts, so plain lists are quicker here than arrays.
"""

import math
from collections.abc import Iterator, Sequence

from scip_spot.spotting.geometry.pieces import piece_boxes
from scip_spot.symbols.legends.parts import Mask, Rect, strokes_across

_LEAST_LETTER_PX = 4  # lower marks are specks
_HALF_SPACE = 0.55  # letter heights; pieces that come within twice this are on one line
_WIDEST_WORD = 10  # letter heights; small letters run together, but a wider piece is a line
_TALL_PIECE = 1.7  # times the usual letter; a bracket is lower, and a taller piece is a picture close by
_LEAST_NAME = 3  # letter heights; less is a code
_LEAST_STROKES = 1.2  # for each letter height along a line; lettering has about two, and dashes or boxes fewer

Piece = Sequence[int]  # left, top, width and height, in pixels


def unread_lines(mask: Mask, tallest: float) -> Iterator[Rect]:
    """Level runs of pieces of about one height, up to `tallest` pixels, from the top down."""
    for run in _runs(_letters(mask, tallest)):
        if (rect := _line(run)) and strokes_across(mask[rect.window]).max() >= _LEAST_STROKES * _length(rect):
            yield rect


def _letters(mask: Mask, tallest: float) -> list[Piece]:
    pieces = piece_boxes(mask)
    pieces[:, 2:] -= pieces[:, :2]
    _, y, width, height = pieces.T
    is_sized = (height >= _LEAST_LETTER_PX) & (height <= tallest) & (width <= _WIDEST_WORD * height)
    return pieces[is_sized & (y > 0) & (y + height < len(mask))].tolist()


def _runs(letters: Sequence[Piece]) -> list[list[Piece]]:
    """Chains of two or more pieces whose bars touch. A bar is a piece's middle half, with half a space each side."""
    bars = []
    for k, (x, y, width, height) in enumerate(letters):
        space, inset = math.ceil(_HALF_SPACE * height), height // 4
        bars.append((y + inset, y + height - inset, max(0, x - space), x + width + space, k))
    bars.sort()
    owners = [[k] for k in range(len(letters))]
    for first, (_, foot, left, right, k) in enumerate(bars, 1):
        for later in range(first, len(bars)):
            top, _, start, end, j = bars[later]
            if top > foot:
                break
            if start <= right and left <= end and owners[j] is not (own := owners[k]):
                own += owners[j]
                for member in owners[j]:
                    owners[member] = own
    return [[letters[j] for j in owners[k]] for *_, k in bars if owners[k][0] == k and len(owners[k]) > 1]


def _line(run: Sequence[Piece]) -> Rect | None:
    """The run's bounds without capitals and tails, if it is long and level."""
    heights = sorted(piece[3] for piece in run)
    tallest = _TALL_PIECE * heights[3 * len(run) // 4]
    own = [piece for piece in run if piece[3] <= tallest]
    left, right = min(x for x, _, _, _ in own), max(x + width for x, _, width, _ in own)
    if right - left < _LEAST_NAME * heights[0]:
        return None
    top = sorted(y for _, y, _, _ in own)[len(own) // 4]
    foot = sorted(y + height for _, y, _, height in own)[len(own) // 2]
    level = sum(abs(y + height / 2 - (top + foot) / 2) < 0.4 * (foot - top) for _, y, _, height in own)
    rect = Rect(left, top, right, foot)
    return rect if level / len(own) > 0.7 and _length(rect) >= _LEAST_NAME else None


def _length(rect: Rect) -> float:
    return rect.width / max(rect.height, 1)
