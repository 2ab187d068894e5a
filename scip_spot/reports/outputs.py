"""The files that a search writes: named and checked before it, written together after it.

outputs = plan_outputs(output, given, chosen, names, read_too)
with outputs.staging() as staging:
    outputs.write_explanation(page, stages, staging)  # for each page, if `output.explain`
    written = outputs.write(result, staging)
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import numpy as np

from scip_spot.drawings.formats import format_of
from scip_spot.drawings.inputs import Input
from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Result, Source
from scip_spot.reports.atomic import Staging, check_outputs
from scip_spot.reports.csv import to_csv
from scip_spot.reports.explanation_files import ExplanationFiles, name_files
from scip_spot.reports.json import write_result
from scip_spot.reports.output import Output
from scip_spot.reports.pdf import check_markable, write_pdf
from scip_spot.spotting.explain.stages import Stages


def _write_xlsx(result: Result, path: Path, staging: Staging) -> None:
    from scip_spot.reports.xlsx import to_xlsx

    staging.write(path, to_xlsx(result))


# What writes each format that is one file for the whole run, by its field of `Output`.
FORMATS: dict[str, Callable[[Result, Path, Staging], None]] = {
    "json": lambda result, path, staging: write_result(result, staging.stage(path)),
    "csv": lambda result, path, staging: staging.write(path, to_csv(result)),
    "xlsx": _write_xlsx,
}


@dataclass(frozen=True)
class Outputs:
    """An `Output` with its files named: PDFs and XFDF by drawing, explanations by file and page."""

    output: Output
    pdfs: dict[Input, Path]
    xfdfs: dict[Input, Path]
    explanations: dict[tuple[str, int], ExplanationFiles]
    region: Box | None

    @property
    def paths(self) -> list[Path]:
        """Every file but the explanations."""
        return [*self.pdfs.values(), *self.xfdfs.values(), *self._files.values()]

    @property
    def _files(self) -> dict[str, Path]:
        return {name: Path(out) for name in FORMATS if (out := getattr(self.output, name)) is not None}

    def staging(self) -> Staging:
        """The block at whose end every output appears."""
        return Staging(self.output.force)

    def write_explanation(self, page: Page, stages: Iterable[Stages], staging: Staging) -> None:
        """Draw one page's search now, while its ink is in memory."""
        from scip_spot.reports.explanation import write_explanation

        write_explanation(page, stages, self.explanations[page.file, page.number], staging)

    def write(self, result: Result, staging: Staging) -> list[Path]:
        """Write all but the explanations, and return the paths. A drawing with nothing to show gets no file."""
        searched = {p.file for p in result.pages if p.searched or p.searched_for or p.attempts or p.matches}
        for drawing, path in self.pdfs.items():
            if drawing.file in searched:
                self._write_pdf(drawing, _part(result, drawing), staging.stage(path))
        for drawing, path in self.xfdfs.items():
            if drawing.file in searched:
                staging.write(path, _xfdf(drawing, _part(result, drawing)))
        for name, path in self._files.items():
            FORMATS[name](result, path, staging)
        left_out = [path for each, path in (*self.pdfs.items(), *self.xfdfs.items()) if each.file not in searched]
        return [path for path in self.paths if path not in left_out]

    def announce(self, written: Iterable[Path], notice: Callable[[str], None]) -> None:
        """Say what was written, once it has appeared."""
        for path in written:
            notice(f"Wrote {path}")
        if self.output.explain is not None:
            notice(f"Wrote pictures of the search in {self.output.explain}")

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
        )


def plan_outputs(
    output: Output,
    given: Sequence[Source],
    chosen: dict[Input, list[int]],
    names: Sequence[str],
    read_too: Iterable[Source] = (),
    region: Box | None = None,
) -> Outputs:
    """Name the outputs, and refuse now what could not be written after the search.

    `given` are the drawings as the caller named them, `chosen` the pages to search, and `names` the symbols'.
    `read_too` are the run's other inputs, such as examples and files that failed to open: none is ever overwritten.
    Earlier marks outside the `region` searched are kept.
    """
    if output.marks not in ("single", "count"):
        raise UsageError(f"{output.marks!r} is not a kind of mark; choose single or count")
    if output.pdf is None and (output.summary or output.marks == "count"):
        raise UsageError("a summary page and count groups are part of the annotated PDF; ask for one with -o")
    drawings = list(chosen)
    outputs = Outputs(
        output,
        {} if output.pdf is None else name_outputs(output.pdf, ".pdf", given, drawings),
        {} if output.xfdf is None else name_outputs(output.xfdf, ".xfdf", given, drawings),
        {} if output.explain is None else _name_explanations(Path(output.explain), chosen, names),
        region,
    )
    for drawing in outputs.xfdfs:
        if isinstance(drawing.source, np.ndarray) or format_of(drawing.file) != "PDF":
            raise UsageError(f"{drawing.file}: XFDF can be imported only into a PDF; ask for an annotated PDF with -o")
    paths = chain(outputs.paths, *(files.paths for files in outputs.explanations.values()))
    check_outputs(paths, [*given, *(drawing.source for drawing in drawings), *read_too], output.force)
    for drawing in outputs.pdfs:
        if chosen[drawing]:
            check_markable(drawing.source, drawing.password, output.summary)
    return outputs


def _part(result: Result, drawing: Input) -> Result:
    return replace(result, pages=tuple(page for page in result.pages if page.file == drawing.file))


def _xfdf(drawing: Input, result: Result) -> bytes:
    from scip_spot.drawings.pdf import PdfDrawing
    from scip_spot.reports.xfdf import to_xfdf

    with drawing.open() as opened:
        assert isinstance(opened, PdfDrawing)
        return to_xfdf(opened, result)


def name_outputs(
    out: str | os.PathLike[str], suffix: str, given: Sequence[Source], drawings: Sequence[Input], kind: str = "spotted"
) -> dict[Input, Path]:
    """Where each drawing's file goes: `out` itself for one drawing, or a file in the folder `out`."""
    path = Path(out)
    if not (os.path.isdir(path) or os.fspath(out).endswith(("/", os.sep))):
        is_file = path.suffix.lower() == suffix
        if is_file and len(drawings) > 1:
            raise UsageError(
                f"{out}: one {suffix[1:].upper()} cannot hold {len(drawings)} drawings; give a folder as the output"
            )
        # What `out` means must not depend on how many drawings a folder happens to hold.
        is_one_file = len(given) == 1 and (isinstance(given[0], np.ndarray) or not os.path.isdir(given[0]))
        if is_file or is_one_file:
            return dict.fromkeys(drawings, path)
    return {drawing: path / f"{stem}.{kind}{suffix}" for drawing, stem in _stems(drawings).items()}


def _name_explanations(
    folder: Path, chosen: dict[Input, list[int]], names: Sequence[str]
) -> dict[tuple[str, int], ExplanationFiles]:
    """A folder of its own for each page, so that no picture is ever listed as a drawing."""
    return {
        (drawing.file, number): name_files(folder / f"{stem}-page-{number}", names)
        for drawing, stem in _stems(chosen).items()
        for number in chosen[drawing]
    }


def _stems(drawings: Iterable[Input]) -> dict[Input, str]:
    """Each drawing's file name without its suffix, numbered where it repeats."""
    stems = {}
    taken = set()
    for drawing in drawings:
        stem = Path(drawing.file).stem
        # Some file systems do not tell capitals from small letters.
        free = next(name for name in chain([stem], (f"{stem}-{k}" for k in count(2))) if name.casefold() not in taken)
        taken.add(free.casefold())
        stems[drawing] = free
    return stems
