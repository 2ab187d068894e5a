"""Saving a sheet's search, and reading a project as a `Review` or a `Result`."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from scip_spot.project.advice import read_advice, save_attempts
from scip_spot.project.edits import names
from scip_spot.project.examples import Saved, list_examples
from scip_spot.project.files import current_sheets
from scip_spot.project.history import next_label
from scip_spot.project.items import found, read_rulings, to_item
from scip_spot.project.records import Review, ReviewExample, ReviewSymbol, SetAside, Sheet
from scip_spot.project.taking_off import items_by_sheet, to_match
from scip_spot.project.variants import variant_numbers
from scip_spot.project.zones import as_zones, list_zones
from scip_spot.records import Advice, Match, PageResult, Result, Sizes, SymbolResult
from scip_spot.reports.colours import colour_of


class FileState(NamedTuple):
    """A file's name in results, and why its sheets cannot be used, if they cannot."""

    name: str
    problem: str | None
    protected: bool


def symbol_ids(examples: Sequence[Saved]) -> dict[str, int]:
    return {example.name: example.symbol for example in examples if example.symbol is not None}


def save_search(database: sqlite3.Connection, sheet: int, examples: Sequence[Saved], page: PageResult) -> None:
    """`examples` are those that were searched with, under the names that they had then.

    A search that was cut short keeps its matches, and the sheet stays unsearched for the symbols concerned.
    """
    ids = symbol_ids(examples)
    done = [attempt for attempt in page.attempts if page.searched or attempt.symbol in page.searched_for]
    if not page.searched and len(done) == len(page.attempts):
        done = []  # It was a look-alike's, which any symbol may have lost matches to.
    sizes = [(ids[attempt.symbol], attempt.sizes) for attempt in done]
    matches = [found(sheet, ids[match.symbol], match) for match in page.matches]
    used, searched, finds = map(json.dumps, (sorted(example.id for example in examples), sizes, matches))
    database.execute("REPLACE INTO searches VALUES (?, ?, ?, ?, ?)", [sheet, used, searched, page.blank, finds])
    save_attempts(database, sheet, ids, page)


def mark_due(database: sqlite3.Connection, sheets: Sequence[Sheet]) -> None:
    """Until a search that is under way reaches them, outdated sheets are unsearched: it may never do so."""
    database.executemany("UPDATE searches SET sizes = '[]' WHERE sheet = ?", [[s.id] for s in sheets if s.outdated])


def read_sheets(database: sqlite3.Connection, files: Mapping[int, FileState]) -> list[Sheet]:
    """The sheets of those files."""
    symbols, examples = names(database), [key for (key,) in database.execute("SELECT id FROM examples ORDER BY id")]
    searches = read_searches(database)
    sheets = []
    for key, row in current_sheets(database).items():
        if row["file"] in files:
            (name, problem, protected), search = files[row["file"]], searches.get(key)
            unsearched = tuple(symbol for symbol in symbols if symbol not in _sizes(search))
            outdated = search is not None and bool(symbols) and json.loads(search["examples"]) != examples
            place = key, name, row["page"], row["width"], row["height"]
            sheets.append(Sheet(*place, unsearched, outdated, problem, protected=protected))
    return sheets


def read_review(database: sqlite3.Connection, sheets: Sequence[Sheet]) -> Review:
    """As it is saved: its items have no zones yet, and only the tags given by hand."""
    revision, threshold = database.execute("SELECT revision, threshold FROM project").fetchone()
    named, examples, variants = names(database), list_examples(database), variant_numbers(database)
    shown = {sheet.id for sheet in sheets if not sheet.problem}

    def of(symbol: int | None) -> tuple[ReviewExample, ...]:
        own = (example for example in examples if example.symbol == symbol)
        return tuple(ReviewExample(e.id, e.sheet if e.sheet in shown else None, e.box, e.erased) for e in own)

    symbols = tuple(ReviewSymbol(key, name, _hex(key), of(key)) for key, name in named.items())
    items = tuple(
        to_item(sheet.id, ruling, threshold, variants.get(ruling.find.id))
        for sheet in sheets
        if not sheet.problem
        for ruling in read_rulings(database, sheet.id, named)
    )
    labels = next_label(database, undo=True), next_label(database, undo=False)
    zones = tuple(zone for zone in list_zones(database) if zone.sheet is None or zone.sheet in shown)
    aside, advice = _set_aside(database, sheets), read_advice(database, named)
    return Review(revision, threshold, tuple(sheets), symbols, of(None), items, zones, aside, *labels, advice)


