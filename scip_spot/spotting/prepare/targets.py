"""An exemplar as one page is searched for it: at which sizes and angles, and whether it lies there itself."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.hues import hue_distance
from scip_spot.drawings.page import Page
from scip_spot.drawings.sparse import to_sparse
from scip_spot.records import Sizes
from scip_spot.settings import Settings
from scip_spot.spotting.geometry.fitting import ANGLE, SCALE, Poses
from scip_spot.spotting.geometry.magnifying import FINEST_LEVEL, finest_level
from scip_spot.spotting.geometry.pyramid import level_for
from scip_spot.spotting.geometry.separations import SAME_HUE, SOLID_INK, Separation, is_dithered
from scip_spot.spotting.prepare.exemplars import Exemplar, Symbol, home_among
from scip_spot.spotting.prepare.templates import Template

TRUSTED_SIZES = (0.5, 2.0)
UNTRUSTED_SIZES = (0.25, 4.0)
WIDEST_SIZES = (1 / 16, 16.0)  # where a page has no match at those
STEPS_AN_OCTAVE = 4
SMALLEST_PX = 8
TINY_PX = 17  # a smaller example is searched on the page enlarged
BOLD_PX = 5  # a pen whose strokes are still solid in a copy of half the size
TRACE_PX = 30  # of one hue on a page
SIZE_SLACK = 1.12  # a fitted size may be this many times beyond those asked for
ANGLE_SLACK = math.radians(6)


@dataclass(frozen=True, eq=False)
class Target:
    """The `example`, counted from 1, of the `symbol` with that number and `name`.

    Sizes are multiples of this example, which is itself `example_size` times the symbol's first sized one.
    `unit_scale` is the pose scale of a match as large as the example. That size may be `trusted`.
    `at_home` says that the example is a match on this page. It is sought in a `separation` of the page, which is
    drawn afresh down to the level `magnified`, if that is below 0. Sizes that were `searched` before are left out.
    A page that `has_its_hue` has some ink in the example's colour.
    One that is `proposed_finely` has the page magnified for that too, since its copies may be tiny or hidden.
    One that `varies` has been seen on the page at several sizes, so any other is likely.
    One that `shows_mesh` is proposed a level finer than its size asks.
    """

    symbol: int
    name: str
    example: int
    example_size: float
    exemplar: Exemplar
    unit_scale: float
    trusted: bool
    at_home: bool
    size_range: Sizes
    longest_px: int
    separation: Separation
    magnified: int
    settings: Settings
    searched: Sizes | None = None
    has_its_hue: bool = True
    proposed_finely: bool = False
    varies: bool = False
    shows_mesh: bool = False

    @property
    def template(self) -> Template:
        return self.exemplar.template

    @property
    def size_px(self) -> float:
        """The size on the page of a match as large as the example."""
        return self.template.size_px * self.template.zoom * self.unit_scale

    @property
    def finest_level(self) -> int:
        """The finest that poses are proposed at. Magnifying a whole page is dear, so it takes a reason."""
        if self.proposed_finely and self.magnified:
            return self.magnified
        return max(self.magnified or -1, min(0, math.floor(math.log2(self.size_px / TINY_PX))))

    @property
    def smallest_px(self) -> float:
        return SMALLEST_PX * 2.0 ** max(self.magnified, self.finest_level)

    @property
    def size_steps(self) -> list[float]:
        """Sizes to describe the example at. Fitting bridges half a step, and its own size is exactly a step."""
        low, high = (round(math.log2(size) * STEPS_AN_OCTAVE) for size in self.size_range)
        steps = (2 ** (step / STEPS_AN_OCTAVE) for step in range(low, high + 1))
        return [size for size in steps if not (self.searched and self.searched[0] <= size <= self.searched[1])]

    @property
    def key(self) -> Hashable:
        """All that its candidates on a page depend on. It outlasts renaming, and preparing the example again."""
        exemplar, template = self.exemplar, self.template
        drawn = template.source.tobytes(), template.source.shape, template.centre, template.half, template.zoom
        paths = exemplar.paths and (exemplar.paths.lines.tobytes(), exemplar.paths.style, *exemplar.paths.drawn)
        example = exemplar.place, exemplar.fineness, exemplar.to_scale, exemplar.separation, paths
        sizes = self.unit_scale, self.trusted, self.size_range, self.searched, self.varies, self.magnified
        return drawn, example, sizes, self.at_home, self.settings.angles, self.settings.mirror

    def steps_of(self, poses: Poses) -> NDArray[np.intp]:
        """Return (n,): the size step that each pose is nearest to, counted from the example's."""
        return np.rint(np.log2(poses[:, SCALE] / self.unit_scale) * STEPS_AN_OCTAVE).astype(np.intp)

    def is_searchable(self, size: float) -> bool:
        return self.smallest_px <= self.size_px * size <= self.longest_px

    def allows(self, poses: Poses) -> NDArray[np.bool_]:
        """Return (n,): which poses have a size and an angle that were asked for."""
        (least, greatest), sizes = self.size_range, poses[:, SCALE] / self.unit_scale
        allowed = (sizes >= least / SIZE_SLACK) & (sizes <= greatest * SIZE_SLACK)
        if turns := {"right": 4, "upright": self.template.turns}.get(self.settings.angles):
            allowed &= np.cos(turns * poses[:, ANGLE]) >= math.cos(turns * ANGLE_SLACK)
        return allowed


