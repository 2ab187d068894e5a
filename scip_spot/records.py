"""The frozen records that go into and come out of the API.

Coordinates are those of the page as displayed: origin top left, y down; points for a PDF, pixels for an image.
"""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any, Literal

from numpy.typing import NDArray

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Source = str | PathLike[str] | NDArray[Any]
Status = Literal["match", "doubtful"]


@dataclass(frozen=True, eq=False)
class Example:
    """One picture of a symbol: a box on a page, or with no box the whole page. Equal names are one symbol."""

    name: str
    source: Source
    page: int = 1
    box: Box | None = None


@dataclass(frozen=True)
class Match:
    """One occurrence of a symbol.

    The example is mirrored left to right (if `mirrored`), scaled, then turned `rotation` degrees clockwise.
    `polygon` is its outline in that pose, `box` bounds the polygon, and `visible` is the share of the symbol seen.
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


@dataclass(frozen=True)
class PageResult:
    """What became of one page."""

    file: str
    page: int
    searched: bool
    matches: tuple[Match, ...] = ()


@dataclass(frozen=True)
class SymbolResult:
    """A symbol as it was searched for.

    `sizes` is the least and greatest size searched, as multiples of the first example. `picture` is that
    example, (height, width) uint8, dark on white.
    """

    name: str
    sizes: tuple[float, float]
    picture: NDArray[Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Result:
    """Everything one search found."""

    symbols: tuple[SymbolResult, ...]
    pages: tuple[PageResult, ...]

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
