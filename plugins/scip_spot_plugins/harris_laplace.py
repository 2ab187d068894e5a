"""Harris corners, each at the scale where the Laplacian peaks (Mikolajczyk and Schmid, IJCV 2004)."""

from dataclasses import dataclass
from typing import ClassVar

from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.scale_space import Octave, derivative, gaussian, laplace_frames

DIFFERENTIATION = 0.7  # of the integration scale


@dataclass(frozen=True)
class HarrisLaplace:
    """Harris-Laplace: corners, junctions and ends of lines.

    A point is a maximum above `threshold` of det - `alpha` × trace², for ink from 0 to 255. `add_points` also puts
    frames on the contour as `dog` does, which is no part of the published method.
    """

    name: ClassVar[str] = "harris-laplace"
    threshold: float = 1000.0
    alpha: float = 0.04
    add_points: bool = False

    def __post_init__(self) -> None:
        if not (self.threshold > 0 and 0 <= self.alpha < 0.25):
            raise ValueError("threshold must be above 0, and alpha from 0 to below 0.25")

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle."""
        return laplace_frames(view, self.response, self.threshold, self.add_points)

    def response(self, octave: Octave, sigma: float) -> Floats:
        """The (height, width) cornerness of the scale-adapted second moment matrix."""
        fine = DIFFERENTIATION * sigma
        ink = octave.blurred(fine)
        x, y = derivative(ink, 1, 0), derivative(ink, 0, 1)
        xx, yy, xy = gaussian(x * x, sigma), gaussian(y * y, sigma), gaussian(x * y, sigma)
        return fine**4 * (xx * yy - xy * xy - self.alpha * (xx + yy) ** 2)


@hookimpl
def scip_spot_detectors() -> list[type[HarrisLaplace]]:
    return [HarrisLaplace]
