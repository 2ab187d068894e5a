"""What a legend was found to hold. Boxes are in the coordinates of its page."""

import re
from dataclasses import dataclass

from scip_spot.records import Box, Example, Source

UNREAD = re.compile(r"Row \d+")  # the name of a row whose text could not be read


@dataclass(frozen=True)
class SkippedRow:
    """A row that gave no symbol. `text` is empty if it has none that can be read."""

    text: str
    box: Box
    reason: str


@dataclass(frozen=True, eq=False)
class Legend:
    """The legend in `box` on a page. `examples` are in reading order, and none is to scale.

    `notices` say what the user should check, such as names that came from OCR. `captions` are the boxes of
    the examples' printed names. `copies` are the source, page and box of each place where a set repeats it.
    """

    source: Source
    page: int
    box: Box
    examples: tuple[Example, ...]
    skipped: tuple[SkippedRow, ...] = ()
    notices: tuple[str, ...] = ()
    captions: tuple[Box, ...] = ()
    copies: tuple[tuple[Source, int, Box], ...] = ()
