"""The advice of a project's searches. It is about all its sheets, whichever of them were searched last."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, replace

from scip_spot.project.examples import Saved
from scip_spot.project.files import current_sheets
from scip_spot.project.items import Find, overlap_of, read_finds
from scip_spot.project.records import Review, ReviewSymbol, Sheet
from scip_spot.project.zones import as_zones, list_zones
from scip_spot.records import NAMELESS, Advice, Attempt, Match, PageResult, Status
from scip_spot.run.legend_matches import legend_advice
from scip_spot.run.markup_advice import markup_advice
from scip_spot.settings import Settings
from scip_spot.spotting.explain.advice import advise
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.score.conflicts import COUNTED

ON_THE_COUNT = ("nothing_found", "only_example", "mostly_doubtful")  # untrue once a person has decided any match


def save_attempts(database: sqlite3.Connection, sheet: int, ids: Mapping[str, int], page: PageResult) -> None:
    """Keep what advice needs of a sheet's search, besides its matches."""
    in_legend = [(ids[match.symbol], match.box) for match in page.in_legend]
    facts = [[astuple(attempt)[1:] for attempt in page.attempts], in_legend, page.markups]
    database.execute("REPLACE INTO attempts VALUES (?, ?)", [sheet, json.dumps(facts)])


def save_advice(
    database: sqlite3.Connection,
    sheets: Sequence[Sheet],
    examples: Sequence[Saved],
    symbols: Sequence[Symbol],
    settings: Settings,
) -> None:
    """For those of the sheets that were searched with these `examples`, of which the `symbols` were made."""
    names = {example.symbol: example.name for example in examples if example.symbol is not None}
    pages = list(_pages(database, sheets, sorted(example.id for example in examples), names))
    advice = [
        *advise([symbol for symbol in symbols if symbol.name != NAMELESS], pages, settings),
        *legend_advice(pages, as_zones(list_zones(database), sheets)),
        *markup_advice(pages),
    ]
    ids: dict[str | None, int] = {name: symbol for symbol, name in names.items()}
    database.execute("DELETE FROM advice")
    rows = [(ids.get(each.symbol), each.kind, each.message.encode(errors="replace").decode()) for each in advice]
    database.executemany("INSERT INTO advice VALUES (?, ?, ?)", rows)


def read_advice(database: sqlite3.Connection, names: Mapping[int, str]) -> tuple[Advice, ...]:
    """`names` are those of the symbols that exist."""
    rows = database.execute("SELECT * FROM advice") if names else ()
    return tuple(Advice(names.get(symbol), *words) for symbol, *words in rows if symbol is None or symbol in names)


def read_in_legend(database: sqlite3.Connection, sheet: Sheet, names: Mapping[int, str]) -> tuple[Match, ...]:
    """The legends' pictures that the sheet's search took for these symbols. They tie a renamed symbol to its row."""
    row = database.execute("SELECT facts FROM attempts WHERE sheet = ?", [sheet.id]).fetchone()
    listed = json.loads(row["facts"])[1] if row else ()
    return tuple(_match(sheet, names, Find("", symbol, (), tuple(box))) for symbol, box in listed if symbol in names)


def without_heeded(review: Review) -> Review:
    """The review without the advice that a person's work has made untrue."""
    symbols = {symbol.name: symbol for symbol in review.symbols}

    def is_heeded(kind: str, symbol: ReviewSymbol) -> bool:
        own = (item for item in review.items if item.symbol == symbol.id)
        if kind != "example_in_legend":
            return kind in ON_THE_COUNT and any(item.decision for item in own)
        left_out = [item for item in own if item.status != "match"]
        boxed = [(each.sheet, each.box) for each in symbol.examples if each.box]
        return any(item.sheet == sheet and overlap_of(item.box, box) for item in left_out for sheet, box in boxed)

    kept = (each for each in review.advice if not (each.symbol and is_heeded(each.kind, symbols[each.symbol])))
    return replace(review, advice=tuple(kept))


def _pages(
    database: sqlite3.Connection, sheets: Sequence[Sheet], examples: list[int], names: Mapping[int, str]
) -> Iterator[PageResult]:
    query = "SELECT sheet, blank, facts FROM searches JOIN attempts USING (sheet) WHERE examples = ?"
    rows, current = {row[0]: row for row in database.execute(query, [json.dumps(examples)])}, current_sheets(database)
    for sheet in (sheet for sheet in sheets if sheet.id in rows and sheet.id in current):
        attempts, _, markups = json.loads(rows[sheet.id]["facts"])
        yield replace(
            PageResult(sheet.file, sheet.page, True, blank=bool(rows[sheet.id]["blank"]), markups=tuple(markups)),
            matches=tuple(_match(sheet, names, find) for find in read_finds(database, sheet.id)),
            attempts=tuple(Attempt(name, *facts) for name, facts in zip(names.values(), attempts, strict=True)),
            in_legend=read_in_legend(database, sheet, names),
        )


def _match(sheet: Sheet, names: Mapping[int, str], find: Find) -> Match:
    """Advice reads no more of a match than its symbol, status and box."""
    status: Status = "match" if (find.score or 0) >= COUNTED else "doubtful"
    return Match(sheet.file, sheet.page, names[find.symbol], status, 0, find.box, (), 0, 1, False, 1)
