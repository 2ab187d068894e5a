"""What a person can do to a project. Each function is part of one step."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from scip_spot.errors import UsageError
from scip_spot.project.history import Step
from scip_spot.project.items import Decided, drawn, pair, read_rulings, sheet_of
from scip_spot.records import Box, Example
from scip_spot.symbols.spelling import folded, tidy

LONGEST_NAME = 200
THRESHOLDS = (0.15, 0.95)  # a search keeps no match below the first


def names(database: sqlite3.Connection) -> dict[int, str]:
    """Each symbol's name by its id, oldest first."""
    return {symbol: name for symbol, name in database.execute("SELECT id, name FROM symbols ORDER BY id")}


def name_of(database: sqlite3.Connection, symbol: int) -> str:
    if (name := names(database).get(symbol)) is None:
        raise UsageError("that symbol is not in the project; it may have been removed")
    return name


def clean_name(name: str) -> str:
    name = tidy(name).encode(errors="replace").decode()
    if not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"a name has {len(name)} characters; give it from 1 to {LONGEST_NAME}")
    return name


def find_symbol(database: sqlite3.Connection, name: str) -> int | None:
    """The symbol of that very name, or else of that name however it is typed."""
    alike = {own: symbol for symbol, own in names(database).items() if folded(own) == folded(name)}
    return alike.get(name) or next(iter(alike.values()), None)


def symbol_named(step: Step, name: str) -> int:
    """The id of the symbol, which is made if it is new."""
    return find_symbol(step.database, name) or step.add("symbols", [name])


def add_example(step: Step, symbol: int | None, sheet: int | None, example: Example) -> int:
    """A look-alike has no symbol. A box that was already an example changes over, since it cannot be two things."""
    if example.box is not None:
        for (old,) in examples_at(step.database, sheet, example.box):
            step.put("examples", old, None)
    place = sheet, _box_text(example.box), example.size_mm, json.dumps(example.erased), bool(example.to_scale)
    key = step.add("examples", [symbol, *place])
    check_examples(step.database)
    return key


def move_example(step: Step, example: int, symbol: int) -> None:
    query = "SELECT sheet, box, size_mm, erased, to_scale FROM examples WHERE id = ?"
    step.put("examples", example, [symbol, *step.database.execute(query, [example]).fetchone()])


def check_examples(database: sqlite3.Connection) -> None:
    """Refuse a step that leaves a symbol with no example."""
    for (bare,) in database.execute(
        "SELECT name FROM symbols WHERE NOT EXISTS (SELECT 1 FROM examples WHERE symbol = symbols.id)"
    ):
        raise UsageError(f"that is the only example of {bare!r}; rename or remove that symbol instead")


def examples_at(database: sqlite3.Connection, sheet: int | None, box: Box | None) -> list[Any]:
    return database.execute("SELECT id FROM examples WHERE sheet = ? AND box IS ?", [sheet, _box_text(box)]).fetchall()


def rename_symbol(step: Step, symbol: int, name: str) -> None:
    old = name_of(step.database, symbol)
    if (other := find_symbol(step.database, name)) and other != symbol:
        raise UsageError(f"there is already a symbol {name_of(step.database, other)!r}; choose another name")
    step.put("symbols", symbol, [name])
    step.finish(f"Rename {old} to {name}")


def remove_symbol(step: Step, symbol: int) -> None:
    name = name_of(step.database, symbol)
    for (example,) in step.database.execute("SELECT id FROM examples WHERE symbol = ?", [symbol]).fetchall():
        step.put("examples", example, None)
    step.put("symbols", symbol, None)
    step.finish(f"Remove {name}")


def remove_example(step: Step, example: int) -> None:
    owners = {key: symbol for key, symbol in step.database.execute("SELECT id, symbol FROM examples")}
    if example not in owners:
        raise UsageError("that example is not in the project; it may have been removed")
    if (symbol := owners.pop(example)) is not None and symbol not in owners.values():
        name = name_of(step.database, symbol)
        raise UsageError(f"that is the only example of {name!r}; add another first, or remove the symbol")
    step.put("examples", example, None)
    step.finish("Remove a look-alike" if symbol is None else "Remove an example")


