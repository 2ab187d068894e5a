"""Ranking isolated symbols."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from os import PathLike
from pathlib import Path

from scip_spot.drawings.formats import EXAMPLE_SUFFIXES
from scip_spot.drawings.inputs import Opener, as_list, list_sources
from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.progress import Progress, ignore
from scip_spot.ranking.retrieval import rank_pages
from scip_spot.records import Ranking, Source
from scip_spot.reports.delivery import Delivery
from scip_spot.reports.json import write_rankings
from scip_spot.reports.protection import say_unencrypted
from scip_spot.run.compiling import compiling
from scip_spot.settings import Settings


def rank(
    queries: Source | Iterable[Source],
    collection: Source | Iterable[Source],
    *,
    top: int = 10,
    json: str | PathLike[str] | None = None,
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
    settings: Settings | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> tuple[Ranking, ...]:
    """For each query, return the `top` pictures of the collection that are most like it.

    Both are files, folders or arrays, each picture one isolated symbol; only a file's first page is read.
    The other arguments are as for `find`.
    """
    settings = settings or Settings()
    if top < 1:
        raise UsageError(f"the top {top} results cannot be given; ask for 1 or more")
    pipeline = build_pipeline(settings)
    opener = Opener(password, ask_password)
    asked, pictures = (
        [opener.probe(source, name) for source, name in list_sources(as_list(given), notice, EXAMPLE_SUFFIXES)]
        for given in (queries, collection)
    )
    if not (asked and pictures):
        raise UsageError("there is nothing to rank; give at least one query and one picture in the collection")
    delivery = Delivery([] if json is None else [json], [picture.source for picture in asked + pictures])
    for picture in asked + pictures:
        if picture.page_count > 1:
            notice(f"Skipped all but the first of the {picture.page_count} pages of {picture.file}")

    def read_collection() -> Iterator[Page]:
        for done, picture in enumerate(pictures):
            progress(Progress(f"Reading {Path(picture.file).name}", done, len(pictures)))
            yield picture.read(1)
        progress(Progress("Ranking", len(pictures), len(pictures)))

    with compiling(notice):
        rankings = rank_pages([query.read(1) for query in asked], read_collection(), pipeline, settings, top)
    if json is not None:
        with delivery:
            delivery.attempt(json, partial(write_rankings, rankings))
    delivery.report(rankings, notice)
    say_unencrypted(delivery.written.values(), asked + pictures, notice)
    return rankings
