"""`scip-spot find`"""

from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.counts import show_counts
from scip_spot.cli.logs import saying_logs
from scip_spot.cli.symbols import read_examples
from scip_spot.cli.variants import show_variants
from scip_spot.drawings.handover import handing_over
from scip_spot.errors import SpotError, UsageError
from scip_spot.records import Result
from scip_spot.reports.output import UNNAMED
from scip_spot.settings import Settings


@handing_over()
def find(
    drawings: Annotated[
        list[str] | None, Argument(metavar="DRAWING", help="PDF, PNG, JPEG or TIFF files, or folders.")
    ] = None,
    store: Annotated[
        Path | None, Option("--store", metavar="DIR", help="Search this store instead of drawings.")
    ] = None,
    project: Annotated[
        Path | None, Option("--project", metavar="FILE", help="Give the counts as reviewed in this project.")
    ] = None,
    symbol: flags.Symbol = None,
    symbols: flags.Symbols = None,
    legend: flags.Legend = None,
    unwanted: flags.Not = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="OUT", help="The annotated PDF, or a folder for several drawings."),
    ] = None,
    json: flags.Json = None,
    csv: Annotated[Path | None, Option("--csv", metavar="FILE", help="Write one row a match as CSV.")] = None,
    xlsx: Annotated[
        Path | None, Option("--xlsx", metavar="FILE", help="Write an Excel workbook to price, with all matches.")
    ] = None,
    xfdf: Annotated[
        str | None,
        Option("--xfdf", metavar="OUT", help="Write the marks alone, to import; a folder for several drawings."),
    ] = None,
    marks: Annotated[
        Literal["single", "count"],
        Option("--marks", metavar="single|count", help="Independent marks, or Bluebeam count groups."),
    ] = "single",
    summary: Annotated[bool, Option("--summary", help="Append a page of counts to each PDF.")] = False,
    force: flags.Force = False,
    explain: Annotated[
        Path | None, Option("--explain", metavar="DIR", help="Draw each page's search, and why poses were rejected.")
    ] = None,
    pages: flags.Pages = None,
    region: Annotated[
        str | None, Option("--region", metavar="X0,Y0,X1,Y1", help="Count only in this part of each page.")
    ] = None,
    zones: Annotated[bool, Option("--zones", help="Count by the named polygons drawn on the PDFs.")] = False,
    exclude: Annotated[
        list[str] | None,
        Option("--exclude", metavar="NAME", help="Count nothing in the markups of this name or pattern. Repeatable."),
    ] = None,
    tags: Annotated[
        list[str] | None, Option("--tag", metavar="PATTERN", help="Count only these tags, such as 'WMS*'. Repeatable.")
    ] = None,
    by_tag: Annotated[bool, Option("--by-tag", help="Print the count of each tag.")] = False,
    split: Annotated[
        list[str] | None, Option("--split", metavar="PATTERN", help="Count these tags as a group. Repeatable.")
    ] = None,
    times: Annotated[
        list[str] | None,
        Option("--times", metavar="NAME=N", help="Multiply a sheet or a zone, such as 'E-102=4'. Repeatable."),
    ] = None,
    skip_layers: Annotated[
        list[str] | None, Option("--skip-layer", metavar="NAME", help="Leave out a PDF layer. Repeatable.")
    ] = None,
    sizes: flags.Sizes = None,
    angles: flags.Angles = Settings.angles,
    no_mirror: flags.NoMirror = False,
    password: flags.Password = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Find symbols in drawings, count them and mark them in a PDF."""
    settings = Settings(
        detector=detector,
        descriptor=descriptor,
        index=index,
        options=flags.parse_options(options),
        preset=preset,
        sizes=flags.parse_sizes(sizes),
        angles=angles,
        mirror=not no_mirror,
        plugin_files=plugin_files or (),
    )
    multipliers = flags.parse_times(times)
    ask_password = cache(terminal.ask_password)  # A legend is often in a drawing that is opened again.
    examples, look_alikes, legends = read_examples(
        symbol, symbols, unwanted, legend, password, ask_password, drawings or (), store, skip_layers or ()
    )
    if not (examples or legend) and project is None:
        raise UsageError("there is no symbol to find; give --symbol NAME=FILE, --symbols DIR or --legend")
    pdf = UNNAMED if all(path is None for path in (output, json, csv, xlsx, xfdf)) else output
    files = scip_spot.Output(
        pdf=pdf, json=json, csv=csv, xlsx=xlsx, xfdf=xfdf, explain=explain, marks=marks, summary=summary, force=force
    )
    show = partial(_show, by_tag=by_tag, is_project=project is not None)
    with terminal.showing_unwritten(show), saying_logs(), terminal.progress_bar() as progress:
        result = scip_spot.find(
            drawings or (),
            examples,
            store=store,
            project=project,
            legends=legends,
            look_alikes=look_alikes,
            output=files,
            pages=None if pages is None else flags.parse_pages(pages),
            region=None if region is None else flags.parse_region(region),
            markup_zones=zones,
            exclude=exclude or (),
            tags=tags or (),
            split=split or (),
            times=multipliers,
            read_ink=by_tag,
            skip_layers=skip_layers or (),
            password=password,
            ask_password=ask_password,
            settings=settings,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            notice=terminal.say,
        )
    show(result)
    if names := ", ".join(dict.fromkeys(page.file for page in result.pages if not page.searched)):
        raise SpotError(f"the counts leave out all or part of {names}; put right what is listed above and run again")


def _show(result: Result, by_tag: bool, is_project: bool) -> None:
    _say_sizes(result)
    show_counts(result, by_tag)
    show_variants(result, is_project)
    terminal.say_advice(result.advice)
    for reason in dict.fromkeys(page.reason for page in result.pages if not page.searched):
        terminal.say(f"Not searched: {reason}")


def _say_sizes(result: Result) -> None:
    for symbol in result.symbols:
        sizes = result.sizes_found(symbol.name)
        found = _span(*sizes) if sizes else "none"
        searched = _span(*symbol.sizes) if symbol.sizes else "none"
        terminal.say(f"{symbol.name}: searched sizes {searched}, found {found}")


def _span(least: float, greatest: float) -> str:
    ends = dict.fromkeys(f"{size:.2f}" if size >= 0.1 else f"{size:.2g}" for size in (least, greatest))
    return " to ".join(ends)
