"""The work on a project that reads drawings: opening it, taking examples, searching and exporting."""

import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from os import PathLike

import numpy as np

from scip_spot.drawings.inputs import Input, Opener, list_sources, unreadable
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress, ignore
from scip_spot.project.advice import read_in_legend, save_advice, without_heeded
from scip_spot.project.database import Database
from scip_spot.project.examples import Saved, list_examples, read_cutout, read_origins, save_cutout
from scip_spot.project.files import current_sheets
from scip_spot.project.records import Review, Sheet
from scip_spot.project.taking_off import Takeoff
from scip_spot.project.texts import READING, ProjectTexts
from scip_spot.project.titles import ProjectTitles, save_title
from scip_spot.project.tracking import ProjectFiles
from scip_spot.project.variants import ProjectVariants, with_variants
from scip_spot.project.views import (
    mark_due,
    read_review,
    read_searches,
    read_sheets,
    save_search,
    symbol_ids,
    to_result,
)
from scip_spot.records import Example, Origin, PageResult, Result, Source
from scip_spot.run.batch import open_store
from scip_spot.run.compiling import compiling
from scip_spot.run.memory import Memory
from scip_spot.run.searching import Search
from scip_spot.settings import Settings, refuse_preset
from scip_spot.store.reading import Store
from scip_spot.symbols.cutouts import Cutout
from scip_spot.symbols.saving import cut_examples, learn_origins


def list_given(
    given: Sequence[Source], store: Store | None, password: str | None, notice: Callable[[str], None] = ignore
) -> list[str]:
    """The files of the given drawings, and the store's."""
    names = [name for _, name in list_sources(given, notice)]
    return names + ([each.file for each in store.drawings(password, ignore)] if store is not None else [])


