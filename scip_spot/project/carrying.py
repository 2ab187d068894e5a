"""Carrying a person's work from the sheets of one revision to those of another, wherever the ink is the same."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.project.files import current_sheets, sheets_of, used_sheets
from scip_spot.project.history import Change, rewrite
from scip_spot.project.items import pair, read_decisions
from scip_spot.project.miniatures import agreement, differing, read_miniature, touches
from scip_spot.records import Box

SAME_DRAWING = 0.5  # the least agreement of two revisions of a sheet that may have changed its place or keep its zones
IN_PLACE = 0.2  # what keeping its page is worth, since typical floors differ less than a floor and its revision


@dataclass(frozen=True)
class Succession:
    """A sheet and the one that follows it. `changed` are the cells of their miniatures that differ, if any can."""

    old: sqlite3.Row
    new: sqlite3.Row
    agreement: float
    changed: NDArray[np.bool_] | None

    def keeps(self, box: Box | None) -> bool:
        """Whether the ink in the box, or with None on the whole sheet, is the same."""
        size = self.old["width"], self.old["height"]
        return self.changed is None or not touches(self.changed, box or (0, 0, *size), size)

    def renamed(self, text: str) -> str:
        """JSON with its items' ids, which begin with their sheet's, as they are on the new sheet."""
        return text.replace(f'"{self.old["id"]}-', f'"{self.new["id"]}-')


def carry_on(
    database: sqlite3.Connection,
    before: Mapping[int, sqlite3.Row],
    after: Mapping[int, sqlite3.Row],
    passwords: Sequence[str],
) -> list[int]:
    """Move the work on a file's sheets that are gone to those that came. Return the pages that it was on."""
    gone, come = ([own[key] for key in own if key not in other] for own, other in ((before, after), (after, before)))
    used = used_sheets(database)
    for way in _successions(database, gone, come, passwords, len(before) == len(after)):
        _move_work(database, way)
    return [row["page"] for row in gone if row["id"] in used]


def inherit(database: sqlite3.Connection, former: int, file: int, passwords: Sequence[str]) -> None:
    """Give a new file the work that was done while the `former` held its content: what was set aside or carried on."""
    own, later = list(sheets_of(database, file).values()), sheets_of(database, former)
    rows = database.execute("SELECT * FROM sheets WHERE file = ? AND digest = ?", [former, own[0]["digest"]])
    for old in [row for row in rows if row["id"] not in later], list(later.values()):
        for way in _successions(database, old, own, passwords, len(later) == len(own)):
            _copy_work(database, way)


def forget_steps(database: sqlite3.Connection) -> None:
    """Nobody sees the decisions and zones that are set aside, so no undo may act on them."""
    seen = {None, *current_sheets(database)}
    rewrite(database, lambda change: change if change.table == "examples" or change.row.get("sheet") in seen else None)


def _successions(
    database: sqlite3.Connection,
    old: Sequence[sqlite3.Row],
    new: Sequence[sqlite3.Row],
    passwords: Sequence[str],
    in_step: bool,
) -> Iterator[Succession]:
    """Pair the sheets by their ink. If they are `in_step`, no page seems to have been inserted or taken out."""
    if not (old and new):
        return
    from scipy.optimize import linear_sum_assignment

    pictures: dict[int, Any] = {row["id"]: read_miniature(database, row["id"], passwords) for row in (*old, *new)}

    def fit(before: sqlite3.Row, after: sqlite3.Row) -> float:
        if _is_identical(before, after):
            return 1
        first, second = pictures[before["id"]], pictures[after["id"]]
        return 0 if first is None or second is None or first.shape != second.shape else agreement(first, second)

    fits = np.array([[fit(before, after) for after in new] for before in old], float)
    in_place = np.equal.outer([row["page"] for row in old], [row["page"] for row in new]) & (fits > 0)
    merits = np.where(in_place | (fits >= SAME_DRAWING), fits + in_place * (IN_PLACE if in_step else 1e-9), 0)
    for i, j in zip(*linear_sum_assignment(merits, maximize=True), strict=True):
        if merits[i, j]:
            both = pictures[old[i]["id"]], pictures[new[j]["id"]]
            yield Succession(old[i], new[j], fits[i, j], None if _is_identical(old[i], new[j]) else differing(*both))


def _move_work(database: sqlite3.Connection, way: Succession) -> None:
    """What is left on the old sheet is set aside. The steps that made the rest now act on it where it is."""
    old, new = way.old["id"], way.new["id"]
    database.executemany("DELETE FROM decisions WHERE id = ?", [[key] for key in _copy_decisions(database, way)])
    if way.agreement >= SAME_DRAWING:
        database.execute("UPDATE zones SET sheet = ? WHERE sheet = ?", [new, old])
    for key, box in database.execute("SELECT id, box FROM examples WHERE sheet = ?", [old]).fetchall():
        if way.keeps(box and json.loads(box)):
            database.execute("UPDATE examples SET sheet = ? WHERE id = ?", [new, key])
    rewrite(database, lambda change: _moved(change, way))


def _copy_work(database: sqlite3.Connection, way: Succession) -> None:
    """For a revision that lives on under another name. Where no ink differs, the search holds too."""
    ids = [way.new["id"], way.old["id"]]
    _copy_decisions(database, way)
    if way.agreement >= SAME_DRAWING:
        database.execute("INSERT INTO zones SELECT NULL, ?, name, polygon, excluded FROM zones WHERE sheet = ?", ids)
    if way.changed is None:
        database.create_function("renamed", 1, way.renamed)
        for table, columns in {
            "searches": "examples, sizes, blank, renamed(matches)",
            "variants": "symbol, number, renamed(items), look",
            "attempts": "facts",
            "titles": "number, title",
        }.items():
            database.execute(f"REPLACE INTO {table} SELECT ?, {columns} FROM {table} WHERE sheet = ?", ids)


def _is_identical(old: sqlite3.Row, new: sqlite3.Row) -> bool:
    return (old["digest"], old["page"]) == (new["digest"], new["page"]) or bool(old["ink"] and old["ink"] == new["ink"])


def _copy_decisions(database: sqlite3.Connection, way: Succession) -> list[str]:
    """Return their ids on the old sheet. Each replaces any that the new sheet has in its place."""
    carried = [each for each in read_decisions(database, way.old["id"]) if way.keeps(each.find.box)]
    own = read_decisions(database, way.new["id"])
    database.executemany("DELETE FROM decisions WHERE id = ?", [[own[k].find.id] for k in pair(carried, own).values()])
    for find, symbol, rejected, tag in carried:
        match = way.renamed(json.dumps(find))
        row = [json.loads(match)[0], way.new["id"], symbol, rejected, match, tag]
        database.execute("REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?)", row)
    return [each.find.id for each in carried]


def _moved(change: Change, way: Succession) -> Change:
    row, sheet = change.row, way.new["id"]
    if row.get("sheet") != way.old["id"]:
        return change
    if change.table == "decisions":
        match = way.renamed(row["match"])
        key, _, _, box, *_ = json.loads(match)
        return change._replace(key=key).setting(sheet=sheet, match=match) if way.keeps(box) else change
    is_kept = way.agreement >= SAME_DRAWING if change.table == "zones" else way.keeps(json.loads(row["box"] or "null"))
    return change.setting(sheet=sheet) if is_kept else change