def read_searches(database: sqlite3.Connection) -> dict[int, sqlite3.Row]:
    """By sheet, without their matches."""
    return {row["sheet"]: row for row in database.execute("SELECT sheet, examples, sizes, blank FROM searches")}


def to_result(review: Review, searches: Mapping[int, sqlite3.Row], pictures: Mapping[int, NDArray[Any]]) -> Result:
    """The items that are not rejected. `pictures` are by symbol."""
    named, items = {symbol.id: symbol.name for symbol in review.symbols}, items_by_sheet(review)
    pages = []
    for sheet in review.sheets:
        matches, excluded = list[Match](), list[Match]()
        for item in items[sheet.id]:
            if item.status != "rejected":
                (excluded if item.excluded else matches).append(
                    to_match(sheet, named[item.symbol], item, review.threshold)
                )
        blank = sheet.id in searches and bool(searches[sheet.id]["blank"]) and not sheet.problem
        page = replace(_page(sheet, named), blank=blank, has_text=sheet.has_text)
        page = replace(page, sheet_number=sheet.number, sheet_title=sheet.title)
        pages.append(replace(page, matches=tuple(matches), excluded=tuple(excluded)))
    sizes = [_sizes(searches.get(sheet.id)) for sheet in review.sheets]
    symbols = []
    for symbol, name in named.items():
        ends = [end for each in sizes for end in each.get(symbol) or ()]
        symbols.append(SymbolResult(name, (min(ends), max(ends)) if ends else None, pictures[symbol], symbol - 1))
    advice = review.advice + _advice([sheet for sheet in review.sheets if sheet.outdated])
    return Result(tuple(symbols), tuple(pages), advice, as_zones(review.zones, review.sheets))


def _page(sheet: Sheet, named: Mapping[int, str]) -> PageResult:
    if sheet.problem or not sheet.unsearched:
        return PageResult(sheet.file, sheet.page, not sheet.problem, reason=sheet.problem)
    left = ", ".join(named[symbol] for symbol in sheet.unsearched)
    reason = f"{sheet.file}: page {sheet.page} has not been searched for {left}; search it"
    done = tuple(name for symbol, name in named.items() if symbol not in sheet.unsearched)
    return PageResult(sheet.file, sheet.page, False, reason=reason, searched_for=done)


def _set_aside(database: sqlite3.Connection, sheets: Sequence[Sheet]) -> tuple[SetAside, ...]:
    """The earlier sheets of these sheets' files that hold a search, a decision or a zone."""
    current, searches = current_sheets(database), read_searches(database)
    files = {current[sheet.id]["file"]: sheet.file for sheet in sheets if sheet.id in current}
    decisions, zones = (
        dict(database.execute(f"SELECT sheet, count(*) FROM {table} GROUP BY sheet"))
        for table in ("decisions", "zones")
    )
    return tuple(
        SetAside(files[file], page, decisions.get(key, 0), zones.get(key, 0))
        for key, file, page in database.execute("SELECT id, file, page FROM sheets ORDER BY file, page, id")
        if file in files and key not in current and (key in searches or key in decisions or key in zones)
    )


def _advice(outdated: Collection[Sheet]) -> tuple[Advice, ...]:
    count = f"{len(outdated)} sheet{'s were' if len(outdated) > 1 else ' was'}"
    message = f"{count} searched before the examples last changed. Search again in the review page to use them."
    return (Advice(None, "outdated", message),) if outdated else ()


def _sizes(search: sqlite3.Row | None) -> dict[int, Sizes | None]:
    """The symbols searched for, each with the sizes searched."""
    return dict(json.loads(search["sizes"])) if search else {}


def _hex(symbol: int) -> str:
    """By its id, which no other symbol's coming or going changes."""
    return "#" + bytes(round(value * 255) for value in colour_of(symbol - 1)).hex()
