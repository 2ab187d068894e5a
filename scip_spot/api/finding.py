"""Finding symbols in drawings."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from scip_spot.api.progress import Progress, ignore
from scip_spot.errors import UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.records import NAMELESS, Example, PageResult, Result, Source
from scip_spot.settings import Settings


def find(
    drawings: Source | Iterable[Source],
    examples: Iterable[Example],
    *,
    look_alikes: Iterable[Example] = (),
    pdf: str | PathLike[str] | None = None,
    json: str | PathLike[str] | None = None,
    explain: str | PathLike[str] | None = None,
    pages: Iterable[int] | None = None,
    password: str | None = None,
    settings: Settings | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Result:
    """Find every occurrence of the examples' symbols in files, folders or arrays.

    `look_alikes` are examples of what must not be counted; their names are ignored. `pdf` is the annotated PDF to
    write, or a folder for one a drawing; `json` is the JSON file to write; `explain` is a folder for pictures of each
    page's search. They are checked before the search, and appear together after it. `pages` count from 1 and apply
    to each drawing.
    `notice` hears a line for each file that is skipped or written. Raises a `SpotError` for bad input.
    """
    from scip_spot.api.inputs import Pages, as_list, check_examples, choose_pages, list_inputs
    from scip_spot.api.outputs import Outputs, name_explanations, name_pdfs
    from scip_spot.reports.atomic import Staging

    settings, given, examples = settings or Settings(), as_list(drawings), list(examples)
    if settings.preset is not None:
        raise UsageError(f"the preset {settings.preset!r} is for isolated symbols; use it with rank, or leave it out")
    if not given:
        raise UsageError("there is no drawing to search; give a file, a folder or an array")
    unwanted = [replace(example, name=NAMELESS) for example in look_alikes]
    check_examples(examples, unwanted)
    pipeline = build_pipeline(settings)
    inputs = list_inputs(given, password, notice)
    chosen = choose_pages(pages, inputs)
    outputs = Outputs(
        {} if pdf is None else name_pdfs(pdf, given, inputs),
        None if json is None else Path(json),
        {} if explain is None else name_explanations(Path(explain), chosen, [example.name for example in examples]),
    )
    outputs.check([drawing.source for drawing in inputs] + [example.source for example in examples + unwanted])

    from scip_spot.spotting.spotter import Spotter

    total = sum(map(len, chosen.values()))
    progress(Progress("Preparing symbols", 0, total))
    spotter, reader = Spotter(pipeline, settings), Pages(chosen, password)
    symbols = spotter.prepare(reader.of_examples(examples + unwanted))
    results: list[PageResult] = []

    def announce(file: str, number: int) -> None:
        progress(Progress(f"Searching {Path(file).name} page {number}", len(results), total))

    with Staging() as staging:
        for page in reader.to_search(announce):
            if explain is None:
                results.append(spotter.search(page, symbols))
            else:
                found, stages = spotter.explain(page, symbols)
                outputs.write_explanation(page, stages, staging)
                results.append(found)
            del page  # Two large pages must not be in memory at once.
        result = spotter.conclude(symbols, results)
        progress(Progress("Finishing", total, total))
        outputs.write(result, staging)
    for path in outputs.paths:
        notice(f"Wrote {path}")
    if explain is not None:
        notice(f"Wrote pictures of the search in {explain}")
    return result
