"""Texts that one match lends to another: a bubble to the device that it calls out, a switch to the next of its gang."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import shapely

from scip_spot.records import Match
from scip_spot.takeoff.assignment import cheapest_assignment
from scip_spot.takeoff.claims import CLOSE, Claim, Near

_REACH = 1.6  # of the bubble's size, which leaves room for a leader
_MOST_OF = 0.6
_TOUCHING = 0.3  # of a symbol's size


def callouts_of(matches: Sequence[Match], bubbles: Collection[int]) -> dict[int, int]:
    """The bubble of each counted match that has one, where most of its symbol's matches do. None serves two."""
    named = {matches[k].symbol for k in bubbles}
    devices = [k for k, match in enumerate(matches) if match.status == "match" and match.symbol not in named]
    if not (devices and bubbles):
        return {}
    rings = sorted(bubbles)
    shapes, outlines = (np.array([shapely.Polygon(matches[k].polygon) for k in own]) for own in (devices, rings))
    sizes = np.maximum(np.sqrt(shapely.area(outlines)), 1e-6)
    j, i = shapely.STRtree(shapes).query(outlines, "dwithin", _REACH * sizes)
    gaps = shapely.distance(shapes[i], outlines[j]) / sizes[j]
    pairs = [(devices[a], rings[b], gap) for a, b, gap in zip(i.tolist(), j.tolist(), gaps.tolist(), strict=True)]
    counted = Counter(matches[k].symbol for k in devices)
    chosen: dict[int, int] = {}
    for _ in range(2):  # The second time, without the symbols that only happen to be near some.
        costs = {k: {-1 - k: round(1000 * _REACH) + 1} for k, _, _ in pairs}
        for k, ring, gap in pairs:
            costs[k][ring] = round(1000 * gap)
        chosen = {k: ring for k, ring in cheapest_assignment(costs).items() if ring >= 0}
        served = Counter(matches[k].symbol for k in chosen)
        pairs = [pair for pair in pairs if served[symbol := matches[pair[0]].symbol] >= _MOST_OF * counted[symbol]]
    return chosen


def gangs_of(matches: Sequence[Match], nears: Sequence[Near], tags: Mapping[int, Claim]) -> dict[int, int]:
    """For a match with no tag, the one of its symbol that it touches, and whose tag is close to both."""
    owners = {claim.labels[0]: k for k, claim in tags.items()}
    gangs: dict[int, int] = {}
    for near in nears:
        if near.gap < CLOSE and near.match not in tags and (owner := owners.get(near.label)) is not None:
            one, other = (shapely.Polygon(matches[k].polygon) for k in (near.match, owner))
            is_alike = matches[owner].symbol == matches[near.match].symbol
            if is_alike and not near.is_central and one.distance(other) < _TOUCHING * one.area**0.5:
                gangs.setdefault(near.match, owner)
    return gangs
