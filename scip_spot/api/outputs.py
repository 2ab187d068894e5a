"""The files that a search writes: named and checked before it, written together after it.

outputs = plan_outputs(output, given, chosen, names, read_too)
with outputs.staging() as staging:
    outputs.write_explanation(page, stages, staging)  # for each page, if `output.explain`
    written = outputs.write(result, staging)
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scip_spot.api.inputs import Input
from scip_spot.api.output import Output
from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Result, Source
from scip_spot.reports.atomic import Staging, check_outputs
from scip_spot.reports.explanation_files import ExplanationFiles, name_files
from scip_spot.reports.json import write_result
from scip_spot.reports.pdf import check_markable, write_pdf

if TYPE_CHECKING:
    from scip_spot.spotting.stages import Stages


@dataclass(frozen=True)
class Outputs:
    """An annotated PDF for each of some drawings, perhaps a JSON file, and explanations by file and page."""

    pdfs: dict[Input, Path]
    json: Path | None
    explanations: dict[tuple[str, int], ExplanationFiles]

    @property
    def paths(self) -> list[Path]:
        return [*self.pdfs.values(), *([] if self.json is None else [self.json])]

    def check(self, inputs: Sequence[Source]) -> None:
        """Refuse now what could not be written later."""
        check_outputs(chain(self.paths, *(files.paths for files in self.explanations.values())), inputs)
        for drawing in self.pdfs:
            check_markable(drawing.source, drawing.password)

    def write_explanation(self, page: Page, stages: Iterable["Stages"], staging: Staging) -> None:
        """Draw one page's search now, while its ink is in memory."""
        from scip_spot.reports.explanation import write_explanation

        write_explanation(page, stages, self.explanations[page.file, page.number], staging)

    def staging(self) -> Staging:
        """The block at whose end every output appears."""
        return Staging()

    def write(self, result: Result, staging: Staging) -> list[Path]:
        """Write the PDFs and the JSON."""
        names = [symbol.name for symbol in result.symbols]
        for drawing, path in self.pdfs.items():
            matches = [match for page in result.pages if page.file == drawing.file for match in page.matches]
            write_pdf(drawing.source, matches, names, staging.stage(path), drawing.password)
        if self.json is not None:
            write_result(result, staging.stage(self.json))
        return self.paths


def plan_outputs(
    output: Output,
    given: Sequence[Source],
    chosen: dict[Input, list[int]],
    names: Sequence[str],
    read_too: Iterable[Source] = (),
) -> Outputs:
    """Name the outputs, and refuse now what could not be written after the search.

    `given` are the drawings as the caller named them, `chosen` the pages to search, and `names` the symbols'.
    `read_too` are the run's other inputs, such as examples and files that failed to open: none is ever overwritten.
    """
    outputs = Outputs(
        {} if output.pdf is None else name_pdfs(output.pdf, given, list(chosen)),
        None if output.json is None else Path(output.json),
        {} if output.explain is None else name_explanations(Path(output.explain), chosen, names),
    )
    outputs.check([*(drawing.source for drawing in chosen), *read_too])
    return outputs


def name_pdfs(out: str | os.PathLike[str], given: Sequence[Source], drawings: Sequence[Input]) -> dict[Input, Path]:
    """Where each annotated PDF goes: `out` itself for one drawing, or a file in the folder `out`."""
    path = Path(out)
    if not (os.path.isdir(path) or os.fspath(out).endswith(("/", os.sep))):
        is_pdf = path.suffix.lower() == ".pdf"
        if is_pdf and len(drawings) > 1:
            raise UsageError(f"{out}: one PDF cannot hold {len(drawings)} drawings; give a folder as the output")
        # What `out` means must not depend on how many drawings a folder happens to hold.
        is_one_file = len(given) == 1 and (isinstance(given[0], np.ndarray) or not os.path.isdir(given[0]))
        if is_pdf or is_one_file:
            return {drawings[0]: path}
    return {drawing: path / f"{stem}.spotted.pdf" for drawing, stem in _stems(drawings).items()}


def name_explanations(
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
