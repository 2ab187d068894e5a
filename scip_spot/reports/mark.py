"""What the mark of a match says and where it lies, in any format."""

import hashlib
import math
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import pymupdf
from numpy.typing import NDArray

from scip_spot.drawings.text import to_display
from scip_spot.records import Box, Match
from scip_spot.reports.colours import Colour
from scip_spot.reports.wording import writable

AUTHOR = "scip-spot"
PRINT_FLAG = 4
_OPACITY = 1


@dataclass(frozen=True)
class Mark:
    """One match in PDF space. `vertices` is x, y, x, y and so on.

    `id` ends in the fingerprint of the mark as written, so that a later run can tell whether anyone has edited it.
    Ids survive other programs' saves, which private keys may not.
    """

    match: Match
    id: str
    subject: str
    comment: str
    date: str
    colour: Colour
    vertices: list[float]
    rect: list[float]
    width: float
    fill: tuple[float, ...] = ()  # only an item of a count states one

    @property
    def hex_colour(self) -> str:
        return "#" + bytes(round(value * 255) for value in self.colour).hex().upper()

    @property
    def label(self) -> str:
        return writable(self.match.symbol)

    @property
    def dashes(self) -> tuple[float, ...]:
        return (3 * self.width, 2 * self.width) if self.match.status == "doubtful" else ()


def id_prefix(symbol: str) -> str:
    """How the id of each of a symbol's marks starts, whatever the mark is renamed to."""
    return f"{AUTHOR}-{hashlib.sha256(symbol.encode(errors='surrogatepass')).hexdigest()[:12]}"


def fingerprint(texts: Iterable[str], values: Iterable[float]) -> str:
    """A hash of what a person can edit. Two decimals survive the 32-bit numbers of PDF programs."""
    return hashlib.sha256(repr([*texts, *(round(value * 100) for value in values)]).encode()).hexdigest()[:12]


def lay_out(
    page: pymupdf.Page,
    size: tuple[float, float],
    matches: Iterable[Match],
    colours: dict[str, Colour],
    as_counts: bool = False,
) -> Iterator[Mark]:
    """The marks of one page. `size` is the page's in the units of the matches."""
    to_pdf, unit_pt = _to_pdf(page, size)
    date = datetime.now(UTC).strftime("D:%Y%m%d%H%M%S+00'00'")
    for match in matches:
        points = np.array(match.polygon) @ to_pdf[:2] + to_pdf[2]
        vertices = points.round(2).ravel().tolist()
        x0, y0, x1, y1 = min(vertices[::2]), min(vertices[1::2]), max(vertices[::2]), max(vertices[1::2])
        width = round(min(max(max(x1 - x0, y1 - y0) / 25, 0.4 / unit_pt), 2 / unit_pt), 2)
        rect = [x0 - width, y0 - width, x1 + width, y1 + width]
        red, green, blue = (round(value, 2) for value in colours[match.symbol])
        subject = writable(_subject(match))
        comment = f"{subject}: {f'tag {writable(match.tag)}, ' if match.tag else ''}{_grounds(match)}"
        fill = (red, green, blue) if as_counts and match.status == "match" else ()
        mark = Mark(match, "", subject, comment, date, (red, green, blue), vertices, rect, width, fill)
        written = fingerprint(
            [AUTHOR, subject, mark.label, comment, date],
            [*vertices, *rect, *mark.colour, *fill, width, PRINT_FLAG, _OPACITY],
        )
        yield replace(mark, id=f"{id_prefix(match.symbol)}-{uuid.uuid4().hex[:16]}-{written}")


def _subject(match: Match) -> str:
    """Doubtful matches and each variant have their own, so that totals by subject are counts."""
    if match.status == "match":
        return match.symbol
    return f"{match.symbol} (variant {match.variant})" if match.variant else f"{match.symbol} (doubtful)"


def _grounds(match: Match) -> str:
    if match.decision == "added":
        return "added by a reviewer"
    measures = f"score {match.score:.2f}, {match.visible:.0%} visible"
    return f"{measures}, accepted by a reviewer" if match.decision else measures


def in_pdf_space(page: pymupdf.Page, size: tuple[float, float], box: Box) -> Box:
    """A box on the displayed page of that size."""
    to_pdf = _to_pdf(page, size)[0]
    (x0, y0), (x1, y1) = np.sort(np.reshape(box, (2, 2)) @ to_pdf[:2] + to_pdf[2], axis=0)
    return x0, y0, x1, y1


def _to_pdf(page: pymupdf.Page, size: tuple[float, float]) -> tuple[NDArray[np.float64], float]:
    """The (3, 2) affine map from a displayed page of that size to PDF space, and the points in one unit there."""
    shown = to_display(page)
    forward = np.array([[shown.a, shown.b, 0], [shown.c, shown.d, 0], [shown.e, shown.f, 1]])
    to_points = np.diag([page.rect.width / size[0], page.rect.height / size[1], 1])
    return (to_points @ np.linalg.inv(forward))[:, :2], math.hypot(shown.a, shown.b)
