"""All the work on one page that no symbol affects, done when it is first needed."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.spotting.describe.levels import DescribedInk, Tiles, Words
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.geometry.separations import ALL_INK, Separation

Stored = Callable[[Separation, int], Words | None]  # the words of a level, if they are at hand
MOST_IDLE_BYTES = 50_000_000  # of ink in separations that are not being searched


class Described:
    """A `page` in each separation that is asked for. `stored` words need no describing.

    Of a large page only the latest separation's ink stays in memory, unless it `keeps` them all for later symbols.
    It then also has the `candidates` of the last search, which only a `PageSearch` reads.
    """

    def __init__(
        self, page: Page, pipeline: Pipeline, model: Model, stored: Stored | None = None, keeps: bool = False
    ) -> None:
        self.page, self.whole, self.keeps = page, Pyramid(page.ink), keeps
        self._pipeline, self._model, self._stored = pipeline, model, stored
        self.candidates: dict[Hashable, Any] = {}
        self._inks: dict[tuple[Separation, bool], DescribedInk] = {}
        self._tiles: dict[tuple[Separation, bool], Tiles] = defaultdict(dict)

    def ink(self, separation: Separation, magnified: bool) -> DescribedInk:
        if (key := (separation, magnified)) not in self._inks:
            if not self.keeps and sum(each.pyramid.weight for each in self._inks.values()) > MOST_IDLE_BYTES:
                self._inks.clear()
            pyramid = self.whole if key == (ALL_INK, False) else separation.pyramid(self.page, magnified)
            stored = partial(self._stored, separation) if self._stored else None
            self._inks[key] = DescribedInk(pyramid, self._pipeline, self._model, stored, self._tiles[key])
        return self._inks[key]

    @property
    def weight(self) -> int:
        """About how many bytes it holds."""
        tiles = (tile for levels in self._tiles.values() for level in levels.values() for tile in level.values())
        held = self.page.strokes, *tiles, *(ink.pyramid for ink in self._inks.values()), *self.candidates.values()
        return 2 * self.page.ink.nbytes + sum(each.weight for each in held if each is not None)
