"""What `find` prints of its counts."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from rich.table import Column, Table

from scip_spot.cli import terminal
from scip_spot.records import Result
from scip_spot.reports.wording import NO_ZONE, multipliers, no_group, writable
from scip_spot.takeoff import counts
from scip_spot.takeoff.sheet_names import sheet_names

_BRIEF = 6


def show_counts(result: Result, by_tag: bool) -> None:
    """Totals, then counts by sheet, by zone and by tag, then what was left out and what to check."""
    counted, doubtful = result.counts(), result.counts("doubtful")
    quantities = list(result.quantities().values()) if result.is_multiplied else None
    terminal.show(_table(["Symbol"], [([name], counted[name], doubtful[name]) for name in counted], quantities))
    if result.is_multiplied:
        terminal.show(f"Multiplied: {multipliers(result)}. Every Count is as drawn.")
    if any(page.sheet_number for page in result.pages):
        _show_next(_by_sheet(result))
    if shares := counts.by_zone(result):
        used = {share.group for share in shares if share.counted or share.doubtful}
        rows = [([zone or NO_ZONE, symbol], n, more) for zone, symbol, n, more in shares if n or more]
        rows += [
            ([zone, ""], 0, 0) for zone in dict.fromkeys(each.group for each in shares) if zone and zone not in used
        ]
        _show_next(_table(["Zone", "Symbol"], rows))
    if by_tag or result.splits:
        rows = [([symbol, tag or no_group(result)], n, more) for tag, symbol, n, more in counts.by_tag(result)]
        _show_next(_table(["Symbol", "Tag"], rows))
    if by_tag and counts.has_other_texts(result):
        rows = [([symbol, text or ""], n, more) for text, symbol, n, more in counts.by_text(result)]
        _show_next(_table(["Symbol", "Any text"], rows, adds_up=False))
    for line in (*_left_out(result), *_tag_report(result, by_tag or bool(result.splits))):
        terminal.show(writable(line))


def _by_sheet(result: Result) -> Table:
    names = sheet_names(result.pages)
    table = terminal.table("Sheet", "Title", Column("Count", justify="right"), Column("Doubtful", justify="right"))
    for page in result.pages:
        found = Counter(match.status for match in page.matches)
        counted, doubtful = str(found["match"]), str(found["doubtful"])
        if not page.searched:
            counted, doubtful = (f"{counted}, incomplete", doubtful) if page.matches else ("not searched", "")
        table.add_row(writable(names[page.file, page.page]), writable(page.sheet_title or ""), counted, doubtful)
    return table


def _left_out(result: Result) -> list[str]:
    lines, zones = [], Counter[str]()
    for share in counts.excluded(result):
        zones[share.group or ""] += share.counted
    if zones.total():
        lines.append(f"Excluded: {zones.total()}{_brief(+zones)}")
    if filtered := counts.filtered(result):
        lines.append(f"Left out by --tag: {len(filtered)}, of which {sum(not m.texts for m in filtered)} with no tag")
    return lines


def _tag_report(result: Result, is_asked: bool) -> list[str]:
    """Nothing is said of drawings that have no tags, unless tags were asked about."""
    if not (is_asked or any(match.tag for match in result.matches)):
        return []
    untagged = Counter(match.symbol for match in counts.untagged(result))
    repeated = {tag: len(matches) for tag, matches in counts.repeated_tags(result).items()}
    lines = [
        f"No tag: {untagged.total()}{_brief(untagged)}",
        f"Tags used twice or more: {len(repeated)}{_brief(repeated)}",
    ]
    if bare := sum(bool(page.matches) and not page.has_text for page in result.pages):
        lines.append(f"Pages with matches and no text: {bare}")
    return lines


def _brief(numbers: dict[str, int]) -> str:
    parts = [f"{name} x{number}" for name, number in islice(numbers.items(), _BRIEF)]
    return f" ({', '.join(parts)}{', ...' if len(numbers) > _BRIEF else ''})" if parts else ""


def _show_next(rows: Table) -> None:
    terminal.show("")
    terminal.show(rows)


def _table(
    titles: Sequence[str],
    rows: Sequence[tuple[list[str], int, int]],
    quantities: Sequence[int] | None = None,
    adds_up: bool = True,
) -> Table:
    table = terminal.table(
        Column(titles[0], "Total"),
        *titles[1:],
        Column("Count", str(sum(row[1] for row in rows)), justify="right"),
        Column("Doubtful", str(sum(row[2] for row in rows)), justify="right"),
        *([Column("Multiplied", str(sum(quantities)), justify="right")] if quantities else []),
        footer=adds_up,
    )
    for k, (names, counted, doubtful) in enumerate(rows):
        table.add_row(*map(writable, names), str(counted), str(doubtful), *([str(quantities[k])] if quantities else []))
    return table
