"""One level's frames and codes as bytes. Contours are left out: they are large, and quick to trace again."""

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.describe.levels import FRAME_STEPS, TILE_PX, Words
from scip_spot.store.arrays import pack, unpack


def pack_words(words: Words) -> bytes:
    keys = np.array(list(words), np.int32).reshape(-1, 2)
    if not words:
        return pack({"keys": keys})
    frames, codes = (np.concatenate(parts) for parts in zip(*words.values(), strict=True))
    counts = np.array([len(own) for own, _ in words.values()], np.int32)
    steps = np.rint((frames - _corners(keys, counts)) / FRAME_STEPS).astype("<i2")
    # Byte by byte, each column compresses far better than the frames do in turn.
    return pack({"keys": keys, "counts": counts, "frames": steps.view(np.uint8).T.copy(), "codes": codes}, True)


def unpack_words(data: bytes) -> Words:
    arrays = unpack(data)
    if not len(keys := arrays["keys"]):
        return {}
    steps, ends = arrays["frames"].T.copy().view("<i2"), np.cumsum(arrays["counts"])[:-1]
    frames = steps * FRAME_STEPS + _corners(keys, arrays["counts"])
    tiles = zip(np.split(frames, ends), np.split(arrays["codes"], ends), strict=True)
    return {(column, row): tile for (column, row), tile in zip(keys.tolist(), tiles, strict=True)}


def _corners(keys: NDArray[np.int32], counts: NDArray[np.int32]) -> Floats:
    """Return (n, 4): what to add to each frame, which is counted from its tile's corner."""
    return np.repeat(np.pad(keys * TILE_PX, ((0, 0), (0, 2))).astype(np.float32), counts, axis=0)
