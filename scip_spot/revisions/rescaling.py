"""Reading a revision at its partner's scale, so that an example boxed on one is searched at its size on the other."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from statistics import median

from scip_spot.drawings.drawing import RENDER_DPI, Drawing
from scip_spot.drawings.image import RasterDrawing
from scip_spot.drawings.inputs import Input, Opener
from scip_spot.drawings.page import Page
from scip_spot.records import Source
from scip_spot.revisions.aligning import Overlay
from scip_spot.revisions.records import SheetName
from scip_spot.revisions.sides import Revision, identity

_SAME_SCALE = 0.02
_MOST_PIXELS = 200_000_000


@dataclass(frozen=True, eq=False)
class Rescaled(Input):
    """`scales` says of some pages how many times too large they are. One with no dpi is taken to have RENDER_DPI."""

    scales: Mapping[int, float] = field(default_factory=dict)

    def open(self) -> Drawing:
        drawing = super().open()
        read = drawing.read

        def rescaled(number: int, dpi: float = RENDER_DPI) -> Page:
            if number not in self.scales:
                return read(number, dpi)
            scale = self.scales[number]
            if not isinstance(drawing, RasterDrawing):
                # Rendered so that its symbols have as many pixels as the partner's.
                dpi = min(dpi / scale, max(dpi, 72 * math.sqrt(_MOST_PIXELS / math.prod(drawing.page_size(number)))))
            page = read(number, dpi)
            return replace(page, dpi=(page.dpi or RENDER_DPI) * scale)

        drawing.read = rescaled  # type: ignore[method-assign]
        return drawing


class Reopener(Opener):
    """Gives `find` the revisions as they have been opened, and leaves other files to the `opener`."""

    def __init__(self, opener: Opener, holders: Iterable[Input]) -> None:
        super().__init__(opener.passwords)
        self._opener, self._holders = opener, {identity(holder.source): holder for holder in holders}

    def probe(self, source: Source, name: str) -> Input:
        holder = self._holders.get(identity(source))
        return self._opener.probe(source, name) if holder is None else replace(holder, file=name)


def rescale(old: Revision, new: Revision, overlays: Iterable[Overlay], boxed_on: Iterable[Source]) -> None:
    """Bring the side with no examples on it to the scale of the other. `boxed_on` are the boxed examples' files."""
    homes = set(map(identity, boxed_on))
    own = [{identity(holder.source) for holder in side.holders.values()} for side in (old, new)]
    fixed = int(bool(homes & own[1]) and not homes & own[0])
    # Sizes in pixels mean the same only within one file.
    may_assume = len(homes) == 1 and homes == own[fixed]
    scales: list[dict[SheetName, float]] = [{}, {}]
    for overlay in overlays:
        sketches, zoom = (overlay.old, overlay.new), overlay.warps[0].scale ** (1 - 2 * fixed)
        model, other = sketches[fixed], sketches[1 - fixed]
        if model.dpi or may_assume:
            model_dpi, other_dpi = (each.dpi or RENDER_DPI * each.px_per_unit[0] for each in (model, other))
            scale = zoom * model_dpi / other_dpi
            scales[1 - fixed][other.name] = 1 if abs(scale - 1) < _SAME_SCALE else scale
            if not model.dpi:
                scales[fixed] = dict.fromkeys((old, new)[fixed].sheets, 1)
    # A sheet with no partner was most likely plotted like the rest of its file.
    for revision, known in zip((old, new), scales, strict=True):
        for file, holder in revision.holders.items():
            pages = range(1, holder.page_count + 1)
            if found := {page: known[name] for page in pages if (name := SheetName(file, page)) in known}:
                every = dict.fromkeys(pages, median(found.values())) | found
                revision.holders[file] = Rescaled(**vars(holder), scales=every)
