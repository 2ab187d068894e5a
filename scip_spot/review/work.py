"""What the server's children do: everything that is slow, or touches PyMuPDF."""

import io
import sys
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import scip_spot
from scip_spot.review.findings import Findings, as_findings

THUMBNAIL_PX = 192
PLACE_PX = 480


class Download(NamedTuple):
    """`notices` say what it leaves out."""

    name: str
    content: bytes
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class Recipe:
    """How a child opens the project. `set_up` is an importable function that it calls first.

    `discovers` says whether the page of a project with no symbols looks for them unasked.
    """

    path: Path
    store: Path | None
    passwords: Sequence[str] = field(repr=False)
    settings: scip_spot.Settings
    jobs: int
    set_up: Callable[[], None]
    against: Sequence[str] = ()
    discovers: bool = True

    def open(self) -> scip_spot.Project:
        say = partial(print, file=sys.stderr)
        return scip_spot.Project(
            self.path,
            store=self.store,
            against=self.against,
            password=self.passwords,
            settings=self.settings,
            notice=say,
        )


class Painting:
    """Pictures, as PNG."""

    def __init__(self, passwords: Sequence[str]) -> None:
        self._pictures = scip_spot.Pictures(passwords)

    def crop(self, file: str, page: int, box: tuple[float, float, float, float], scale: float) -> bytes:
        return _png(self._pictures.crop(file, page, box, scale))

    def thumbnail(self, file: str, page: int, polygon: Sequence[tuple[float, float]]) -> bytes:
        return _png(self._pictures.upright(file, page, polygon, THUMBNAIL_PX))

    def place(self, file: str, page: int, square: Sequence[tuple[float, float]]) -> bytes:
        return _png(self._pictures.upright(file, page, square, PLACE_PX, margin=0))


class Work:
    """The project's slow methods."""

    def __init__(self, recipe: Recipe) -> None:
        recipe.set_up()
        self._recipe, self._project = recipe, recipe.open()

    def warm_up(self) -> None:
        """Being made is all it takes."""

    def reopen(self) -> None:
        """Recognise the pages of drawings that have been saved again."""
        self._project = self._recipe.open()

    def search(self, sheets: Sequence[int] | None, first: int | None, tell: Callable[[object], None]) -> None:
        self._project.search(sheets, progress=tell, notice=tell, jobs=self._recipe.jobs, first=first)

    def compare(self, tell: Callable[[object], None]) -> tuple[int, scip_spot.Comparison]:
        """With the revision of the project that was compared."""
        self.reopen()
        return self._project.revision(), self._project.compare(progress=tell, notice=tell, jobs=self._recipe.jobs)

    def discover(self, run: int, tell: Callable[[object], None]) -> Findings:
        """The repeated shapes that the project does not count."""
        review, recipe = self._project.state(), self._recipe
        if not (files := list(dict.fromkeys(sheet.file for sheet in review.sheets if not sheet.problem))):
            raise scip_spot.DrawingError("no drawing of the project can be read; put one back, or give its password")
        found = scip_spot.discover(
            files,
            self._project.result() if review.symbols else None,
            password=recipe.passwords,
            settings=recipe.settings,
            jobs=recipe.jobs,
            progress=tell,
            notice=lambda line: tell(line.partition(": ")[0]),  # What follows is for a command line.
        )
        return as_findings(run, review, found, _png)

    def read_legend(
        self, file: str, page: int, box: tuple[float, float, float, float]
    ) -> tuple[scip_spot.Legend, list[str]]:
        """With what its rows are called in the project."""
        legend = scip_spot.read_legend(file, page, box, password=self._recipe.passwords)
        return legend, self._project.legend_names(legend)

    def import_zones(self) -> tuple[int, list[str]]:
        notices: list[str] = []
        return self._project.import_zones(notices.append), notices

    def change(self, method: str, *arguments: object) -> Any:
        return getattr(self._project, method)(*arguments)

    def example_picture(self, example: int) -> bytes:
        return _png(self._project.example_picture(example))

    def export(
        self, kind: Literal["pdf", "csv", "xlsx", "symbols"], tags: Sequence[str], split: Sequence[str]
    ) -> Download:
        """Only a PDF passes through the disk, and it keeps its drawing's password."""
        stem, notices = self._recipe.path.stem, list[str]()
        if kind == "symbols":
            return Download(f"{stem}.symbols.zip", _zip(self._project.symbol_files()))
        if kind != "pdf":
            return Download(f"{stem}.{kind}", self._project.table(kind, tags, split))
        write = partial(self._project.export, tags=tags, split=split, notice=notices.append)
        return _pdfs(write, f"{stem}.spotted.zip")._replace(notices=notices)

    def export_changes(self, kind: Literal["pdf", "csv", "xlsx"], comparison: scip_spot.Comparison) -> Download:
        stem, notices = self._recipe.path.stem, [each.message for each in comparison.omissions]
        if kind != "pdf":
            return Download(f"{stem}.changes.{kind}", self._project.changes_table(comparison, kind), notices)
        write = partial(self._project.export_changes, comparison)
        return _pdfs(write, f"{stem}.compared.zip")._replace(notices=notices)

    def export_overlay(self, comparison: scip_spot.Comparison) -> Download:
        """It is encrypted before it reaches the disk, if a drawing is."""
        new = list(dict.fromkeys(pair.new.file for pair in comparison.sheets if pair.new))
        notices = [str(pair) for pair in comparison.sheets if pair.alignment is None]
        with TemporaryDirectory() as folder:
            out = Path(folder, f"{self._recipe.path.stem}.overlay.pdf")
            scip_spot.overlay(self._project.against, new, out, password=self._recipe.passwords)
            return Download(out.name, out.read_bytes(), notices)


def _pdfs(write: Callable[[scip_spot.Output], list[Path]], archive: str) -> Download:
    """The one PDF, or an `archive` of several. They are gone from the disk before the download starts."""
    with TemporaryDirectory() as folder:
        files = {path.name: path.read_bytes() for path in write(scip_spot.Output(pdf=Path(folder)))}
    return Download(archive, _zip(files)) if len(files) > 1 else Download(*files.popitem())


def _png(picture: NDArray[np.uint8]) -> bytes:
    import cv2

    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture)[1].tobytes()


def _zip(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in sorted(files.items()):
            archive.writestr(name.encode(errors="replace").decode(), file)
    return content.getvalue()