def targets_on(page: Page, symbols: Sequence[Symbol], settings: Settings) -> list[Target]:
    """One for each exemplar, in order."""
    home, targets = home_among(page, (each for symbol in symbols for each in symbol.exemplars)), []
    for number, symbol in enumerate(symbols):
        yardstick = next((each for each in symbol.exemplars if each.is_occurrence or each.sized), symbol.exemplars[0])
        for example, exemplar in enumerate(symbol.exemplars, 1):
            trusted, size = exemplar.is_trusted(page), exemplar.radius_px(page) / yardstick.radius_px(page)
            at_home = exemplar.is_occurrence and exemplar.home == home
            sizes = settings.sizes or (TRUSTED_SIZES if trusted else UNTRUSTED_SIZES)
            scale = exemplar.unit_scale(page)
            size_px = exemplar.template.size_px * exemplar.template.zoom * scale
            # It is looked at as finely as its example was, or finer if it is small here.
            wanted = (
                round(math.log2(scale * exemplar.template.zoom))
                if exemplar.fineness > 1
                else level_for(size_px, FINEST_LEVEL)
            )
            magnified = max(wanted, finest_level(page)) if wanted < 0 else 0
            is_solid = trusted and exemplar.solid_pen_px * scale >= BOLD_PX and page.once(is_dithered)
            on_page = (
                scale,
                trusted,
                at_home,
                sizes,
                2 * max(page.ink.shape),
                SOLID_INK if is_solid else page.once(Separation.on, exemplar.separation),
                magnified,
            )
            hue = exemplar.close_up.hue
            has_its_hue = at_home or bool((hue_distance(page.once(_hues_of), hue) <= SAME_HUE).any())
            extras = None, has_its_hue, not trusted
            targets.append(Target(number, symbol.name, example, size, exemplar, *on_page, settings, *extras))
    return targets


def _hues_of(page: Page) -> NDArray[np.intp]:
    """Those that the page has more than a trace of, and 0 for black."""
    if page.hues is None:
        return np.zeros(1, np.intp)
    _, coloured = to_sparse(page.hues)
    return np.union1d(
        0, np.flatnonzero(cv2.calcHist([coloured.reshape(-1, 8)], [0], None, [256], [0, 256]) >= TRACE_PX)
    )


def size_steps_near(sizes: NDArray[np.float64]) -> set[float]:
    return {2 ** (int(step) / STEPS_AN_OCTAVE) for step in np.unique(np.rint(np.log2(sizes) * STEPS_AN_OCTAVE))}
