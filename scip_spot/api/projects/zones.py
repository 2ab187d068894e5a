"""Giving a project zones. A sheet's ink is noted with them, so that they outlast saving its drawing again."""

from collections.abc import Callable

from scip_spot.api.projects.work import ProjectWork
from scip_spot.api.zones import zones_in
from scip_spot.errors import UsageError
from scip_spot.project import zones
from scip_spot.project.history import Step
from scip_spot.records import Zone


def add_drawn(work: ProjectWork, sheet: int | None, zone: Zone) -> int:
    if sheet is not None:
        work.files.note_inks([work.files.sheet(sheet)])
    with work.database.writing() as database:
        step = Step(database)
        key = zones.add_zone(step, sheet, zone)
        if not step.size:
            raise UsageError("there is already a zone with that outline; rename it, or draw another")
        step.finish(f"Add the zone {zone.name.strip()}")
    return key


def import_markups(work: ProjectWork, notice: Callable[[str], None]) -> int:
    work.refresh()
    found = []
    for holder, sheets in work.holders(work.sheets()).items():
        ids = {sheet.page: sheet.id for sheet in sheets}
        found += [(ids[zone.page or 1], zone) for zone in zones_in(holder, ids, notice)]
    if not found:
        raise UsageError(
            "no sheet has a named polygon or rectangle markup; name some in your PDF program, or draw zones here"
        )
    work.files.note_inks(map(work.files.sheet, dict(found)))
    with work.database.writing() as database:
        step, known = Step(database), {(zone.sheet, zone.polygon) for zone in zones.list_zones(database)}
        for sheet, zone in found:
            if (sheet, tuple(map(tuple, zone.polygon))) not in known:
                zones.add_zone(step, sheet, zone)
        step.finish("Import zones")
    return step.size
