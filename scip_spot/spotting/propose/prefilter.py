"""The first check of a pose: whether the page has the right directions where a few of its probes fall."""

import math

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.kernels import kernel, leaf, subroutine
from scip_spot.lanes import LANES, Lanes, count_marks, gather, ints, load, marks, numbers
from scip_spot.spotting.geometry.contours import DIRECTIONS, TURN, Ints, direction
from scip_spot.spotting.geometry.fitting import Probes

MIN_ACROSS = 0.3  # of the strokes across a symbol's main direction; without them any long line would do
SEEN_SLOTS = 32749  # a pose that loses its slot is only fitted twice
# Poses are much the same within this grid, and look about as good within so many misses.
SEEN_CELL_PX, SEEN_ANGLES, SEEN_MISSES = 3, 40, 2
STRICTNESS = 0.85  # of the misses that the least fit allows, as a direction nearby is easier to find than a partner
EARLY_SLACK = 1.5  # misses, beyond their share of those allowed, among the first probes

Sights = tuple[Lanes, Lanes, Lanes, int]


@kernel
def none_seen(poses: int) -> NDArray[np.int64]:
    seen = np.empty(min(SEEN_SLOTS, 16 * poses + 1), np.int64)
    seen[:] = 0
    return seen


@leaf
def is_repeat(seen: NDArray[np.int64], x: float, y: float, angle: float, misses: int) -> bool:
    """Whether much the same pose was seen before, looking about as good. If not, remember it."""
    cell = (
        (np.int64(x / SEEN_CELL_PX) << 28)
        + (np.int64(y / SEEN_CELL_PX) << 8)
        + np.int64(angle / math.tau * SEEN_ANGLES + 0.5) % SEEN_ANGLES
    )
    slot = cell % len(seen)
    if seen[slot] >> 8 == cell and seen[slot] & 255 <= misses + SEEN_MISSES:
        return True
    seen[slot] = cell << 8 | misses
    return False


@leaf
def _paired(query: Floats, q: int, page: Floats, p: int) -> tuple[np.float32, ...]:
    """The pose that takes one anchor to the other: x, y, cosine, sine, and the angle in sixteenths of a turn."""
    cos, sin = page[2, p] * query[2, q] + page[3, p] * query[3, q], page[3, p] * query[2, q] - page[2, p] * query[3, q]
    x = page[0, p] - cos * query[0, q] + sin * query[1, q]
    y = page[1, p] - sin * query[0, q] - cos * query[1, q]
    return x, y, cos, sin, page[4, p] - query[4, q] + np.float32(DIRECTIONS + 0.5)


@leaf
def _sights(probes: Probes, start: int) -> Sights:
    """Sixteen probes' places and directions, and a mark for each that exists."""
    directions = direction(load(probes[2], start), load(probes[3], start)) * (DIRECTIONS / TURN)
    return load(probes[0], start), load(probes[1], start), directions, marks(numbers() < probes.shape[1] - start)


@leaf
def _missed(sights: Sights, pose: tuple[np.float32, ...], bits: NDArray[np.uint16]) -> int:
    """Marks for the probes whose direction the page does not have nearby."""
    (u, v, directions, present), (x, y, cos, sin, turn) = sights, pose
    half = np.float32(0.5)
    at = (ints(y + half + sin * u + cos * v) >> 1) * bits.shape[1] + (ints(x + half + cos * u - sin * v) >> 1)
    return marks(gather(bits, at) >> (ints(directions + turn) & DIRECTIONS - 1) & 1 == 0) & present


@subroutine
def _sift(
    pairs: Ints, query: Floats, page: Floats, sights: Sights, bits: NDArray[np.uint16], early: int, most: int
) -> int:
    """Move to the front those of the (n, 3) `pairs` that miss at most so many of the first eight and of all `sights`.

    Their misses are added to the last column. Return how many there are.
    """
    kept = np.uint32(0)
    for k in range(np.uint32(len(pairs))):
        q, p = np.uint32(pairs[k, 0]), np.uint32(pairs[k, 1])
        missed = _missed(sights, _paired(query, q, page, p), bits)
        misses = pairs[k, 2] + count_marks(missed)
        good = (pairs[k, 2] + count_marks(missed & 255) <= early) & (misses <= most)
        pairs[kept, 0], pairs[kept, 1], pairs[kept, 2] = q, p, misses
        kept += np.uint32(good)
    return int(kept)


@kernel
def prefilter(
    of_query: Ints,
    of_page: Ints,
    query: Floats,
    page: Floats,
    few: Probes,
    across: Probes,
    bits: NDArray[np.uint16],
    least: float,
) -> Floats:
    """Each pair gives a whole pose. Return (n, 4) for those that pass and are new: x, y, angle and misses."""
    pairs = np.empty((len(of_query), 3), np.int32)
    for k in range(len(pairs)):
        pairs[k, 0], pairs[k, 1], pairs[k, 2] = of_query[k], of_page[k], 0
    allowed = int((1 - least) * few.shape[1] * STRICTNESS + 1)
    for start in range(0, few.shape[1], LANES):
        early = min(allowed, int(allowed * (start + 8) / few.shape[1] + EARLY_SLACK))
        most = min(allowed, int(allowed * (start + LANES) / few.shape[1] + EARLY_SLACK))
        pairs = pairs[: _sift(pairs, query, page, _sights(few, start), bits, early, most)]
    found, count, seen, crosswise = np.empty((len(pairs), 4), np.float32), 0, none_seen(len(pairs)), _sights(across, 0)
    for k in range(len(pairs)):
        x, y, cos, sin, turn = pose = _paired(query, np.uint32(pairs[k, 0]), page, np.uint32(pairs[k, 1]))
        if is_repeat(seen, x, y, turn / DIRECTIONS * math.tau, pairs[k, 2]):
            continue
        if across.shape[1] - count_marks(_missed(crosswise, pose, bits)) >= MIN_ACROSS * across.shape[1]:
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, math.atan2(sin, cos), pairs[k, 2]
            count += 1
    return found[:count]
