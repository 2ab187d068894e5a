"""Maxima of the Hessian's determinant, each at the scale where the Laplacian peaks (Mikolajczyk et al., IJCV 2005)."""

from dataclasses import dataclass
from typing import ClassVar

from scip_spot.plugin import Floats, View, hookimpl
from scip_spot_plugins.scale_space import Octave, derivative, laplace_frames


@dataclass(frozen=True)
class HessianLaplace:
    """Hessian-Laplace: blobs of ink or paper, junctions and ends of lines.

    A point is a maximum above `threshold` of the determinant, for ink from 0 to 255. `add_points` also puts frames
    on the contour as `dog` does, which is no part of the published method.
    """

    name: ClassVar[str] = "hessian-laplace"
    threshold: float = 100.0
    add_points: bool = False

    def __post_init__(self) -> None:
        if not self.threshold > 0:
            raise ValueError("threshold must be above 0")

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle."""
        return laplace_frames(view, self.response, self.threshold, self.add_points)

    def response(self, octave: Octave, sigma: float) -> Floats:
        """The (height, width) scale-normalised determinant of the Hessian."""
        ink = octave.blurred(sigma)
        return sigma**4 * (derivative(ink, 2, 0) * derivative(ink, 0, 2) - derivative(ink, 1, 1) ** 2)


@hookimpl
def scip_spot_detectors() -> list[type[HessianLaplace]]:
    return [HessianLaplace]
