"""A project: symbols, matches and a person's decisions, saved as they are made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.inputs import Opener, as_list, check_box, list_sources, unreadable
from scip_spot.errors import DrawingError, UsageError
from scip_spot.progress import Progress, ignore
from scip_spot.project import edits
from scip_spot.project.adding import (
    add_boxed,
    add_drawn,
    add_item,
    add_legend,
    add_variant,
    import_examples,
    import_markups,
    legend_names,
)
from scip_spot.project.comparing import compare_project, export_changes
from scip_spot.project.database import Database
from scip_spot.project.examples import list_examples
from scip_spot.project.exporting import export_project, export_table, is_csv
from scip_spot.project.history import Step, travel
from scip_spot.project.records import Review
from scip_spot.project.work import ProjectWork
from scip_spot.project.zones import change_zone, remove_zone
from scip_spot.records import Box, Example, Point, Result, Source, Stroke, Zone
from scip_spot.reports.output import Output
from scip_spot.revisions.change_tables import changes_to_csv, changes_to_xlsx
from scip_spot.revisions.records import Comparison
from scip_spot.run.memory import Memory
from scip_spot.run.parallel.jobs import count_jobs
from scip_spot.settings import Settings
from scip_spot.symbols.folder import folder_files, write_folder
from scip_spot.symbols.legends.records import Legend
from scip_spot.takeoff.patterns import read_patterns


class Project:
    """Opens the project file at `path`, or makes it, and adds `drawings` and those of a `store` to it.

    Every change is saved at once, and threads and processes may share the file. The methods that docs/api.md
    marks read drawings, which only one thread of a process may do at a time. `password` may be several. Only the
    constructor calls `ask_password`. `against` is an older revision to `compare` with, and is not saved.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        drawings: Source | Iterable[Source] = (),
        *,
        store: str | PathLike[str] | None = None,
        against: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
        password: str | Sequence[str] | None = None,
        ask_password: Callable[[str], str] | None = None,
        settings: Settings | None = None,
        notice: Callable[[str], None] = ignore,
    ) -> None:
        self.path, self._database = Path(path), Database(path)
        self._work = ProjectWork(self._database, store, Opener(password, ask_password), settings or Settings(), notice)
        self._memory = Memory()
        is_new = self._database.is_new
        paths, unopened = self._work.probe(as_list(drawings))
        if is_new and not paths:
            raise UsageError(f"{path}: there is no project here; give drawings or a store to start one")
        old = list_sources(as_list(against), notice) if against else []
        if failed := self._work.opener.probe_batch(old)[1]:
            raise unreadable(failed)
        self.against = tuple(name for _, name in old)
        if is_new:
            self._database.create()
        for page in unopened:
            notice(f"Left out {page.reason}")
        self._work.files.add(paths, is_drawing=True)
        self._work.refresh()
        self._work.opener.stop_asking()

    @property
    def passwords(self) -> tuple[str, ...]:
        """The passwords that were given or answered. They are never saved."""
        return self._work.opener.passwords

    def revision(self) -> int:
        """A number that grows with every change, by anyone."""
        with self._database.reading() as database:
            return int(database.execute("SELECT revision FROM project").fetchone()[0])

    def state(self) -> Review:
        return self._work.review()

    def result(self) -> Result:
        """The reviewed matches, without the rejected ones."""
        return self._work.result(self._work.sheets())

    def example_picture(self, example: int) -> NDArray[np.uint8]:
        """An example or look-alike as the search sees it: (height, width), dark on white."""
        with self._database.reading() as database:
            saved = next((each for each in list_examples(database) if each.id == example), None)
        if saved is None:
            raise UsageError("that example is not in the project; it may have been removed")
        return self._work.require_cutout(saved).symbol

    def add_symbol(self, name: str, sheet: int, box: Box, erased: Sequence[Stroke] = ()) -> int:
        """Box a symbol, or a further example of one with that name in capitals or not, and return the symbol's id."""
        symbol = add_boxed(self._work, edits.clean_name(name), sheet, box, erased)
        assert symbol is not None
        return symbol

    def import_symbols(self, examples: Iterable[Example], look_alikes: Iterable[Example] = ()) -> None:
        """Add examples from any file or array. Those that the project already has are passed over."""
        import_examples(self._work, list(examples), list(look_alikes))

    def legend_names(self, legend: Legend) -> list[str]:
        """What each row is called here: as its symbol if it was added before, and never by another row's number."""
        return legend_names(self._work, legend)

    def add_legend(self, legend: Legend, names: Sequence[str] | None = None) -> None:
        """Add the legend's examples, and make its box an exclusion, in one step.

        `names` replace `legend_names`, and so rename the rows that were added before.
        """
        add_legend(self._work, legend, names)

    def use_as_example(self, item_id: str) -> None:
        """Accept an item and make it an example of its symbol, or make a rejected one a look-alike."""
        add_item(self._work, item_id)

    def name_variant(self, name: str, item_ids: Iterable[str]) -> int:
        """Accept the items as the symbol with that name, make one of them its example, and return its id."""
        ids = [item_ids] if isinstance(item_ids, str) else list(item_ids)
        symbol = add_variant(self._work, edits.clean_name(name), ids)
        assert symbol is not None
        return symbol

    def rename_symbol(self, symbol: int, name: str) -> None:
        with self._step() as step:
            edits.rename_symbol(step, symbol, edits.clean_name(name))

    def remove_symbol(self, symbol: int) -> None:
        with self._step() as step:
            edits.remove_symbol(step, symbol)

    def remove_example(self, example: int) -> None:
        """Remove a look-alike, or an example that is not its symbol's only one."""
        with self._step() as step:
            edits.remove_example(step, example)

    def decide(
        self, item_ids: Iterable[str], decision: Literal["accepted", "rejected"] | None, symbol: int | None = None
    ) -> None:
        """Accept items, under another `symbol` if one is given, or reject them. None takes a decision back."""
        with self._step() as step:
            edits.decide(step, [item_ids] if isinstance(item_ids, str) else item_ids, decision, symbol)

    def add_match(self, sheet: int, symbol: int, box: Box) -> str:
        """Count a missed symbol, and return its item's id. An item that is already there is accepted as it instead."""
        check_box(box, "the match")
        row, (x0, y0, x1, y1) = self._work.files.sheet(sheet), map(float, box)
        x0, y0, x1, y1 = max(x0, 0), max(y0, 0), min(x1, row["width"]), min(y1, row["height"])
        if x0 >= x1 or y0 >= y1:
            raise UsageError("the box is off the sheet; draw it round the symbol")
        with self._step() as step:
            return edits.add_match(step, sheet, symbol, (x0, y0, x1, y1))

    def set_tag(self, item_id: str, tag: str | None) -> None:
        """Accept an item and give it this tag, or with "" none. None goes back to the tag that the drawing gives."""
        with self._step() as step:
            edits.set_tag(step, item_id, tag)

    def add_zone(self, name: str, sheet: int | None, polygon: Sequence[Point], excluded: bool = False) -> int:
        """Add a zone to a sheet, or with None to every sheet, and return its id."""
        return add_drawn(self._work, sheet, Zone(edits.clean_name(name), polygon, excluded=excluded))

    def import_zones(self, notice: Callable[[str], None] = ignore) -> int:
        """Add the PDFs' named polygon markups as zones, and return how many were new."""
        return import_markups(self._work, notice)

    def change_zone(self, zone: int, name: str | None = None, excluded: bool | None = None) -> None:
        with self._step() as step:
            change_zone(step, zone, name, excluded)

    def remove_zone(self, zone: int) -> None:
        with self._step() as step:
            remove_zone(step, zone)

    def remove_drawing(self, file: str) -> None:
        """Take out the drawing that sheets name as `file`. Its work comes back if it is given again."""
        ids = {state.name: key for key, state in self._work.files.file_states().items()}
        if file not in ids:
            raise UsageError(f"{file}: the project has no such drawing; name it as its sheets do")
        with self._step() as step:
            edits.remove_drawing(step, ids[file], Path(file).name)

    def set_threshold(self, value: float) -> None:
        """Set the least score at which an undecided match is counted, unless it is a variant."""
        with self._step() as step:
            edits.set_threshold(step, value)

    def undo(self) -> None:
        with self._database.writing() as database:
            travel(database, undo=True)

    def redo(self) -> None:
        with self._database.writing() as database:
            travel(database, undo=False)

    def search(
        self,
        sheet_ids: Iterable[int] | None = None,
        progress: Callable[[Progress], None] = ignore,
        notice: Callable[[str], None] = ignore,
        jobs: int | None = None,
        first: int | None = None,
    ) -> None:
        """Search those sheets, or all, for every symbol. Each is saved when it is done, and decisions are kept.

        The sheet `first` goes before the others. A few described sheets stay in memory for the next search.
        If a sheet cannot be read or fully searched, the rest are still searched, and then a `DrawingError` is raised.
        """
        self._work.refresh()
        sheets = {sheet.id: sheet for sheet in self._work.sheets()}
        wanted = set(sheets if sheet_ids is None else sheet_ids)
        if not wanted <= sheets.keys():
            raise UsageError("that sheet is not in the project; its drawing may have changed")
        chosen = sorted((sheet for key, sheet in sheets.items() if key in wanted), key=lambda sheet: sheet.id != first)
        if reasons := self._work.search(chosen, progress, notice, count_jobs(jobs), memory=self._memory):
            raise DrawingError(". ".join(dict.fromkeys(reasons)))

    def compare(
        self,
        progress: Callable[[Progress], None] = ignore,
        notice: Callable[[str], None] = ignore,
        jobs: int | None = None,
    ) -> Comparison:
        """Search the revision that the project was opened `against`, and say how `result()` differs from it."""
        return compare_project(self._work, self.against, progress, notice, jobs)

    def export(
        self,
        output: Output,
        tags: str | Iterable[str] = (),
        split: str | Iterable[str] = (),
        notice: Callable[[str], None] = ignore,
    ) -> list[Path]:
        """Write `result()`, and return the files. `tags` and `split` are as for `find`.

        Each file says what it leaves out. `notice` hears of each drawing that gets no PDF.
        """
        return export_project(self._work, output, read_patterns(tags), read_patterns(split), notice)

    def export_changes(self, comparison: Comparison, output: Output) -> list[Path]:
        """Write what `compare` returned, and return the files."""
        return export_changes(self._work, self.against, comparison, output)

    def export_symbols(self, folder: str | PathLike[str]) -> None:
        """Write the examples and look-alikes into a new or empty folder, for `--symbols`."""
        write_folder(Path(folder), self._work.symbols())

    def table(
        self, kind: Literal["csv", "xlsx"], tags: str | Iterable[str] = (), split: str | Iterable[str] = ()
    ) -> bytes:
        """What `export` would write as that kind of file, without touching the disk."""
        return export_table(self._work, kind, read_patterns(tags), read_patterns(split))

    def changes_table(self, comparison: Comparison, kind: Literal["csv", "xlsx"]) -> bytes:
        """Likewise for `export_changes`."""
        return (changes_to_csv if is_csv(kind) else changes_to_xlsx)(comparison)

    def symbol_files(self) -> dict[str, bytes]:
        """Likewise for `export_symbols`, by each file's name."""
        return folder_files(self._work.symbols())

    @contextmanager
    def _step(self) -> Iterator[Step]:
        with self._database.writing() as database:
            yield Step(database)
