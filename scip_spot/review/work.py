"""What the server's children do: everything that is slow, or touches PyMuPDF."""

import io
import sys
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scip_spot

THUMBNAIL_PX = 192


@dataclass(frozen=True)
class Recipe:
    """How a child opens the project. `set_up` is an importable function that it calls first."""

    path: Path
    store: Path | None
    passwords: Sequence[str] = field(repr=False)
    settings: scip_spot.Settings
    jobs: int
    set_up: Callable[[], None]

    def open(self) -> scip_spot.Project:
        say = partial(print, file=sys.stderr)
        return scip_spot.Project(
            self.path, store=self.store, password=self.passwords, settings=self.settings, notice=say
        )


class Painting:
    """Pictures, as PNG."""

    def __init__(self, passwords: Sequence[str]) -> None:
        self._pictures = scip_spot.Pictures(passwords)

    def crop(self, file: str, page: int, box: tuple[float, float, float, float], scale: float) -> bytes:
        return _png(self._pictures.crop(file, page, box, scale))

    def thumbnail(self, file: str, page: int, polygon: Sequence[tuple[float, float]]) -> bytes:
        return _png(self._pictures.upright(file, page, polygon, THUMBNAIL_PX))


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

    def search(self, sheets: Sequence[int] | None, tell: Callable[[object], None]) -> None:
        self._project.search(sheets, progress=tell, notice=tell, jobs=self._recipe.jobs)

    def change(self, method: str, *arguments: object) -> Any:
        return getattr(self._project, method)(*arguments)

    def example_picture(self, example: int) -> bytes:
        return _png(self._project.example_picture(example))

    def export(self, kind: str) -> tuple[str, bytes]:
        """The name and content of a download. Its files are gone from the disk before it starts."""
        with TemporaryDirectory() as folder:
            return self._export(kind, Path(folder))

    def _export(self, kind: str, folder: Path) -> tuple[str, bytes]:
        project, stem = self._project, self._recipe.path.stem
        if kind == "symbols":
            project.export_symbols(folder / "symbols")
            return f"{stem}.symbols.zip", _zip(folder / "symbols")
        if kind != "pdf":
            table = folder / f"counts.{kind}"
            project.export(scip_spot.Output(csv=table) if kind == "csv" else scip_spot.Output(xlsx=table))
            return f"{stem}.{kind}", table.read_bytes()
        project.export(scip_spot.Output(pdf=folder))
        first, *others = folder.iterdir()
        return (f"{stem}.spotted.zip", _zip(folder)) if others else (first.name, first.read_bytes())


def _png(picture: NDArray[np.uint8]) -> bytes:
    import cv2

    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture)[1].tobytes()


def _zip(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder).as_posix().encode(errors="replace").decode())
    return content.getvalue()
