"""Prepare symbols, then search pages. A page's matches depend only on that page and the prepared symbols."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.records import NAMELESS, Example, PageResult, Result, SymbolResult
from scip_spot.settings import Settings
from scip_spot.spotting import vocabulary
from scip_spot.spotting.advice import advise
from scip_spot.spotting.attempts import attempt, widest
from scip_spot.spotting.candidates import Searcher
from scip_spot.spotting.levels import Level
from scip_spot.spotting.matches import COUNTED, final_scores, list_matches
from scip_spot.spotting.origins import pattern_from
from scip_spot.spotting.queries import level_for
from scip_spot.spotting.rejections import Rejection, list_rejections
from scip_spot.spotting.search import PageSearch
from scip_spot.spotting.stages import Stages, retrace
from scip_spot.spotting.symbols import Pattern, Symbol, fingerprint, home_among, make_pattern
from scip_spot.spotting.templates import INKED, Template
from scip_spot.spotting.threads import spread, threads
from scip_spot.spotting.trials import Precedent, Trial
from scip_spot.spotting.verdict import Hearing, first_scores, judge

PRECEDENTS = 32


class Spotter:
    def __init__(self, pipeline: Pipeline, settings: Settings, jobs: int = 1, model: Model | None = None) -> None:
        """Each page is searched by `jobs` threads. `model` replaces the index's usual one."""
        self._jobs = jobs
        self._pipeline, self._model, self._settings = pipeline, model or vocabulary.load(pipeline), settings
        self._search = PageSearch(pipeline, self._model, settings, first_scores)
        # The candidates on the examples' own pages, each kept only until its page is searched.
        self._gathered: dict[tuple[object, ...], tuple[list[Trial], Hearing]] = {}

    def with_jobs(self, jobs: int) -> Self:
        """A spotter with another number of threads, which shares the queries that this one has made."""
        other = copy(self)
        other._jobs = jobs
        return other

    def prepare(
        self, examples: Sequence[tuple[Example, Page]], levels: Mapping[Page, Mapping[int, Level]] | None = None
    ) -> tuple[Symbol, ...]:
        """Make symbols of examples, each given with its page. A boxed example learns from its matches there.

        Each NAMELESS example is a look-alike of its own. `levels` is what `describe` gave for any of the pages.
        """
        homes = {page: fingerprint(page) for page in dict.fromkeys(page for _, page in examples)}
        with threads(self._jobs):
            made = spread(lambda each: (each[0].name, _pattern(*each, homes[each[1]])), examples)
        names = dict.fromkeys(name for name, _ in made if name != NAMELESS)
        symbols = [Symbol(name, tuple(pattern for own, pattern in made if own == name)) for name in names]
        symbols += [Symbol(name, (pattern,)) for name, pattern in made if name == NAMELESS]
        patterns = _numbered(symbols)
        self._gathered.clear()
        learnt = {}
        for page in dict.fromkeys(page for example, page in examples if learns(example)):
            # Every symbol competes here, or an example would learn from a rival that is boxed on another page.
            with threads(self._jobs):
                trials = self._search.trials(page, homes[page], patterns, (levels or {}).get(page))
                hearing = judge(trials)
            self._gathered[_key(page, homes[page], patterns)] = trials, hearing
            for (_, pattern), precedent in zip(patterns, _precedents(hearing), strict=True):
                if pattern.boxed and pattern.home == homes[page]:
                    learnt[pattern] = replace(pattern, precedent=precedent)
        return tuple(Symbol(symbol.name, tuple(learnt.get(p, p) for p in symbol.patterns)) for symbol in symbols)

    def describe(self, page: Page) -> dict[int, Level]:
        """Do the work that no symbol affects, at every level but the enlarged one, for `search` to use later."""
        searcher = Searcher(page.ink, self._pipeline, self._model)
        with threads(self._jobs):
            return {level: searcher.level(level) for level in range(level_for(2 * max(page.ink.shape), 0) + 1)}

    def search(self, page: Page, symbols: Sequence[Symbol], levels: Mapping[int, Level] | None = None) -> PageResult:
        """`levels` is what `describe` gave for this page; only those needed are read from it."""
        return self._decide(page, symbols, levels, only_near=True)[0]

    def explain(self, page: Page, symbols: Sequence[Symbol]) -> tuple[PageResult, Iterator[Stages]]:
        """Search a page, and also give the stages for each named symbol, worked out one at a time."""
        result, rejections = self._decide(page, symbols, None, only_near=False)
        searcher = Searcher(page.ink, self._pipeline, self._model)
        stages = partial(retrace, page, result, searcher, self._pipeline, self._model, self._settings.mirror)
        return result, (
            stages(symbol, rejected)
            for symbol, rejected in zip(symbols, rejections, strict=True)
            if symbol.name != NAMELESS
        )

    def conclude(self, symbols: Sequence[Symbol], pages: Sequence[PageResult]) -> Result:
        """Put the pages' results together, with the sizes that were searched and any advice."""
        named = [symbol for symbol in symbols if symbol.name != NAMELESS]
        described = tuple(
            SymbolResult(
                symbol.name,
                widest(page.attempts[number].sizes for page in pages),
                _picture(symbol.patterns[0].template),
            )
            for number, symbol in enumerate(named)
        )
        return Result(described, tuple(pages), advise(named, pages, self._settings))

    def _decide(
        self, page: Page, symbols: Sequence[Symbol], levels: Mapping[int, Level] | None, only_near: bool
    ) -> tuple[PageResult, list[list[Rejection]]]:
        with threads(self._jobs):
            trials, hearing = self._hear(page, _numbered(symbols), levels)
            matches = list_matches(page, symbols, hearing)
            rejections = list_rejections(page, symbols, trials, hearing, only_near)
        attempts = tuple(
            attempt(page, number, symbol, hearing, rejections[number], self._settings)
            for number, symbol in enumerate(symbols)
            if symbol.name != NAMELESS
        )
        blank = bool(page.ink.max() < INKED / 2)
        return PageResult(page.file, page.number, True, matches, blank, attempts), rejections

    def _hear(
        self, page: Page, patterns: Sequence[tuple[int, Pattern]], levels: Mapping[int, Level] | None
    ) -> tuple[list[Trial], Hearing]:
        home = home_among(page, (pattern for _, pattern in patterns))
        gathered = self._gathered.pop(_key(page, home, patterns), None)
        if gathered is None:
            trials = self._search.trials(page, home, patterns, levels)
        elif all(pattern.home == home or not pattern.precedent for _, pattern in patterns):
            return gathered
        else:
            # These were gathered before the examples on other pages had learnt anything.
            trials = [
                trial if pattern.home == home else replace(trial, precedent=pattern.precedent)
                for trial, (_, pattern) in zip(gathered[0], patterns, strict=True)
            ]
        return trials, judge(trials)


