"""Finding symbols in drawings."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from scip_spot.api.compiling import announcing_compilation
from scip_spot.api.jobs import count_jobs
from scip_spot.api.output import Output
from scip_spot.api.progress import Progress, ignore
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.records import NAMELESS, Box, Example, PageResult, Result, Source
from scip_spot.settings import Settings


def find(
    drawings: Source | Iterable[Source] = (),
    examples: Iterable[Example] = (),
    *,
    store: str | PathLike[str] | None = None,
    look_alikes: Iterable[Example] = (),
    output: Output | None = None,
    pages: Iterable[int] | None = None,
    region: Box | None = None,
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

    A file or page that cannot be read is in the result's `pages`, with `searched` false and its `reason`. If none
    can be read, and for any other bad input, a `SpotError` is raised and nothing is written.
    """
    from scip_spot.api.inputs import (
        Input,
        Opener,
        as_list,
        check_box,
        check_examples,
        choose_pages,
        list_sources,
        refuse_preset,
    )
    from scip_spot.api.outputs import plan_outputs
    from scip_spot.api.pages import holders_of
    from scip_spot.api.region import check_region, keep_inside

    settings, output, given, examples = settings or Settings(), output or Output(), as_list(drawings), list(examples)
    refuse_preset(settings)
    if not given and store is None:
        raise UsageError("there is no drawing to search; give a file, a folder, an array or a store")
    if given and store is not None:
        raise UsageError("a store is searched by itself; give drawings or --store, not both")
    if skip_layers and store is not None:
        raise UsageError("a store holds its pages with every layer; give the drawings instead of --store")
    if output.explain is not None and scheduler is not None:
        raise UsageError("explanations are drawn on this machine; leave out --explain or --scheduler")
    jobs = count_jobs(jobs)
    unwanted = [replace(example, name=NAMELESS) for example in look_alikes]
    check_examples(examples, unwanted)
    if region is not None:
        check_box(region, "the region")
    pipeline = build_pipeline(settings)

    opener, opened = Opener(password, ask_password, skip_layers), None
    if store is None:
        sources = list_sources(given, notice)
        inputs, unopened = opener.probe_batch(sources)
    else:
        from scip_spot.store import Store

        opened, given = Store(store), [store]
        opened.check(pipeline)
        indexed = opened.drawings(password, notice)
        sources = [(file, file) for file, _ in indexed]
        if output.pdf is None and output.xfdf is None and region is None:
            inputs, unopened = [Input(file, file, count, password) for file, count in indexed], []
        else:
            inputs, unopened = opener.probe_batch(sources)
    if not inputs:
        raise _unreadable(unopened)
    if output.pdf is not None:
        inputs = [opener.for_marking(holder) for holder in inputs]
    chosen, holders = choose_pages(pages, inputs), holders_of(examples + unwanted, inputs, opener)
    if scheduler is not None:
        from scip_spot.api.cluster import check_scheduler

        check_scheduler(scheduler, any(holder.password for holder in inputs))
    opener.check_layers(inputs + holders)
    if region is not None:
        check_region(region, chosen)
    read_too = [holder.source for holder in holders] + [page.file for page in unopened]
    outputs = plan_outputs(output, given, chosen, [example.name for example in examples], read_too, region)

    from scip_spot.api.searching import Search

    total = sum(map(len, chosen.values()))
    results: list[PageResult] = []

    def announce(file: str, number: int) -> None:
        progress(Progress(f"Searching {Path(file).name} page {number}", len(results), total))

    with announcing_compilation(notice), outputs.staging() as staging:
        progress(Progress("Preparing symbols", 0, total))
        search = Search(pipeline, settings, chosen, opened, jobs)
        search.prepare(examples + unwanted, holders)
        explain = None if output.explain is None else partial(outputs.write_explanation, staging=staging)
        with closing(search.run(announce, scheduler, explain)) as pending:
            for found in pending:
                results.append(found if region is None else keep_inside(region, found))
        order = {name: place for place, (_, name) in enumerate(sources)}
        every = sorted(results + unopened, key=lambda page: (order[page.file], page.page))
        searched = [page for page in every if page.searched]
        if not searched:
            raise _unreadable(every)
        result = replace(search.conclude(searched), pages=tuple(every))
        progress(Progress("Finishing", total, total))
        written = outputs.write(result, staging)
    for path in written:
        notice(f"Wrote {path}")
    if output.explain is not None:
        notice(f"Wrote pictures of the search in {output.explain}")
    return result


def _unreadable(pages: Sequence[PageResult]) -> DrawingError:
    return DrawingError(". ".join(dict.fromkeys(page.reason for page in pages if page.reason)))
