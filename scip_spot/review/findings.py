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
    """A group's examples or a legend's row, the sheet that each is boxed on, and a group's picture as PNG."""

    examples: tuple[scip_spot.Example, ...]
    sheets: tuple[int, ...]
    picture: bytes = b""

    def named(self, name: str) -> list[scip_spot.Example]:
        return [replace(example, name=name) for example in self.examples]


@dataclass(frozen=True)
class Findings:
    """`shown` is what the page is sent. It numbers the `groups` and `rows` by their places here."""

    run: int
    groups: tuple[Offer, ...]
    rows: tuple[Offer, ...]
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

    def offer(*examples: scip_spot.Example, picture: bytes = b"") -> Offer:
        return Offer(examples, tuple(sheet_of(each.source, each.page) for each in examples), picture)

    shown = {
        "run": run,
        "revision": review.revision,
        "leftovers": bool(review.symbols),
        "groups": [
            {
                "number": number,
                "name": group.name,
                "in_legend": group.in_legend,
                "places": [{**place(m.file, m.page, m.box), "polygon": m.polygon} for m in group.matches],
            }
            for number, group in enumerate(found.groups)
        ],
        "rows": [
            {"row": number, "name": row.name, **place(row.source, row.page, row.box)}
            for number, row in enumerate(found.unmatched_rows)
        ],
        "tags": [{"name": tag.text.words, **place(tag.file, tag.page, tag.text.box)} for tag in found.stray_tags],
        "left_out": list(
            dict.fromkeys(
                [sheet.problem for sheet in review.sheets if sheet.problem]
                + [page.reason for page in found.pages if page.reason]
            )
        ),
    }
    groups = (offer(g.example, *g.further_examples, picture=png(g.picture)) for g in found.groups)
    rows = map(offer, found.unmatched_rows)
    return Findings(run, tuple(groups), tuple(rows), shown)
