"""Which of the examples that were searched for are devices of their own, rather than twins or parts of others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scip_spot.discovery.boxes import Boxes, coinciding, grown, inside, touching
from scip_spot.spotting.geometry.fitting import outlines
from scip_spot.spotting.score.conflicts import COUNTED
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import Sifted, score
from scip_spot.spotting.verify.candidates import Candidates

MOSTLY = 0.6
SHARE_OF_TWIN = 0.5  # of a symbol's matches, which its twin must count too
FEW = 2  # matches, which are too few to show that a stricter example is a sibling


@dataclass(frozen=True)
class Choice:
    """The rows `kept`, scored together, and for some of the others the row that each is a `twin` of."""

    kept: list[int]
    scored: Scored | None
    twins: dict[int, int]


def choose(verified: Sequence[Candidates], sifted: Sequence[Sifted], stand_clear: Sequence[bool]) -> Choice:
    """For one page's targets, the likeliest devices first. Only those whose example is on it may be dropped."""
    alone = [counted_boxes(score([each], [its]))[0] for each, its in zip(verified, sifted, strict=True)]
    is_new = [each.target.at_home for each in verified]
    kept, twins = [k for k, new in enumerate(is_new) if not new], {}
    for k in (k for k, new in enumerate(is_new) if new and len(alone[k]) > 1):
        twin = next((j for j in kept if _is_twin(alone[k], alone[j])), None)
        if twin is None:
            kept.append(k)
        elif is_new[twin] and _is_better(alone[k], alone[twin]):
            kept[kept.index(twin)], twins[twin] = k, k
        else:
            twins[k] = twin
    kept.sort()
    for k in [k for k in kept if is_new[k]]:
        # A body that holds a likelier device is most often that device with its tag or its neighbour.
        if not stand_clear[k] and _holds(alone[k], [alone[j] for j in kept if j < k]):
            kept.remove(k)
    kept = [k for k in kept if not (is_new[k] and _is_part(alone[k], [alone[j] for j in kept if j != k]))]
    if not kept:
        return Choice([], None, twins)
    return Choice(kept, score([verified[k] for k in kept], [sifted[k] for k in kept]), twins)


def counted_boxes(scored: Scored) -> list[Boxes]:
    """For each target, its counted matches' (n, 4) boxes in pixels."""
    boxes = []
    for candidates, scores in zip(scored.candidates, scored.final_scores, strict=True):
        corners = outlines(candidates.template.half, candidates.seen.poses[scores >= COUNTED])
        boxes.append(np.hstack([corners.min(axis=1), corners.max(axis=1)]))
    return boxes


def _is_twin(own: Boxes, other: Boxes) -> bool:
    """A sibling's example counts its own copies and leaves the other's, though the other may count both."""
    is_shared = coinciding(own, other)
    if len(own) <= FEW:
        return bool(is_shared.any())
    is_returned = coinciding(other, own)
    least, most = sorted((is_shared.mean(), is_returned.mean() if len(other) else 0))
    return bool(most >= MOSTLY and (least >= SHARE_OF_TWIN or len(other) <= FEW))


def _is_better(own: Boxes, other: Boxes) -> bool:
    """An example with dirt on it finds fewer."""
    return MOSTLY * len(own) > len(other) - 1


def _holds(own: Boxes, others: Sequence[Boxes]) -> bool:
    """Whether it mostly has one of the others within it."""
    rest = np.concatenate([np.empty((0, 4)), *others])
    held = rest[inside(rest, grown(own, 0.05)) & ~coinciding(rest, own)]
    return len(np.unique(touching(own, held)[0])) > MOSTLY * len(own)


def _is_part(own: Boxes, others: Sequence[Boxes]) -> bool:
    """Whether it lies mostly within larger symbols."""
    rest = np.concatenate([np.empty((0, 4)), *others])
    return bool((inside(own, grown(rest, 0.05)) & ~coinciding(own, rest)).mean() > MOSTLY)
