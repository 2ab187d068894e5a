"""`find`: one search of drawings or a store, or the reviewed counts of a project."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike

from scip_spot.errors import UsageError
from scip_spot.progress import Progress, ignore
from scip_spot.records import Box, Example, Result, Source, Zone
from scip_spot.reports.output import Output
from scip_spot.run.batch import search_batch
from scip_spot.run.request import Request
from scip_spot.run.scope import Scope
from scip_spot.settings import Settings
from scip_spot.symbols.legends.records import Legend
from scip_spot.symbols.spelling import spelt_alike


def find(
    drawings: Source | Iterable[Source] = (),
    examples: Iterable[Example] = (),
    *,
    store: str | PathLike[str] | None = None,
    project: str | PathLike[str] | None = None,
    legends: Iterable[Legend] = (),
    look_alikes: Iterable[Example] = (),
    output: Output | None = None,
    pages: Iterable[int] | None = None,
    region: Box | None = None,
    zones: Iterable[Zone] = (),
    markup_zones: bool = False,
    exclude: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    split: str | Iterable[str] = (),
    times: Mapping[str, int] | None = None,
    read_ink: bool = False,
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
    With `tags`, `split`, a workbook or `read_ink`, lettering that is not live text is read by OCR.
    `times` multiplies sheets, by number or as "FILE@PAGE", and zones: see `Result.quantities`. It implies `read_ink`.

    With a `project`, its symbols and reviewed matches are used, and only what it never searched is searched. It is not
    changed. Its drawings are all counted, unless `drawings` or a `store` say which.

    A file or page that cannot be read is in the result's `pages`, with `searched` false and its `reason`. If none
    can be read, and for any other bad input, a `SpotError` is raised and nothing is written.
    """
    scope = Scope(region, legends, zones, markup_zones, exclude, tags, split, times, seeks_overlaps=True)
    examples = [*examples, *(example for legend in scope.legends for example in legend.examples)]
    request = Request(
        *(drawings, store, output or Output(), pages, scope, skip_layers, password, ask_password),
        *(settings or Settings(), jobs, scheduler, progress, notice, read_ink),
    )
    if project is None:
        return search_batch(request, spelt_alike(examples, notice), list(look_alikes))
    from scip_spot.project.exporting import find_in_project

    if examples or list(look_alikes):
        raise UsageError("a project has its own symbols; leave out the others, or add them in the review page")
    return find_in_project(project, request)
