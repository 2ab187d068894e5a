"""Where a legend's text is: told by the page, or seen in its ink."""

from collections.abc import Sequence

import numpy as np

from scip_spot.symbols.legends.parts import Line, Pieces, Rect, around, groups, strokes_across

_LEAST_LETTER_PX = 5
_FRAMED = 0.3  # of a frame's height that its letters fill; the dot in a zero is less


def lines_in_ink(pieces: Pieces, box: Rect) -> list[Line]:
    """Unread lines of text centred in the box: rows of three or more close pieces of about one height."""
    rects = {k: rect for k, rect in pieces.rects.items() if rect.gap(box) < 0}
    heights = [rect.height for rect in rects.values() if _LEAST_LETTER_PX <= rect.height >= 0.25 * rect.width]
    if not heights:
        return []
    letter = float(np.percentile(heights, 60))

    def follow(first: int, second: int) -> bool:
        one, other = rects[first], rects[second]
        lower, higher = sorted((one.height, other.height))
        # A hyphen or a comma is low, and must not hand the line on to a picture.
        reach = 1.1 * letter if lower > 0.5 * letter else 0.8 * letter
        return one.gap_y(other) <= -0.3 * lower and one.gap_x(other) <= reach and higher < 2.2 * letter

    small = [k for k, rect in rects.items() if rect.height < 2.2 * letter and rect.width < 8 * max(rect.height, 2)]
    small = [k for k in small if rects[k].height < 1.2 * letter or not _is_frame(pieces, k, letter)]
    sure: list[Rect] = []
    unsure: list[Rect] = []
    for chain in groups(small, [rects[k] for k in small], 1.1 * letter, follow):
        rect = around(rects[k] for k in chain)
        if rect.height < 0.6 * letter or len(chain) < 2 or not box.holds_centre(rect):
            continue
        strokes = np.percentile(strokes_across(pieces.mask(chain, rect)), 75)
        tall = sum(rects[k].height > 0.5 * rect.height for k in chain)
        # Letters run together in a coarse scan, but even then no piece is the whole line.
        is_parted = tall >= 3 or (tall == 2 and strokes >= 6)
        is_text = is_parted and rect.width >= 1.4 * rect.height and strokes >= max(3, rect.width / rect.height)
        (sure if is_text else unsure).append(rect)

    def is_in_column(rect: Rect) -> bool:
        """A name of two letters looks like a picture, but starts where the other names do."""
        return sum(abs(rect.x0 - s.x0) < 0.5 * letter and 0.6 < rect.height / s.height < 1.2 for s in sure) >= 3

    return [Line("", rect) for rect in (*sure, *filter(is_in_column, unsure))]


def _is_frame(pieces: Pieces, number: int, letter: float) -> bool:
    """Whether the piece is drawn round a letter."""
    rect = pieces.rects[number]
    inside = (pieces.rects[k] for k in pieces.reaching(rect) if k != number)
    return any(rect.grown(-1).holds(other) and other.height > 0.6 * letter for other in inside)


def with_pieces(lines: Sequence[Line], pieces: Pieces) -> list[Line]:
    """Each line with the pieces that spell it, and tight round them. One that has no ink is dropped."""
    taken: set[int] = set()
    inked = []
    for line in sorted(lines, key=lambda line: -line.rect.width):
        rect, slack = line.rect, 0.2 * line.rect.height + 1
        # A ring drawn closely round a letter holds the text's centre and is larger than the text both ways.
        own = [
            k
            for k in pieces.reaching(rect.grown(slack))
            if k not in taken
            and rect.grown(slack).holds(piece := pieces.rects[k])
            and not (line.is_short and piece.width > 1.15 * rect.width and piece.height > 0.9 * rect.height)
        ]
        if line.words and line.is_short:
            own = _spelling(own, pieces, len("".join(line.words.split())))
        if own:
            taken.update(own)
            inked.append(Line(line.words, around(pieces.rects[k] for k in own), tuple(own)))
    return inked


def _spelling(numbers: list[int], pieces: Pieces, letters: int) -> list[int]:
    """The pieces in a short text's box, less a frame round the rest. The box is often larger than the letters."""
    if len(numbers) <= letters:
        return numbers
    largest = max(numbers, key=lambda k: pieces.rects[k].size)
    rest, frame = [k for k in numbers if k != largest], pieces.rects[largest]
    inner = around(pieces.rects[k] for k in rest)
    return rest if frame.grown(-1).holds(inner) and inner.height > _FRAMED * frame.height else numbers


def letter_height(lines: Sequence[Line]) -> float:
    """The height of the usual line of a name, by which all distances in a legend are judged."""
    names = [line for line in lines if not line.is_short] or lines
    return max(float(np.median([line.rect.height for line in names])), _LEAST_LETTER_PX)
