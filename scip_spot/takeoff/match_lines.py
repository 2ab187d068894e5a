"""The labels of a sheet's match lines, such as "MATCH LINE - SEE SHEET E-102"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scip_spot.records import Text

_LABEL = re.compile(
    r"match ?-?line|l[ií]nea de (empalme|continuaci[oó]n)|linha de (uni[aã]o|continua[cç][aã]o)|ligne de raccord"
    r"|blattschnitt|接图线",
    re.I,
)
_NEAR = 1.5  # line heights, from a label to the rest of its words


def match_line_labels(texts: Sequence[Text]) -> tuple[Text, ...]:
    """Each has the words next to it too, which often name the other sheet."""
    labels = (text for text in texts if _LABEL.search(text.words))
    return tuple(
        replace(label, words=" ".join(text.words for text in texts if _is_near(text, label))) for label in labels
    )


def line_height(text: Text) -> float:
    x0, y0, x1, y1 = text.box
    return min(x1 - x0, y1 - y0)


def names_sheet(label: Text, number: str | None) -> bool:
    return bool(number and re.search(rf"(?<![\w.-]){re.escape(number)}(?![.-]?\w)", label.words, re.I))


def names_a_sheet(label: Text) -> bool:
    return bool(re.search(r"\b[A-Z]{1,3}[.-]?\d", label.words))


def _is_near(text: Text, label: Text) -> bool:
    gap = max(max(text.box[k] - label.box[k + 2], label.box[k] - text.box[k + 2]) for k in (0, 1))
    return text.direction == label.direction and gap < _NEAR * line_height(label)
