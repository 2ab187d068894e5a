"""Judging the matches on labelled drawings."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from scip_spot.evaluation.figures import CutOff, Mistake, SheetFigures, Tally, total
from scip_spot.evaluation.truth import Document, Instance, same_place
from scip_spot.records import Match

Pair = tuple[Match, Instance | None]  # a match, and the instance that makes it right


def score_sheets(searched: Iterable[tuple[Document, Sequence[Match]]]) -> SheetFigures:
    """The figures for drawings of which every page was searched."""
    symbols: dict[str, list[Tally]] = defaultdict(list)
    conditions: dict[str, list[Tally]] = defaultdict(list)
    drawings, mistakes, judged = {}, [], []
    for document, matches in searched:
        pairs = list(_judge(document, matches))
        counted = {instance for match, instance in pairs if match.status == "match"}
        missed = [instance for instance in _wanted(document, matches) if instance not in counted]
        entries: list[tuple[str, Instance | None, Tally]] = [(one.name, None, Tally()) for one in document.examples]
        entries += [(match.symbol, instance, _tally(match, instance is not None)) for match, instance in pairs]
        entries += [(instance.label, instance, Tally(missed=1)) for instance in missed]
        for symbol, instance, tally in entries:
            symbols[symbol].append(tally)
            if instance and instance.condition:
                conditions[instance.condition].append(tally)
        drawings[document.name] = total(tally for _, _, tally in entries)
        false = [match for match, instance in pairs if match.status == "match" and instance is None]
        mistakes += [Mistake("false", document.name, match.page, match.symbol, match.box) for match in false]
        mistakes += [Mistake("missed", document.name, one.page, one.label, one.box) for one in missed]
        judged += pairs
    overall = total(drawings.values())
    return SheetFigures(
        overall=overall,
        by_symbol={name: total(symbols[name]) for name in sorted(symbols)},
        by_drawing=drawings,
        by_condition={name: total(conditions[name]) for name in sorted(conditions)},
        curve=tuple(_curve(judged, overall.wanted)),
        mistakes=tuple(mistakes),
    )


def _judge(document: Document, matches: Sequence[Match]) -> Iterator[Pair]:
    """Counted matches choose first, best first. Those on the example or on something to ignore are left out."""
    pages: dict[int, list[Instance]] = defaultdict(list)
    for instance in document.instances:
        pages[instance.page].append(instance)
    boxes = {page: np.array([instance.box for instance in instances]) for page, instances in pages.items()}
    taken = set()
    for match in sorted(matches, key=lambda match: (match.status != "match", -match.score)):
        here = [pages[match.page][k] for k in np.flatnonzero(same_place(match.box, boxes.get(match.page, ())))]
        if free := [instance for instance in here if instance.label == match.symbol and instance not in taken]:
            nearest = min(free, key=lambda instance: math.dist(instance.box, match.box))
            taken.add(nearest)
            if not (nearest.example or nearest.ignore):
                yield match, nearest
        elif not any(instance.ignore for instance in here):
            yield match, None


def _wanted(document: Document, matches: Sequence[Match]) -> Iterator[Instance]:
    """The instances that are scored. Finding the boxed example earns nothing, but not finding it is a miss."""
    asked = {example.name for example in document.examples}
    yield from (one for one in document.instances if one.label in asked and not (one.example or one.ignore))
    for example in document.examples:
        own = (example.name, example.page, "match")
        counted = (match for match in matches if (match.symbol, match.page, match.status) == own)
        if example.box is not None and not any(same_place(match.box, example.box)[0] for match in counted):
            yield Instance(example.name, example.page, example.box, document.place, example=True)


def _tally(match: Match, right: bool) -> Tally:
    if match.status == "match":
        return Tally(right=int(right), false=int(not right))
    return Tally(doubtful=1, doubtful_right=int(right))


def _curve(judged: Sequence[Pair], wanted: int) -> Iterator[CutOff]:
    """No cut-off can part equal scores, so they make one point."""
    right = taken = 0
    for score, equals in groupby(sorted(judged, key=lambda pair: -pair[0].score), lambda pair: pair[0].score):
        for _, instance in equals:
            taken += 1
            right += instance is not None
        yield CutOff(float(score), right / taken, right / wanted)
