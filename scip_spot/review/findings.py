"""A discovery in the page's terms: by sheet, and with pictures ready to send."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from numpy.typing import NDArray

import scip_spot


@dataclass(frozen=True)
class Offer:
    """A group's example, the sheet that it is boxed on, and its picture as PNG."""

    example: scip_spot.Example
    sheet: int
    picture: bytes

    def named(self, name: str) -> scip_spot.Example:
        return replace(self.example, name=name)


@dataclass(frozen=True)
class Findings:
    """`shown` is what the page is sent. Its groups are in the order of the `offers`."""

    run: int
    offers: tuple[Offer, ...]
    shown: dict[str, object]


def as_findings(
    run: int, review: scip_spot.Review, found: scip_spot.Discovery, png: Callable[[NDArray[Any]], bytes]
) -> Findings:
    """`review` is the project as it was when the look began."""
    real = cache(os.path.realpath)
    sheets = {(real(sheet.file), sheet.page): sheet.id for sheet in review.sheets}

    def sheet_of(file: Any, page: int) -> int:
        return sheets.get((real(file), page), 0)  # No sheet's id, for a page that was added meanwhile.

    def place(file: Any, page: int, box: Any) -> dict[str, object]:
        return {"sheet": sheet_of(file, page), "box": [float(edge) for edge in box]}

    shown = {
        "run": run,
        "revision": review.revision,
        "leftovers": bool(review.symbols),
        "groups": [
            {
                "number": number,
                "name": group.name,
                "in_legend": group.in_legend,
                "places": [place(match.file, match.page, match.box) for match in group.matches],
            }
            for number, group in enumerate(found.groups)
        ],
        "rows": [{"name": row.name, **place(row.source, row.page, row.box)} for row in found.unmatched_rows],
        "tags": [{"name": tag.text.words, **place(tag.file, tag.page, tag.text.box)} for tag in found.stray_tags],
        "left_out": list(
            dict.fromkeys(
                [sheet.problem for sheet in review.sheets if sheet.problem]
                + [page.reason for page in found.pages if page.reason]
            )
        ),
    }
    offers = (Offer(g.example, sheet_of(g.example.source, g.example.page), png(g.picture)) for g in found.groups)
    return Findings(run, tuple(offers), shown)
