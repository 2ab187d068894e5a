"""Writing outputs all together or not at all, and never over something of the user's."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from scip_spot.drawings.seal import is_unchanged
from scip_spot.errors import OutputError
from scip_spot.records import Source
from scip_spot.reports.csv import HEADER
from scip_spot.reports.file_seal import has_intact_seal


def check_outputs(
    outputs: Iterable[str | os.PathLike[str]], inputs: Iterable[Source] = (), force: bool = False
) -> None:
    """Refuse outputs that cannot or must not be written. Call it before the work starts."""
    files = [source for source in inputs if not isinstance(source, np.ndarray) and os.path.exists(source)]
    seen: set[str] = set()
    for out in map(Path, outputs):
        target = os.path.realpath(out)
        if os.path.normcase(target) in seen:
            raise OutputError(f"{out}: two outputs would be written here; give each its own name")
        seen.add(os.path.normcase(target))
        with writing(out):
            if out.exists():
                _check_replaceable(out, files, force)
            folder = next(parent for parent in Path(target).parents if parent.exists())
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise OutputError(f"{out}: {folder} is not a folder that you may write to; choose another place")


def _check_replaceable(out: Path, inputs: list[str | os.PathLike[str]], force: bool) -> None:
    if any(out.samefile(file) for file in inputs):
        raise OutputError(f"{out}: this is an input, which is never written to; choose another output name")
    if not out.is_file():
        raise OutputError(f"{out}: this is a folder or a device; give the name of a file")
    if not os.access(out, os.R_OK | os.W_OK):
        raise OutputError(f"{out}: the file is protected; choose another output name")
    if not (force or _holds_nothing(out) or is_unchanged(out) or has_intact_seal(out)):
        raise OutputError(
            f"{out}: the file exists and is not an unchanged scip-spot output; "
            "move it, choose another output name, or overwrite it with --force"
        )


def _holds_nothing(file: Path) -> bool:
    """An empty file, as scripts make to reserve a name, or our CSV with no row to carry a seal."""
    return file.stat().st_size <= len(HEADER) and file.read_bytes() in (b"", HEADER)


@contextmanager
def writing(out: Path | str) -> Iterator[None]:
    """Report a failure to write `out` in one line."""
    try:
        yield
    except OSError as error:
        raise unwritable(out, error.strerror or error) from error


def unwritable(out: Path | str, cause: object) -> OutputError:
    """The error for an output that could not be written."""
    detail = " ".join(str(cause).split())
    return OutputError(
        f"{out}: cannot be written ({detail}); check for free space and permission, and that it is not open elsewhere"
    )


class Staging:
    """Outputs that appear together when the block ends, or not at all if it fails or is interrupted.

    with Staging() as staging:
        write_pdf(source, matches, symbols, staging.stage(pdf_path))
        write_result(result, staging.stage(json_path))
    """

    def __init__(self, force: bool = False) -> None:
        self._force = force
        self._targets: dict[Path, Path] = {}
        self._made_folders: list[Path] = []

    def stage(self, out: str | os.PathLike[str]) -> Path:
        """The path to write in place of `out`. It has the same file name. Missing folders are made."""
        target = Path(os.path.realpath(out))
        with writing(Path(out)):
            # Each folder is noted before it is made, or Ctrl-C between the two would leave it behind.
            for folder in reversed([parent for parent in target.parents if not parent.exists()]):
                self._made_folders.append(folder)
                folder.mkdir()
            # Beside the target, because a rename is atomic only within one file system.
            staged = target.parent / f".scip-spot-{secrets.token_hex(8)}" / target.name
            self._targets[staged] = target
            staged.parent.mkdir(mode=0o700)
        return staged

    def write(self, out: str | os.PathLike[str], content: bytes) -> None:
        """Stage `out` with that content."""
        with writing(Path(out)):
            self.stage(out).write_bytes(content)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        try:
            if failure is None:
                self._move_in()
        finally:
            for staged in self._targets:
                shutil.rmtree(staged.parent, ignore_errors=True)
            for folder in reversed(self._made_folders):
                with suppress(OSError):  # It stays if it holds an output.
                    folder.rmdir()

    def _move_in(self) -> None:
        written = {staged: target for staged, target in self._targets.items() if staged.exists()}
        for staged, target in written.items():
            # A full disk or network drive may report its failure only now.
            with writing(target), staged.open("r+b") as stream:
                os.fsync(stream.fileno())
        # The search may have been long, and the user may have saved over an earlier output meanwhile.
        check_outputs(written.values(), force=self._force)
        try:
            for staged, target in written.items():
                with writing(target):
                    if target.exists():
                        shutil.copymode(target, staged)
                        target.replace(_previous(staged))
                    staged.replace(target)
        except BaseException:
            for staged, target in written.items():
                if _previous(staged).exists():
                    _previous(staged).replace(target)
                elif not staged.exists():
                    target.unlink()
            raise


def _previous(staged: Path) -> Path:
    """Where the file being replaced waits until every output is in place."""
    return staged.with_name(staged.parent.name)
