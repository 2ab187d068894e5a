"""Scoring configurations on a labelled set."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike
from pathlib import Path

from scip_spot.drawings.inputs import Opener
from scip_spot.errors import DrawingError, SpotError, UsageError
from scip_spot.evaluation.figures import Evaluation, RankFigures, SheetFigures
from scip_spot.evaluation.isolated import IsolatedSet, is_isolated, read_isolated, score_rankings, unasked_labels
from scip_spot.evaluation.json import write_evaluations
from scip_spot.evaluation.places import read_json
from scip_spot.evaluation.plot import check_plot, draw_plot
from scip_spot.evaluation.sheets import score_sheets
from scip_spot.evaluation.truth import Document, check_on_pages, read_documents
from scip_spot.finding import find
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress, ignore
from scip_spot.ranking.ranking import rank
from scip_spot.records import Ranking
from scip_spot.reports.delivery import Delivery
from scip_spot.run.parallel.jobs import count_jobs
from scip_spot.settings import Settings, name_of, refuse_preset

TRUTH = "truth.json"
PAPER_TOP = 10


def evaluate(
    labelled: str | PathLike[str],
    configurations: Mapping[str, Settings] | Settings | None = None,
    *,
    queries: Iterable[str] = (),
    top: int | None = None,
    json: str | PathLike[str] | None = None,
    plot: str | PathLike[str] | None = None,
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> tuple[Evaluation, ...]:
    """Score each named configuration on a labelled set, given as its truth.json or the folder that holds it.

    On an isolated set, `queries` names its folders of queries and `top` is the number of results for each, by default
    10. `plot` is a PNG, SVG or PDF of precision against recall. The other arguments are as for `find`.

    A configuration that could not search every page has no figures, and its `failure` says why. If all fail, and for
    any bad input, a `SpotError` is raised and nothing is written.
    """
    if not isinstance(configurations, Mapping):
        configurations = {name_of(configurations or Settings()): configurations or Settings()}
    if plot is not None:
        check_plot(Path(plot))
    folders = [queries] if isinstance(queries, str) else list(queries)
    runner = _Runner(password, ask_password and cache(ask_password), count_jobs(jobs), progress, notice)
    truth = read_json(Path(labelled, TRUTH) if os.path.isdir(labelled) else Path(labelled))
    isolated = read_isolated(truth, folders) if is_isolated(truth) else None
    _check_configurations(configurations, on_sheets=isolated is None)
    if isolated is not None:
        inputs = [*isolated.labels, *(file for folder in isolated.queries.values() for file in folder)]
        if unasked := unasked_labels(isolated):
            notice(f"No query has these labels, so they can only be wrong results: {', '.join(map(repr, unasked))}")
    elif folders or top is not None:
        raise UsageError(f"{truth} is a set of drawings, not of isolated symbols; leave out --queries and --top")
    else:
        documents = read_documents(truth, notice)
        runner.check_documents(documents)
        inputs = [str(document.path) for document in documents]
        inputs += [str(example.source) for document in documents for example in document.examples]
    delivery = Delivery([out for out in (json, plot) if out is not None], [truth.file, *set(inputs)])

    evaluations, errors = [], []
    for name, settings in configurations.items():
        start, evaluation = time.perf_counter(), Evaluation(name, settings, 0)
        try:
            if isolated is None:
                evaluation = replace(evaluation, sheets=runner.find_in(documents, name, settings))
            else:
                rankings = runner.rank_in(isolated, name, settings, PAPER_TOP if top is None else top)
                evaluation = replace(evaluation, rankings=rankings)
        except SpotError as error:  # One failing plugin must not cost the others' figures.
            errors.append(error)
            evaluation = replace(evaluation, failure=str(error))
        evaluations.append(replace(evaluation, seconds=time.perf_counter() - start))
    if len(errors) == len(evaluations):
        raise type(errors[0])(". ".join(dict.fromkeys(map(str, errors)))) from errors[0]

    with delivery:
        if json is not None:
            delivery.attempt(json, partial(write_evaluations, evaluations, truth.file))
        if plot is not None:
            title = truth.file.resolve().parent.name
            delivery.attempt(plot, lambda out: out.write_bytes(draw_plot(evaluations, title, Path(plot).suffix)))
    delivery.report(tuple(evaluations), notice)
    return tuple(evaluations)


def _check_configurations(configurations: Mapping[str, Settings], on_sheets: bool) -> None:
    """A slip in the last configuration must not wait for the others to finish."""
    if not configurations:
        raise UsageError("there is no configuration to score; give at least one")
    for name, settings in configurations.items():
        try:
            if on_sheets:
                refuse_preset(settings)
            elif (settings.sizes, settings.angles) != (Settings.sizes, Settings.angles):
                raise UsageError("isolated symbols are ranked at every size and angle; leave out --sizes and --angles")
            build_pipeline(settings)
        except SpotError as error:
            raise type(error)(f"{name}: {error}") from error


@dataclass(frozen=True)
class _Runner:
    """Runs `find` or `rank` just as a user would, and scores what comes back."""

    password: str | None
    ask_password: Callable[[str], str] | None
    jobs: int
    progress: Callable[[Progress], None]
    notice: Callable[[str], None]

    def check_documents(self, documents: Sequence[Document]) -> None:
        opener = Opener(self.password, self.ask_password)
        for document in documents:
            with opener.probe(str(document.path), document.name).open() as drawing:
                check_on_pages(document, [drawing.page_size(k) for k in range(1, drawing.page_count + 1)])

    def find_in(self, documents: Sequence[Document], name: str, settings: Settings) -> SheetFigures:
        def report(done: int, step: Progress) -> None:
            self.progress(Progress(f"{name}: {step.doing}", done, len(documents)))

        searched = []
        for done, document in enumerate(documents):
            try:
                result = find(
                    str(document.path),
                    document.examples,
                    password=self.password,
                    ask_password=self.ask_password,
                    settings=settings,
                    jobs=self.jobs,
                    progress=partial(report, done),
                    notice=self.notice,
                )
                if page := next((page for page in result.pages if not page.searched), None):
                    raise DrawingError(f"page {page.page} was not searched: {page.reason}")
            except SpotError as error:
                raise type(error)(f"{document.place}: {error}") from error
            searched.append((document, result.matches))
        return score_sheets(searched)

    def rank_in(self, isolated: IsolatedSet, name: str, settings: Settings, top: int) -> dict[str, RankFigures]:
        # One call for all folders, so that the collection is described once.
        rankings = rank(
            [file for folder in isolated.queries.values() for file in folder],
            list(isolated.labels),
            top=top,
            password=self.password,
            ask_password=self.ask_password,
            settings=settings,
            progress=lambda step: self.progress(replace(step, doing=f"{name}: {step.doing}")),
            notice=self.notice,
        )
        by_file, figures = {ranking.query: ranking for ranking in rankings}, {}
        for folder, files in isolated.queries.items():
            # A file that is linked into two folders was ranked once, under its first name.
            own = [by_file.get(file) or replace(_linked(file, rankings), query=file) for file in files]
            figures[folder] = score_rankings(isolated, own)
        return figures


def _linked(file: str, rankings: Sequence[Ranking]) -> Ranking:
    return next(ranking for ranking in rankings if os.path.samefile(ranking.query, file))
