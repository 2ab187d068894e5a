"""The files that a search writes: named and checked before it, written after it.

outputs = plan_outputs(output, given, chosen, names, read_too)
with outputs.delivery:
    outputs.write_explanation(page, stages)  # for each page, if `output.explain`
    outputs.write(result)
outputs.report(result, notice)
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from scip_spot.drawings.formats import format_of
from scip_spot.drawings.inputs import Input
from scip_spot.drawings.page import Page
from scip_spot.drawings.provenance import Provenance, provenance
from scip_spot.errors import OutputError, UsageError
from scip_spot.records import Box, Result, Source
from scip_spot.reports.csv import to_csv
from scip_spot.reports.delivery import Delivery, numbered
from scip_spot.reports.explanation_files import ExplanationFiles, name_files
from scip_spot.reports.json import write_result
from scip_spot.reports.naming import name_outputs
from scip_spot.reports.omissions import page_omissions
from scip_spot.reports.output import Output
from scip_spot.reports.pdf import check_markable, write_pdf
from scip_spot.reports.protection import say_unencrypted
from scip_spot.spotting.explain.stages import Stages


def _write_xlsx(result: Result, out: Path) -> None:
    from scip_spot.reports.xlsx import to_xlsx

    out.write_bytes(to_xlsx(result))


# What writes each format that is one file for the whole run, by its field of `Output`.
FORMATS: dict[str, Callable[[Result, Path], object]] = {
    "json": write_result,
    "csv": lambda result, out: out.write_bytes(to_csv(result)),
    "xlsx": _write_xlsx,
}


@dataclass(frozen=True)
class Outputs:
    """An `Output` with its files named: PDFs and XFDF by drawing, explanations by file and page.

    `pictured` are the files that the symbols' pictures come from.
    """

    output: Output
    delivery: Delivery
    drawings: dict[Input, Provenance]
    pictured: Sequence[Input]
    pdfs: dict[Input, Path]
    xfdfs: dict[Input, Path]
    explanations: dict[tuple[str, int], ExplanationFiles]
    region: Box | None

    def write_explanation(self, page: Page, stages: Iterable[Stages]) -> None:
        """Draw one page's search now, while its ink is in memory."""
        from scip_spot.reports.explanation import write_explanation

        write_explanation(page, stages, self.explanations[page.file, page.number], self.delivery)

    def write(self, result: Result) -> None:
        """Write all but the explanations. A drawing with nothing to show gets no file."""
        parts = _by_drawing(result)
        for paths, write in ((self.pdfs, self._write_pdf), (self.xfdfs, self._write_xfdf)):
            for drawing, path in paths.items():
                if drawing.file in parts:
                    self.delivery.attempt(path, partial(write, drawing, parts[drawing.file]))
        for name, path in _whole_run_files(self.output).items():
            self.delivery.attempt(path, partial(FORMATS[name], result))

    def report(self, result: Result, notice: Callable[[str], None]) -> None:
        """Say what was written, once it has appeared, and raise if anything was not."""
        pictures = {path for files in self.explanations.values() for path in files.paths}
        folders = [] if self.output.explain is None else [self.output.explain]
        for folder in folders:
            notice(f"Wrote pictures of the search in {folder}")
        # A marked copy keeps its drawing's password, and only its summary shows anything of another file.
        shows_secret = self.output.summary and any(each.protected for each in self.pictured)
        safe = pictures | {path for drawing, path in self.pdfs.items() if drawing.protected or not shows_secret}
        try:
            self.delivery.report(result, notice, pictures)
        finally:
            clear = [path for out, path in self.delivery.written.items() if out not in safe]
            say_unencrypted([*clear, *folders], [*self.drawings, *self.pictured], notice)

    def _write_pdf(self, drawing: Input, result: Result, out: Path) -> None:
        write_pdf(
            drawing.source,
            result.matches,
            [symbol.name for symbol in result.symbols],
            out,
            drawing.password,
            searched=[page.page for page in result.pages if page.searched],
            region=self.region,
            count_groups=self.output.marks == "count",
            summary=result if self.output.summary else None,
            notes={page.page: page_omissions(result, page) for page in result.pages},
            provenance=self.drawings[drawing],
            colours=[symbol.colour for symbol in result.symbols],
        )

    def _write_xfdf(self, drawing: Input, result: Result, out: Path) -> None:
        from scip_spot.drawings.pdf import PdfDrawing
        from scip_spot.reports.xfdf import to_xfdf

        with drawing.open() as opened:
            assert isinstance(opened, PdfDrawing)
            out.write_bytes(to_xfdf(opened, result, self.drawings[drawing]))


