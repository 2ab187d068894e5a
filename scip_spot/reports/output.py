"""What a search is asked to write."""

from dataclasses import dataclass
from os import PathLike
from typing import Literal


@dataclass(frozen=True)
class Output:
    """The files to write. They are checked before the search, and appear together after it.

    `pdf` and `xfdf` are a file for one drawing, or a folder for one file a drawing. `explain` is a folder for pictures
    of each page's search. `marks="count"` groups each symbol's marks on a page as a Bluebeam count. `summary` appends
    the counts to each PDF. `force` allows overwriting a file that someone else wrote or changed, but never an input.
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
