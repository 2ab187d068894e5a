"""A sheet's items: the matches of its last search, with a person's decisions laid over them by place."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from scip_spot.project.records import Decision, Item
from scip_spot.records import Box, Match, Point

SAME_PLACE = 0.4  # the least intersection over union of the boxes of one thing found twice
SAME_SIZE_BY_HAND = 0.2  # the least ratio of their areas where one is drawn by hand, and may be loose or lie crosswise
UPRIGHT = 0.7  # the least share of its box that the outline of a match fills, unless it lies aslant


class Find(NamedTuple):
    """A match as it is saved, under the symbol that it was found as. One added by hand has no measures."""

    id: str
    symbol: int
    polygon: Sequence[Point]
    box: Box
    rotation: float = 0.0
    mirrored: bool = False
    scale: float | None = None
    score: float | None = None
    visible: float | None = None
    example: int = 1


class Decided(NamedTuple):
    """A find as it now stands. `rejected` is None while nobody has decided, and `tag` while nobody has given one."""

    find: Find
    symbol: int
    rejected: bool | None
    tag: str | None = None


def found(sheet: int, symbol: int, match: Match) -> Find:
    measures = match.rotation, match.mirrored, match.scale, match.score, match.visible, match.example
    return Find(_id(sheet, symbol, match.box), symbol, match.polygon, match.box, *measures)


def drawn(sheet: int, symbol: int, box: Box) -> Find:
    x0, y0, x1, y1 = box
    return Find(f"{_id(sheet, symbol, box)}-added", symbol, ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), box)


def sheet_of(item_id: str) -> int | None:
    head = item_id.partition("-")[0]
    return int(head) if head.isdecimal() and len(head) < 18 else None


def read_finds(database: sqlite3.Connection, sheet: int) -> list[Find]:
    search = database.execute("SELECT matches FROM searches WHERE sheet = ?", [sheet]).fetchone()
    return list(map(_find, json.loads(search["matches"]))) if search else []


def read_decisions(database: sqlite3.Connection, sheet: int) -> list[Decided]:
    rows = database.execute("SELECT match, symbol, rejected, tag FROM decisions WHERE sheet = ? ORDER BY id", [sheet])
    return [Decided(_find(json.loads(text)), symbol, bool(rejected), tag) for text, symbol, rejected, tag in rows]


def read_rulings(database: sqlite3.Connection, sheet: int, symbols: Collection[int]) -> list[Decided]:
    """One for each item of the sheet, from its top down. `symbols` are those that exist."""
    finds = {find.id: find for find in read_finds(database, sheet) if find.symbol in symbols}
    decided = []
    for ruling in read_decisions(database, sheet):
        if ruling.symbol in symbols:
            decided.append(ruling)
        elif (find := ruling.find).symbol in symbols and find.score is not None:
            # It was moved to a symbol that is gone, and is still not what it was found as.
            decided.append(Decided(find, find.symbol, True))
    loose = [ruling for ruling in decided if finds.pop(ruling.find.id, None) is None]
    undecided = [Decided(find, find.symbol, None) for find in finds.values()]
    taken = set(pair(loose, undecided).values())
    rulings = decided + [ruling for index, ruling in enumerate(undecided) if index not in taken]
    return sorted(rulings, key=lambda ruling: (ruling.find.box[1], ruling.find.box[0], ruling.find.id))


def pair(decided: Sequence[Decided], others: Sequence[Decided]) -> dict[int, int]:
    """For each decision that has one, the index of the other ruling on its place. None is given twice."""
    if not decided or not others:
        return {}
    import shapely

    own, theirs = (shapely.polygons([ruling.find.polygon for ruling in side]) for side in (decided, others))
    rows, columns = shapely.STRtree(theirs).query(own, "intersects")
    own, theirs = own[rows], theirs[columns]
    is_held, holds = (shapely.intersects(a, shapely.centroid(b)) for a, b in ((theirs, own), (own, theirs)))
    # A box drawn by hand may be off centre. But one round a symbol that lies aslant holds its neighbours' centres too.
    by_hand = np.array([ruling.find.score is None for ruling in decided])[rows]
    is_upright = shapely.area(theirs) >= UPRIGHT * shapely.area(shapely.envelope(theirs))
    is_near = np.where(by_hand, is_held | (holds & is_upright), is_held & holds)
    near = zip(rows[is_near].tolist(), columns[is_near].tolist(), strict=True)
    pairs: dict[int, int] = {}
    taken = set()
    for claim, row, column in sorted(((_claim(decided[r], others[c]), r, c) for r, c in near), reverse=True):
        if claim and row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs


def overlap_of(a: Box, b: Box) -> float:
    """Their intersection over their union."""
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / (_area(a) + _area(b) - shared)


def to_item(sheet: int, ruling: Decided, threshold: float, variant: int | None) -> Item:
    find, decision = ruling.find, _decision(ruling)
    is_counted = decision is not None or (variant is None and (find.score or 0) >= threshold)
    return Item(
        *(find.id, sheet, ruling.symbol, tuple(find.polygon), find.box, find.rotation, find.mirrored),
        *(find.scale, find.score, find.visible, find.example, decision),
        status="rejected" if ruling.rejected else "match" if is_counted else "doubtful",
        tag=ruling.tag or None,
        tag_by_hand=ruling.tag is not None,
        variant=variant,
    )


def _decision(ruling: Decided) -> Decision | None:
    if ruling.rejected is None:
        return None
    return "rejected" if ruling.rejected else "added" if ruling.find.score is None else "accepted"


def _claim(decided: Decided, other: Decided) -> float:
    """How well a decision fits a ruling whose centre it shares, or 0 if it is about something else."""
    overlap, is_same_symbol = overlap_of(decided.find.box, other.find.box), decided.symbol == other.symbol
    if is_same_symbol and not decided.rejected:
        return 1 + overlap
    # "Not a door" says nothing about a window that is later found there.
    if decided.rejected and not is_same_symbol and decided.find.symbol != other.symbol:
        return 0
    if decided.find.score is None:
        smaller, larger = sorted(_area(each.find.box) for each in (decided, other))
        return overlap * (smaller >= SAME_SIZE_BY_HAND * larger)
    return overlap * (overlap >= SAME_PLACE)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _id(sheet: int, symbol: int, box: Box) -> str:
    """The same match has the same id in every search."""
    return "-".join(str(number) for number in (sheet, symbol, *(round(value * 100) for value in box)))


def _find(row: list[Any]) -> Find:
    return Find(row[0], row[1], tuple(map(tuple, row[2])), tuple(row[3]), *row[4:])
