"""A sheet's number and title among its texts: by the labels of their fields, their size, and their place.

Lengths are in heights of a line.
"""

import math
import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from scip_spot.records import Box, Text

_NO = r"(?:n[º°o]\.?|n\.º|nr\.?|num\.?|number|n[uú]m[eé]ro|#|id|ref\.?)"
_DRAWING = r"(?:sheet|sht|drawing|dwg|drg|des|desenho|dessin|plan[os]?|folha|prancha|hoja|l[aá]mina|feuille|tavola)"
_NUMBER_LABEL = (
    rf"{_DRAWING}\.?(?: page)? ?-?{_NO}|{_NO} (?:d[eou] )?{_DRAWING}"
    r"|(?:zeichnungs?|plan|blatt|tekening)[ -]?(?:nr\.?|nummer)|图 ?号|圖 ?號|図面番号"
)
_WEAK_LABEL = r"sheet|sht\.?|dwg\.?|drawing|folha|prancha|hoja|l[aá]mina|feuille|blatt|tavola"
_TITLE_LABEL = (
    r"(?:(?:sheet|drawing|dwg\.?|drg\.?) (?:title|name|description|contents?)|title|t[ií]tulo|titre|titel|titolo"
    r"|planinhalt|designa[cç][aã]o|contenido|图 ?名|圖 ?名|図面名称?)"
)
_OTHER_LABEL = (
    r"(?:\w+\.? )?(?:project|proj|job|contract|building|file|rev|revision|scale|size|date|drawn|checked|approved|client"
    r"|owner|status|phase|location|issue|unit|of|escala|data|fecha|[eé]chelle|ma(?:ss|ß)stab|datum|projec?to|proyecto|projek?t)"
    rf"\.?(?: ?(?:{_NO}|by|title|name|description|date))?|\w+ {_NO}"
)
_KINDS = {
    kind: re.compile(rf"(?:{pattern})(?: ?[:：.]+ ?| |$)(.*)", re.I)
    for kind, pattern in {
        "number": _NUMBER_LABEL,
        "title": _TITLE_LABEL,
        "weak": _WEAK_LABEL,
        "other": _OTHER_LABEL,
    }.items()
}
_CODE = re.compile(
    r"(?=.*\d)(?!\d+[./-]\d+[./-]\d+$|1 ?[:/] ?\d+$)[A-Z\d]+(?:(?:[._/&＆–-]| - |(?<=^[A-Z]) )[A-Z\d]+)*[a-z]?"
)
_USUAL_CODE = re.compile(r"[A-Z]{1,3}[ .–-]?\d{1,3}(?:[.-]\d{1,3}){0,2}[A-Za-z]?|[A-Z\d]{2,}(?:-[A-Z&＆\d.]+){2,}")
_SUBJECT = re.compile(
    r"\b(plan[os]?|plantas?|layouts?|sections?|elevations?|details?|diagram\w*|schemati\w+|schedules?|legends?|riser"
    r"|floor|level|circuit\w*|grundriss|sch[eé]ma|esquema|pianta)\b|平面|系统图|流程图",
    re.I,
)
_LONGEST_CODE = 40
_BELOW, _BESIDE = 3, 6  # from a label to its value
_LARGE = 1.6  # times the usual text, for a number with no label
_TITLE_REACH = 0.45  # of the sheet's width, from the number


class _Line(NamedTuple):
    """A text on the sheet turned so that it is upright. A label has a `kind`, and `words` that follow it."""

    words: str
    x0: float
    y0: float
    x1: float
    y1: float
    kind: str | None

    @property
    def height(self) -> float:
        return max(self.y1 - self.y0, 1e-6)

    def gaps(self, other: "_Line") -> tuple[float, float]:
        return max(self.x0 - other.x1, other.x0 - self.x1, 0), max(self.y0 - other.y1, other.y0 - self.y1, 0)


def quarter_turns(text: Text) -> int:
    """How many, anticlockwise, set the text upright."""
    return round(math.atan2(text.direction[1], text.direction[0]) / (math.pi / 2)) % 4


def is_label(words: str) -> bool:
    """Whether the words name a field of a title block."""
    kind, rest = _label(words)
    return kind is not None and (not rest or ":" in words)


