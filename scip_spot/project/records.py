"""What a project shows. Coordinates are in page units, as in `scip_spot.records`."""

from dataclasses import dataclass
from typing import Literal

from scip_spot.records import Advice, Box, Point, Stroke

Decision = Literal["accepted", "rejected", "added"]


@dataclass(frozen=True)
class Sheet:
    """One page of a drawing. `file` is its name in results, and opens it from the current folder.

    `unsearched` are the symbols not fully searched for here, and `outdated` says that examples have changed since
    the search. A sheet with a `problem` cannot be read as it was, and has no items. `has_text` is known only
    where there are items. A `protected` one is in a drawing that needs a password. `number` and `title` are
    from its title block, once that has been read.
    """

    id: int
    file: str
    page: int
    width: float
    height: float
    unsearched: tuple[int, ...]
    outdated: bool
    problem: str | None
    has_text: bool = False
    protected: bool = False
    number: str | None = None
    title: str | None = None


@dataclass(frozen=True)
class SetAside:
    """What was this page of the file is gone or different. Its matches are not used, nor the `decisions` and `zones`
    that could not be carried over to what followed it.
    """

    file: str
    page: int
    decisions: int
    zones: int


@dataclass(frozen=True)
class ReviewZone:
    """`sheet` is None where it is on every sheet."""

    id: int
    sheet: int | None
    name: str
    polygon: tuple[Point, ...]
    excluded: bool


@dataclass(frozen=True)
class ReviewExample:
    """An example or a look-alike. `sheet` is None where it lies on none of the project's sheets."""

    id: int
    sheet: int | None
    box: Box | None
    erased: tuple[Stroke, ...]


@dataclass(frozen=True)
class ReviewSymbol:
    """`colour` is "#rrggbb", as in the annotated PDF."""

    id: int
    name: str
    colour: str
    examples: tuple[ReviewExample, ...]


@dataclass(frozen=True)
class Item:
    """A match that was found, or added by a person. An added one has no `scale`, `score` or `visible`.

    `polygon` holds the corners that are the example's top left, top right, bottom right and bottom left.
    Only the status "match" is counted. `excluded` says that its `zone` is an exclusion, even if it is rejected too.
    One that was found as a `variant`, numbered as in `Variant`, is counted only by a decision.
    `texts` are as in `Match`, with a tag given by hand in place of the one that was read.
    """

    id: str
    sheet: int
    symbol: int
    polygon: tuple[Point, ...]
    box: Box
    rotation: float
    mirrored: bool
    scale: float | None
    score: float | None
    visible: float | None
    example: int
    decision: Decision | None
    status: Literal["match", "doubtful", "rejected", "excluded"]
    tag: str | None = None
    tag_by_hand: bool = False
    zone: str | None = None
    excluded: bool = False
    variant: int | None = None
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Review:
    """A project at one `revision`. `undo` and `redo` say what each would undo or redo, if anything.

    `advice` is that of the searches, as `find` gives it.
    """

    revision: int
    threshold: float
    sheets: tuple[Sheet, ...]
    symbols: tuple[ReviewSymbol, ...]
    look_alikes: tuple[ReviewExample, ...]
    items: tuple[Item, ...]
    zones: tuple[ReviewZone, ...]
    set_aside: tuple[SetAside, ...]
    undo: str | None
    redo: str | None
    advice: tuple[Advice, ...] = ()
