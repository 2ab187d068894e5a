"""Writing files whole or not at all, and never over something of the user's."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from scip_spot.drawings.seal import is_unchanged
from scip_spot.errors import OutputError
from scip_spot.paths import identity, openable
from scip_spot.records import Source
from scip_spot.reports.csv import HEADER, is_bare_header
from scip_spot.reports.file_seal import has_intact_seal

# On Windows, 0o700 gives the folder a private ACL, which a file keeps when it is moved out.
_STAGING_MODE = 0o777 if sys.platform == "win32" else 0o700


def check_outputs(
    outputs: Iterable[str | os.PathLike[str]], inputs: Iterable[Source] = (), force: bool = False
) -> None:
    """Refuse outputs that cannot or must not be written. Call it before the work starts."""
    files = {identity(source) for source in inputs if not isinstance(source, np.ndarray)}
    seen: set[object] = set()
    for out in map(Path, outputs):
        with writing(out):
            target = target_of(out)
            if os.path.normcase(target) in seen:
                raise OutputError(f"{out}: two outputs would be written here; give each its own name")
            seen.add(os.path.normcase(target))
            if identity(target) in files:
                raise OutputError(f"{out}: this is an input, which is never written to; choose another output name")
            if target.exists():
                _check_replaceable(out, target, force)
            folder = next((parent for parent in target.parents if parent.exists()), None)
            if folder is None:
                raise OutputError(f"{out}: there is no drive {target.anchor}; connect it, or choose another place")
            if not folder.is_dir() or not os.access(folder, os.W_OK):
                raise OutputError(f"{out}: {folder} is not a folder that you may write to; choose another place")


def target_of(out: str | os.PathLike[str]) -> Path:
    """Where an output really goes, through any links."""
    return Path(openable(os.path.realpath(out)))


def is_untouched_output(file: Path) -> bool:
    return is_unchanged(file) or has_intact_seal(file)


def _check_replaceable(out: Path, target: Path, force: bool) -> None:
    if not target.is_file():
        raise OutputError(f"{out}: this is a folder or a device; give the name of a file")
    if not os.access(target, os.R_OK | os.W_OK):
        raise OutputError(f"{out}: the file is protected; choose another output name")
    if not (force or _holds_nothing(target) or is_untouched_output(target)):
        raise OutputError(
            f"{out}: the file exists and is not an unchanged scip-spot output; "
            "move it, choose another output name, or overwrite it with --force"
        )


def _holds_nothing(file: Path) -> bool:
    """An empty file, as scripts make to reserve a name, or our CSV with no row to carry a seal."""
    return not (size := file.stat().st_size) or (size <= len(HEADER) and is_bare_header(file.read_bytes()))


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
    """Files that belong together. They appear when the block ends, or not at all if it fails or is interrupted.

    with Staging() as staging:
        staging.write(folder / "door.png", picture)
        staging.write(folder / "symbols.json", manifest)
    """

    def __init__(self, force: bool = False) -> None:
        self._force = force
        self._outputs: dict[Path, Path] = {}  # by their staged paths
        self._made_folders: list[Path] = []

    def stage(self, out: str | os.PathLike[str]) -> Path:
        """The path to write in place of `out`. It has the same file name. Missing folders are made."""
        with writing(Path(out)):
            target = target_of(out)
            # Each folder is noted before it is made, or Ctrl-C between the two would leave it behind.
            for folder in reversed([parent for parent in target.parents if not parent.exists()]):
                self._made_folders.append(folder)
                folder.mkdir()
            # Beside the target, because a rename is atomic only within one file system.
            staged = target.parent / f".scip-spot-{secrets.token_hex(8)}" / target.name
            self._outputs[staged] = Path(out)
            staged.parent.mkdir(mode=_STAGING_MODE)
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
                self._move_in({staged: out for staged, out in self._outputs.items() if staged.exists()})
        finally:
            for staged in self._outputs:
                shutil.rmtree(staged.parent, ignore_errors=True)
            for folder in reversed(self._made_folders):
                with suppress(OSError):  # It stays if it holds an output.
                    folder.rmdir()

    def _move_in(self, outputs: dict[Path, Path]) -> None:
        for staged, out in outputs.items():
            flush(staged, out)
        check_outputs(outputs.values(), force=self._force)
        targets = {staged: target_of(out) for staged, out in outputs.items()}
        try:
            for staged, target in targets.items():
                with writing(target):
                    if target.exists():
                        shutil.copymode(target, staged)
                        target.replace(_previous(staged))
                    staged.replace(target)
        except BaseException:
            for staged, target in targets.items():
                if _previous(staged).exists():
                    _previous(staged).replace(target)
                elif not staged.exists():
                    target.unlink()
            raise


def flush(staged: Path, out: Path) -> None:
    """A full disk or network drive may report its failure only now."""
    with writing(out), staged.open("r+b") as stream:
        os.fsync(stream.fileno())


def _previous(staged: Path) -> Path:
    """Where the file being replaced waits until every output is in place."""
    return staged.with_name(staged.parent.name)
