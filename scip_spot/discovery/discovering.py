"""`discover`: the repeated symbols of drawings, or those that a count leaves over."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path

from scip_spot.discovery.boxes import as_boxes, coinciding
from scip_spot.discovery.counting import Census
from scip_spot.discovery.files import DiscoveryFiles
from scip_spot.discovery.grouping import groups_of, ranked
from scip_spot.discovery.leftovers import known
from scip_spot.discovery.naming import rows_pictured
from scip_spot.discovery.records import Discovery
from scip_spot.discovery.stray_tags import stray_tags
from scip_spot.discovery.surveying import Survey
from scip_spot.drawings.drawing import RENDER_DPI
from scip_spot.drawings.inputs import Opener, as_list, choose_pages, is_same, list_sources, unreadable
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress, ignore
from scip_spot.records import Example, PageResult, Result, Source
from scip_spot.run.compiling import compiling
from scip_spot.run.pages import Place
from scip_spot.run.parallel.jobs import count_jobs
from scip_spot.settings import Settings, refuse_preset
from scip_spot.spotting.threads import threads
from scip_spot.symbols.legends.finding import Legends


def discover(
    drawings: Source | Iterable[Source],
    counted: Result | None = None,
    *,
    folder: str | PathLike[str] | None = None,
    json: str | PathLike[str] | None = None,
    force: bool = False,
    pages: Iterable[int] | None = None,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Discovery:
    """Find the shapes that recur in files, folders or arrays and look like devices, with no example.

    With the result of `find` or a project as `counted`, give only what that leaves over. `folder` is a new folder to
    save the groups in, as symbols, and `json` a file for the whole. The other arguments are as for `find`.

    Each group is sought at its example's size, in fairly plain view. `find` with the examples gives the final counts.
    """
    settings, opener = settings or Settings(), Opener(password, ask_password)
    refuse_preset(settings)
    if not (given := as_list(drawings)):
        raise UsageError("there is no drawing to look at; give a file, a folder or an array")
    pipeline, jobs = build_pipeline(settings), count_jobs(jobs)
    inputs, unopened = opener.probe_batch(list_sources(given, notice))
    if not inputs:
        raise unreadable(unopened)
    places = [Place(holder, number) for holder, own in choose_pages(pages, inputs).items() for number in own]
    files, earlier = DiscoveryFiles(folder, json, inputs, force), {at: _own_pages(counted, at) for at in places}
    taken = {at: [match.box for match in known(earlier[at])] for at in places}
    read = lru_cache(1)(_read)

    with compiling(notice, jobs), threads(jobs):
        survey, failures = Survey(Legends(notice)), dict[Place, str]()

        def each_page(doing: str, own: Sequence[Place], work: Callable[[Place, Page], None]) -> None:
            for done, place in enumerate(own):
                progress(Progress(f"{doing} {Path(place.holder.file).name} page {place.number}", done, len(own)))
                try:
                    with within_memory(place.holder.file, place.number):
                        work(place, read(place))
                except DrawingError as error:
                    failures[place] = str(error)

        each_page("Looking at", places, lambda at, page: survey.add(at, page, taken[at], partial(_read, at)))
        census, rows = Census(survey.prototypes, pipeline, settings), dict[str, Example]()
        # The pages with the most examples come first, so that twins are dropped early.
        homes = [each.home for each in survey.prototypes]
        ordered = sorted(survey.sheets, key=lambda place: -homes.count(place))
        each_page("Counting on", ordered, lambda at, page: census.search(at, page, survey.sheets[at].reserved))
        listed = _uncounted(_legend_rows(survey), counted)
        each_page("Naming from", list(listed), lambda at, page: rows.update(rows_pictured(census, page, listed[at])))

    results = [PageResult(at.holder.file, at.number, at not in failures, reason=failures.get(at)) for at in places]
    if not any(page.searched for page in results):
        raise unreadable([*results, *unopened])
    kept = ranked(census.devices(earlier), survey.sheets, rows)
    groups = groups_of(kept, rows, places)
    named = {group.name for group in groups}
    beside = {(at.holder.file, at.number): [*taken[at]] for at in places}
    for match in (match for group in groups for match in group.matches if counted is None):
        beside[match.file, match.page].append(match.box)
    discovery = Discovery(
        groups,
        tuple({row.name: row for own in listed.values() for row in own if row.name not in named}.values()),
        tuple(stray_tags({(at.holder.file, at.number): sheet for at, sheet in survey.sheets.items()}, beside)),
        (*results, *unopened),
    )
    files.write(discovery, [each.exemplar for device in kept for each in device.prototypes], notice)
    return discovery


def _read(place: Place, dpi: float = RENDER_DPI) -> Page:
    with place.holder.open() as drawing:
        return drawing.read(place.number, dpi)


def _own_pages(counted: Result | None, place: Place) -> list[PageResult]:
    holder, number = place
    pages = [page for page in counted.pages if page.page == number] if counted else []
    return [page for page in pages if page.file == holder.file or is_same(holder.source, page.file)]


def _legend_rows(survey: Survey) -> dict[Place, list[Example]]:
    rows = defaultdict[Place, list[Example]](list)
    for legend in survey.legends.found:
        at = next(at for at in survey.sheets if at.number == legend.page and is_same(at.holder.source, legend.source))
        rows[at] += legend.examples
    return rows


def _uncounted(listed: Mapping[Place, list[Example]], counted: Result | None) -> dict[Place, list[Example]]:
    """Without the rows that a counted symbol is named after, or was also found in. No leftover may take their names."""
    in_use = {name for name, count in counted.counts().items() if count} if counted else set()
    matched = set(in_use)
    for place, rows in listed.items():
        hits = [match for page in _own_pages(counted, place) for match in (*page.excluded, *page.in_legend)]
        is_hit = coinciding(
            as_boxes(row.box for row in rows if row.box), as_boxes(m.box for m in hits if m.symbol in in_use)
        )
        matched |= {row.name for row, hit in zip(rows, is_hit, strict=True) if hit}
    return {place: [row for row in rows if row.name not in matched] for place, rows in listed.items()}
