"""Tags that stand beside no match, and so point to a device that was not counted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from scip_spot.discovery.boxes import as_boxes, centred_in, sides, touching
from scip_spot.discovery.records import StrayTag
from scip_spot.discovery.surveying import Sheet
from scip_spot.records import Box, Text

_TAG = re.compile(r"([^\W\d_]{1,3})-?\d{1,3}[^\W\d_]?")
REACH = 3  # line heights, from a tag to its symbol
LEAST_USES = 2  # beside matches, that show letters to be those of tags
IN_LINE = 3  # different tags, one under another, are a schedule's


def stray_tags(
    sheets: Mapping[tuple[str, int], Sheet], matches: Mapping[tuple[str, int], Sequence[Box]]
) -> Iterator[StrayTag]:
    """`L7` is a tag if other texts such as `L2` stand beside matches. Only live text is read."""
    lone, uses = [], Counter[str]()
    for place, sheet in sheets.items():
        tags = [text for text in sheet.texts if _TAG.fullmatch(text.words.strip())]
        boxes = as_boxes(text.box for text in tags)
        reach = boxes + REACH * sides(boxes).min(axis=1, keepdims=True) * (-1, -1, 1, 1)
        is_beside = np.isin(np.arange(len(tags)), touching(reach, as_boxes(matches.get(place, ())))[0])
        uses.update(_letters(tags[k]) for k in np.flatnonzero(is_beside))
        free = np.flatnonzero(~is_beside & ~centred_in(boxes, as_boxes(sheet.reserved)))
        lone += [StrayTag(*place, text) for text in _unscheduled(tags[k] for k in free)]
    return (each for each in lone if uses[_letters(each.text)] >= LEAST_USES)


def _letters(tag: Text) -> str:
    return re.split(r"[-\d]", tag.words.strip())[0]


def _unscheduled(tags: Iterable[Text]) -> Iterator[Text]:
    columns: dict[int, list[Text]] = {}
    for tag in tags:
        columns.setdefault(round(tag.box[0] / (tag.box[3] - tag.box[1] or 1)), []).append(tag)
    for column in columns.values():
        if len(column) < IN_LINE or len({tag.words for tag in column}) < len(column):
            yield from column
