"""`scip-spot evaluate`"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from rich.table import Column, Table
from typer import Argument, Option

import scip_spot
from scip_spot.cli import flags, terminal
from scip_spot.cli.configurations import parse_configurations
from scip_spot.errors import SpotError
from scip_spot.evaluation.figures import CutOff, Evaluation, SheetFigures, Tally
from scip_spot.settings import Settings

SHARES = ("Precision", "Recall", "F1")
TALLY = ("Wanted", "Missed", "False", *SHARES)


def evaluate(
    labelled: Annotated[Path, Argument(metavar="SET", help="A truth.json, or the folder that holds it.")],
    configurations: Annotated[
        list[str] | None,
        Option(
            "--config",
            "-c",
            metavar='"NAME: FLAGS"',
            help='One configuration to compare, such as "SIFT: --descriptor sift". Repeatable. '
            "Flags outside it apply to all.",
        ),
    ] = None,
    json: flags.Json = None,
    plot: Annotated[
        Path | None, Option("--plot", metavar="FILE", help="Plot precision against recall, as PNG, SVG or PDF.")
    ] = None,
    brief: Annotated[bool, Option("--brief", help="Print only the overall table.")] = False,
    queries: Annotated[
        list[str] | None, Option("--queries", metavar="NAME", help="An isolated set's folder of queries. Repeatable.")
    ] = None,
    top: Annotated[
        int | None, Option("--top", metavar="N", help="Results for each isolated query; by default 10.")
    ] = None,
    password: flags.Password = None,
    jobs: flags.Jobs = None,
    plugin_files: flags.Plugins = None,
    detector: flags.Detector = Settings.detector,
    descriptor: flags.Descriptor = Settings.descriptor,
    index: flags.Index = Settings.index,
    options: flags.Options = None,
    preset: flags.Preset = None,
) -> None:
    """Score and compare choices of plugins on a labelled set."""
    shared = Settings(
        detector, descriptor, index, flags.parse_options(options), preset, plugin_files=plugin_files or ()
    )
    with terminal.progress_bar() as progress:
        evaluations = scip_spot.evaluate(
            labelled,
            parse_configurations(configurations or (), shared),
            queries=queries or (),
            top=top,
            json=json,
            plot=plot,
            password=password,
            ask_password=terminal.ask_password,
            jobs=jobs,
            progress=progress,
            notice=terminal.say,
        )
    scored = [evaluation for evaluation in evaluations if evaluation.failure is None]
    *details, overall = _rank_tables(scored) if scored[0].rankings else _sheet_tables(scored)
    for rows in () if brief else details:
        terminal.show(rows)
        print()
    terminal.show(overall)
    if failed := [evaluation for evaluation in evaluations if evaluation.failure is not None]:
        for evaluation in failed:
            terminal.say(f"Not scored: {evaluation.name}: {evaluation.failure}")
        names = ", ".join(evaluation.name for evaluation in failed)
        raise SpotError(f"the figures leave out {names}; put right what is listed above and run again")


def _sheet_tables(evaluations: Sequence[Evaluation]) -> Iterator[Table]:
    """The details, then the overall table."""
    sheets = {evaluation.name: evaluation.sheets for evaluation in evaluations if evaluation.sheets}
    for subject in ("Symbol", "Drawing"):
        rows = [(*names, *_tally(tally)) for *names, tally in _side_by_side(sheets, subject)]
        yield _breakdown([subject], TALLY, rows, len(sheets))
    rows = [(*names, str(one.wanted), _share(one.recall)) for *names, one in _side_by_side(sheets, "Condition")]
    if rows:
        yield _breakdown(["Condition"], ("Wanted", "Recall"), rows, len(sheets))
    further = _table(["Configuration"], ("Doubtful", "Recall with them", "Best F1", "Seconds"))
    overall = _table(["Configuration"], TALLY)
    for evaluation, figures in zip(evaluations, sheets.values(), strict=True):
        doubtful = str(figures.overall.doubtful), _share(figures.overall.recall_with_doubtful)
        best = _share(figures.best.f1 if figures.best else None)
        further.add_row(evaluation.name, *doubtful, best, f"{evaluation.seconds:.1f}")
        overall.add_row(evaluation.name, *_tally(figures.overall))
    yield from (further, overall)


def _side_by_side(sheets: Mapping[str, SheetFigures], subject: str) -> Iterator[tuple[str, str, Tally]]:
    """Each symbol, drawing or condition with each configuration in turn."""
    parts = {name: getattr(figures, f"by_{subject.lower()}") for name, figures in sheets.items()}
    for key in next(iter(parts.values())):
        yield from ((key, name, tallies[key]) for name, tallies in parts.items())


def _rank_tables(evaluations: Sequence[Evaluation]) -> Iterator[Table]:
    """The details, then the overall table."""
    folders = evaluations[0].rankings
    at_last = [f"{share}\nat {len(next(iter(folders.values())).curve)}" for share in SHARES]
    rows = []
    overall = _table(["Queries", "Configuration"], ("First\nright", "Precision at\n70% recall", *at_last))
    for folder in folders:
        rankings = {evaluation.name: evaluation.rankings[folder] for evaluation in evaluations}
        for symbol in folders[folder].by_symbol:
            for name, figures in rankings.items():
                curve = figures.by_symbol[symbol]
                rows.append((folder, symbol, name, "yes" if curve[0].precision else "no", *_shares(curve[-1])))
        for name, figures in rankings.items():
            early = _share(figures.first_right), _share(figures.precision_at())
            overall.add_row(folder, name, *early, *_shares(figures.curve[-1]))
    yield _breakdown(["Queries", "Symbol"], ("First\nright", *at_last), rows, len(evaluations))
    yield overall


def _breakdown(subjects: list[str], figures: Sequence[str], rows: Sequence[Sequence[str]], compared: int) -> Table:
    """Each row holds its subjects, its configuration and its figures. A lone configuration is not named."""
    table = _table(subjects + ["Configuration"] * (compared > 1), figures)
    for row in rows:
        table.add_row(*row[: len(subjects) + (compared > 1)], *row[len(subjects) + 1 :])
    return table


def _table(names: Sequence[str], figures: Sequence[str]) -> Table:
    """In a narrow terminal the names wrap, never the figures."""
    return terminal.table(*names, *(Column(figure, justify="right", no_wrap=True) for figure in figures))


def _tally(tally: Tally) -> list[str]:
    return [*map(str, (tally.wanted, tally.missed, tally.false)), *_shares(tally)]


def _shares(figures: Tally | CutOff) -> list[str]:
    return [_share(share) for share in (figures.precision, figures.recall, figures.f1)]


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.3f}"
