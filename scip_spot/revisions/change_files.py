"""The files that a comparison writes: named and checked before it, written after it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scip_spot.drawings.inputs import Input, Opener
from scip_spot.drawings.provenance import Provenance, provenance
from scip_spot.errors import UsageError
from scip_spot.records import Source
from scip_spot.reports.delivery import Delivery
from scip_spot.reports.naming import name_outputs
from scip_spot.reports.output import UNNAMED, Output
from scip_spot.reports.outputs import check_any_markable
from scip_spot.reports.protection import say_unencrypted
from scip_spot.revisions.change_marks import write_changes
from scip_spot.revisions.change_tables import changes_to_csv, changes_to_xlsx, write_comparison
from scip_spot.revisions.records import Comparison
from scip_spot.revisions.sides import Revision

# What writes each table, by its field of `Output`.
_FORMATS: dict[str, Callable[[Comparison, Path], object]] = {
    "json": write_comparison,
    "csv": lambda comparison, out: out.write_bytes(changes_to_csv(comparison)),
    "xlsx": lambda comparison, out: out.write_bytes(changes_to_xlsx(comparison)),
}


@dataclass(frozen=True)
class ComparisonFiles:
    """The tables by format, and a PDF for each of the `new` drawings."""

    delivery: Delivery
    tables: dict[str, Path]
    pdfs: dict[Input, Path]
    old: Sequence[Input]
    new: dict[Input, Provenance]

    def write(self, comparison: Comparison, notice: Callable[[str], None]) -> None:
        with self.delivery:
            for holder, path in self.pdfs.items():
                self.delivery.attempt(path, partial(write_changes, holder, comparison, self.new[holder]))
            for name, path in self.tables.items():
                self.delivery.attempt(path, partial(_FORMATS[name], comparison))
        shows_secret = any(holder.protected for holder in self.old)
        safe = {path for holder, path in self.pdfs.items() if holder.protected or not shows_secret}
        try:
            self.delivery.report(comparison, notice)
        finally:
            clear = [path for out, path in self.delivery.written.items() if out not in safe]
            say_unencrypted(clear, [*self.old, *self.new], notice)


def plan_files(
    output: Output,
    given: Sequence[Source],
    revisions: tuple[Revision, Revision],
    opener: Opener,
    names: Sequence[str],
    pages: Sequence[int] | None = None,
    read_too: Iterable[Source] = (),
) -> ComparisonFiles:
    """Name the outputs, and refuse now what could not be written. `given` is the new revision as it was named."""
    if output.xfdf is not None or output.explain is not None or output.summary or output.marks != "single":
        raise UsageError("a comparison is written as PDF, JSON, CSV or XLSX; leave out the other kinds of output")
    old, holders = (list(each.holders.values()) for each in revisions)
    if output.pdf is not None:
        holders = list(map(opener.for_marking, holders))
    secret = next((holder for holder in old if holder.protected), None)
    if output.pdf is UNNAMED and secret and not all(holder.protected for holder in holders):
        raise UsageError(
            f"{secret.file} has a password and the new revision has none, so the marked copy would show what was "
            "removed from it to anyone; name that copy with -o if you want it"
        )
    against = sorted(hashed for holder in old for hashed in provenance(holder.source))
    new = {holder: provenance(holder.source, (against, pages), names) for holder in holders}
    pdfs = {} if output.pdf is None else name_outputs(output.pdf, ".compared.pdf", given, new, output.force)
    tables = {name: Path(out) for name in _FORMATS if (out := getattr(output, name)) is not None}
    inputs = [*(source for each in revisions for source in each.sources), *read_too]
    delivery = Delivery([*pdfs.values(), *tables.values()], inputs, output.force)
    check_any_markable(pdfs)
    return ComparisonFiles(delivery, tables, pdfs, old, new)
