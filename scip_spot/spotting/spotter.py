"""Prepare symbols, then search pages. A page's matches depend only on that page and the prepared symbols."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.records import NAMELESS, Box, Example, PageResult
from scip_spot.settings import Settings
from scip_spot.spotting.decide.matches import decide
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.describe.described import Described, Stored
from scip_spot.spotting.describe.levels import Words
from scip_spot.spotting.explain.attempts import attempt
from scip_spot.spotting.explain.rejections import list_rejections
from scip_spot.spotting.explain.stages import Stages, retrace
from scip_spot.spotting.geometry.pyramid import level_for
from scip_spot.spotting.geometry.separations import Separation, usual_separations
from scip_spot.spotting.observations import References
from scip_spot.spotting.page_search import PageSearch
from scip_spot.spotting.prepare.exemplars import Exemplar, Symbol, fingerprint, make_exemplar
from scip_spot.spotting.prepare.origins import exemplar_from
from scip_spot.spotting.prepare.targets import Target, targets_on
from scip_spot.spotting.prepare.templates import INKED
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.score.conflicts import COUNTED, Scores
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import score
from scip_spot.spotting.stand_ins import counts_more, holds, stand_in, uncluttered
from scip_spot.spotting.threads import spread, threads
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.verifier import MOST_POSES

MOST_REFERENCES = 32
MOST_ROUNDS = 3  # A cluttered example first finds the copies that are cluttered alike.


class Spotter:
    def __init__(self, pipeline: Pipeline, settings: Settings, jobs: int = 1, model: Model | None = None) -> None:
        """Each page is searched by `jobs` threads. `model` replaces the index's usual one."""
        self._pipeline, self._model = pipeline, model or vocabulary.load(pipeline)
        self._settings, self._jobs, self._proposer = settings, jobs, Proposer(pipeline, self._model)
        # What the examples' own pages gave, each kept only until its page is searched.
        self._kept: dict[tuple[object, ...], Scored] = {}

    def described(self, page: Page, stored: Stored | None = None, keeps: bool = False) -> Described:
        """A page ready to search. `stored` looks up what `describe` gave."""
        return Described(page, self._pipeline, self._model, stored, keeps)

    def prepare(
        self,
        examples: Sequence[tuple[Example, Page]],
        described: Callable[[Page], Described] | None = None,
        ignored: Callable[[Page, Sequence[Symbol]], Sequence[Box]] = lambda *_: (),
    ) -> tuple[Symbol, ...]:
        """Make symbols of examples, each given with its page. A boxed example learns from its matches there.

        Each NAMELESS example is a look-alike of its own. The other arguments give those of a `PageSearch`.
        """
        homes = {page: page.once(fingerprint) for _, page in examples}
        self._kept.clear()
        learnt = {}
        with threads(self._jobs):
            made = spread(lambda each: (each[0].name, _exemplar(*each, homes[each[1]])), examples)
            names = dict.fromkeys(name for name, _ in made if name != NAMELESS)
            symbols = [Symbol(name, tuple(exemplar for own, exemplar in made if own == name)) for name in names]
            symbols += [Symbol(name, (exemplar,)) for name, exemplar in made if name == NAMELESS]
            # A look-alike or a further example may have been boxed for its very dirt, and what was erased would return.
            replaceable = {made[k][1] for k, (each, _) in enumerate(examples) if learns(each) and not each.erased}
            replaceable &= {each.exemplars[0] for each in symbols if each.name != NAMELESS and not each.exemplars[1:]}
            for page in dict.fromkeys(page for example, page in examples if learns(example)):
                # Every symbol competes here, or an example would learn from a rival that is boxed on another page.
                search = PageSearch((described or self.described)(page), self._proposer, ignored(page, symbols))
                symbols, targets, scored = self._at_home(search, symbols, replaceable)
                self._kept[_key(page, targets)] = scored
                for candidates, scores in zip(scored.candidates, scored.final_scores, strict=True):
                    if candidates.target.at_home:
                        exemplar = candidates.target.exemplar
                        learnt[exemplar] = replace(exemplar, references=_references(candidates, scores))
        return tuple(_swapped(symbols, learnt))

    def _at_home(
        self, search: PageSearch, symbols: list[Symbol], replaceable: Collection[Exemplar]
    ) -> tuple[list[Symbol], list[Target], Scored]:
        """Search a page that has examples, and again with the stand-ins that they find. Those that hold are kept."""
        targets = targets_on(search.page, symbols, self._settings)
        scored = search.spot(targets)
        numbers = [k for k, each in enumerate(targets) if each.at_home and each.exemplar in replaceable]
        rubbed = {k: made for k in numbers if (made := uncluttered(search.page, scored, k))}
        for left in range(MOST_ROUNDS, -1, -1):
            # A match goes first, since it keeps the symbol's own leads.
            matches = {k: made for k in numbers if left and (made := stand_in(search.page, scored, k))}
            stand_ins = matches | {k: rubbed.pop(k) for k in rubbed.keys() - matches.keys()}
            before = scored
            while stand_ins:
                tried = _swapped(symbols, {targets[k].exemplar: made.exemplar for k, made in stand_ins.items()})
                new = targets_on(search.page, tried, self._settings)
                trial = search.spot(new)
                held = {k: made for k, made in stand_ins.items() if holds(made, scored, trial, k)}
                if len(held) == len(stand_ins):
                    symbols, targets, scored = tried, new, trial
                    self._kept.clear()  # Other pages were searched for what is now replaced.
                    break
                stand_ins = held
            numbers = [k for k in stand_ins if counts_more(before, scored, k)]
        return symbols, targets, scored

    def describe(self, page: Page) -> dict[tuple[Separation, int], Words]:
        """The words of each level but the magnified ones, in the separations that a search is likely to ask for."""
        described, levels = self.described(page), range(level_for(2 * max(page.ink.shape), 0) + 1)
        with threads(self._jobs):
            return {
                (separation, level): described.ink(separation, False).words(level)
                for separation in usual_separations(page)
                for level in levels
            }

    def search(
        self,
        described: Described,
        symbols: Sequence[Symbol],
        ignored: Sequence[Box] = (),
        explain: Callable[[Page, Iterable[Stages]], None] | None = None,
    ) -> PageResult:
        """`explain` is given the stages of each named symbol's search, which are worked out one at a time."""
        page = described.page
        with threads(self._jobs):
            targets = targets_on(page, symbols, self._settings)
            scored = self._recall(page, targets) or PageSearch(described, self._proposer, ignored).spot(targets)
            result = decide(page, scored)
            rejections = list_rejections(scored, only_near=explain is None)
        named = [number for number, symbol in enumerate(symbols) if symbol.name != NAMELESS]
        attempts = tuple(attempt(number, scored, rejections[number]) for number in named)
        result = replace(result, blank=bool(page.ink.max() < INKED / 2), attempts=attempts)
        if cut := dict.fromkeys(each.target.name or "a look-alike" for each in scored.verified if not each.whole):
            reason = (
                f"{page.file}: page {page.number} was not fully searched for {', '.join(cut)}, which nearly "
                f"fits in over {MOST_POSES:,} ways; box more of the symbol, or narrow --sizes or --angles"
            )
            searched_for = tuple(
                symbols[number].name for number in named if not {symbols[number].name, "a look-alike"} & cut.keys()
            )
            result = replace(result, searched=False, reason=reason, searched_for=searched_for)
        if explain:
            own = [[each.target for each in scored.verified if each.target.symbol == number] for number in named]
            explain(page, (retrace(page, self._proposer, result, each, rejections[each[0].symbol]) for each in own))
        return result

    def _recall(self, page: Page, targets: Sequence[Target]) -> Scored | None:
        """What `prepare` found on the page, scored again if examples on other pages have learnt something since."""
        kept = self._kept.pop(_key(page, targets), None) if any(target.at_home for target in targets) else None
        if kept is None or all(target.at_home or not target.exemplar.references for target in targets):
            return kept
        return score(
            [
                replace(each, target=replace(each.target, exemplar=target.exemplar))
                for each, target in zip(kept.verified, targets, strict=True)
            ]
        )


def learns(example: Example) -> bool:
    """Whether the example's page is searched for it to learn from."""
    return example.box is not None and example.to_scale and example.origin is None


def _exemplar(example: Example, page: Page, home: int) -> Exemplar:
    return exemplar_from(example, example.origin, page.file) if example.origin else make_exemplar(example, page, home)


def _swapped(symbols: Sequence[Symbol], swaps: Mapping[Exemplar, Exemplar]) -> list[Symbol]:
    return [Symbol(each.name, tuple(swaps.get(own, own) for own in each.exemplars)) for each in symbols]


def _key(page: Page, targets: Sequence[Target]) -> tuple[object, ...]:
    """All that the candidates on an example's page depend on."""
    return page.file, page.dpi, *((target.symbol, target.template, target.at_home) for target in targets)


def _references(candidates: Candidates, scores: Scores) -> References:
    rows = np.flatnonzero((scores >= COUNTED) & ~candidates.is_example)
    rows = rows[:: len(rows) // MOST_REFERENCES + 1]
    return References(candidates.seen.take(rows), candidates.sizes[rows], scores[rows])
