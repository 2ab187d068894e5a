"""The second half of a comparison: from paired sheets and their matches to changes and quantities."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scip_spot.drawings.memory import within_memory
from scip_spot.errors import DrawingError
from scip_spot.progress import Progress
from scip_spot.records import Advice, Result
from scip_spot.revisions.changes import Finding, as_change
from scip_spot.revisions.inks import Inks
from scip_spot.revisions.pairing import Pairing
from scip_spot.revisions.quantities import Tally
from scip_spot.revisions.records import Change, Comparison, SheetName, SheetPair
from scip_spot.revisions.sheets import compare_sheets
from scip_spot.revisions.sides import Revision
from scip_spot.run.pages import Pages, Place


def find_differences(
    revisions: Sequence[Revision],
    results: Sequence[Result],
    pairing: Pairing,
    reviewed: bool,
    progress: Callable[[Progress], None],
) -> Comparison:
    """`revisions` and `results` are the old and the new. One pair of pages is in memory at a time."""
    pages = [{SheetName(page.file, page.page): page for page in result.pages} for result in results]
    failures = [
        {name: f"{name} has not been searched" for name in revision.sheets if not (name in own and own[name].searched)}
        | {name: page.reason for name, page in own.items() if page.reason and not page.searched}
        | revision.failures
        for revision, own in zip(revisions, pages, strict=True)
    ]
    pictures = {symbol.name: symbol.picture for result in results for symbol in result.symbols}
    pairs = [SheetPair(old.name, new.name, "not aligned") for old, new in pairing.unaligned]
    tally, changes, retagged, advice = Tally(reviewed), list[Change](), list[Change](), list[Advice]()
    with closing(Pages(None)) as old_reader, closing(Pages(None)) as new_reader:
        for done, overlay in enumerate(pairing.overlays):
            old, new = overlay.old.name, overlay.new.name
            progress(Progress(f"Comparing {Path(new.file).name} page {new.page}", done, len(pairing.overlays)))
            try:
                if reason := failures[0].get(old) or failures[1].get(new):
                    raise DrawingError(reason)
                with within_memory(*new):
                    before = old_reader.read(Place(revisions[0].holders[old.file], old.page))[0]
                    after = new_reader.read(Place(revisions[1].holders[new.file], new.page))[0]
                    both, zones = (pages[0][old], pages[1][new]), [result.zones for result in results]
                    found = compare_sheets(Inks(before, after, overlay), both, zones, pictures, reviewed)
                    del before, after
            except DrawingError as error:
                pairs.append(SheetPair(old, new, "not searched", overlay.alignment, str(error)))
                continue
            pairs.append(SheetPair(old, new, "compared", overlay.alignment))
            tally.add(found)
            changes += _in_order(found.changed, old, new)
            retagged += _in_order(found.retagged, old, new)
            if lost := sum(each.is_counted for each in found.off_page):
                advice.append(Advice(None, "cropped", f"{new} shows only part of {old}; symbols not compared: {lost}"))
            if hidden := Counter(_words(each, old, new) for each in found.excluded if each.is_certain):
                listed = ", ".join(f"{count} {words}" for words, count in hidden.items())
                advice.append(Advice(None, "excluded", f"{new} has changes in an exclusion zone, left out: {listed}"))
    for side, (revision, number) in enumerate(zip(revisions, ("old_not_compared", "new_not_compared"), strict=True)):
        outcomes = {(pair.old, pair.new)[side]: pair.outcome for pair in pairs}
        for name in revision.sheets:
            if name not in outcomes:
                reason = failures[side].get(name)
                only_old, only_new = (None, name) if side else (name, None)
                pairs.append(SheetPair(only_old, only_new, "not searched" if reason else "no partner", reason=reason))
            if outcomes.get(name) != "compared" and name in pages[side]:
                tally.leave_out(pages[side][name].matches, number)
    order: dict[SheetName | None, int] = {name: place for place, name in enumerate(revisions[1].sheets)}
    pairs.sort(key=lambda pair: order.get(pair.new, len(order)))
    numbers: list[dict[SheetName | None, str | None]] = [{k: p.sheet_number for k, p in own.items()} for own in pages]
    pairs = [replace(p, old_sheet_number=numbers[0].get(p.old), sheet_number=numbers[1].get(p.new)) for p in pairs]
    advice += dict.fromkeys(each for result in results for each in result.advice)
    return Comparison(tuple(pairs), tuple(changes), tally.quantities(pictures), tuple(advice), tuple(retagged))


def _in_order(findings: Sequence[Finding], old: SheetName, new: SheetName) -> list[Change]:
    return sorted((as_change(each, old, new) for each in findings), key=lambda each: each.box[1::-1])


def _words(finding: Finding, old: SheetName, new: SheetName) -> str:
    return f"{as_change(finding, old, new).symbol} {finding.kind}"
