"""An exemplar as one page is searched for it: at which sizes and angles, and whether it lies there itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Sizes
from scip_spot.settings import Settings
from scip_spot.spotting.geometry.fitting import ANGLE, SCALE, Poses
from scip_spot.spotting.prepare.exemplars import Exemplar, Symbol, home_among
from scip_spot.spotting.prepare.templates import Template

TRUSTED_SIZES = (0.5, 2.0)
UNTRUSTED_SIZES = (0.25, 4.0)
STEPS_AN_OCTAVE = 4
SMALLEST_PX = 8
TINY_PX = 17  # a smaller example is searched on the page enlarged
SIZE_SLACK = 1.12  # a fitted size may be this many times beyond those asked for
ANGLE_SLACK = math.radians(6)


@dataclass(frozen=True, eq=False)
class Target:
    """The `example`, counted from 1, of the `symbol` with that number and `name`.

    Sizes are multiples of this example, which is itself `example_size` times the symbol's first sized one.
    `unit_scale` is the pose scale of a match as large as the example. The `usual_sizes` are those that are expected,
    if any is `trusted`. `at_home` says that the example is a match on this page.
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
    settings: Settings
    usual_sizes: tuple[float, ...] = (1,)

    @property
    def template(self) -> Template:
        return self.exemplar.template

    @property
    def size_px(self) -> float:
        """The size on the page of a match as large as the example."""
        return self.template.size_px * self.template.zoom * self.unit_scale

    @property
    def finest_level(self) -> int:
        return -1 if self.size_px < TINY_PX else 0

    @property
    def size_steps(self) -> list[float]:
        """Sizes to describe the example at. Fitting bridges half a step, and its own size is exactly a step."""
        low, high = (round(math.log2(size) * STEPS_AN_OCTAVE) for size in self.size_range)
        return [2 ** (step / STEPS_AN_OCTAVE) for step in range(low, high + 1)]

    def is_searchable(self, size: float) -> bool:
        return SMALLEST_PX <= self.size_px * size <= self.longest_px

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
            on_page = exemplar.unit_scale(page), trusted, at_home, sizes, 2 * max(page.ink.shape)
            targets.append(Target(number, symbol.name, example, size, exemplar, *on_page, settings))
    return targets
