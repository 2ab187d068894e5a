"""The frozen records of a discovery."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from scip_spot.records import Example, Match, PageResult, Text


@dataclass(frozen=True, eq=False)
class Group:
    """The copies of one repeated shape. Its `name` is a legend's if it is `in_legend`, and otherwise like "Group 3".

    `example` is boxed on a drawing, ready for `find`. `picture` is (height, width) uint8, dark on white.
    Some groups need `further_examples` to count all their copies.
    """

    name: str
    in_legend: bool
    example: Example
    matches: tuple[Match, ...]
    picture: NDArray[Any] = field(repr=False)
    further_examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class StrayTag:
    """A text like the tags of the matches that stands beside none."""

    file: str
    page: int
    text: Text


@dataclass(frozen=True, eq=False)
class Discovery:
    """The `groups`, likeliest devices first, and other signs of something missed.

    `unmatched_rows` are the legends' rows that nothing counted is like. `pages` say which were searched.
    """

    groups: tuple[Group, ...]
    unmatched_rows: tuple[Example, ...]
    stray_tags: tuple[StrayTag, ...]
    pages: tuple[PageResult, ...]