def plan_outputs(
    output: Output,
    given: Sequence[Source],
    chosen: dict[Input, list[int]],
    names: Sequence[str],
    read_too: Iterable[Source] = (),
    region: Box | None = None,
    narrowed_by: object = None,
    pictured: Sequence[Input] = (),
) -> Outputs:
    """Name the outputs, and refuse now what could not be written after the search.

    `given` are the drawings as the caller named them, `chosen` the pages to search, and `names` the symbols'.
    `read_too` are the run's other inputs, such as files that failed to open. No input is ever overwritten.
    Earlier marks outside the `region` searched are kept. A search `narrowed_by` something else is another result.
    """
    if output.marks not in ("single", "count"):
        raise UsageError(f"{output.marks!r} is not a kind of mark; choose single or count")
    if output.pdf is None and (output.summary or output.marks == "count"):
        raise UsageError("a summary page and count groups are part of the annotated PDF; ask for one with -o")
    drawings = {
        drawing: provenance(drawing.source, (drawing.unchosen(pages), region, narrowed_by), names)
        for drawing, pages in chosen.items()
    }
    pdfs, xfdfs = (
        {} if out is None else name_outputs(out, ending, given, drawings, output.force)
        for out, ending in ((output.pdf, ".spotted.pdf"), (output.xfdf, ".spotted.xfdf"))
    )
    explanations = {} if output.explain is None else _name_explanations(Path(output.explain), chosen, names)
    for drawing in xfdfs:
        if isinstance(drawing.source, np.ndarray) or format_of(drawing.file) != "PDF":
            raise UsageError(f"{drawing.file}: XFDF can be imported only into a PDF; ask for an annotated PDF with -o")
    paths = chain(pdfs.values(), xfdfs.values(), _whole_run_files(output).values())
    delivery = Delivery(
        chain(paths, *(files.paths for files in explanations.values())),
        [*given, *(drawing.source for drawing in (*drawings, *pictured)), *read_too],
        output.force,
    )
    check_any_markable([drawing for drawing in pdfs if chosen[drawing]], output.summary)
    return Outputs(output, delivery, drawings, pictured, pdfs, xfdfs, explanations, region)


def check_any_markable(drawings: Iterable[Input], summary: bool = False) -> None:
    """Save the user a search that could mark nothing. One drawing that may not be marked does not stop the rest."""
    refusals = []
    for drawing in drawings:
        try:
            return check_markable(drawing.source, drawing.password, summary)
        except OutputError as error:
            refusals.append(str(error))
    if refusals:
        raise OutputError(". ".join(refusals))


def _whole_run_files(output: Output) -> dict[str, Path]:
    return {name: Path(out) for name in FORMATS if (out := getattr(output, name)) is not None}


def _by_drawing(result: Result) -> dict[str, Result]:
    """The part of the result for each drawing that has something to show."""
    pages, unchosen = defaultdict(list), defaultdict(list)
    for page in result.pages:
        pages[page.file].append(page)
    for place in result.unchosen:
        unchosen[place[0]].append(place)
    return {
        file: replace(result, pages=tuple(own), unchosen=tuple(unchosen[file]))
        for file, own in pages.items()
        if any(page.was_tried or page.searched_for or page.matches for page in own)
    }


def _name_explanations(
    folder: Path, chosen: dict[Input, list[int]], names: Sequence[str]
) -> dict[tuple[str, int], ExplanationFiles]:
    """A folder of its own for each page, so that no picture is ever listed as a drawing."""
    files, taken = dict[tuple[str, int], ExplanationFiles](), set[str]()
    for drawing, numbers in chosen.items():
        stem = next(each.stem for each in numbered(Path(drawing.file)) if each.stem.casefold() not in taken)
        taken.add(stem.casefold())
        files |= {(drawing.file, number): name_files(folder / f"{stem}-page-{number}", names) for number in numbers}
    return files
