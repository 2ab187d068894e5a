"""Prepare symbols, then search pages. A page's matches depend only on that page and the prepared symbols."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Pipeline
from scip_spot.records import Example, Match, PageResult, SymbolResult
from scip_spot.settings import Settings
from scip_spot.spotting import vocabulary
from scip_spot.spotting.decision import Scores, outlines
from scip_spot.spotting.fitting import ANGLE, MIRRORED
from scip_spot.spotting.measures import LOOSE
from scip_spot.spotting.search import PageSearch
from scip_spot.spotting.symbols import TRUSTED_SIZES, UNTRUSTED_SIZES, Pattern, Symbol, fingerprint, make_pattern
from scip_spot.spotting.templates import Template
from scip_spot.spotting.trials import Precedent, Trial
from scip_spot.spotting.verdict import Hearing, judge, shipped_rounds

COUNTED = 0.5
DOUBTFUL = 0.1
PRECEDENTS = 32


class Spotter:
    def __init__(self, pipeline: Pipeline, settings: Settings) -> None:
        self._search = PageSearch(pipeline, vocabulary.load(pipeline), settings)
        self._settings = settings
        self._heard: dict[tuple[int, tuple[Template, ...]], Hearing] = {}

    def prepare(self, examples: Sequence[tuple[Example, Page]]) -> tuple[Symbol, ...]:
        """Make symbols of examples, each given with its page. A boxed example learns from its matches there."""
        homes = {page: fingerprint(page) for page in {page for _, page in examples}}
        named: dict[str, list[Pattern]] = {}
        for example, page in examples:
            named.setdefault(example.name, []).append(make_pattern(example, page, homes[page]))
        patterns = [(number, pattern) for number, group in enumerate(named.values()) for pattern in group]
        learnt = {}
        for page, home in homes.items():
            local = [(number, pattern) for number, pattern in patterns if pattern.boxed and pattern.home == home]
            if local:
                hearing = self._hear(page, home, local)
                self._heard[home, tuple(pattern.template for _, pattern in local)] = hearing
                for (_, pattern), precedent in zip(local, _precedents(hearing), strict=True):
                    learnt[pattern] = replace(pattern, precedent=precedent)
        return tuple(
            Symbol(name, tuple(learnt.get(pattern, pattern) for pattern in group), self._describe(name, group[0]))
            for name, group in named.items()
        )

    def search(self, page: Page, symbols: Sequence[Symbol]) -> PageResult:
        home = fingerprint(page)
        patterns = [(number, pattern) for number, symbol in enumerate(symbols) for pattern in symbol.patterns]
        hearing = self._heard.get((home, tuple(p.template for _, p in patterns))) or self._hear(page, home, patterns)
        matches = [
            match
            for trial, scores, won in zip(
                hearing.trials, hearing.by_trial(hearing.scores), hearing.by_trial(hearing.winners()), strict=True
            )
            for match in _matches(page, symbols[trial.symbol].name, trial, np.where(trial.is_example, 1, scores) * won)
        ]
        return PageResult(page.file, page.number, True, tuple(matches))

    def _hear(self, page: Page, home: int, patterns: Sequence[tuple[int, Pattern]]) -> Hearing:
        return judge(self._search.trials(page, home, patterns), shipped_rounds())

    def _describe(self, name: str, pattern: Pattern) -> SymbolResult:
        template = pattern.template
        (x, y), (across, down) = template.centre, np.divide(template.half, template.zoom) + 1
        picture = (
            255
            - template.source[max(0, round(y - down)) : round(y + down), max(0, round(x - across)) : round(x + across)]
        )
        return SymbolResult(
            name, self._settings.sizes or (TRUSTED_SIZES if pattern.boxed else UNTRUSTED_SIZES), picture
        )


def _precedents(hearing: Hearing) -> list[Precedent]:
    precedents = []
    for trial, beliefs in zip(hearing.trials, hearing.by_trial(hearing.scores * hearing.winners()), strict=True):
        rows = np.flatnonzero((beliefs > COUNTED) & ~trial.is_example)
        rows = rows[:: len(rows) // PRECEDENTS + 1]
        precedents.append(Precedent(trial.evidence.take(rows), trial.sizes[rows], beliefs[rows]))
    return precedents


def _matches(page: Page, name: str, trial: Trial, scores: Scores) -> list[Match]:
    trial, scores = trial.take(scores >= DOUBTFUL), scores[scores >= DOUBTFUL]
    poses = trial.evidence.poses
    polygons = (outlines(trial.template, poses) / page.px_per_unit).round(2)
    visible = LOOSE[trial.evidence.offsets] @ trial.template.weights
    return [
        Match(
            file=page.file,
            page=page.number,
            symbol=name,
            status="match" if scores[k] >= COUNTED else "doubtful",
            score=math.floor(scores[k] * 1000) / 1000,
            box=(*polygons[k].min(axis=0).tolist(), *polygons[k].max(axis=0).tolist()),
            polygon=tuple((x, y) for x, y in polygons[k].tolist()),
            rotation=round(math.degrees(poses[k, ANGLE]), 1) % 360,
            scale=round(float(trial.sizes[k]), 3),
            mirrored=bool(poses[k, MIRRORED]),
            visible=round(float(visible[k]), 2),
        )
        for k in np.lexsort((poses[:, 0], poses[:, 1]))
    ]