def read_fields(
    texts: Sequence[Text], size: tuple[float, float], usual: Sequence[Text] = ()
) -> tuple[str | None, str | None]:
    """The number and title as printed, on a sheet of that width and height. `usual` are all its texts, if more."""
    if not texts:
        return None, None
    height = median(min(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (text.box for text in usual or texts)) or 1
    offers = []
    for turns in sorted({quarter_turns(text) for text in texts}):
        lines, sheet = _by_the_edge(texts, size, turns), size[:: -1 if turns % 2 else 1]
        offers += [(worth, turns, line) for worth, line in _numbers(lines, sheet, height)]
    _, turns, number = max(offers, key=lambda offer: offer[0], default=(0, 0, None))
    title = _title(_by_the_edge(texts, size, turns), number, size[turns % 2])
    if number and not title:  # In a narrow strip it often runs up the sheet.
        title = _title_up_the_strip(_by_the_edge(texts, size, turns, along=3))
    return number and number.words, title


def _label(words: str) -> tuple[str | None, str]:
    """The kind of label with which the words start, and the rest of them."""
    for kind, pattern in _KINDS.items():
        found = pattern.fullmatch(words)
        if found and (not found[1] or ":" in words[: found.start(1)] or _CODE.fullmatch(found[1])):
            return kind, found[1]
    return None, words


def _upright(box: Box, size: tuple[float, float], turns: int) -> Box:
    (x0, y0, x1, y1), (width, height) = box, size
    for _ in range(turns):
        x0, y0, x1, y1, width, height = y0, width - x1, y1, width - x0, height, width
    return x0, y0, x1, y1


def _by_the_edge(texts: Sequence[Text], size: tuple[float, float], turns: int, along: int = 0) -> list[_Line]:
    """The texts down the right side and along the foot of the sheet so turned, which run `along` more turns."""
    width, height = size[:: -1 if turns % 2 else 1]
    lines = []
    for text in texts:
        if quarter_turns(text) == (turns + along) % 4:
            *_, right, foot = _upright(text.box, size, turns)
            if right > 0.82 * width or (foot > 0.82 * height and right > 0.5 * width):
                kind, words = _label(text.words.strip())
                lines.append(_Line(words, *_upright(text.box, size, turns + along), kind))
    return lines


def _label_of(line: _Line, labels: Sequence[_Line]) -> _Line | None:
    """The nearest bare label that is above the line or left of it."""
    near = []
    for label in labels:
        (across, down), unit = line.gaps(label), max(line.height, label.height)
        is_before = label.x0 < line.x1 and label.y0 < line.y0 + line.height / 2
        if is_before and down < _BELOW * unit and across < _BESIDE * unit:
            near.append((across / 2 + down + 0.02 * math.dist(label[1:3], line[1:3]), label))
    return min(near, key=lambda each: each[0])[1] if near else None


def _numbers(lines: Sequence[_Line], sheet: Sequence[float], usual: float) -> Iterator[tuple[float, _Line]]:
    """Each line that may be the sheet's number, and how much speaks for it."""
    labels = [line for line in lines if line.kind and not line.words]
    for line in lines:
        if len(line.words) > _LONGEST_CODE or not _CODE.fullmatch(line.words):
            continue
        kind = line.kind or (label.kind if (label := _label_of(line, labels)) else None)
        is_usual, size = bool(_USUAL_CODE.fullmatch(line.words)), line.height / usual
        if line.kind == "weak" and line.y1 < 0.82 * sheet[1]:  # as on a match line
            continue
        is_labelled = kind == "number" or (kind == "weak" and (is_usual or line.words.isdigit()))
        if is_labelled or (is_usual and size >= (2 * _LARGE if kind else _LARGE)):
            corner = 1 - math.hypot(1 - line.x1 / sheet[0], 1 - line.y1 / sheet[1])
            worth = {"number": 3, "weak": 1}.get(kind or "", 0) + 1.5 * is_usual + min(math.log2(size), 3) + 3 * corner
            yield worth, line


def _title(lines: Sequence[_Line], number: _Line | None, width: float) -> str | None:
    """What a label says is the title, or else the largest words near the number that say what a drawing shows."""
    labels = [line for line in lines if line.kind and not line.words]
    worded = [line for line in lines if sum(map(str.isalpha, line.words)) > 2]
    kinds = {line: line.kind or (label.kind if (label := _label_of(line, labels)) else None) for line in worded}
    worded = [line for line in worded if line.kind in (None, "title") and line != number]
    titled = [line for line in worded if kinds[line] == "title"]
    if not titled and number:
        titled = [line for line in worded if _SUBJECT.search(line.words) and _is_near(line, number, width)]
        titled = [line for line in titled if len(line.words.split()) <= 8 and not line.words.endswith(".")]
        worded = [line for line in worded if not re.search(r"\d{3}", line.words)]  # an address or a date
    if not titled:
        return None
    start = max(titled, key=lambda line: (round(math.log(line.height, 1.15)), line.y0))
    own, fresh = [start], [start]
    while fresh:
        fresh = [line for line in worded if line not in own and any(_reads_on(line, other) for other in fresh)]
        own += fresh
    return " ".join(
        line.words for line in sorted(own, key=lambda line: (round((line.y0 - start.y0) / start.height), line.x0))
    )


def _title_up_the_strip(lines: Sequence[_Line]) -> str | None:
    """Such lines seldom have a label that runs their way."""
    subjects = [line._replace(kind="title") if _SUBJECT.search(line.words) else line for line in lines]
    return _title(subjects, None, 0)


def _is_near(line: _Line, number: _Line, width: float) -> bool:
    across, down = line.gaps(number)
    return across < _TITLE_REACH * width and down < 0.06 * width


def _reads_on(one: _Line, other: _Line) -> bool:
    across, down = one.gaps(other)
    is_same_type = max(one.height, other.height) < 1.25 * min(one.height, other.height)
    return is_same_type and down < 0.7 * one.height and across <= (0 if down else one.height)