class ProjectWork:
    def __init__(
        self,
        database: Database,
        store: str | PathLike[str] | None,
        opener: Opener,
        settings: Settings,
        notice: Callable[[str], None],
    ) -> None:
        refuse_preset(settings)
        self.database, self.opener, self.files = database, opener, ProjectFiles(database, opener, notice)
        self.settings, self._pipeline = settings, build_pipeline(settings)
        self._store = open_store(store, self._pipeline)
        self._texts, self._takeoff = ProjectTexts(database, self.files), Takeoff()
        self._variants, self._titles = ProjectVariants(), ProjectTitles(database, self._texts)
        self._unsaved: dict[int, Cutout] = {}  # of drawings with a password
        self._failures: dict[int, PageResult] = {}

    def probe(self, given: Sequence[Source]) -> tuple[list[str], list[PageResult]]:
        """The paths of the given drawings and the store's, and why any do not open. Not all may fail."""
        if any(isinstance(source, np.ndarray) for source in given):
            raise UsageError("a project's drawings are files; save the array as a PNG")
        names = list_given(given, self._store, next(iter(self.opener.passwords), None), self.files.notice)
        paths, unopened = self.files.probe(names)
        if unopened and not paths:
            raise unreadable(unopened)
        return list(dict.fromkeys(paths)), unopened

    def refresh(self, only: Collection[int] | None = None) -> None:
        """Catch up with the files, and with examples that another process took from a drawing with a password."""
        self.files.refresh(only)
        with self.database.reading() as database:
            sheets = current_sheets(database)
            lacking = [each for each in list_examples(database) if self.cutout(database, each.id) is None]
        for saved in lacking:
            if placed := self._on_sheet(saved, sheets):
                with suppress(DrawingError):
                    (self._unsaved[saved.id],) = cut_examples([placed[0]], [placed[1]])

    def cut(self, examples: Sequence[Example], holders: Sequence[Input]) -> list[tuple[Cutout, bool]]:
        """Each example's cutout, and whether it may be saved."""
        with compiling(self.files.notice):
            cutouts = cut_examples(examples, holders)
        return [(cutout, not holder.protected) for cutout, holder in zip(cutouts, holders, strict=True)]

    def keep(self, database: sqlite3.Connection, example: int, cutout: Cutout, may_save: bool) -> None:
        if may_save:
            save_cutout(database, example, cutout)
        else:
            self._unsaved[example] = cutout

    def cutout(self, database: sqlite3.Connection, example: int) -> Cutout | None:
        return read_cutout(database, example) or self._unsaved.get(example)

    def require_cutout(self, example: Saved) -> Cutout:
        with self.database.reading() as database:
            cutout = self.cutout(database, example.id)
        if cutout is None:
            raise DrawingError(
                f"{f'an example of {example.name!r}' if example.name else 'a look-alike'} is on a drawing with a "
                "password that has changed or does not open; give the password, or box it anew and remove the old one"
            )
        return cutout

    def examples(self) -> list[Saved]:
        """The examples, of which one at least must be of a symbol."""
        with self.database.reading() as database:
            examples = list_examples(database)
        if not any(example.symbol for example in examples):
            raise UsageError("the project has no symbol yet; box one in the review page")
        return examples

    def sheets(self, only: Collection[int] | None = None) -> list[Sheet]:
        """The sheets of those files, or of all drawings."""
        file_states = self.files.file_states(only)
        with self.database.reading() as database:
            return read_sheets(database, file_states)

    def holders(self, sheets: Sequence[Sheet]) -> dict[Input, list[Sheet]]:
        """The sheets that have no problem, by drawing."""
        with self.database.reading() as database:
            rows = current_sheets(database)
        by_file: dict[int, list[Sheet]] = {}
        for sheet in sheets:
            if not sheet.problem and sheet.id in rows:
                by_file.setdefault(rows[sheet.id]["file"], []).append(sheet)
        return {self.files.holder(rows[own[0].id]): own for own in by_file.values()}

    def inputs(self) -> list[Source]:
        """What no output may replace."""
        return [self.database.path, *(file.path for file in self.files.listed())]

    def review(self) -> Review:
        file_states = self.files.file_states()
        with self.database.reading() as database:
            review = read_review(database, read_sheets(database, file_states))
        return self._completed(review)

    def result(self, sheets: Sequence[Sheet], reads_ink: bool = False) -> Result:
        with self.database.reading() as database:
            review, searches = read_review(database, sheets), read_searches(database)
            cutouts = {symbol.id: self.cutout(database, symbol.examples[0].id) for symbol in review.symbols}
            looks, names = self._variants.looks(database), {symbol.id: symbol.name for symbol in review.symbols}
            listed = {sheet.id: read_in_legend(database, sheet, names) for sheet in sheets}
        pictures = {key: each.symbol if each else np.full((1, 1), 255, np.uint8) for key, each in cutouts.items()}
        if reads_ink:
            for sheet, page in zip(sheets, to_result(review, searches, pictures).pages, strict=True):
                if page.matches:
                    self._texts.read_ink(sheet.id, page.matches)
        result = to_result(self._completed(review), searches, pictures)
        ids = {symbol.name: symbol.id for symbol in review.symbols}
        with READING:
            result = with_variants(result, ids, looks, self.opener.passwords)
        pages = (
            replace(page, reason=failure.reason, attempts=failure.attempts)
            if not page.searched and (failure := self._failures.get(sheet.id))
            else replace(page, in_legend=listed[sheet.id])
            for sheet, page in zip(sheets, result.pages, strict=True)
        )
        return replace(result, pages=self._titles.with_match_lines(sheets, pages))

    def symbols(self) -> list[tuple[str, Cutout, Origin | None]]:
        """The examples as a folder of symbols holds them."""
        self.refresh()
        with self.database.reading() as database:
            sheets, origins = current_sheets(database), read_origins(database)
        examples = self.examples()
        placed = {each.id: on for each in examples if each.id not in origins and (on := self._on_sheet(each, sheets))}
        learnt = learn_origins([on[0] for on in placed.values()], [on[1] for on in placed.values()], self.settings)
        origins |= {key: origin for key, origin in zip(placed, learnt, strict=True) if origin}
        return [(each.name, self.require_cutout(each), origins.get(each.id)) for each in examples]

    def search(
        self,
        sheets: Sequence[Sheet],
        progress: Callable[[Progress], None],
        notice: Callable[[str], None],
        jobs: int,
        scheduler: str | None = None,
        reads_ink: bool = True,
        memory: Memory | None = None,
    ) -> list[str]:
        """Search for all symbols together, and save each sheet when it is done. Return why any is not whole."""
        saved, holders = self.examples(), self.holders(sheets)
        reasons = [sheet.problem for sheet in sheets if sheet.problem]
        if not holders:
            return reasons
        with self.database.reading() as database:
            rows = current_sheets(database)
        ids = {(sheet.file, sheet.page): sheet.id for sheet in sheets}
        chosen = {holder: [sheet.page for sheet in own] for holder, own in holders.items()}
        total, due = sum(map(len, chosen.values())), sheets
        with compiling(notice, jobs):
            search = Search(self._pipeline, self.settings, chosen, self._store, jobs, reads_ink, memory)
            placed = self.placed(saved)
            search.prepare([example for example, _ in placed], [holder for _, holder in placed], progress)
            with closing(search.run(progress, scheduler)) as pending:
                for done, page in enumerate(pending, 1):
                    key = ids[page.file, page.page]
                    try:
                        self._save(rows[key], saved, page, due)
                        due = ()
                    except DrawingError as error:
                        page = PageResult(page.file, page.page, False, reason=str(error))
                    self._failures.pop(key, None)
                    if page.reason:
                        self._failures[key] = page
                        reasons.append(page.reason)
                    if done in (1, total):  # The first too, in case the search is cancelled.
                        every = self.sheets()
                        with self.database.writing() as database:
                            save_advice(database, every, saved, search.symbols, self.settings)
        progress(Progress("Finishing", total, total))
        return reasons

    def placed(self, saved: Sequence[Saved]) -> list[tuple[Example, Input]]:
        """The examples as a search takes them, each with its file or array."""
        with self.database.reading() as database:
            rows, origins = current_sheets(database), read_origins(database)
        placed = {each.id: self._on_sheet(each, rows) or self._on_picture(each) for each in saved}
        return [(replace(own, origin=origins.get(key, own.origin)), holder) for key, (own, holder) in placed.items()]

    def _completed(self, review: Review) -> Review:
        review = replace(review, sheets=self._titles.named(review.sheets))
        return without_heeded(self._takeoff.complete(review, self._texts.of(item.sheet for item in review.items)))

    def _save(self, sheet: sqlite3.Row, examples: Sequence[Saved], page: PageResult, due: Sequence[Sheet]) -> None:
        """`due` are the sheets of a search that has saved none yet."""
        if not page.was_tried:
            raise unreadable([page])
        holder = self.files.holder(sheet)  # The file may have been replaced during the search.
        self.files.note_inks([sheet])
        self._texts.note(sheet)
        with self.database.writing() as database:
            mark_due(database, due)
            save_search(database, sheet["id"], examples, page)
            save_title(database, sheet["id"], None if holder.protected else page)
            self._texts.save_lettering(database, sheet["id"], page.lettering, not holder.protected)
            self._variants.save(database, sheet["id"], symbol_ids(examples), page, not holder.protected)

    def _on_picture(self, saved: Saved) -> tuple[Example, Input]:
        """For an example whose sheet has changed or gone. It stays in memory, since its drawing may need a password."""
        cutout = self.require_cutout(saved)
        # Only an origin tells the dpi of an array.
        origin = cutout.box and Origin(np.invert(cutout.picture), cutout.box, cutout.dpi, 0, (0, 0), {})
        example = Example(saved.name, cutout.picture, box=cutout.box, to_scale=cutout.to_scale, origin=origin)
        return example, Input(cutout.picture, f"example-{saved.id}", 1, None)

    def _on_sheet(self, saved: Saved, sheets: dict[int, sqlite3.Row]) -> tuple[Example, Input] | None:
        if saved.sheet is not None and (sheet := sheets.get(saved.sheet)):
            with suppress(DrawingError):
                holder = self.files.holder(sheet)
                return saved.on(holder.source, sheet["page"]), holder
        return None
