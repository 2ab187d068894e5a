"""The texts of a page that could be tags, and what each looks like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from scip_spot.records import Box, Point, Text

LONGEST = 24  # characters

_LETTER = r"[^\W\d_]"
# R12, SDB-2, CND 1, FT-101A, 20-FV-1001, -K1.2; but not 10k, 4k7, OFFICE 101 or a pipe's PL-0311-18-H1E.
_NUMBERED = re.compile(
    rf"[-=#]?(?:\d{{1,4}}[-./])?(?P<family>(?:{_LETTER}{{1,5}}-)?{_LETTER}{{1,5}}[-.]?|{_LETTER}{{1,3}} (?=\d{{1,4}}$))"
    rf"\d{{1,6}}{_LETTER}?(?:\.\d{{1,3}}){{0,2}}(?:[-/][^\W_]{{1,4}})?"
)
# 900, 2.40, 3'-6", 10k, 4k7, 2x4, 600 x 600, 900mm, Ø50; but not 2A, a type of fitting, or 3.3V, a supply.
_BORE = re.compile(r"[ØøΦφ⌀] ?\d.*|[DP]N ?\d{2,4}")
_MEASURE = re.compile(rf"[±(]?\.?\d.*|{_BORE.pattern}")
_TYPE = re.compile(r"\d[A-E]|[\d.]+V\d?")
_CIRCUIT = re.compile(r"#?\d{1,2}[a-z]?(?:[,/-] ?\d{1,2}){0,2}|'?[A-Z][A-Z\d]{0,4}'?-\d{1,2}(?:, ?\d{1,2}){0,2}")
_FUNCTION, _LOOP = re.compile(r"[A-Z]{1,5}"), re.compile(r"\d{2,6}[A-Z]?")


@dataclass(frozen=True)
class Label:
    """One text, or an instrument's letters over its number. `height` is that of one line.

    A numbered label, such as R12, has a `family`: its letters. One of two lines or words has them as its `parts`.
    """

    words: str
    box: Box
    direction: Point
    height: float
    family: str | None
    framed: bool = False
    parts: tuple[str, ...] = ()

    @property
    def is_circuit(self) -> bool:
        """Whether it could be the number of a circuit, or of several."""
        return bool(_CIRCUIT.fullmatch(self.words))

    @property
    def is_measure(self) -> bool:
        return bool(_MEASURE.fullmatch(self.words)) and not (self.family or _TYPE.fullmatch(self.words))

    @property
    def is_mark(self) -> bool:
        """Whether it could be a short mark with no number of its own, such as GND, WP or +5V."""
        return len(self.words) <= 5 and not self.is_measure and self.words.isupper()


def labels_of(texts: Sequence[Text], symbols: Sequence[Sequence[Point]] = ()) -> list[Label]:
    """In an order that does not depend on that of the texts. `symbols` are the outlines of the matches."""
    # The ink's copy of a live text says that it is framed.
    texts = list({(text.words, text.box): text for text in sorted(texts, key=lambda text: text.framed)}.values())
    usable = (text for text in texts if len(text.words) <= LONGEST and any(map(str.isalnum, text.words)))
    labels = [
        replace(_label(text.words, text.box, text.direction, _height(text)), framed=text.framed) for text in usable
    ]
    labels = sorted((label for label in labels if label.height > 0), key=lambda label: (label.box, label.words))
    tops = [k for k, label in enumerate(labels) if _FUNCTION.fullmatch(label.words)]
    loops = [k for k, label in enumerate(labels) if _LOOP.fullmatch(label.words)]
    # Outside a bubble, GFI over 12 is a modifier and a circuit.
    is_asked = bool(tops) and any(labels[k].is_circuit and not labels[k].framed for k in loops)
    shapes = shapely.STRtree([shapely.Polygon(outline) for outline in symbols] if is_asked else [])
    loops = [
        k
        for k in loops
        if labels[k].framed
        or not labels[k].is_circuit
        or len(shapes.query(shapely.box(*labels[k].box).centroid, "within"))
    ]
    if not (tops and loops):
        return labels
    tree = shapely.STRtree(outlines([labels[k] for k in loops]))
    reach = [labels[k].height for k in tops]
    used: set[int] = set()
    for a, b in sorted(tree.query(outlines([labels[k] for k in tops]), "dwithin", reach).T.tolist()):
        top, loop = labels[tops[a]], labels[loops[b]]
        if not used & {tops[a], loops[b]} and is_under(top, loop) and 0.75 < top.height / loop.height < 1.35:
            used |= {tops[a], loops[b]}
            labels.append(_joined(top, loop))
    return [label for k, label in enumerate(labels) if k not in used]


def is_under(upper: Label, lower: Label) -> bool:
    """Whether they are two centred lines of one block, as read."""
    (dx, dy), height = upper.direction, max(upper.height, lower.height)
    x, y = ((lower.box[k] + lower.box[k + 2] - upper.box[k] - upper.box[k + 2]) / 2 for k in (0, 1))
    return abs(x * dx + y * dy) < 0.4 * height and 0.4 * height < y * dx - x * dy < 2 * height


def outlines(labels: Sequence[Label]) -> np.ndarray:
    """(n,) shapely boxes."""
    return np.asarray(shapely.box(*np.array([label.box for label in labels]).T))


def _joined(top: Label, loop: Label) -> Label:
    x0, y0, x1, y1 = zip(top.box, loop.box, strict=True)
    label = _label(f"{top.words}-{loop.words}", (min(x0), min(y0), max(x1), max(y1)), top.direction, top.height)
    return replace(label, parts=(top.words, loop.words))


def _label(words: str, box: Box, direction: Point, height: float) -> Label:
    numbered = None if _BORE.fullmatch(words) else _NUMBERED.fullmatch(words)
    # A value may follow on the same line, as in "R12 10k".
    if not numbered and words.count(" ") == 1 and (first := _label(words.split()[0], box, direction, height)).family:
        return replace(first, parts=tuple(words.split()))
    return Label(words, box, direction, height, numbered["family"].rstrip("-. ") if numbered else None)


def _height(text: Text) -> float:
    width, height = text.box[2] - text.box[0], text.box[3] - text.box[1]
    cos, sin = map(abs, text.direction)
    if min(cos, sin) < 0.05:
        return height if cos > sin else width
    # The box of slanted text is larger than the text. Its letters are about half as wide as the line is high.
    return (width + height) / (cos + sin) / (1 + len(text.words) / 2)
