"""The R-signature (Tabbone and Wendling, 2004): one vector for a whole shape, from its Radon transform."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.kernels import compiled
from scip_spot.plugin import Floats, View, hookimpl

SHEET_BINS = 8  # along a window's radius: coarse enough that few angles resolve a straight line's peak
SHEET_RIM = 0.4  # the share of a window's area, at its rim, over which ink fades out


@dataclass(frozen=True)
class RSignature:
    """For each angle, the sum of squares of the Radon projection of a whole window.

    A half turn is sampled at `angles` for an isolated symbol, and at `sheet_angles` for each window of a sheet.
    """

    name: ClassVar[str] = "r-signature"
    whole_window: ClassVar[bool] = True
    angles: int = 180
    sheet_angles: int = 24

    def __post_init__(self) -> None:
        if not (8 <= self.angles <= 720 and 8 <= self.sheet_angles <= 90):
            raise ValueError("angles must be from 8 to 720, and sheet_angles from 8 to 90")

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, angles) signatures, each starting at its frame's angle and summing to 1, or to 0 for paper."""
        on_sheet = view.radius_px is not None
        angles = self.sheet_angles if on_sheet else self.angles
        # Turning a frame only shifts its signature, so a run of frames on one window needs one transform.
        is_new = np.diff(frames[:, :3], axis=0, prepend=np.nan).any(axis=1)
        windows = frames[is_new, :3].astype(np.float32)
        signatures = _signatures(np.ascontiguousarray(view.ink), windows, angles, on_sheet)[np.cumsum(is_new) - 1]
        signatures /= np.maximum(signatures.sum(axis=1, keepdims=True), 1e-9)
        return _shifted(signatures, frames[:, 3] / math.pi * angles) if frames[:, 3].any() else signatures


def _shifted(signatures: Floats, steps: Floats) -> Floats:
    """Each row started that many steps later, cyclically."""
    whole, onward = np.divmod(steps[:, None], 1)
    columns = whole.astype(np.intp) + np.arange(signatures.shape[1] + 1)
    values = np.take_along_axis(signatures, columns % signatures.shape[1], axis=1)
    return (values[:, :-1] * (1 - onward) + values[:, 1:] * onward).astype(np.float32)


@compiled(fastmath=True)
def _signatures(ink: NDArray[np.uint8], windows: Floats, angles: int, on_sheet: bool) -> Floats:
    """Return (n, angles) for (n, 3) discs: x, y and radius. Each pixel is shared between two bins of a projection."""
    signatures = np.zeros((len(windows), angles), np.float32)
    turns = np.arange(angles) * math.pi / angles
    cos, sin = np.cos(turns).astype(np.float32), np.sin(turns).astype(np.float32)
    for i in range(len(windows)):
        x, y, radius = windows[i, 0], windows[i, 1], max(windows[i, 2], 1.0)
        bins = SHEET_BINS if on_sheet else math.ceil(radius)
        radon = np.zeros((angles, 2 * bins + 3), np.float32)
        middle = np.float32(bins + 1)
        for v in range(max(0, math.ceil(y - radius)), min(ink.shape[0], math.floor(y + radius) + 1)):
            half = math.sqrt(max(0.0, radius**2 - (v - y) ** 2))
            for u in range(max(0, math.ceil(x - half)), min(ink.shape[1], math.floor(x + half) + 1)):
                if not ink[v, u]:
                    continue
                room = 1 - ((u - x) ** 2 + (v - y) ** 2) / radius**2
                weight = np.float32(ink[v, u] / 255 * (min(1.0, room / SHEET_RIM) if on_sheet else 1.0))
                dx, dy = np.float32((u - x) * bins / radius), np.float32((v - y) * bins / radius)
                for a in range(np.uint32(angles)):
                    along = middle + dx * cos[a] + dy * sin[a]
                    low = np.uint32(along)
                    onward = weight * (along - np.float32(low))
                    radon[a, low] += weight - onward
                    radon[a, low + np.uint32(1)] += onward
        for a in range(angles):
            for b in range(radon.shape[1]):
                signatures[i, a] += radon[a, b] ** 2
    return signatures


@hookimpl
def scip_spot_descriptors() -> list[type[RSignature]]:
    return [RSignature]
