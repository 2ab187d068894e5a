"""The first pass over a set: each page's legends and title block, and the examples that are worth searching for."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from scip_spot.discovery.boxes import Boxes, as_boxes, grown
from scip_spot.discovery.lettering import Lettering
from scip_spot.discovery.nominating import ALIKE, MOST_NOMINEES, Nominee, nominate
from scip_spot.discovery.pieces import cuts_of, pens_of
from scip_spot.discovery.runs import cuts_of_runs
from scip_spot.drawings.drawing import RENDER_DPI
from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Text
from scip_spot.run.pages import Place
from scip_spot.spotting.geometry.magnifying import is_vector
from scip_spot.spotting.prepare.exemplars import Exemplar, fingerprint, make_exemplar
from scip_spot.spotting.threads import spread
from scip_spot.symbols.legends.finding import Legends
from scip_spot.takeoff.title_blocks import title_block

SMALL_SHEET_PX, LARGE_SHEET_PX = 5500, 16_000  # the longer side: A3 and a little, and A0 at 300 dpi and a little
MORE_A_PAGE, MOST_IN_A_SET = 8, 120  # examples that are searched for
MARGIN, MARGIN_PX = 0.05, 1  # round an example, as a user would leave


@dataclass(frozen=True, eq=False)
class Prototype:
    """A nominee with its `example` prepared. Its `name` is for this run alone."""

    name: str
    nominee: Nominee
    example: Example
    exemplar: Exemplar
    home: Place

    def standing_for(self, twin: Nominee) -> "Prototype":
        return replace(self, nominee=replace(self.nominee, promise=max(self.nominee.promise, twin.promise)))


@dataclass(frozen=True)
class Sheet:
    """What is kept of a page, in its coordinates: where no device is (legends and title block), and its lettering."""

    reserved: list[Box]
    letters: Boxes
    texts: tuple[Text, ...]


@dataclass
class Survey:
    legends: Legends
    sheets: dict[Place, Sheet] = field(default_factory=dict)
    prototypes: list[Prototype] = field(default_factory=list)
    _named: int = 0

    def add(self, place: Place, page: Page, counted: Iterable[Box], read: Callable[[float], Page]) -> None:
        """`counted` are the boxes of what is known already. `read` gives the page at another dpi."""
        reserved = [*self.legends.read(place.holder.source, page), *filter(None, [title_block(page)])]
        sized = _at_usual_size(page, read)
        pens = pens_of(sized)
        cuts = [cut for own in spread(lambda pen: list(cuts_of(sized, pen)), pens) for cut in own]
        if page.strokes:
            cuts += cuts_of_runs(sized, page.strokes, sorted(pens, key=lambda pen: not pen.hue))
        lettering = Lettering(sized, cuts)
        self.sheets[place] = Sheet(reserved, lettering.boxes / np.tile(sized.px_per_unit, 2), page.texts)
        home = page.once(fingerprint)
        for nominee in nominate(sized, cuts, lettering, as_boxes([*reserved, *counted])):
            if not self._joins_an_earlier(nominee, place):
                self._prepare(nominee, place, page, home)
        self.prototypes.sort(key=lambda each: -each.nominee.promise)
        del self.prototypes[min(MOST_IN_A_SET, MOST_NOMINEES + MORE_A_PAGE * (len(self.sheets) - 1)) :]

    def _joins_an_earlier(self, nominee: Nominee, place: Place) -> bool:
        for k, each in enumerate(self.prototypes):
            if each.home != place and np.linalg.norm(each.nominee.signature - nominee.signature) < ALIKE:
                self.prototypes[k] = each.standing_for(nominee)
                return True
        return False

    def _prepare(self, nominee: Nominee, place: Place, page: Page, home: int) -> None:
        x0, y0, x1, y1 = grown(nominee.boxes[0], MARGIN, MARGIN_PX / page.px_per_unit[0]).round(2).tolist()
        self._named += 1
        example = Example(str(self._named), place.holder.source, place.number, (x0, y0, x1, y1))
        try:
            exemplar = make_exemplar(example, page, home)
        except UsageError:  # It is a mere speck.
            return
        self.prototypes.append(Prototype(example.name, nominee, example, exemplar, place))


def _at_usual_size(page: Page, read: Callable[[float], Page]) -> Page:
    """A small sheet is most often a large one plotted small, and a fine scan has no more symbols than a coarse one."""
    longer = max(page.ink.shape)
    if longer < SMALL_SHEET_PX and is_vector(page):
        return read(2 * RENDER_DPI)
    step = math.ceil(longer / LARGE_SHEET_PX)
    if step == 1:
        return page
    ink = cv2.resize(page.ink, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    hues = None if page.hues is None else page.hues[::step, ::step][: len(ink), : ink.shape[1]].copy()
    per_x, per_y = page.px_per_unit
    return Page(page.file, page.number, np.asarray(ink), (per_x / step, per_y / step), None, page.texts, hues)
