"""A match as a row of a table."""

from scip_spot.records import Match
from scip_spot.reports.wording import writable

Cell = str | float

COLUMNS = (
    *("file", "page", "symbol", "status", "score"),
    *("x0", "y0", "x1", "y1", "rotation", "scale", "mirrored", "visible", "decision", "tag", "zone", "texts"),
)


def row(match: Match) -> list[Cell]:
    """One cell for each of `COLUMNS`."""
    cells: list[Cell] = [
        writable(match.file),
        int(match.page),
        writable(match.symbol),
        match.status,
        round(float(match.score), 4),
        *(round(float(value), 2) for value in match.box),
        round(float(match.rotation), 1) % 360,
        round(float(match.scale), 3),
        "yes" if match.mirrored else "no",
        round(float(match.visible), 3),
        match.decision or "",
        writable(match.tag or ""),
        writable(match.zone or ""),
        writable("; ".join(match.texts)),
    ]
    empty = unmeasured(match)
    return ["" if column in empty else cell for column, cell in zip(COLUMNS, cells, strict=True)]


def unmeasured(match: Match) -> tuple[str, ...]:
    """The fields that are left empty, since a person added the match."""
    return ("score", "rotation", "scale", "mirrored", "visible") if match.decision == "added" else ()
