"""On a vector page: whether the drafter's own strokes are the example's.

Copies of one block agree however much ink lies over them, and meshes that the ink cannot tell apart differ in how much
is drawn. A plotter may draw true copies otherwise, so the peers say how far paths can be trusted.
"""

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.prepare.paths import DIFFERENCES
from scip_spot.spotting.score.columns import Columns, evidence_close_up, evidence_in_context, prefixed, soft_log
from scip_spot.spotting.score.context import SLIGHT, Context
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

UNKNOWN = float(soft_log(0.1))  # says little either way, so that a column can still be bound to one direction
FLAWS = ("unlike", "lack", "lack_whole", "added", "off_length", "off_count", "other_style")
PATH_FLAWS = tuple(f"path_{name}" for name in FLAWS)
EXACT = 0.06  # lacking and added, as a share of the example's lines


@evidence_close_up
def paths(candidates: Candidates) -> Columns:
    table = np.reshape([look.paths for look in candidates.close_ups], (-1, len(DIFFERENCES)))
    own, is_known = candidates.target.exemplar.paths, ~np.isnan(table[:, 0])
    given = dict(zip(DIFFERENCES, table.T, strict=True))
    length, count = given.pop("length"), given.pop("count")
    given |= {"off_length": np.abs(length), "off_count": np.abs(count), "unlike": given["lack"] + given["added"]}
    words = np.array([look.words for look in candidates.close_ups], str) == candidates.target.exemplar.close_up.words
    columns = {name: np.where(is_known, soft_log(values), UNKNOWN) for name, values in given.items()}
    columns |= {
        "known": is_known,
        "exact": (given["unlike"] + given["added_other"] + given["other_style"] + np.abs(length) / 4 < EXACT) & words,
        "length": np.nan_to_num(length),
        "covered": is_known * (own.covered if own else 0),
        "overdrawn": is_known * (np.log(own.drawn[0] / np.count_nonzero(own.lines[1]) + 1) if own else 0),
    }
    return prefixed("path", columns)


@evidence_in_context
def usual_paths(context: Context) -> Columns:
    close, peers = context.page.close, context.peer_rows
    mix = context.mix_here * close["path_known"][peers]
    mass, is_known, columns = mix.sum(axis=1), close["path_known"][context.rows] > 0, Columns()
    for name in PATH_FLAWS:
        own = close[name][context.rows]
        usual = np.where(is_known, (mix @ close[name][peers] + SLIGHT * own) / (mass + SLIGHT), UNKNOWN)
        columns |= {f"usual_{name}": usual, f"beyond_usual_{name}": own - usual}
    copies, lead = (each[context.rows] * is_known for each in context.page.once(_exact_copies))
    return columns | {"path_copies": copies, "path_behind_best": lead}


def _exact_copies(page: Scored) -> NDArray[np.float64]:
    """Return (2, n): the log of how many places have just the example's paths, and how far each is behind the best.

    One such copy shows that no stroke of the example is dirt, though most of its matches be a simpler relative.
    """
    unlike, found = page.close["path_unlike"], np.zeros((2, len(page.scores)))
    is_placed = page.winners & ~page.is_example & (page.close["path_known"] > 0)
    for rows in page.by_target(np.arange(len(unlike))):
        if len(own := unlike[rows[is_placed[rows]]]):
            found[0, rows], found[1, rows] = np.log1p(np.count_nonzero(own < soft_log(EXACT))), unlike[rows] - own.min()
    return found
