"""Which of the examples that were searched for are devices of their own, rather than twins or parts of others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scip_spot.discovery.boxes import Boxes, centred_in, centres, coincidences, grown, inside, touching
from scip_spot.discovery.claims import SURE, Claim, claim_of
from scip_spot.discovery.merging import merges
from scip_spot.discovery.nominating import Nominee
from scip_spot.discovery.pieces import Freed
from scip_spot.drawings.page import Page
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import Sifted, score
from scip_spot.spotting.verify.candidates import Candidates

MOSTLY, HELD_SHARE = 0.6, 0.25
BULK = 0.3  # of a whole's contour; a lesser part, such as a hub, is not what the whole is
CLEARLY_AHEAD = 1.5  # as the network's log-odds; a match so far ahead of another example's is its own
CORE = 0.1  # of a symbol's size, round its centre
OWN_MATCHES, OWN_SHARE = 3, 0.3  # that a sibling must have, unless none of its matches is another's


@dataclass(frozen=True)
class Choice:
    """The rows `kept`, scored together, and for some of the others the row that each is a `twin` of.

    Some that are kept are `further` examples of another kept row's device.
    """

    kept: list[int]
    scored: Scored | None
    twins: dict[int, int]
    further: dict[int, int]


def choose(verified: Sequence[Candidates], sifted: Sequence[Sifted], nominees: Sequence[Nominee], page: Page) -> Choice:
    """For one page's targets, the likeliest devices first. Twins and parts are judged on their examples' pages."""
    new = [k for k, each in enumerate(verified) if each.target.at_home]
    kept, twins = [k for k in range(len(verified)) if k not in new], dict[int, int]()
    claims = [
        # An example from an earlier page has proved itself, so all its matches are as good as pieces.
        claim_of(score([each], [its]), nominee.boxes * np.tile(page.px_per_unit, 2) if each.target.at_home else None)
        for each, its, nominee in zip(verified, sifted, nominees, strict=True)
        if new
    ]
    # The example that is most like most copies stands for its twins, and takes the best of their places in the order.
    for k in sorted(new, key=lambda k: -claims[k].weight):
        if (twin := _twin_of(claims[k], {j: claims[j] for j in kept})) is not None:
            twins[k] = twin
        elif len(claims[k].boxes) > 1 and not claims[k].is_fragment:
            kept.append(k)
    kept.sort(key=lambda k: min([k, *(j for j in twins if twins[j] == k)]))
    for k in list(kept) if new else ():
        # What holds a likelier device is most often that device with its tag, its wire or its neighbour.
        is_weak = k in new and (nominees[k].freed is not Freed.WHOLE or len(claims[k].boxes) <= OWN_MATCHES)
        held = [j for j in kept[: kept.index(k)] if is_weak and not _is_core(claims[j], claims[k])]
        held += [j for j in kept if _is_cleaner(claims[j], claims[k])]
        if any(_holds(claims[k], claims[j]) for j in held):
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
        and _is_part(claims[k].boxes, [claims[j].boxes for j in kept if claims[j].is_larger(claims[k])])
    ]
    kept = [k for k in kept if k not in parts]
    return Choice(kept, together() if parts else scored, twins, merges({k: claims[k] for k in kept if new}, page))


def _twin_of(own: Claim, others: dict[int, Claim]) -> int | None:
    """The one that counts most of its matches, unless it has enough that no other counts as well."""
    is_own, shared = np.ones(len(own.boxes), bool), {}
    for row, other in others.items():
        if not own.is_as_large(other):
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


def _holds(whole: Claim, part: Claim) -> bool:
    """Whether it is mostly that device with something attached, and was cut out no more often."""
    if not whole.is_larger(part) or len(part.pieces) < len(whole.pieces) or part.contour_px < BULK * whole.contour_px:
        return False
    around = grown(whole.boxes, 0.05)
    held = part.boxes[inside(part.boxes, around)]
    # A few of a common shape, such as a half circle, lie within another by chance, but are never cut out of it.
    is_chance = len(held) < HELD_SHARE * len(part.boxes) and not inside(part.pieces, around).any()
    return not is_chance and len(np.unique(touching(whole.boxes, held)[0])) > MOSTLY * len(whole.boxes)


def _is_part(own: Boxes, others: Sequence[Boxes]) -> bool:
    """Whether it lies mostly within larger symbols."""
    rest = np.concatenate([np.empty((0, 4)), *others])
    return bool(inside(own, grown(rest, 0.05)).mean() > MOSTLY)
