"""What verification saw at each pose. Evidence is worked out from this alone."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import Poses

Bytes = NDArray[np.uint8]
Rows = NDArray[np.intp] | NDArray[np.bool_] | slice

CELL_PX = 4  # the grid of `extras`
TONE_STEP_PX = 2  # the grid of `tones`
OFFSET_UNITS = 50  # an offset is stored in these parts of a pixel, up to 4 pixels
# Why a template point has no partner: it lies under other ink, on bare paper, or near ink that runs another way.
COVERED, ABSENT, DISPLACED = 253, 254, 255
STRAYS, GROWTHS, PASSERS = range(3)


@dataclass(frozen=True, eq=False)
class Observations:
    """What was seen at n poses, in the template's frame.

    `offsets` is (n, points): how far off each point's partner is, or why it has none. `overruns` is (n, m), 1 where a
    stroke goes on. `extras` is (n, 3, cells): contour that the template does not explain, as STRAYS apart from the
    symbol, GROWTHS joined to it, and PASSERS on lines that leave it. `tones` is (n, samples) of ink on a grid.
    """

    poses: Poses
    offsets: Bytes
    overruns: Bytes
    extras: Bytes
    tones: Bytes

    def __len__(self) -> int:
        return len(self.poses)

    def take(self, rows: Rows) -> "Observations":
        return Observations(*(getattr(self, field.name)[rows] for field in fields(self)))


def join(parts: list[Observations]) -> Observations:
    return Observations(
        *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Observations))
    )


@dataclass(frozen=True, eq=False)
class References:
    """The matches on an example's own page, with (n,) `sizes` and `scores`. They are peers on every other page."""

    seen: Observations
    sizes: NDArray[np.float64]
    scores: NDArray[np.float64]


def _ramp(full_px: float, none_px: float) -> Callable[[Bytes], Floats]:
    shares = np.interp(np.arange(256) / OFFSET_UNITS, (full_px, none_px), (1, 0)).astype(np.float32)
    # Several times quicker than indexing.
    return lambda at: np.asarray(cv2.LUT(at, shares) if at.size else at, np.float32).reshape(at.shape)


# How much each stored offset counts as a hit.
exact_hits = _ramp(full_px=0.15, none_px=0.6)
tight_hits = _ramp(full_px=0.6, none_px=1.5)
loose_hits = _ramp(full_px=1.5, none_px=3.2)


def lacks(seen: Observations) -> Floats:
    """Return (n, points): 1 where a point is missed and nothing covers it."""
    return (1 - loose_hits(seen.offsets)) * (seen.offsets != COVERED)
