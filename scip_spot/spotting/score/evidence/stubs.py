"""A stub is the drafter's design if it recurs exactly, while the example or other copies go without."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.score.columns import Columns, evidence_close_up, evidence_in_context
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates
from scip_spot.spotting.verify.ordering import LIKELY
from scip_spot.spotting.verify.stubs import STUB_MEASURES

SAME = 0.05  # of the symbol's longer side, in reach and in bulk
MOST_COMPARED = 200  # places that have the symbol's body
ENOUGH_REPEATS = 3


@evidence_close_up
def stubs(candidates: Candidates) -> Columns:
    table = np.reshape([look.stubs for look in candidates.close_ups], (-1, len(STUB_MEASURES)))
    return dict(zip(STUB_MEASURES, table.T, strict=True))


@evidence_in_context
def recurring_stubs(context: Context) -> Columns:
    page, rows, close = context.page, context.rows, context.page.close
    bodies = page.once(_bodies)[context.candidates.target.symbol]
    apart = np.maximum(*(np.abs(close[name][rows, None] - close[name][bodies]) for name in ("stub", "stub_bulk")))
    is_bare = close["stub"][bodies] == 0
    is_same = (apart < SAME) & (rows[:, None] != bodies) & ~is_bare
    repeats, as_example = is_same.sum(axis=1), is_same[:, page.is_example[bodies]].any(axis=1)
    # Among many stubs some agree by chance.
    recurrence = np.minimum(repeats, ENOUGH_REPEATS) * repeats / max(1, np.count_nonzero(~is_bare))
    return {
        "stub_repeats": np.log1p(repeats),
        "stub_repeat_share": repeats / (len(bodies) + 1),
        "stubless_share": is_bare.sum() / (len(bodies) + 1),
        "stub_as_example": as_example,
        "designed_stub": recurrence * ~as_example * is_bare.any(),
    }


def _bodies(page: Scored) -> dict[int, NDArray[np.intp]]:
    """For each symbol, the places that are likely its own or a variant's, with the example first."""
    rows = np.flatnonzero(page.winners & (page.hopeful_first_scores > LIKELY) | page.is_example)
    rows = rows[np.argsort(~page.is_example[rows], kind="stable")]
    own = {each.target.symbol: rows[page.symbols[rows] == each.target.symbol] for each in page.candidates}
    return {symbol: its[:: len(its) // MOST_COMPARED + 1] for symbol, its in own.items()}
