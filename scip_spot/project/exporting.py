"""A project's reviewed counts, written out as `find` writes its own."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from scip_spot.drawings.inputs import Input, unreadable
from scip_spot.errors import DrawingError, OutputError, UsageError
from scip_spot.project.database import Database
from scip_spot.project.records import Sheet
from scip_spot.project.work import ProjectWork
from scip_spot.records import Result, Source
from scip_spot.reports.csv import to_csv
from scip_spot.reports.output import Output
from scip_spot.reports.outputs import plan_outputs
from scip_spot.reports.protection import say_unencrypted
from scip_spot.run.request import Request
from scip_spot.takeoff.overlaps import with_overlaps
from scip_spot.takeoff.patterns import filter_page


def find_in_project(path: str | PathLike[str], request: Request) -> Result:
    """Work on a copy in memory, so that neither new drawings nor their search change the project."""
    if request.skips_layers or request.output.explain is not None:
        raise UsageError("a project gives the matches as they were reviewed; leave out --skip-layer and --explain")
    database = Database(path)
    database.detach()
    work = ProjectWork(database, request.store, request.opener, request.settings, request.notice)
    names = [example.name for example in work.examples()]
    paths, unopened = work.probe(request.given)
    only = work.files.add(paths, is_drawing=True) or None
    work.refresh(only)
    sheets = work.sheets(only)
    drawings = _drawings(work, sheets, request.output)
    chosen = request.choose(drawings)
    pages = {holder.file: set(numbers) for holder, numbers in chosen.items()}
    sheets = [sheet for sheet in sheets if sheet.problem or sheet.page in pages[sheet.file]]
    given = request.given or ([request.store] if request.store is not None else _files(sheets))
    outputs = request.plan(given, chosen, names, [*work.inputs(), *(page.file for page in unopened)], _pictured(work))
    if unsearched := [sheet for sheet in sheets if sheet.unsearched and not sheet.problem]:
        work.search(unsearched, request.progress, request.notice, request.jobs, request.scheduler, request.reads_ink)
    wanted = {sheet.id for sheet in sheets}
    result = work.result([sheet for sheet in work.sheets(only) if sheet.id in wanted], request.reads_ink)
    result = request.scope.finish(replace(result, pages=(*map(request.scope.keep, result.pages), *unopened)))
    if not any(page.was_tried for page in result.pages):
        raise unreadable(result.pages)
    with outputs.delivery:
        outputs.write(result)
    outputs.report(result, request.notice)
    return result


def export_project(
    work: ProjectWork, output: Output, tags: Sequence[str], splits: Sequence[str], notice: Callable[[str], None]
) -> list[Path]:
    if output.explain is not None:
        raise UsageError("a project keeps no pictures of its searches; leave out explain")
    result, sheets = _to_export(work, tags, splits, output.xlsx is not None), work.sheets()
    names = [example.name for example in work.examples()]
    chosen = {holder: holder.sheets for holder in _drawings(work, sheets, output)}
    outputs = plan_outputs(output, _files(sheets), chosen, names, work.inputs())
    with outputs.delivery:
        outputs.write(result)
    # One drawing that may not be marked must not cost the others. A caller who wants every file checks the paths.
    written = list(outputs.delivery.written.values())
    if outputs.delivery.failures and not written:
        raise OutputError(". ".join(outputs.delivery.failures))
    for failure in outputs.delivery.failures:
        notice(failure)
    unlocked = [path for path in written if path not in outputs.pdfs.values()]
    say_unencrypted(unlocked, [*chosen, *_pictured(work)], notice)
    if output.pdf is not None:
        marked = {holder.file for holder, path in outputs.pdfs.items() if path in written}
        reasons = {page.file: page.reason for page in reversed(result.pages) if page.file not in marked}
        if not written:
            raise unreadable(result.pages)
        for reason in filter(None, reversed(reasons.values())):
            notice(f"No annotated PDF of {reason}")
    return written


def export_table(work: ProjectWork, kind: str, tags: Sequence[str], splits: Sequence[str]) -> bytes:
    from scip_spot.reports.xlsx import to_xlsx

    return (to_csv if is_csv(kind) else to_xlsx)(_to_export(work, tags, splits, not is_csv(kind)))


def is_csv(kind: str) -> bool:
    if kind not in ("csv", "xlsx"):
        raise UsageError(f"{kind!r} is not a kind of table; choose csv or xlsx")
    return kind == "csv"


def _to_export(work: ProjectWork, tags: Sequence[str], splits: Sequence[str], is_workbook: bool) -> Result:
    work.refresh()
    result = work.result(work.sheets(), bool(tags or splits or is_workbook))
    if not any(page.searched or page.searched_for or page.matches for page in result.pages):
        raise UsageError("there is nothing to export yet; search first")
    pages = tuple(filter_page(page, tags) for page in result.pages)
    return with_overlaps(replace(result, pages=pages, splits=tuple(splits), tags=tuple(tags)))


def _pictured(work: ProjectWork) -> list[Input]:
    """The files that the symbols' pictures come from."""
    with suppress(DrawingError):  # An example that cannot be read has no picture.
        return [holder for _, holder in work.placed(work.examples())]
    return []


def _drawings(work: ProjectWork, sheets: Sequence[Sheet], output: Output) -> list[Input]:
    holders = list(work.holders(sheets))
    if not holders:
        raise unreadable(work.result(sheets).pages)
    return holders if output.pdf is None else [work.opener.for_marking(holder) for holder in holders]


def _files(sheets: Sequence[Sheet]) -> list[Source]:
    return list(dict.fromkeys(sheet.file for sheet in sheets))
