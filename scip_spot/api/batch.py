"""The steps of a run that do not depend on where its symbols come from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

from scip_spot.api.inputs import Input, Opener, as_list, choose_pages, list_sources, refuse_preset
from scip_spot.api.output import Output
from scip_spot.api.outputs import Outputs, plan_outputs
from scip_spot.api.parallel.jobs import count_jobs
from scip_spot.api.progress import Progress
from scip_spot.api.scope import Scope
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.protocols import Pipeline
from scip_spot.host.registry import build_pipeline
from scip_spot.records import PageResult, Source
from scip_spot.settings import Settings

if TYPE_CHECKING:
    from scip_spot.store import Store


class Request:
    """What `find` was asked, checked as far as it can be before any file is read."""

    def __init__(
        self,
        drawings: Source | Iterable[Source],
        store: str | PathLike[str] | None,
        output: Output,
        pages: Iterable[int] | None,
        scope: Scope,
        skip_layers: Iterable[str],
        password: str | None,
        ask_password: Callable[[str], str] | None,
        settings: Settings,
        jobs: int | None,
        scheduler: str | None,
        progress: Callable[[Progress], None],
        notice: Callable[[str], None],
    ) -> None:
        self.given, self.store, self.pages, self.scope = as_list(drawings), store, pages, scope
        self.password, self.opener = password, Opener(password, ask_password, skip_layers)
        self.output, self.settings, self.scheduler = output, settings, scheduler
        self.progress, self.notice, self.skips_layers = progress, notice, bool(skip_layers)
        refuse_preset(settings)
        if self.given and store is not None:
            raise UsageError("a store is searched by itself; give drawings or --store, not both")
        if skip_layers and store is not None:
            raise UsageError("a store holds its pages with every layer; give the drawings instead of --store")
        if output.explain is not None and scheduler is not None:
            raise UsageError("explanations are drawn on this machine; leave out --explain or --scheduler")
        self.jobs = count_jobs(jobs)

    @cached_property
    def pipeline(self) -> Pipeline:
        """Loading the plugins is slow, so it waits until they are needed."""
        return build_pipeline(self.settings)

    def choose(self, inputs: Sequence[Input]) -> dict[Input, list[int]]:
        """The pages to count in each drawing."""
        chosen = choose_pages(self.pages, inputs)
        if self.scheduler is not None:
            from scip_spot.api.parallel.cluster import check_scheduler

            check_scheduler(self.scheduler, any(holder.password for holder in inputs))
        self.scope.settle(chosen, self.notice)
        return chosen

    def plan(
        self, given: Sequence[Source], chosen: dict[Input, list[int]], names: Sequence[str], read_too: Iterable[Source]
    ) -> Outputs:
        return plan_outputs(self.output, given, chosen, names, read_too, self.scope.region)


@dataclass(frozen=True)
class Batch:
    """A run's drawings: as they were `given`, the `files` that this names, those that open, and why others do not."""

    given: Sequence[Source]
    files: list[str]
    inputs: list[Input]
    unopened: list[PageResult]
    store: "Store | None"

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
        sources = [(file, file) for file, _ in indexed]
        if output.pdf is None and output.xfdf is None and not request.scope.opens_drawings:
            inputs, unopened = [Input(file, file, count, request.password) for file, count in indexed], []
        else:
            inputs, unopened = opener.probe_batch(sources)
    if not inputs:
        raise unreadable(unopened)
    if output.pdf is not None:
        inputs = [opener.for_marking(holder) for holder in inputs]
    given = request.given if request.store is None else [request.store]
    return Batch(given, [name for _, name in sources], inputs, unopened, store)


def open_store(path: str | PathLike[str] | None, pipeline: Pipeline) -> "Store | None":
    if path is None:
        return None
    from scip_spot.store import Store

    store = Store(path)
    store.check(pipeline)
    return store


def unreadable(pages: Iterable[PageResult]) -> DrawingError:
    return DrawingError(". ".join(dict.fromkeys(page.reason for page in pages if page.reason)))
