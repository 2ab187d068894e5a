"""The second half of a comparison: from paired sheets and their matches to changes, quantities and files."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from scip_spot.drawings.inputs import Input, Opener
from scip_spot.drawings.memory import within_memory
from scip_spot.errors import DrawingError, UsageError
from scip_spot.progress import Progress
from scip_spot.records import Advice, Result, Source
from scip_spot.reports.atomic import Staging, check_outputs
from scip_spot.reports.output import Output
from scip_spot.reports.outputs import name_outputs
from scip_spot.reports.pdf import check_markable
from scip_spot.revisions.change_marks import write_changes
from scip_spot.revisions.change_tables import changes_to_csv, changes_to_xlsx, write_comparison
from scip_spot.revisions.changes import as_change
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
    tally, changes, advice = Tally(reviewed), list[Change](), list[Advice]()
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
            changes += sorted((as_change(each, old, new) for each in found.changed), key=lambda each: each.box[1::-1])
            if lost := sum(each.is_counted for each in found.off_page):
                advice.append(Advice(None, "cropped", f"{new} shows only part of {old}; symbols not compared: {lost}"))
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
    advice += dict.fromkeys(each for result in results for each in result.advice)
    return Comparison(tuple(pairs), tuple(changes), tally.quantities(pictures), tuple(advice))


@dataclass(frozen=True)
class ComparisonFiles:
    """An `Output` with a PDF named for each new drawing."""

    output: Output
    pdfs: dict[Input, Path]

    @property
    def paths(self) -> list[Path]:
        tables = (self.output.json, self.output.csv, self.output.xlsx)
        return [*self.pdfs.values(), *(Path(out) for out in tables if out is not None)]

    def write(self, comparison: Comparison, notice: Callable[[str], None]) -> None:
        output = self.output
        with Staging(output.force) as staging:
            for holder, path in self.pdfs.items():
                write_changes(holder.source, holder.file, comparison, staging.stage(path), holder.password)
            if output.json is not None:
                write_comparison(comparison, staging.stage(output.json))
            if output.csv is not None:
                staging.write(output.csv, changes_to_csv(comparison))
            if output.xlsx is not None:
                staging.write(output.xlsx, changes_to_xlsx(comparison))
        for path in self.paths:
            notice(f"Wrote {path}")


def plan_files(
    output: Output, given: Sequence[Source], new: Revision, opener: Opener, inputs: Iterable[Source]
) -> ComparisonFiles:
    """Name the outputs, and refuse now what could not be written. `given` is the new revision as it was named."""
    if output.xfdf is not None or output.explain is not None or output.summary or output.marks != "single":
        raise UsageError("a comparison is written as PDF, JSON, CSV or XLSX; leave out the other kinds of output")
    pdfs = {}
    if output.pdf is not None:
        holders = [opener.for_marking(holder) for holder in new.holders.values()]
        pdfs = name_outputs(output.pdf, ".pdf", given, holders, "compared")
    files = ComparisonFiles(output, pdfs)
    check_outputs(files.paths, inputs, output.force)
    for holder in pdfs:
        check_markable(holder.source, holder.password)
    return files