def learns(example: Example) -> bool:
    """Whether the example's page is searched for it to learn from."""
    return example.box is not None and example.to_scale and example.origin is None


def _pattern(example: Example, page: Page, home: int) -> Pattern:
    return pattern_from(example, example.origin, page.file) if example.origin else make_pattern(example, page, home)


def _numbered(symbols: Sequence[Symbol]) -> list[tuple[int, Pattern]]:
    return [(number, pattern) for number, symbol in enumerate(symbols) for pattern in symbol.patterns]


def _key(page: Page, home: int, patterns: Sequence[tuple[int, Pattern]]) -> tuple[object, ...]:
    """All that a page's candidates depend on."""
    return home, page.file, page.dpi, *((number, pattern.template) for number, pattern in patterns)


def _precedents(hearing: Hearing) -> list[Precedent]:
    precedents = []
    for trial, scores in zip(hearing.trials, final_scores(hearing), strict=True):
        rows = np.flatnonzero((scores >= COUNTED) & ~trial.is_example)
        rows = rows[:: len(rows) // PRECEDENTS + 1]
        precedents.append(Precedent(trial.evidence.take(rows), trial.sizes[rows], scores[rows]))
    return precedents


def _picture(template: Template) -> NDArray[np.uint8]:
    (x, y), (across, down) = template.centre, np.divide(template.half, template.zoom) + 1
    return np.invert(
        template.source[max(0, round(y - down)) : round(y + down), max(0, round(x - across)) : round(x + across)]
    )
