"""The matches of both sheets as they lie on the new one, and which of them are one symbol seen twice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from scip_spot.records import Match
from scip_spot.revisions.warps import Floats, Warp

OLD, NEW = 0, 1
# Distances are multiples of the symbol's longer side.
SAME_PLACE = 0.15
OVERLAPPING = 0.5
_NEAR = 4
_GROUP = 3  # this many symbols that went the same way went together
_MOST_WAYS = 200_000


@dataclass(frozen=True, eq=False)
class Sighting:
    """A match on the OLD or NEW `side`. `outline` is (n, 2) on the new page, and `warp` is the one that holds there."""

    match: Match
    side: int
    outline: Floats
    warp: Warp

    @cached_property
    def centre(self) -> Floats:
        return self.outline.mean(axis=0)

    @cached_property
    def size(self) -> float:
        return float(np.hypot(*np.diff(self.outline, axis=0).T).max())

    @property
    def is_counted(self) -> bool:
        return self.match.status == "match"


Couple = tuple[Sighting, Sighting]


def apart(old: Sighting, new: Sighting) -> float:
    return float(np.hypot(*(new.centre - old.centre))) / max(old.size, new.size)


def texts_of(sighting: Sighting) -> tuple[str, ...]:
    """A result made by another program may give a tag alone."""
    match = sighting.match
    return match.texts or ((match.tag,) if match.tag else ())


def in_place(old: Sequence[Sighting], new: Sequence[Sighting]) -> list[Couple]:
    """The same symbol at the same place."""
    return _each_once(couple for couple in _within(old, new, SAME_PLACE) if is_one_symbol(*couple))


def overlapping(old: Sequence[Sighting], new: Sequence[Sighting]) -> list[Couple]:
    """Any symbols that lie on one another, the counted ones first."""
    couples = _within(old, new, OVERLAPPING)
    return _each_once(sorted(couples, key=lambda couple: -sum(each.is_counted for each in couple)))


def moves(
    gone: Sequence[Sighting],
    come: Sequence[Sighting],
    every: Iterable[Sighting],
    rivals: set[Sighting],
    may_pair: Callable[[Sighting, Sighting], bool],
) -> list[Couple]:
    """The same symbol elsewhere: it has a tag of its own among `every` sighting, went with others, or is near.

    Being near is not enough for one of the `rivals`.
    """
    uses = Counter((each.side, each.match.symbol, each.match.tag) for each in every)
    tagged = {
        (each.side, each.match.symbol, each.match.tag): each
        for each in (*gone, *come)
        if each.match.tag and all(uses[side, each.match.symbol, each.match.tag] == 1 for side in (OLD, NEW))
    }
    by_tag = [
        (each, tagged[NEW, symbol, tag])
        for (side, symbol, tag), each in tagged.items()
        if side == OLD and (NEW, symbol, tag) in tagged
    ]
    near = [couple for couple in _within(gone, come, _NEAR) if is_one_symbol(*couple) and rivals.isdisjoint(couple)]
    near.sort(key=lambda couple: -sum(each.is_counted for each in couple))
    return _each_once(couple for couple in (*by_tag, *_together(gone, come), *near) if may_pair(*couple))


def _together(gone: Sequence[Sighting], come: Sequence[Sighting]) -> list[Couple]:
    """Couples that share their displacement, the largest group first."""
    arrivals = defaultdict(list)
    for each in come:
        arrivals[each.match.symbol].append(each)
    if not _GROUP <= sum(len(arrivals[each.match.symbol]) for each in gone) <= _MOST_WAYS:
        return []
    couples = [(old, new) for old in gone for new in arrivals[old.match.symbol]]
    ways = np.array([new.centre - old.centre for old, new in couples])
    tree, slack = KDTree(ways), SAME_PLACE / 2 * float(np.median([each.size for each in gone]))
    sizes = tree.query_ball_point(ways, slack, return_length=True)
    taken: set[Sighting] = set()
    found = []
    for k in np.lexsort((np.hypot(*ways.T), -sizes))[: np.count_nonzero(sizes >= _GROUP)]:
        if taken.isdisjoint(couples[k]):
            group = [couples[j] for j in tree.query_ball_point(ways[k], slack) if taken.isdisjoint(couples[j])]
            if len(group) >= _GROUP:
                found += group
                taken.update(*group)
    return found


def is_one_symbol(old: Sighting, new: Sighting) -> bool:
    return old.match.symbol == new.match.symbol


def _within(old: Sequence[Sighting], new: Sequence[Sighting], reach: float) -> list[Couple]:
    """Every couple no further apart than that, the nearest first."""
    if not (old and new):
        return []
    tree, largest = KDTree([each.centre for each in new]), max(each.size for each in new)
    couples = [
        (each, new[k]) for each in old for k in tree.query_ball_point(each.centre, reach * max(each.size, largest))
    ]
    return sorted((couple for couple in couples if apart(*couple) <= reach), key=lambda couple: apart(*couple))


def _each_once(couples: Iterable[Couple]) -> list[Couple]:
    taken: set[Sighting] = set()
    kept = []
    for couple in couples:
        if taken.isdisjoint(couple):
            taken.update(couple)
            kept.append(couple)
    return kept
