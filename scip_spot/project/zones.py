"""The project's zones. Each function that takes a step is part of it."""

import json
import sqlite3
from collections.abc import Sequence

from scip_spot.errors import UsageError
from scip_spot.project.edits import clean_name
from scip_spot.project.history import Step
from scip_spot.project.records import ReviewZone, Sheet
from scip_spot.records import Zone
from scip_spot.symbols.spelling import folded
from scip_spot.takeoff.zones import check_zone

MOST_CORNERS = 10_000


def list_zones(database: sqlite3.Connection) -> list[ReviewZone]:
    rows = database.execute("SELECT id, sheet, name, polygon, excluded FROM zones ORDER BY id")
    return [
        ReviewZone(key, sheet, name, tuple(map(tuple, json.loads(polygon))), bool(excluded))
        for key, sheet, name, polygon, excluded in rows
    ]


def as_zones(zones: Sequence[ReviewZone], sheets: Sequence[Sheet]) -> tuple[Zone, ...]:
    """Those on these sheets, as `find` takes them."""
    places: dict[int | None, tuple[str | None, int | None]] = {None: (None, None)}
    places |= {sheet.id: (sheet.file, sheet.page) for sheet in sheets}
    return tuple(Zone(z.name, z.polygon, *places[z.sheet], z.excluded) for z in zones if z.sheet in places)


def add_zone(step: Step, sheet: int | None, zone: Zone) -> int:
    """The zone's own file and page are not used. An outline that the sheet already has is not added again."""
    if len(zone.polygon) > MOST_CORNERS:
        raise UsageError(f"the zone {zone.name!r} has over {MOST_CORNERS} corners; draw it with fewer")
    check_zone(zone)
    polygon = json.dumps([[float(x), float(y)] for x, y in zone.polygon])
    query = "SELECT id FROM zones WHERE sheet IS ? AND polygon = ? AND excluded >= ?"
    if same := step.database.execute(query, [sheet, polygon, zone.excluded]).fetchone():
        return int(same["id"])
    return step.add("zones", [sheet, _spelt(step, zone.name), polygon, bool(zone.excluded)])


def change_zone(step: Step, key: int, name: str | None, excluded: bool | None) -> None:
    sheet, old, polygon, was_excluded = _row(step, key)
    name = old if name is None else _spelt(step, name, key)
    step.put("zones", key, [sheet, name, polygon, was_excluded if excluded is None else bool(excluded)])
    step.finish(f"Rename {old} to {name}" if name != old else f"{'Exclude' if excluded else 'Count in'} {name}")


def remove_zone(step: Step, key: int) -> None:
    name = _row(step, key)["name"]
    step.put("zones", key, None)
    step.finish(f"Remove the zone {name}")


def _spelt(step: Step, name: str, own: int | None = None) -> str:
    """The name as another zone has it, if one does in any way: they are one zone, with one count."""
    name, others = clean_name(name), step.database.execute("SELECT name FROM zones WHERE id IS NOT ?", [own])
    return next((other for (other,) in others if folded(other) == folded(name)), name)


def _row(step: Step, key: int) -> sqlite3.Row:
    query = "SELECT sheet, name, polygon, excluded FROM zones WHERE id = ?"
    row: sqlite3.Row | None = step.database.execute(query, [key]).fetchone()
    if row is None:
        raise UsageError("that zone is not in the project; it may have been removed")
    return row
