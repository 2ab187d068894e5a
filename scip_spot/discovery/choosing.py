"""Which of the examples that were searched for are devices of their own, rather than twins or parts of others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.discovery.boxes import Boxes, centred_in, centres, coincidences, grown, inside, touching
from scip_spot.spotting.geometry.fitting import outlines
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import Sifted, score
from scip_spot.spotting.verify.candidates import Candidates

MOSTLY, HELD_SHARE = 0.6, 0.25
# As the network's log-odds: a match so far behind an example's best is a relative's, and so far ahead of another
# example's is its own.
RELATIVE, CLEARLY_AHEAD = 5.0, 1.5
SURE = 2.5  # and a match so alike counts half towards an example's weight
CORE = 0.1  # of a symbol's size, round its centre
TWIN_SIZES = 1.25  # the ratio; beyond it one is a part of the other
OWN_MATCHES, OWN_SHARE = 3, 0.3  # that a sibling must have, unless none of its matches is another's


@dataclass(frozen=True)
class Choice:
    """The rows `kept`, scored together, and for some of the others the row that each is a `twin` of."""

    kept: list[int]
    scored: Scored | None
    twins: dict[int, int]


class Claim(NamedTuple):
    """What one example counts when it has no rival: (n, 4) `boxes` in pixels, and the (n,) `likeness` of each."""

    boxes: Boxes
    likeness: NDArray[np.float64]
    size_px: float

    @property
    def usual(self) -> float:
        return float(np.median(self.likeness)) if len(self.likeness) else -np.inf

    @property
    def weight(self) -> float:
        return float((1 / (1 + np.exp(SURE - self.likeness))).sum())


def choose(verified: Sequence[Candidates], sifted: Sequence[Sifted], stand_clear: Sequence[bool]) -> Choice:
    """For one page's targets, the likeliest devices first. Twins and parts are judged on their examples' pages."""
    new = [k for k, each in enumerate(verified) if each.target.at_home]
    kept, twins = [k for k in range(len(verified)) if k not in new], dict[int, int]()
    claims = [_claim(score([each], [its])) for each, its in zip(verified, sifted, strict=True) if new]
    # The example that is most like most copies stands for its twins, and takes the best of their places in the order.
    for k in sorted(new, key=lambda k: -claims[k].weight):
        if (twin := _twin_of(claims[k], {j: claims[j] for j in kept})) is not None:
            twins[k] = twin
        elif len(claims[k].boxes) > 1:
            kept.append(k)
    kept.sort(key=lambda k: min([k, *(j for j in twins if twins[j] == k)]))
    for k in list(kept) if new else ():
        # What holds a likelier device is most often that device with its tag, its wire or its neighbour.
        is_weak = k in new and (not stand_clear[k] or len(claims[k].boxes) <= OWN_MATCHES)
        held = [j for j in kept[: kept.index(k)] if is_weak and not _is_core(claims[j], claims[k])]
        held += [j for j in kept if _is_cleaner(claims[j], claims[k])]
        if any(_is_larger(claims[k], claims[j]) and _holds(claims[k].boxes, claims[j].boxes) for j in held):
            kept.remove(k)

    def together() -> Scored | None:
        return score([verified[k] for k in kept], [sifted[k] for k in kept]) if kept else None

    scored = together()
    # A part loses its ink to the whole. What merely lies within another's box does not.
    parts = [
        k
        for k, scores in zip(kept, scored.final_scores if scored else (), strict=True)
        if k in new
        and np.count_nonzero(scores >= COUNTED) - 1 < (1 - MOSTLY) * len(claims[k].boxes)
        and _is_part(claims[k].boxes, [claims[j].boxes for j in kept if _is_larger(claims[j], claims[k])])
    ]
    kept = [k for k in kept if k not in parts]
    return Choice(kept, together() if parts else scored, twins)


def _claim(scored: Scored) -> Claim:
    (candidates,), likeness = scored.candidates, -scored.close["not_same"].astype(np.float64)
    rows = np.flatnonzero(scored.final_scores[0] >= COUNTED)
    copies = likeness[rows[~candidates.is_example[rows]]]
    rows = rows[likeness[rows] > copies.max(initial=-np.inf) - RELATIVE]
    corners = outlines(candidates.template.half, candidates.seen.poses[rows])
    return Claim(np.hstack([corners.min(axis=1), corners.max(axis=1)]), likeness[rows], candidates.target.size_px)


def _twin_of(own: Claim, others: dict[int, Claim]) -> int | None:
    """The one that counts most of its matches, unless it has enough that no other counts as well."""
    is_own, shared = np.ones(len(own.boxes), bool), {}
    for row, other in others.items():
        if _is_larger(own, other) or _is_larger(other, own):
            continue
        a, b = coincidences(own.boxes, other.boxes)
        is_own[a[own.likeness[a] < other.likeness[b] + CLEARLY_AHEAD]] = False
        shared[row] = len(a)
    if is_own.all() or is_own.sum() >= max(OWN_MATCHES, OWN_SHARE * len(is_own)):
        return None
    return max(shared, key=shared.__getitem__)


def _is_core(one: Claim, other: Claim) -> bool:
    """Whether it is found only in the middle of the other, which is itself sure."""
    middles = np.tile(centres(other.boxes), 2) + CORE * other.size_px * np.array([-1, -1, 1, 1])
    return other.usual > SURE and centred_in(one.boxes, middles).sum() > MOSTLY * len(one.boxes)


def _is_cleaner(one: Claim, other: Claim) -> bool:
    return len(other.boxes) > OWN_MATCHES and one.usual > other.usual + CLEARLY_AHEAD


def _is_larger(one: Claim, other: Claim) -> bool:
    return one.size_px > TWIN_SIZES * other.size_px


def _holds(own: Boxes, other: Boxes) -> bool:
    """Whether it mostly has the other within it. A few of a common shape, such as a half circle, are so by chance."""
    held = other[inside(other, grown(own, 0.05))]
    is_chance = len(own) > OWN_MATCHES and len(held) < HELD_SHARE * len(other)
    return not is_chance and len(np.unique(touching(own, held)[0])) > MOSTLY * len(own)


def _is_part(own: Boxes, others: Sequence[Boxes]) -> bool:
    """Whether it lies mostly within larger symbols."""
    rest = np.concatenate([np.empty((0, 4)), *others])
    return bool(inside(own, grown(rest, 0.05)).mean() > MOSTLY)
