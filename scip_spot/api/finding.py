"""Finding symbols in drawings."""

from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from scip_spot.api.compiling import announcing_compilation
from scip_spot.api.output import Output
from scip_spot.api.progress import Progress, ignore
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Result, Source, Zone
from scip_spot.settings import Settings

if TYPE_CHECKING:
    from scip_spot.api.batch import Request
    from scip_spot.legends.records import Legend


def find(
    drawings: Source | Iterable[Source] = (),
    examples: Iterable[Example] = (),
    *,
    store: str | PathLike[str] | None = None,
    project: str | PathLike[str] | None = None,
    legends: Iterable["Legend"] = (),
    look_alikes: Iterable[Example] = (),
    output: Output | None = None,
    pages: Iterable[int] | None = None,
    region: Box | None = None,
    zones: Iterable[Zone] = (),
    markup_zones: bool = False,
    exclude: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    split: str | Iterable[str] = (),
    skip_layers: Iterable[str] = (),
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Result:
    """Find every occurrence of the examples' symbols in files, folders or arrays, or in a `store` made by `index`.

    `look_alikes` are examples of what must not be counted; their names are ignored. `output` names the files to write.
    `pages` count from 1 and apply to each drawing; only matches centred in `region` are kept; the PDF layers named in
    `skip_layers` are left out. `ask_password` is given a question when no known password opens a PDF, and may answer
    "". `notice` hears a line for each file that is skipped or written. `jobs` is how many cores to use, by default
    all; `scheduler` is the address of a Dask cluster to search on. Neither changes the result.

    `legends` add their examples, and nothing in their boxes is counted. Matches are counted by `zones`, and with
    `markup_zones` by those drawn on the PDFs. `exclude`, `tags` and `split` are patterns such as "WMS*": the names of
    zones or markups to count nothing in, the only tags to count, and the groups of tags to count by.

    With a `project`, its symbols and reviewed matches are used, and only what it never searched is searched. It is not
    changed. Its drawings are all counted, unless `drawings` or a `store` say which.

    A file or page that cannot be read is in the result's `pages`, with `searched` false and its `reason`. If none
    can be read, and for any other bad input, a `SpotError` is raised and nothing is written.
    """
    from scip_spot.api.batch import Request
    from scip_spot.api.scope import Scope

    scope = Scope(region, legends, zones, markup_zones, exclude, tags, split)
    examples = [*examples, *(example for legend in scope.legends for example in legend.examples)]
    request = Request(
        *(drawings, store, output or Output(), pages, scope, skip_layers, password, ask_password),
        *(settings or Settings(), jobs, scheduler, progress, notice),
    )
    if project is None:
        return find_requested(request, examples, list(look_alikes))
    from scip_spot.api.projects.finding import find_in_project

    if examples or list(look_alikes):
        raise UsageError("a project has its own symbols; leave out the others, or add them in the review page")
    return find_in_project(project, request)


def find_requested(request: "Request", examples: list[Example], look_alikes: list[Example]) -> Result:
    from scip_spot.api.batch import open_batch, unreadable
    from scip_spot.api.inputs import check_examples, nameless
    from scip_spot.api.pages import Place, holders_of
    from scip_spot.api.parallel.forking import ahead

    for legend in request.scope.legends:
        for row in legend.skipped:
            which = repr(row.text) if row.text else f"at {row.box[0]:.0f},{row.box[1]:.0f}"
            request.notice(f"Skipped the legend's row {which}: {row.reason}")
        for line in legend.notices:
            request.notice(line)
    unwanted = nameless(look_alikes)
    if not request.given and request.store is None:
        raise UsageError("there is no drawing to search; give a file, a folder, an array or a store")
    check_examples(examples, unwanted)
    batch = open_batch(request)
    pictures = [example.source for example in examples + unwanted]
    chosen, holders = request.choose(batch.inputs), holders_of(examples + unwanted, batch.inputs, request.opener)
    request.opener.check_layers(batch.inputs + holders)
    read_too = pictures + [page.file for page in batch.unopened]
    outputs = request.plan(batch.given, chosen, [example.name for example in examples], read_too)

    # Reading a page takes about as long as loading the plugins and the search, so another core does it meanwhile.
    first = Place(holders[0], examples[0].page)
    reads_ahead = request.jobs > 1 and batch.store is None
    with ahead(partial(first.holder.read, first.number)) if reads_ahead else nullcontext() as first_page:
        pipeline = request.pipeline
        from scip_spot.api.searching import Search

        read = {first: first_page()} if first_page else {}

    with announcing_compilation(request.notice), outputs.staging() as staging:
        search = Search(pipeline, request.settings, chosen, batch.store, request.jobs)
        search.prepare(examples + unwanted, holders, request.progress, read)
        explain = None if request.output.explain is None else partial(outputs.write_explanation, staging=staging)
        with closing(search.run(request.progress, request.scheduler, explain)) as pending:
            pages = [request.scope.keep(page) for page in pending]
        every = batch.in_order(pages)
        searched = [page for page in every if page.searched]
        if not searched:
            raise unreadable(every)
        result = request.scope.finish(replace(search.conclude(searched), pages=tuple(every)))
        if not any(page.searched for page in result.pages):
            raise unreadable(result.pages)
        request.progress(Progress("Finishing", len(pages), len(pages)))
        written = outputs.write(result, staging)
    outputs.announce(written, request.notice)
    return result
