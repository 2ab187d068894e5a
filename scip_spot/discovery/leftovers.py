"""Which matches of a discovered example a count leaves over."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from scip_spot.discovery.boxes import as_boxes, centred_in, coincidences
from scip_spot.records import Match, PageResult

LEAST_FREE = 2  # matches that nothing counted, which show an example to be a device of its own
MOST_MISTAKEN = 0.8  # of a symbol's matches; an example that counts more is that symbol


def known(pages: Sequence[PageResult]) -> list[Match]:
    """What was counted, or left out on purpose. A doubtful match is in no count, and so is left over."""
    every = (match for page in pages for match in (*page.matches, *page.excluded, *page.filtered))
    return [match for match in every if match.status == "match"]


def left_over(found: Sequence[tuple[Sequence[Match], Sequence[PageResult]]]) -> list[Match]:
    """From one example's matches on each page, each given with what was counted there.

    A symbol with no rival takes some copies of a like device that nobody boxed. Those are left over too.
    """
    free, counted = list[Match](), defaultdict[str, list[Match]](list)
    disputed = defaultdict[str, list[tuple[Match, Match]]](list)
    for matches, pages in found:
        boxes = as_boxes(match.box for match in matches)
        is_known = centred_in(boxes, as_boxes(match.box for match in known(pages)))
        free += compress(matches, ~is_known)
        theirs = [match for page in pages for match in page.matches if match.status == "match"]
        for match in theirs:
            counted[match.symbol].append(match)
        pairs = coincidences(boxes, as_boxes(match.box for match in theirs))
        for own, its in dict(pairs[:, is_known[pairs[0]]].T.tolist()).items():
            disputed[theirs[its].symbol].append((matches[own], theirs[its]))
    if len(free) < LEAST_FREE:
        return free
    mistaken = (pairs for symbol, pairs in disputed.items() if _is_mistaken(pairs, counted[symbol]))
    return free + [own for pairs in mistaken for own, its in pairs if its.decision is None]


def _is_mistaken(disputed: Sequence[tuple[Match, Match]], counted: Sequence[Match]) -> bool:
    """Whether the example is surer of those places than the symbol is, and unlike the symbol's surest match."""
    own, its = np.array([[match.score for match in pair] for pair in disputed]).T
    is_unlike = its.max() < np.nanmax([0, *(match.score for match in counted)])
    return bool(is_unlike and len(disputed) <= MOST_MISTAKEN * len(counted) and np.median(own - its) > 0)