def decided_of(database: sqlite3.Connection, item_ids: Iterable[str]) -> list[tuple[int, Decided]]:
    """Each item's sheet and ruling."""
    wanted, symbols = dict.fromkeys(item_ids), names(database)
    known = {
        ruling.find.id: (sheet, ruling)
        for sheet in set(map(sheet_of, wanted))
        if sheet is not None
        for ruling in read_rulings(database, sheet, symbols)
    }
    if not wanted.keys() <= known.keys():
        raise UsageError("that match is not in the project; a search or an undo may have replaced it")
    return [known[item_id] for item_id in wanted]


def decide(step: Step, item_ids: Iterable[str], decision: str | None, symbol: int | None) -> None:
    if decision not in ("accepted", "rejected", None):
        raise UsageError(f"{decision!r} is not a decision; choose accepted, rejected or none")
    if symbol is not None and decision != "accepted":
        raise UsageError("only an accepted match can be given another symbol; accept it, or leave the symbol out")
    ending = "" if symbol is None else f" as {name_of(step.database, symbol)}"
    count = rule(step, item_ids, decision, symbol)
    verb = {"accepted": "Accept", "rejected": "Reject", None: "Reset"}[decision]
    step.finish(f"{verb} {count} match{'es' * (count != 1)}{ending}")


def rule(step: Step, item_ids: Iterable[str], decision: str | None, symbol: int | None) -> int:
    """Save the decision on each item, and return how many there are."""
    rulings = decided_of(step.database, item_ids)
    for sheet, ruling in rulings:
        row = [sheet, symbol or ruling.symbol, decision == "rejected", json.dumps(ruling.find), ruling.tag]
        step.put("decisions", ruling.find.id, row if decision else None)
    return len(rulings)


def add_match(step: Step, sheet: int, symbol: int, box: Box) -> str:
    """Where the place already has an item, that one is accepted as the symbol, so that nothing counts twice."""
    name, added = name_of(step.database, symbol), Decided(drawn(sheet, symbol, box), symbol, False)
    others = read_rulings(step.database, sheet, names(step.database))
    find, was, rejected, tag = next((others[index] for index in pair([added], others).values()), added)
    step.put("decisions", find.id, [sheet, symbol, False, json.dumps(find), tag])
    is_changed = was != symbol and not rejected
    step.finish(
        f"Change a match of {name_of(step.database, was)} to {name}" if is_changed else f"Add a match of {name}"
    )
    return find.id


def set_tag(step: Step, item_id: str, tag: str | None) -> None:
    """The tag is kept with a decision, so that it stays on its place through later searches."""
    ((sheet, ruling),) = decided_of(step.database, [item_id])
    if ruling.rejected:
        raise UsageError("a rejected match has no tag; accept it first")
    tag = tag and (tag.strip() and clean_name(tag))
    if tag != ruling.tag:
        step.put("decisions", item_id, [sheet, ruling.symbol, False, json.dumps(ruling.find), tag])
    step.finish(f"Tag a match {tag}" if tag else "Read a tag again" if tag is None else "Remove a tag")


def remove_drawing(step: Step, file: int, name: str) -> None:
    if not step.database.execute("SELECT 1 FROM files WHERE is_drawing AND id != ?", [file]).fetchone():
        raise UsageError("that is the project's only drawing; name another with this project first")
    step.put("files", file, [False])
    step.finish(f"Remove {name}")


def set_threshold(step: Step, value: float) -> None:
    least, greatest = THRESHOLDS
    if not least <= value <= greatest:
        raise UsageError(f"the threshold cannot be {value}; give a number from {least} to {greatest}")
    step.put("project", 1, [float(value)])
    step.finish("Change the sensitivity", joins=True)


def _box_text(box: Box | None) -> str | None:
    return None if box is None else json.dumps([float(value) for value in box])
