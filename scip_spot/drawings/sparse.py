"""Pictures without their paper, which is most of a drawing: only the groups of eight pixels that hold ink are kept."""

import math

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


def to_sparse(picture: Bytes) -> tuple[Bytes, Bytes]:
    """Return a bit for each group, set if it is kept, and the pixels of those that are. Both are flat."""
    flat = picture.ravel()
    groups = (np.pad(flat, (0, -flat.size % 8)) if flat.size % 8 else flat).view(np.uint64)
    is_kept = groups != 0
    return np.packbits(is_kept), groups[is_kept].view(np.uint8)


def from_sparse(kept: Bytes, pixels: Bytes, shape: tuple[int, ...]) -> Bytes:
    groups = np.zeros(-(-math.prod(shape) // 8), np.uint64)
    groups[np.unpackbits(kept, count=len(groups)).view(np.bool_)] = pixels.view(np.uint64)
    return groups.view(np.uint8)[: math.prod(shape)].reshape(shape)
