"""What a run was asked to do."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike

from scip_spot.drawings.inputs import Input, Opener, as_list, choose_pages
from scip_spot.errors import UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress
from scip_spot.records import Source
from scip_spot.reports.output import Output
from scip_spot.reports.outputs import Outputs, plan_outputs
from scip_spot.run.parallel.jobs import count_jobs
from scip_spot.run.scope import Scope
from scip_spot.settings import Settings, refuse_preset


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
        reads_ink: bool = False,
    ) -> None:
        # OCR is slow, so lettering is read from the ink only where the result will show it.
        self.reads_ink = reads_ink or scope.uses_tags or bool(scope.times) or output.xlsx is not None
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
        self.jobs, self.pipeline = count_jobs(jobs), build_pipeline(settings)

    def choose(self, inputs: Sequence[Input]) -> dict[Input, list[int]]:
        """The pages to count in each drawing."""
        chosen = choose_pages(self.pages, inputs)
        for holder in inputs:
            for number in holder.summary_pages:
                self.notice(f"Skipped {holder.file} page {number}: it is a summary that scip-spot added")
        if self.scheduler is not None:
            from scip_spot.run.parallel.cluster import check_scheduler

            check_scheduler(self.scheduler, any(holder.password for holder in inputs))
        self.scope.settle(chosen, self.notice)
        return chosen

    def plan(
        self,
        given: Sequence[Source],
        chosen: dict[Input, list[int]],
        names: Sequence[str],
        read_too: Iterable[Source],
        pictured: Sequence[Input] = (),
    ) -> Outputs:
        return plan_outputs(
            self.output, given, chosen, names, read_too, self.scope.region, self.scope.narrowed_by, pictured
        )
