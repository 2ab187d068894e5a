"""The frozen records that go into and come out of the API.

Coordinates are those of the page as displayed: origin top left, y down; points for a PDF, pixels for an image.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal

from numpy.typing import NDArray

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Source = str | PathLike[str] | NDArray[Any]
Status = Literal["match", "doubtful"]
Sizes = tuple[float, float]
Stroke = tuple[float, Sequence[Point]]  # of a round rubber: its radius and its path

NAMELESS = ""  # the name of a look-alike, which competes for ink and is never reported
LEGEND = "the legend"  # the name of the exclusion that holds a legend's pictures
TITLE_BLOCK = "the title block"  # another exclusion that nobody draws


@dataclass(frozen=True, eq=False)
class Origin:
    """What a saved picture keeps of the page it was boxed on, so that it is searched for as it was there.

    `ink` is the picture, (height, width) uint8, with the exact `box` in its pixels and its `dpi`. `home` identifies
    the page by content, `place` is the example's centre there in pixels, and `learnt` describes its matches there.
    """

    ink: NDArray[Any]
    box: Box
    dpi: float | None
    home: int
    place: Point
    learnt: dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Example:
    """One picture of a symbol: a box on a page, or with no box the whole page. Equal names are one symbol.

    `size_mm` is the true size: the longer side of the example's ink as the drawings would print it.
    A box that is not `to_scale`, such as a legend's picture, has no trusted size and is not itself a match.
    `erased` are strokes that rub stray ink out of the example. A picture from a folder of symbols may know its
    `origin`.
    """

    name: str
    source: Source
    page: int = 1
    box: Box | None = None
    size_mm: float | None = None
    erased: Sequence[Stroke] = ()
    to_scale: bool = True
    origin: Origin | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Text:
    """Words on one line of a page. `direction` is the unit vector along which they read: (1, 0) if upright.

    A number is `framed` if it is known to stand in a small outline of its own, as a keynote does.
    """

    words: str
    box: Box
    direction: Point = (1.0, 0.0)
    framed: bool = False


@dataclass(frozen=True)
class Zone:
    """A named part of a page, or with no `page` of every page, and with no `file` of every drawing.

    Equal names are one zone. Nothing centred in an `excluded` zone is counted or marked.
    """

    name: str
    polygon: Sequence[Point]
    file: str | PathLike[str] | None = None
    page: int | None = None
    excluded: bool = False


@dataclass(frozen=True)
class Match:
    """One occurrence of a symbol.

    The symbol's `example`, counted from 1, is mirrored left to right (if `mirrored`), scaled, then turned `rotation`
    degrees clockwise. `polygon` is its outline in that pose and `box` bounds the polygon. `scale` is the size as a
    multiple of the symbol's, whichever example fitted, and `visible` is the share of the symbol seen.

    `decision` is a person's, from a project. Nothing was measured of an added match: its `score`, `rotation`,
    `scale` and `visible` are NaN. `texts` are all that belong to the match, likeliest first, and `tag` is the first
    if it names the match. `zone` is the name of its zone.
    A doubtful match that is another device of the symbol's family has the number of its `Variant`.
    """

    file: str
    page: int
    symbol: str
    status: Status
    score: float
    box: Box
    polygon: tuple[Point, ...]
    rotation: float
    scale: float
    mirrored: bool
    visible: float
    example: int = 1
    decision: Literal["accepted", "added"] | None = None
    tag: str | None = None
    zone: str | None = None
    variant: int | None = None
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Variant:
    """A group of doubtful matches that differ from their `symbol` alike and by design: most likely another device.

    Its matches have its `number`, which counts from 1 for each symbol. `picture` is one of them, turned as the example
    lies: (height, width, 3) uint8 RGB. `shape` and `hue` are what tells one variant from another.
    """

    symbol: str
    number: int
    picture: NDArray[Any] = field(repr=False, compare=False)
    shape: NDArray[Any] = field(repr=False, compare=False)
    hue: int = field(repr=False)


@dataclass(frozen=True)
class Attempt:
    """How the search for one symbol went on one page.

    `sizes` is the least and greatest size searched, or None if none could be. `too_small` says that smaller sizes
    were wanted but would be too few pixels across. `examples` of the counted matches are boxed examples themselves.
    `at_limits` are the counted matches and the near misses at the least or greatest size. `near_misses` holds the
    fault of each place that came close without being counted, best first, and `ties` the name of the rival at each
    place that was lost by a hair.
    """

    symbol: str
    sizes: Sizes | None
    too_small: bool = False
    examples: int = 0
    at_limits: tuple[int, int] = (0, 0)
    near_misses: tuple[str, ...] = ()
    ties: tuple[str, ...] = ()


@dataclass(frozen=True)
class PageResult:
    """What became of one page. `reason` says why it was not `searched`.

    A file that cannot be opened has no known pages, and is given as its page 1. A project's page is not `searched`
    until it has been for every symbol; `searched_for` then names those that it has been, and it may have matches.

    `excluded` are the matches that an exclusion zone, named in their `zone`, took out of `matches`, and `filtered`
    those that a filter on tags did. A page without `has_text` can have no tags. `in_legend` are the matches that
    were recognised as a legend's pictures, and `markups` the kind of each annotation that was not searched.
    `sheet_number` and `sheet_title` are as printed in the title block, and `match_lines` the labels of its match
    lines. The sheet stands for `times` like it.
    `lettering` is what the ink adds to the live text near the matches: words read by OCR, and framed numbers.
    """

    file: str
    page: int
    searched: bool
    matches: tuple[Match, ...] = ()
    blank: bool = False
    attempts: tuple[Attempt, ...] = field(default=(), repr=False)
    reason: str | None = None
    searched_for: tuple[str, ...] = ()
    has_text: bool = False
    excluded: tuple[Match, ...] = field(default=(), repr=False)
    filtered: tuple[Match, ...] = field(default=(), repr=False)
    variants: tuple[Variant, ...] = field(default=(), repr=False)
    in_legend: tuple[Match, ...] = field(default=(), repr=False)
    markups: tuple[str, ...] = field(default=(), repr=False)
    sheet_number: str | None = None
    sheet_title: str | None = None
    match_lines: tuple[Text, ...] = field(default=(), repr=False)
    times: int = 1
    lettering: tuple[Text, ...] = field(default=(), repr=False)

    @property
    def was_tried(self) -> bool:
        """Whether it was searched, if only in part."""
        return self.searched or bool(self.attempts)


@dataclass(frozen=True)
class SymbolResult:
    """A symbol as it was searched for.

    `sizes` is the least and greatest size searched on any page, as multiples of the symbol's size, or None if none
    could be. `picture` is the first example, (height, width) uint8, dark on white. A project's symbol has its own
    `colour`, as a place in the list of colours; otherwise its place among the symbols sets that.
    """

    name: str
    sizes: Sizes | None
    picture: NDArray[Any] = field(repr=False, compare=False)
    colour: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Advice:
    """Why a count may be wrong, and what to try. `symbol` is None where it concerns them all."""

    symbol: str | None
    kind: str
    message: str


@dataclass(frozen=True)
class Overlap:
    """The devices that two sheets both show, each as its match on the one and on the other. Both are counted."""

    pairs: tuple[tuple[Match, Match], ...]


@dataclass(frozen=True)
class Result:
    """Everything one search found. `zones` are those that applied, and `splits` the tag patterns to count by.

    `tags` are the patterns that the matches were filtered by, and `unchosen` each file and page that was not asked for.
    `zone_times` are the zones' multipliers. Nothing but `quantities` is multiplied.
    """

    symbols: tuple[SymbolResult, ...]
    pages: tuple[PageResult, ...]
    advice: tuple[Advice, ...] = ()
    zones: tuple[Zone, ...] = ()
    splits: tuple[str, ...] = ()
    variants: tuple[Variant, ...] = ()
    tags: tuple[str, ...] = ()
    unchosen: tuple[tuple[str, int], ...] = ()
    zone_times: tuple[tuple[str, int], ...] = ()
    overlaps: tuple[Overlap, ...] = ()

    @property
    def matches(self) -> tuple[Match, ...]:
        """Counted and doubtful matches, page by page."""
        return tuple(match for page in self.pages for match in page.matches)

    def counts(self, status: Status = "match") -> dict[str, int]:
        """Matches of that status for each symbol, zeros included."""
        counts = {symbol.name: 0 for symbol in self.symbols}
        for match in self.matches:
            counts[match.symbol] += match.status == status
        return counts

    @property
    def is_multiplied(self) -> bool:
        return any(page.times != 1 for page in self.pages) or any(times != 1 for _, times in self.zone_times)

    def times(self, page: PageResult, zone: str | None) -> int:
        """How many devices a match on that page and in that zone stands for."""
        return page.times * next((times for name, times in self.zone_times if name == zone), 1)

    def quantities(self) -> dict[str, int]:
        """`counts`, with each match multiplied as its sheet and its zone are."""
        quantities = {symbol.name: 0 for symbol in self.symbols}
        for page in self.pages:
            for match in page.matches:
                quantities[match.symbol] += (match.status == "match") * self.times(page, match.zone)
        return quantities

    def variant_counts(self) -> dict[Variant, int]:
        """The matches of each variant that has any."""
        counts = Counter((match.symbol, match.variant) for match in self.matches if match.status == "doubtful")
        return {each: count for each in self.variants if (count := counts[each.symbol, each.number])}

    def sizes_found(self, symbol: str) -> Sizes | None:
        """The least and greatest `scale` of the symbol's counted matches, where any was measured."""
        own = (match for match in self.matches if match.symbol == symbol and match.decision != "added")
        scales = [match.scale for match in own if match.status == "match"]
        return (min(scales), max(scales)) if scales else None


@dataclass(frozen=True)
class Ranked:
    """One image of a collection and how like the query it is, from 0 to 1."""

    file: str
    score: float


@dataclass(frozen=True)
class Ranking:
    """The images most like one query, best first."""

    query: str
    results: tuple[Ranked, ...]
