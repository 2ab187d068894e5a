"""The files that a search writes: named and checked before it, written together after it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np

from scip_spot.api.inputs import Input
from scip_spot.errors import UsageError
from scip_spot.records import Result, Source
from scip_spot.reports.atomic import Staging, check_outputs
from scip_spot.reports.json import write_result
from scip_spot.reports.pdf import check_markable, write_pdf


@dataclass(frozen=True)
class Outputs:
    """An annotated PDF for each of some drawings, and perhaps a JSON file."""

    pdfs: dict[Input, Path]
    json: Path | None

    @property
    def paths(self) -> list[Path]:
        return [*self.pdfs.values(), *([] if self.json is None else [self.json])]

    def check(self, inputs: Sequence[Source]) -> None:
        """Refuse now what could not be written later."""
        check_outputs(self.paths, inputs)
        for drawing in self.pdfs:
            check_markable(drawing.source, drawing.password)

    def write(self, result: Result) -> None:
        """Write every file, or none."""
        names = [symbol.name for symbol in result.symbols]
        with Staging() as staging:
            for drawing, path in self.pdfs.items():
                matches = [match for page in result.pages if page.file == drawing.file for match in page.matches]
                write_pdf(drawing.source, matches, names, staging.stage(path), drawing.password)
            if self.json is not None:
                write_result(result, staging.stage(self.json))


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
    pdfs = {}
    taken = set()
    for drawing in drawings:
        stem = Path(drawing.file).stem
        # Some file systems do not tell capitals from small letters.
        free = next(name for name in chain([stem], (f"{stem}-{k}" for k in count(2))) if name.casefold() not in taken)
        taken.add(free.casefold())
        pdfs[drawing] = path / f"{free}.spotted.pdf"
    return pdfs
