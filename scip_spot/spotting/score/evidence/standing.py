"""Where a candidate stands among its symbol's. Chance fits can outnumber the true ones, and then pass for peers."""

import numpy as np

from scip_spot.spotting.geometry.fitting import FIT
from scip_spot.spotting.score.columns import Columns, evidence_in_context, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.paths import PATH_FLAWS
from scip_spot.spotting.score.scored import Scored

BEST = 4  # candidates that set the standard
SURE = 2.2  # as log-odds
LEAST_DOUBT = 0.01  # One sure candidate is not ahead of another, however clean the page.
BAND = 0.8  # of log-odds, either way: scores within it are about the same
FLAWS = ("not_same", "not_family", "not_clear", "rings", "off_grain", "unlike_any_way", "own_lack", "own_added")


@evidence_in_context
def standing(context: Context) -> Columns:
    return {name: values[context.rows] for name, values in context.page.once(_standings).items()}


def _standings(page: Scored) -> Columns:
    parts, odds = [], np.log((page.scores + 1e-4) / (1 - page.scores + LEAST_DOUBT))
    for candidates, rows in zip(page.candidates, page.by_target(np.arange(len(odds))), strict=True):
        placed = np.flatnonzero((page.winners & ~page.is_example)[rows])
        own, fits = odds[rows], candidates.seen.poses[:, FIT]
        ranked, best = np.sort(own[placed]), placed[np.argsort(-own[placed], kind="stable")[:BEST]]
        flaws = {name: page.close[name][rows] for name in FLAWS + PATH_FLAWS}
        flaws |= {"doubt": -own, "misfit": soft_log(1 - fits), "size": np.log(candidates.sizes)}
        behind = {name: each - (np.median(each[best]) if len(best) else each) for name, each in flaws.items()}
        sure = np.count_nonzero(ranked > SURE) + (len(candidates.references.scores) if candidates.references else 0)
        below, above = np.searchsorted(ranked, [own - BAND, own + BAND])
        parts.append(
            {
                **{f"behind_in_{name}": np.abs(each) if name == "size" else each for name, each in behind.items()},
                "sure": np.full(len(rows), np.log1p(sure)),
                "crowd": np.log((1 + above - below) / (1 + sure)),
                "ahead": np.log((1 + len(ranked) - above) / (1 + above - below)),
            }
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
