"""A run from its files to its outputs."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from os import PathLike

from scip_spot.drawings.inputs import Input, list_sources, unreadable
from scip_spot.errors import UsageError
from scip_spot.host.protocols import Pipeline
from scip_spot.progress import Progress
from scip_spot.records import Example, PageResult, Result, Source
from scip_spot.run.compiling import compiling
from scip_spot.run.legend_matches import legend_advice
from scip_spot.run.markup_advice import markup_advice
from scip_spot.run.multiplier_check import check_multipliers
from scip_spot.run.request import Request
from scip_spot.run.searching import Search
from scip_spot.spotting.explain.summary import summarise
from scip_spot.store import Store
from scip_spot.symbols.examples import check_examples, holders_of, nameless


@dataclass(frozen=True)
class Batch:
    """A run's drawings: as they were `given`, the `files` that this names, those that open, and why others do not."""

    given: Sequence[Source]
    files: list[str]
    inputs: list[Input]
    unopened: list[PageResult]
    store: Store | None

    def in_order(self, pages: list[PageResult]) -> list[PageResult]:
        """The pages, with the files that did not open in their places."""
        order = {file: place for place, file in enumerate(self.files)}
        return sorted(pages + self.unopened, key=lambda page: (order[page.file], page.page))


def open_batch(request: Request) -> Batch:
    """List and open the drawings, or the store's. At least one must open."""
    output, opener = request.output, request.opener
    store = None if request.store is None else open_store(request.store, request.pipeline)
    if store is None:
        sources = list_sources(request.given, request.notice)
        inputs, unopened = opener.probe_batch(sources)
    else:
        indexed = store.drawings(request.password, request.notice)
        sources = [(each.file, each.file) for each in indexed]
        if output.pdf is None and output.xfdf is None and not request.scope.opens_drawings:
            inputs, unopened = (
                [Input(file, file, count, request.password, protected=locked) for file, count, locked in indexed],
                [],
            )
        else:
            inputs, unopened = opener.probe_batch(sources)
    if not inputs:
        raise unreadable(unopened)
    if output.pdf is not None:
        inputs = [opener.for_marking(holder) for holder in inputs]
    given = request.given if request.store is None else [request.store]
    return Batch(given, [name for _, name in sources], inputs, unopened, store)


def open_store(path: str | PathLike[str] | None, pipeline: Pipeline) -> Store | None:
    if path is None:
        return None
    store = Store(path)
    store.check(pipeline)
    return store


def search_batch(request: Request, examples: list[Example], look_alikes: list[Example]) -> Result:
    """Open the drawings, prepare the symbols, search each page and write the outputs."""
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
    chosen, holders = request.choose(batch.inputs), holders_of(examples + unwanted, batch.inputs, request.opener)
    request.opener.check_layers(batch.inputs + holders)
    names, unopened = [example.name for example in examples], [page.file for page in batch.unopened]
    outputs = request.plan(batch.given, chosen, names, unopened, holders)
    check_multipliers(request.scope.times, chosen, request.scope.zone_names)

    with compiling(request.notice, request.jobs), outputs.delivery:
        search = Search(request.pipeline, request.settings, chosen, batch.store, request.jobs, request.reads_ink)
        search.prepare(examples + unwanted, holders, request.progress)
        explain = None if request.output.explain is None else outputs.write_explanation
        with closing(search.run(request.progress, request.scheduler, explain)) as pending:
            pages = [request.scope.keep(page) for page in pending]
        if not (searched := [page for page in pages if page.was_tried]):
            raise unreadable(batch.in_order(pages))
        result = summarise(search.symbols, searched, request.settings)
        every = batch.in_order([*result.pages, *(page for page in pages if not page.was_tried)])
        result = request.scope.finish(replace(result, pages=tuple(every)))
        if not any(page.was_tried for page in result.pages):  # A filter on tags can do nothing with a page of no text.
            raise unreadable(result.pages)
        advice = *result.advice, *legend_advice(searched, result.zones), *markup_advice(searched)
        result = replace(result, advice=advice)
        request.progress(Progress("Finishing", len(pages), len(pages)))
        outputs.write(result)
    outputs.report(result, request.notice)
    return result
