"""What a search is asked to write."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

# As `pdf`: the current folder, where the user has named no output.
UNNAMED = Path()


@dataclass(frozen=True)
class Output:
    """The files to write. They are checked before the search, and each is written after it if it can be.

    `pdf` and `xfdf` are a file for one drawing, or a folder for one file a drawing. `explain` is a folder for pictures
    of each page's search. `marks="count"` groups each symbol's marks on a page as a Bluebeam count. `summary` appends
    the counts to each PDF. `force` allows overwriting a file of someone else's or another result, but never an input.
    """

    pdf: str | PathLike[str] | None = None
    json: str | PathLike[str] | None = None
    csv: str | PathLike[str] | None = None
    xlsx: str | PathLike[str] | None = None
    xfdf: str | PathLike[str] | None = None
    explain: str | PathLike[str] | None = None
    marks: Literal["single", "count"] = "single"
    summary: bool = False
    force: bool = False
