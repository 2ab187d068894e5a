"""Giving a project examples and zones. Each is read and checked before anything is saved.

A sheet's ink is noted with them, so that they outlast saving its drawing again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.inputs import is_same
from scip_spot.errors import UsageError
from scip_spot.project import edits, zones
from scip_spot.project.examples import save_origin
from scip_spot.project.files import current_sheets, sheets_of
from scip_spot.project.history import Step
from scip_spot.project.legends import rename_rows, row_names
from scip_spot.project.work import ProjectWork
from scip_spot.records import LEGEND, NAMELESS, Box, Example, Stroke, Zone
from scip_spot.symbols.examples import check_example, holders_of, nameless
from scip_spot.symbols.legends.records import Legend
from scip_spot.symbols.variants import best_example
from scip_spot.takeoff.markup_zones import zones_in
from scip_spot.takeoff.zones import corners

# A match's box hugs its ink, and an example's should leave paper round it. This is a share of its longer side.
MARGIN = 0.04


def add_boxed(
    work: ProjectWork, name: str, sheet: int, box: Box, erased: Sequence[Stroke] = (), accept: Sequence[str] = ()
) -> int | None:
    """Add an example or a NAMELESS look-alike, and return its symbol. Items to `accept` are part of the step."""
    row = work.files.sheet(sheet)
    holder = work.files.holder(row)
    example = _checked(Example(name, holder.source, row["page"], box, erased=erased))
    (cut,) = work.cut([example], [holder])
    work.files.note_inks([row])
    with work.database.writing() as database:
        step, is_new = Step(database), edits.find_symbol(database, name) is None
        symbol = edits.symbol_named(step, name) if name else None
        work.keep(database, edits.add_example(step, symbol, sheet, example), *cut)
        edits.rule(step, accept, "accepted", symbol)
        step.finish("Add a look-alike" if not name else f"Add {name}" if is_new else f"Add an example of {name}")
    return symbol


def add_item(work: ProjectWork, item_id: str) -> None:
    with work.database.reading() as database:
        ((sheet, ruling),) = edits.decided_of(database, [item_id])
        name = NAMELESS if ruling.rejected else edits.name_of(database, ruling.symbol)
    x0, y0, x1, y1 = ruling.find.box
    margin = 0 if ruling.find.score is None else MARGIN * max(x1 - x0, y1 - y0)
    box = x0 - margin, y0 - margin, x1 + margin, y1 + margin
    add_boxed(work, name, sheet, box, accept=[] if ruling.rejected else [item_id])


def add_variant(work: ProjectWork, name: str, item_ids: Sequence[str]) -> int | None:
    """Make one of the items an example of the symbol, and accept them all as that, in one step."""
    if not item_ids:
        raise UsageError("there is no match to name; give at least one")
    with work.database.reading() as database:
        sheets, rulings = zip(*edits.decided_of(database, item_ids), strict=True)
    best, box = best_example([each.find.polygon for each in rulings], [each.find.visible or 0 for each in rulings])
    return add_boxed(work, name, sheets[best], box, accept=item_ids)


def import_examples(
    work: ProjectWork, examples: Sequence[Example], look_alikes: Sequence[Example], legend: Box | None = None
) -> None:
    """If the examples are the rows of a `legend`, that box on their page becomes an exclusion in the same step."""
    named = [replace(example, name=edits.clean_name(example.name)) for example in examples]
    every = [_checked(example) for example in named + nameless(look_alikes)]
    holders = holders_of(every, [], work.opener)
    cuts = work.cut(every, holders)
    names = list(dict.fromkeys(holder.file for holder in holders if not isinstance(holder.source, np.ndarray)))
    paths, unopened = work.files.probe(names)
    if unopened:
        raise UsageError(unopened[0].reason)
    files = dict(zip(names, work.files.add(paths, is_drawing=False), strict=True))
    work.refresh()
    with work.database.writing() as database:
        step, ids = Step(database), {(row["file"], row["page"]): key for key, row in current_sheets(database).items()}
        sheets = [ids.get((files.get(holder.file), each.page)) for each, holder in zip(every, holders, strict=True)]
        are_new = [True] * len(every) if legend is None else rename_rows(step, sheets[0], every)
        for example, sheet, cut, is_new in zip(every, sheets, cuts, are_new, strict=True):
            if is_new and not edits.examples_at(database, sheet, example.box):
                symbol = edits.symbol_named(step, example.name) if example.name else None
                work.keep(database, key := edits.add_example(step, symbol, sheet, example), *cut)
                if example.origin:
                    save_origin(database, key, example.origin)
        if legend is not None and sheets[0] is not None:
            zones.add_zone(step, sheets[0], Zone(LEGEND, corners(legend), excluded=True))
        step.finish("Import symbols" if legend is None else "Add a legend")
    work.refresh()


def legend_names(work: ProjectWork, legend: Legend) -> list[str]:
    file = next((file.id for file in work.files.listed() if is_same(file.path, legend.source)), None)
    with work.database.reading() as database:
        sheets = {row["page"]: key for key, row in sheets_of(database, file or 0).items()}
        return row_names(database, sheets.get(legend.page, 0), legend.examples)


def add_legend(work: ProjectWork, legend: Legend, names: Sequence[str] | None) -> None:
    if not legend.examples:
        raise UsageError("the legend has no symbol to add; choose at least one row")
    if len(names := legend_names(work, legend) if names is None else names) != len(legend.examples):
        raise UsageError(f"there are {len(names)} names for {len(legend.examples)} rows; give one for each")
    rows = [replace(row, name=name) for row, name in zip(legend.examples, names, strict=True)]
    import_examples(work, rows, [], legend.box)


def _checked(example: Example) -> Example:
    """The example, with strokes of plain numbers that can be saved."""
    check_example(example)
    erased = [(float(radius), [(float(x), float(y)) for x, y in path]) for radius, path in example.erased]
    return replace(example, erased=erased)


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
