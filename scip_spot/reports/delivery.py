"""The outputs of a long run, each of which is written if it can be, whatever becomes of the others.

delivery = Delivery(paths, inputs, force)  # before the work
with delivery:
    result = ...
    delivery.attempt(path, partial(write_result, result))
delivery.report(result, notice)
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from scip_spot.errors import DrawingError, OutputError, UnwrittenError
from scip_spot.records import Source
from scip_spot.reports.atomic import Staging, check_outputs, flush, target_of, writing

_DOUBLE_SUFFIXES = (".spotted", ".compared")


class Delivery(Staging):
    """`written` says where each output has appeared, and `failures` why any is missing or not in its place."""

    def __init__(
        self, outputs: Iterable[str | os.PathLike[str]], inputs: Iterable[Source] = (), force: bool = False
    ) -> None:
        """Refuse now what could not be written after the work."""
        super().__init__(force)
        paths = list(map(Path, outputs))
        check_outputs(paths, inputs, force)
        self._before = {out: _stamp(out) for out in paths}
        self.written: dict[Path, Path] = {}
        self.failures: list[str] = []

    def attempt(self, out: str | os.PathLike[str], write: Callable[[Path], object]) -> None:
        """Call `write` with the path to write in place of `out`. Its failure costs this output alone."""
        staged = None
        try:
            with writing(Path(out)):
                write(staged := self.stage(out))
        except (OutputError, DrawingError) as error:
            self.failures.append(str(error))
            if staged is not None:
                staged.unlink(missing_ok=True)

    def report(self, result: object, notice: Callable[[str], None], unsaid: Iterable[Path] = ()) -> None:
        """Say what was written, but for the `unsaid`. If anything was not, raise an error that holds the `result`."""
        quiet = set(unsaid)
        for path in self.written.values():
            if path not in quiet:
                notice(f"Wrote {path}")
        if self.failures:
            raise UnwrittenError(". ".join(dict.fromkeys(self.failures)), result, list(self.written.values()))

    def _move_in(self, outputs: dict[Path, Path]) -> None:
        for staged, out in outputs.items():
            try:
                flush(staged, out)
                self._place(staged, out)
            except OutputError as error:
                self.failures.append(str(error))

    def _place(self, staged: Path, out: Path) -> None:
        """Put it at `out`, or failing that beside it."""
        if self._force or _stamp(out) in (self._before[out], None):
            try:
                with suppress(FileNotFoundError):
                    shutil.copymode(target_of(out), staged)
                staged.replace(target_of(out))
                self.written[out] = out
                return
            except OSError as error:
                cause = f"cannot be replaced ({error.strerror}), perhaps because it is open in another program"
        else:
            cause = "appeared or changed during the run, and is left as it is"
        spare = next(each for each in numbered(out) if each not in self._before and not _stamp(each))
        with writing(spare):
            staged.replace(target_of(spare))
        self.written[out] = spare
        self.failures.append(f"{out}: {cause}; this run's is {spare}")


def numbered(out: Path) -> Iterator[Path]:
    """`plan.spotted.pdf`, then `plan-2.spotted.pdf` and so on."""
    kind = next((each for each in _DOUBLE_SUFFIXES if out.stem.endswith(each)), "")
    yield out
    for number in count(2):
        yield out.with_name(f"{out.stem.removesuffix(kind)}-{number}{kind}{out.suffix}")


def _stamp(out: Path) -> tuple[int, int, int] | None:
    """What changes when the file does; None if there is none."""
    try:
        status = target_of(out).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
