"""Finding symbols in drawings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from scip_spot.api.output import Output
from scip_spot.api.progress import Progress, ignore
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.records import NAMELESS, Box, Example, PageResult, Result, Source
from scip_spot.settings import Settings


def find(
    drawings: Source | Iterable[Source],
    examples: Iterable[Example],
    *,
    look_alikes: Iterable[Example] = (),
    output: Output | None = None,
    pages: Iterable[int] | None = None,
    region: Box | None = None,
    skip_layers: Iterable[str] = (),
    password: str | None = None,
    ask_password: Callable[[str], str] | None = None,
    settings: Settings | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Result:
    """Find every occurrence of the examples' symbols in files, folders or arrays.

    `look_alikes` are examples of what must not be counted; their names are ignored. `output` names the files to write.
    `pages` count from 1 and apply to each drawing; only matches centred in `region` are kept; the PDF layers named in
    `skip_layers` are left out. `ask_password` is given a question when no known password opens a PDF, and may answer
    "". `notice` hears a line for each file that is skipped or written.

    A file or page that cannot be read is in the result's `pages`, with `searched` false and its `reason`. If none
    can be read, and for any other bad input, a `SpotError` is raised and nothing is written.
    """
    from scip_spot.api.inputs import Opener, as_list, check_box, check_examples, choose_pages, list_sources
    from scip_spot.api.outputs import plan_outputs
    from scip_spot.api.pages import Pages, holders_of
    from scip_spot.api.region import check_region, keep_inside

    settings, output, given, examples = settings or Settings(), output or Output(), as_list(drawings), list(examples)
    if settings.preset is not None:
        raise UsageError(f"the preset {settings.preset!r} is for isolated symbols; use it with rank, or leave it out")
    if not given:
        raise UsageError("there is no drawing to search; give a file, a folder or an array")
    unwanted = [replace(example, name=NAMELESS) for example in look_alikes]
    check_examples(examples, unwanted)
    if region is not None:
        check_box(region, "the region")
    pipeline = build_pipeline(settings)

    opener, sources = Opener(password, ask_password, skip_layers), list_sources(given, notice)
    inputs, unopened = opener.probe_batch(sources)
    if not inputs:
        raise _unreadable(unopened)
    if output.pdf is not None:
        inputs = [opener.for_marking(holder) for holder in inputs]
    chosen, holders = choose_pages(pages, inputs), holders_of(examples + unwanted, inputs, opener)
    opener.check_layers(inputs + holders)
    if region is not None:
        check_region(region, chosen)
    read_too = [holder.source for holder in holders] + [page.file for page in unopened]
    outputs = plan_outputs(output, given, chosen, [example.name for example in examples], read_too)

    from scip_spot.spotting.spotter import Spotter

    total = sum(map(len, chosen.values()))
    progress(Progress("Preparing symbols", 0, total))
    spotter, reader = Spotter(pipeline, settings), Pages(chosen)
    symbols = reader.prepare(spotter.prepare, examples + unwanted, holders)
    results: list[PageResult] = []

    def announce(file: str, number: int) -> None:
        progress(Progress(f"Searching {Path(file).name} page {number}", len(results), total))

    def search(page: Page) -> PageResult:
        if output.explain is None:
            return spotter.search(page, symbols)
        found, stages = spotter.explain(page, symbols)
        outputs.write_explanation(page, stages, staging)
        return found

    with outputs.staging() as staging:
        for found in reader.search(search, announce):
            results.append(found if region is None else keep_inside(region, found))
        order = {name: place for place, (_, name) in enumerate(sources)}
        every = sorted(results + unopened, key=lambda page: order[page.file])
        searched = [page for page in every if page.searched]
        if not searched:
            raise _unreadable(every)
        result = replace(spotter.conclude(symbols, searched), pages=tuple(every))
        progress(Progress("Finishing", total, total))
        written = outputs.write(result, staging)
    for path in written:
        notice(f"Wrote {path}")
    if output.explain is not None:
        notice(f"Wrote pictures of the search in {output.explain}")
    return result


def _unreadable(pages: Sequence[PageResult]) -> DrawingError:
    return DrawingError(". ".join(dict.fromkeys(page.reason for page in pages if page.reason)))
