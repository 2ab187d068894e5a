"""`discover`: the repeated symbols of drawings, or those that a count leaves over."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path

import numpy as np

from scip_spot.discovery.boxes import as_boxes, coinciding, inside
from scip_spot.discovery.counting import Census
from scip_spot.discovery.files import DiscoveryFiles
from scip_spot.discovery.naming import rows_pictured
from scip_spot.discovery.nominating import ENOUGH_COPIES
from scip_spot.discovery.records import Discovery, Group
from scip_spot.discovery.stray_tags import stray_tags
from scip_spot.discovery.surveying import Prototype, Survey
from scip_spot.drawings.drawing import RENDER_DPI
from scip_spot.drawings.inputs import Opener, as_list, choose_pages, is_same, list_sources, unreadable
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress, ignore
from scip_spot.records import Box, Example, Match, PageResult, Result, Source
from scip_spot.run.compiling import compiling
from scip_spot.run.pages import Place
from scip_spot.run.parallel.jobs import count_jobs
from scip_spot.settings import Settings, refuse_preset
from scip_spot.spotting.threads import threads
from scip_spot.symbols.legends.finding import Legends
from scip_spot.symbols.legends.records import UNREAD

LEAST_MATCHES = 2
IN_LEGEND, AMONG_LETTERS = 3, 8  # what each is worth to a group's promise
STILL_FOUND = 0.25  # of a nominee's copies, which must be among its matches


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
    files, known = DiscoveryFiles(folder, json, inputs, force), _known(counted, places)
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

        each_page("Looking at", places, lambda at, page: survey.add(at, page, known[at], partial(_read, at)))
        census, rows = Census(survey.prototypes, pipeline, settings), dict[str, Example]()
        # The pages with the most examples come first, so that twins are dropped early.
        homes = [each.home for each in survey.prototypes]
        ordered = sorted(survey.sheets, key=lambda place: -homes.count(place))
        each_page("Counting on", ordered, lambda at, page: census.search(page, survey.sheets[at].reserved, known[at]))
        listed = _uncounted(_legend_rows(survey), counted)
        each_page("Naming from", list(listed), lambda at, page: rows.update(rows_pictured(census, page, listed[at])))

    results = [PageResult(at.holder.file, at.number, at not in failures, reason=failures.get(at)) for at in places]
    if not any(page.searched for page in results):
        raise unreadable([*results, *unopened])
    kept = _ranked(census, survey, rows)
    groups = _groups(kept, census.matches, rows, places)
    named = {group.name for group in groups}
    beside = {(at.holder.file, at.number): [*known[at]] for at in places}
    for match in (match for group in groups for match in group.matches if counted is None):
        beside[match.file, match.page].append(match.box)
    discovery = Discovery(
        groups,
        tuple({row.name: row for own in listed.values() for row in own if row.name not in named}.values()),
        tuple(stray_tags({(at.holder.file, at.number): sheet for at, sheet in survey.sheets.items()}, beside)),
        (*results, *unopened),
    )
    files.write(discovery, [each.exemplar for each in kept], notice)
    return discovery


def _read(place: Place, dpi: float = RENDER_DPI) -> Page:
    with place.holder.open() as drawing:
        return drawing.read(place.number, dpi)


def _own_pages(counted: Result | None, place: Place) -> list[PageResult]:
    holder, number = place
    pages = [page for page in counted.pages if page.page == number] if counted else []
    return [page for page in pages if page.file == holder.file or is_same(holder.source, page.file)]


def _known(counted: Result | None, places: Sequence[Place]) -> dict[Place, list[Box]]:
    """What was counted, or left out on purpose. A doubtful match is in no count, and so is left over."""
    return {
        place: [
            match.box
            for page in _own_pages(counted, place)
            for match in (*page.matches, *page.excluded, *page.filtered)
            if match.status == "match"
        ]
        for place in places
    }


def _legend_rows(survey: Survey) -> dict[Place, list[Example]]:
    rows = defaultdict[Place, list[Example]](list)
    for legend in survey.legends.found:
        at = next(at for at in survey.sheets if at.number == legend.page and is_same(at.holder.source, legend.source))
        rows[at] += legend.examples
    return rows


def _ranked(census: Census, survey: Survey, rows: Mapping[str, Example]) -> list[Prototype]:
    promises = {}
    for each in census.prototypes:
        matches, home = census.matches[each.name], (each.home.holder.file, each.home.number)
        at_home = as_boxes(match.box for match in matches if (match.file, match.page) == home)
        if len(matches) >= LEAST_MATCHES and coinciding(each.nominee.boxes, at_home).mean() >= STILL_FOUND:
            lettered = inside(at_home, survey.sheets[each.home].letters).mean()
            promises[each] = each.nominee.promise + IN_LEGEND * (each.name in rows) - AMONG_LETTERS * lettered
            promises[each] += np.log(min(len(matches), ENOUGH_COPIES) / min(len(each.nominee.boxes), ENOUGH_COPIES))
    return sorted(promises, key=lambda each: -promises[each])


def _groups(
    kept: Sequence[Prototype], matches: Mapping[str, list[Match]], rows: Mapping[str, Example], places: Sequence[Place]
) -> tuple[Group, ...]:
    order, groups = {(at.holder.file, at.number): k for k, at in enumerate(places)}, list[Group]()
    for number, each in enumerate(kept, 1):
        name = rows[each.name].name if each.name in rows else ""
        in_legend = bool(name) and not UNREAD.fullmatch(name)
        name = name if in_legend else f"Group {number}"
        if any(group.name == name for group in groups):  # Equal names would be one symbol, without being asked.
            name = f"{name} ({number})"
        own = sorted(matches[each.name], key=lambda match: (order[match.file, match.page], match.box[1::-1]))
        picture = np.invert(each.exemplar.close_up.whole)
        named = tuple(replace(match, symbol=name) for match in own)
        groups.append(Group(name, in_legend, replace(each.example, name=name), named, picture))
    return tuple(groups)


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
