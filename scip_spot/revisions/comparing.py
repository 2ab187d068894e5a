"""Comparing two revisions of a drawing or a set."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from scip_spot.drawings.inputs import Opener, as_list, choose_pages, list_sources
from scip_spot.errors import UsageError
from scip_spot.progress import Progress, ignore
from scip_spot.records import Advice, Example, Result, Source
from scip_spot.reports.output import Output
from scip_spot.revisions.change_files import plan_files
from scip_spot.revisions.differences import find_differences
from scip_spot.revisions.records import Comparison
from scip_spot.revisions.rescaling import Reopener, rescale
from scip_spot.revisions.sides import identity, keep_pages, open_revisions, own_part, pair_revisions
from scip_spot.run.batch import search_batch
from scip_spot.run.request import Request
from scip_spot.run.scope import Scope
from scip_spot.settings import Settings
from scip_spot.symbols.examples import check_examples, holders_of, nameless
from scip_spot.symbols.legends.records import Legend
from scip_spot.symbols.spelling import spelt_alike


def compare(
    old: Source | Iterable[Source],
    new: Source | Iterable[Source],
    examples: Iterable[Example] = (),
    *,
    legends: Iterable[Legend] = (),
    look_alikes: Iterable[Example] = (),
    reviewed: Result | None = None,
    output: Output | None = None,
    pages: Iterable[int] | None = None,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Comparison:
    """Pair and align the sheets of two revisions, each files, folders or arrays, and say which symbols changed.

    The arguments are as for `find`. `output` may name a copy of `new`, JSON, CSV and XLSX. If `reviewed` holds
    the matches of `new` as a person has checked them, only `old` is searched, and they decide what counts.
    `pages` are those of `new` to compare, each with its partner on whatever page of `old`.

    A sheet that has no partner, cannot be aligned or cannot be read is in the result's `sheets` as that.
    """
    scope, settings = Scope(None, legends, (), False, (), (), ()), settings or Settings()
    examples = [*examples, *(example for legend in scope.legends for example in legend.examples)]
    look_alikes, opener, given = list(look_alikes), Opener(password, ask_password), as_list(new)
    request = Request((), None, Output(), None, scope, (), None, None, settings, jobs, None, progress, notice)
    check_examples(examples, nameless(look_alikes))
    before, after = open_revisions(as_list(old), given, opener, notice)
    drawings = [*before.holders.values(), *after.holders.values()]
    # An example's file that does not open is better heard of now than after the pairing.
    pictures = [holder.source for holder in holders_of(examples + look_alikes, drawings, opener)]
    chosen = None if pages is None else sorted(set().union(*choose_pages(pages, drawings).values()))
    names = [example.name for example in examples]
    files = plan_files(output or Output(), given, (before, after), opener, names, chosen, pictures)

    pairing = pair_revisions(before, after, progress)
    if chosen is not None:
        pairing = keep_pages(before, after, pairing, chosen)
        request.pages = {name.page for name in (*before.sheets, *(after.sheets if reviewed is None else ()))} or [1]
    rescale(before, after, pairing.overlays, [example.source for example in examples if example.box is not None])
    # One search of both, so that the symbols are prepared once.
    searched = [*before.holders.values(), *(after.holders.values() if reviewed is None else ())]
    request.given = list({identity(holder.source): holder.source for holder in searched}.values())
    request.opener = Reopener(opener, [*before.holders.values(), *after.holders.values()])
    result = search_batch(request, examples if reviewed else spelt_alike(examples, notice), look_alikes)
    sources = {name: source for source, name in list_sources(request.given, ignore)}
    results = own_part(result, before, sources), own_part(reviewed or result, after, {} if reviewed else sources)
    if reviewed is not None:
        results = replace(results[0], advice=()), results[1]
    comparison = find_differences((before, after), results, pairing, reviewed is not None, progress)
    if chosen is not None:
        only = Advice(None, "pages", f"Only the chosen pages were compared: {', '.join(map(str, chosen))}.")
        comparison = replace(comparison, advice=(only, *comparison.advice))
    files.write(comparison, notice)
    return comparison


def compare_results(
    old: Source | Iterable[Source],
    new: Source | Iterable[Source],
    old_result: Result,
    new_result: Result,
    *,
    reviewed: bool = False,
    output: Output | None = None,
    password: str | Sequence[str] | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> Comparison:
    """`compare` for drawings that have been searched already, for the same symbols.

    If `new_result` has been `reviewed`, it alone decides whether an unchanged symbol counts.
    """
    if {symbol.name for symbol in old_result.symbols} != {symbol.name for symbol in new_result.symbols}:
        raise UsageError("the two results are of different symbols; search both revisions for the same ones")
    opener, given = Opener(password), as_list(new)
    before, after = open_revisions(as_list(old), given, opener, notice)
    files = plan_files(output or Output(), given, (before, after), opener, [each.name for each in new_result.symbols])
    results = own_part(old_result, before, {}), own_part(new_result, after, {})
    pairing = pair_revisions(before, after, progress)
    comparison = find_differences((before, after), results, pairing, reviewed, progress)
    files.write(comparison, notice)
    return comparison
