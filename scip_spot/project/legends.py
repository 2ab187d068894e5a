"""The rows of a legend as a project's symbols. A row is known by its place, so its name is the user's to keep."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from scip_spot.project import edits
from scip_spot.project.examples import Saved, list_examples
from scip_spot.project.history import Step
from scip_spot.project.items import overlap_of
from scip_spot.records import Example
from scip_spot.symbols.legends.records import UNREAD
from scip_spot.symbols.spelling import folded

SAME_ROW = 0.5  # the least intersection over union of a picture's boxes, as two readings give them


def known_rows(database: sqlite3.Connection, sheet: int | None, rows: Sequence[Example]) -> list[Saved | None]:
    """The example that each row already is, if any."""
    own = [each for each in list_examples(database) if each.sheet == sheet and each.symbol and not each.to_scale]
    return [
        next((each for each in own if each.box and row.box and overlap_of(each.box, row.box) >= SAME_ROW), None)
        for row in rows
    ]


def row_names(database: sqlite3.Connection, sheet: int | None, rows: Sequence[Example]) -> list[str]:
    """A known row has its symbol's name. A mere number says nothing of a symbol, so it joins none."""
    known, taken = known_rows(database, sheet, rows), set(map(folded, edits.names(database).values()))
    free = (name for number in count(1) if folded(name := f"Row {number}") not in taken)
    names = {row.name: saved.name for row, saved in zip(rows, known, strict=True) if saved}
    has_numbers = any(UNREAD.fullmatch(name) for name in edits.names(database).values())
    for row in rows:
        if row.name not in names:
            names[row.name] = next(free) if has_numbers and UNREAD.fullmatch(row.name) else row.name
    return [saved.name if saved else names[row.name] for row, saved in zip(rows, known, strict=True)]


def rename_rows(step: Step, sheet: int | None, rows: Sequence[Example]) -> list[bool]:
    """Give the known rows these names, and return which rows are new."""
    known, wanted = known_rows(step.database, sheet, rows), defaultdict(set)
    pairs = [(saved, row.name) for saved, row in zip(known, rows, strict=True) if saved]
    for saved, name in pairs:
        wanted[saved.symbol].add(name)
    for saved, name in pairs:
        assert saved.symbol is not None
        # A symbol keeps its matches and decisions, unless its rows part or it joins another.
        if len(wanted[saved.symbol]) == 1 and edits.find_symbol(step.database, name) in (None, saved.symbol):
            step.put("symbols", saved.symbol, [name])
        else:
            edits.move_example(step, saved.id, edits.symbol_named(step, name))
    edits.check_examples(step.database)
    return [saved is None for saved in known]
