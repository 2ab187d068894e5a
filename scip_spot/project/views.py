"""Saving a sheet's search, and reading a project as a `Review` or a `Result`."""

import json
import math
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from scip_spot.project.edits import names
from scip_spot.project.examples import Saved, list_examples
from scip_spot.project.files import current_sheets
from scip_spot.project.history import next_label
from scip_spot.project.items import Ruling, found, read_rulings, to_item
from scip_spot.project.records import Review, ReviewExample, ReviewSymbol, Sheet
from scip_spot.records import Advice, Match, PageResult, Result, Sizes, SymbolResult
from scip_spot.reports.colours import colour_of


class Standing(NamedTuple):
    """A file's name in results, and why its sheets cannot be used, if they cannot."""

    name: str
    problem: str | None


def save_search(database: sqlite3.Connection, sheet: int, examples: Sequence[Saved], page: PageResult) -> None:
    """`examples` are those that were searched with, under the names that they had then."""
    ids = {example.name: example.symbol for example in examples if example.symbol is not None}
    sizes = [(ids[attempt.symbol], attempt.sizes) for attempt in page.attempts]
    matches = [found(sheet, ids[match.symbol], match) for match in page.matches]
    used, searched, finds = map(json.dumps, (sorted(example.id for example in examples), sizes, matches))
    database.execute("REPLACE INTO searches VALUES (?, ?, ?, ?, ?)", [sheet, used, searched, page.blank, finds])


def read_sheets(database: sqlite3.Connection, files: Mapping[int, Standing]) -> list[Sheet]:
    """The sheets of those files."""
    symbols, examples = names(database), [key for (key,) in database.execute("SELECT id FROM examples ORDER BY id")]
    searches = {row["sheet"]: row for row in database.execute("SELECT sheet, examples, sizes FROM searches")}
    sheets = []
    for key, row in current_sheets(database).items():
        if row["file"] in files:
            (name, problem), search = files[row["file"]], searches.get(key)
            unsearched = tuple(symbol for symbol in symbols if symbol not in _sizes(search))
            outdated = search is not None and bool(symbols) and json.loads(search["examples"]) != examples
            sheets.append(Sheet(key, name, row["page"], row["width"], row["height"], unsearched, outdated, problem))
    return sheets


def read_review(database: sqlite3.Connection, files: Mapping[int, Standing]) -> Review:
    revision, threshold = database.execute("SELECT revision, threshold FROM project").fetchone()
    named, examples, sheets = names(database), list_examples(database), read_sheets(database, files)
    shown = {sheet.id for sheet in sheets if not sheet.problem}

    def of(symbol: int | None) -> tuple[ReviewExample, ...]:
        own = (example for example in examples if example.symbol == symbol)
        return tuple(ReviewExample(e.id, e.sheet if e.sheet in shown else None, e.box, e.erased) for e in own)

    symbols = tuple(ReviewSymbol(key, name, _hex(index), of(key)) for index, (key, name) in enumerate(named.items()))
    items = tuple(
        to_item(sheet.id, ruling, threshold)
        for sheet in sheets
        if not sheet.problem
        for ruling in read_rulings(database, sheet.id, named)
    )
    labels = next_label(database, undo=True), next_label(database, undo=False)
    return Review(revision, threshold, tuple(sheets), symbols, of(None), items, *labels)


def read_result(
    database: sqlite3.Connection, sheets: Sequence[Sheet], picture: Callable[[int], NDArray[Any]]
) -> Result:
    """The sheets' items that are not rejected. `picture` gives that of an example."""
    (threshold,), named = database.execute("SELECT threshold FROM project").fetchone(), names(database)
    searches = {row["sheet"]: row for row in database.execute("SELECT sheet, sizes, blank FROM searches")}
    pages = []
    for sheet in sheets:
        if sheet.problem:
            pages.append(PageResult(sheet.file, sheet.page, False, reason=sheet.problem))
            continue
        rulings = (ruling for ruling in read_rulings(database, sheet.id, named) if not ruling.rejected)
        matches = tuple(_match(sheet, named[ruling.symbol], ruling, threshold) for ruling in rulings)
        blank = sheet.id in searches and bool(searches[sheet.id]["blank"])
        pages.append(_page(sheet, named, matches, blank))
    sizes = [_sizes(searches.get(sheet.id)) for sheet in sheets]
    firsts = {example.symbol: example.id for example in reversed(list_examples(database))}
    symbols = []
    for symbol, name in named.items():
        ends = [end for each in sizes for end in each.get(symbol) or ()]
        symbols.append(SymbolResult(name, (min(ends), max(ends)) if ends else None, picture(firsts[symbol])))
    return Result(tuple(symbols), tuple(pages), _advice([sheet for sheet in sheets if sheet.outdated]))


def _page(sheet: Sheet, named: Mapping[int, str], matches: tuple[Match, ...], blank: bool) -> PageResult:
    if not sheet.unsearched:
        return PageResult(sheet.file, sheet.page, True, matches, blank)
    left = ", ".join(named[symbol] for symbol in sheet.unsearched)
    reason = f"{sheet.file}: page {sheet.page} has not been searched for {left}; search it"
    done = tuple(name for symbol, name in named.items() if symbol not in sheet.unsearched)
    return PageResult(sheet.file, sheet.page, False, matches, blank, reason=reason, searched_for=done)


def _match(sheet: Sheet, name: str, ruling: Ruling, threshold: float) -> Match:
    item = to_item(sheet.id, ruling, threshold)
    assert item.status != "rejected" and item.decision != "rejected"
    rotation = None if item.decision == "added" else item.rotation
    score, rotation, scale, visible = (
        math.nan if value is None else value for value in (item.score, rotation, item.scale, item.visible)
    )
    pose = item.box, item.polygon, rotation, scale, item.mirrored, visible
    return Match(sheet.file, sheet.page, name, item.status, score, *pose, ruling.find.example, item.decision)


def _advice(outdated: Collection[Sheet]) -> tuple[Advice, ...]:
    count = f"{len(outdated)} sheet{'s were' if len(outdated) > 1 else ' was'}"
    message = f"{count} searched before the examples last changed. Search again in the review page to use them."
    return (Advice(None, "outdated", message),) if outdated else ()


def _sizes(search: sqlite3.Row | None) -> dict[int, Sizes | None]:
    """The symbols searched for, each with the sizes searched."""
    return dict(json.loads(search["sizes"])) if search else {}


def _hex(index: int) -> str:
    return "#" + bytes(round(value * 255) for value in colour_of(index)).hex()
