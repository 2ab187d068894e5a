"""The frozen records of a comparison."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from scip_spot.records import Advice, Box, Point, Status

Kind = Literal["added", "removed", "moved", "replaced"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Retagged = Literal["retagged"]  # never among a comparison's `changes`
Outcome = Literal["compared", "no partner", "not aligned", "not searched"]


class SheetName(NamedTuple):
    file: str
    page: int

    def __str__(self) -> str:
        return f"{self.file} page {self.page}"


@dataclass(frozen=True)
class Alignment:
    """How the drawing on an old sheet lies on the new one.

    `matrix` takes an old page's (x, y, 1) to the new page's (x, y). `scale` is the new size on paper as a multiple of
    the old, or in pixels where a file has no dpi. `rotation` is in degrees clockwise. `agreement` is the share of the
    ink that coincides, the border and title block counting for little.
    """

    matrix: tuple[tuple[float, float, float], tuple[float, float, float]]
    scale: float
    rotation: float
    agreement: float


@dataclass(frozen=True)
class SheetPair:
    """An old sheet and its new revision, or either alone. Only a pair that was "compared" has changes."""

    old: SheetName | None
    new: SheetName | None
    outcome: Outcome
    alignment: Alignment | None = None
    reason: str | None = None
    old_sheet_number: str | None = None
    sheet_number: str | None = None

    def __str__(self) -> str:
        both = (self.old, self.old_sheet_number), (self.new, self.sheet_number)
        names = " and ".join(f"{number} ({name})" if number else str(name) for name, number in both if name)
        if self.outcome == "no partner":
            return f"{names}: no partner in the {'new' if self.old else 'old'} revision"
        if self.outcome == "not searched":
            return f"{names}: not compared ({self.reason})"
        return f"{names}: {'compared' if self.outcome == 'compared' else 'cannot be aligned'}"


@dataclass(frozen=True)
class Change:
    """One symbol that differs. `file`, `page`, `box`, `polygon` and `was` are on the new sheet.

    `polygon` is where the symbol is, or if it was removed, where it would be. `was` is the outline that a moved or
    replaced symbol had. `old_symbol`, `old_tag` and `old_box` are as on the old sheet, and None for an addition.
    `texts` and `old_texts` are all the symbol's texts, as in `Match`.
    """

    kind: Kind | Retagged
    status: Status
    symbol: str
    file: str
    page: int
    box: Box
    polygon: tuple[Point, ...]
    old_file: str
    old_page: int
    tag: str | None = None
    was: tuple[Point, ...] | None = None
    old_symbol: str | None = None
    old_tag: str | None = None
    old_box: Box | None = None
    texts: tuple[str, ...] = ()
    old_texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Quantity:
    """One symbol's numbers on the sheets that were compared, where a doubtful change counts as none.

    `replacing` took another symbol's place and `replaced` gave up theirs. The counts on the sheets that were not
    compared are in none of the other numbers. The `retagged` stayed or moved, and have other texts.
    """

    symbol: str
    old: int
    added: int
    removed: int
    replacing: int
    replaced: int
    moved: int
    doubtful: int
    old_not_compared: int
    new_not_compared: int
    retagged: int = 0

    @property
    def change(self) -> int:
        return self.added - self.removed + self.replacing - self.replaced

    @property
    def new(self) -> int:
        return self.old + self.change


@dataclass(frozen=True)
class Comparison:
    """All that differs between two revisions. `sheets` are in the new order, then the old ones that are left.

    The `retagged` are symbols whose texts changed. They alter no quantity, and are not among the `changes`.
    """

    sheets: tuple[SheetPair, ...]
    changes: tuple[Change, ...]
    quantities: tuple[Quantity, ...]
    advice: tuple[Advice, ...] = ()
    retagged: tuple[Change, ...] = ()

    @property
    def is_whole(self) -> bool:
        """Whether every sheet, and every symbol on them, was compared."""
        left_out = any(each.old_not_compared or each.new_not_compared for each in self.quantities)
        return not left_out and all(pair.outcome == "compared" for pair in self.sheets)

    @property
    def omissions(self) -> tuple[Advice, ...]:
        """The advice that says what the numbers leave out, besides whole pairs of sheets."""
        return tuple(each for each in self.advice if each.kind in ("cropped", "excluded", "pages"))
