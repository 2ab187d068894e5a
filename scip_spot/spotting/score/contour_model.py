"""A second opinion, from forests that see only contours and were fitted to sheets with more damage than variants.

It is the better judge of hidden symbols. Its file is fixed: it reads its columns by name, and no script refits it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import soft_log
from scip_spot.spotting.score.conflicts import Scores
from scip_spot.spotting.score.evidence.priors import flaws
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.variants import variants, with_more_paths
from scip_spot.spotting.threads import spread

FILE = Path(__file__).parents[1] / "models" / "contour.npz"
# A flaw on a tidy sheet is mostly another symbol, but where lines run over many sure matches it is mostly clutter.
ODDS = (1.7, 3.5)
CROSSED_SHARES = (0.03, 0.2)
CROSSED = 0.02  # of a match's own contour, in lines that pass through it
PRIOR_UNCROSSED = 5  # made-up matches, since a few show little
BELIEVED = 0.25  # the least score of a match that variants are told from


def contour_scores(scored: Scored, table: Floats, names: Sequence[str]) -> Scores:
    """Return (n,) scores from a table of (n, names) columns."""
    own, forest = _load()
    scores = forest(table[:, [names.index(name) for name in own]])
    weights = scored.beliefs**2 * ~scored.is_example
    crossed = np.concatenate([flaws(each, each.seen)["passers"] for each in scored.candidates]) > soft_log(CROSSED)
    odds = np.interp(crossed @ weights / (weights.sum() + PRIOR_UNCROSSED), CROSSED_SHARES, ODDS)
    return odds * scores / (1 + (odds - 1) * scores)


def designed(scored: Scored) -> NDArray[np.bool_]:
    """Return (n,): the candidates that differ from the believed ones by design."""
    believed = scored.beliefs >= BELIEVED
    found = np.concatenate(
        spread(lambda both: variants(*both), zip(scored.candidates, scored.by_target(believed), strict=True))
    )
    for rows in scored.by_target(np.arange(len(found))):
        found[rows] |= with_more_paths({name: own[rows] for name, own in scored.close.items()}, believed[rows])
    # Another pose of the same symbol on the same ink is the same variant.
    own, other = scored.conflicts.pairs
    found[other[(found & believed)[own] & (scored.symbols[own] == scored.symbols[other])]] = True
    return found


@cache
def _load() -> tuple[list[str], Forest]:
    with np.load(FILE) as arrays:
        return [*arrays["alone"].tolist(), *arrays["in_context"].tolist()], Forest(
            *(arrays[f"{name}2"] for name in Forest._fields)
        )
