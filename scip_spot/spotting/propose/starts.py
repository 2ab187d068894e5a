"""Ask the index where in a block of tiles to start poses: at pairs of interest points, or anywhere in whole windows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats, Index, Lookup, Model, Pipeline
from scip_spot.spotting.describe.levels import Tile
from scip_spot.spotting.describe.windows import sweep
from scip_spot.spotting.geometry.contours import Ints
from scip_spot.spotting.propose.queries import Query, anchors_of

# Two (n,) arrays of rows, then the query's and the page's anchors to which they refer. Each pair of rows is a pose.
Starts = tuple[Ints, Ints, Floats, Floats]


class AtPoints:
    """An `area` of interest points, of which some are a block's `own`."""

    def __init__(self, area: Tile, own: NDArray[np.bool_], index: Index, model: Model) -> None:
        self._frames, self._own, self._anchors = area.frames, own, anchors_of(area.frames)
        self._lookup = index.lookup(model, area.codes, area.frames[:, :2])

    def scores(self, queries: Sequence[Query]) -> tuple[Floats, Floats]:
        """The block's (n, 4) frames, and the (n,) best score of the window round each."""
        scores = np.max([self._lookup.windows(query.codes, 2 * query.reach_px) for query in queries], axis=0)
        return self._frames[self._own], scores[self._own]

    def pairs(self, query: Query, least_score: float, thorough: bool) -> Starts:
        promising = self._own & (self._lookup.windows(query.codes, 2 * query.reach_px) >= least_score)
        pairs = self._lookup.pairs(query.codes, promising, thorough)
        return pairs.query, pairs.page, query.anchors, self._anchors


class InWindows:
    """The same for whole windows. A query meets only those of its own radius."""

    def __init__(self, area: Tile, own: NDArray[np.bool_], index: Index, model: Model) -> None:
        self._by_radius: dict[float, tuple[Floats, Lookup]] = {}
        for radius in np.unique(area.frames[own, 2]).tolist():
            rows = np.flatnonzero(own & (area.frames[:, 2] == radius))
            self._by_radius[radius] = area.frames[rows], index.lookup(model, area.codes[rows], area.frames[rows, :2])

    def scores(self, queries: Sequence[Query]) -> tuple[Floats, Floats]:
        """The block's (n, 4) windows of the first query's radius, and the (n,) best score of each."""
        if (found := self._by_radius.get(float(queries[0].frames[0, 2]))) is None:
            return np.empty((0, 4), np.float32), np.empty(0, np.float32)
        frames, lookup = found
        return frames, np.max([lookup.windows(query.codes, 0) for query in queries], axis=0)

    def pairs(self, query: Query, least_score: float, thorough: bool) -> Starts:
        """Every angle at every place in the windows that look like the query."""
        windows, scores = self.scores([query])
        if len(windows):
            _, lookup = self._by_radius[float(query.frames[0, 2])]
            windows = windows[np.unique(lookup.pairs(query.codes, scores >= least_score, thorough).page)]
        angles, centres = sweep(query.frames[0], query.reach_px, windows)
        of_page, of_query = np.indices((len(centres), len(angles)), np.int32).reshape(2, -1)
        return of_query, of_page, anchors_of(angles), anchors_of(centres)


def starts_in(area: Tile, own: NDArray[np.bool_], pipeline: Pipeline, model: Model) -> AtPoints | InWindows:
    return (InWindows if pipeline.by_windows else AtPoints)(area, own, pipeline.index, model)
