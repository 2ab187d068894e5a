"""A page made small enough that those of a whole set can be kept."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.drawing import RENDER_DPI, Drawing
from scip_spot.drawings.image import RasterDrawing
from scip_spot.revisions.records import SheetName

Ink = NDArray[Any]  # uint8, which OpenCV's annotations cannot promise
SIDE_PX = 1800
INKED, FAINT = 112, 32  # levels of a stroke, and of a trace of one
_FEATURES = 1500
_FEATURE_CELLS = 8


@dataclass(frozen=True, eq=False)
class Sketch:
    """`points` is (n, 2) in the picture's pixels and `descriptors` (n, 128). `words` are the page's live text.

    A page coordinate times `px_per_unit` is a coordinate of the picture, whose `dpi` is None if the file has none.
    """

    name: SheetName
    packed: bytes
    shape: tuple[int, int]
    px_per_unit: tuple[float, float]
    dpi: float | None
    points: NDArray[np.float32]
    descriptors: NDArray[np.uint8]
    words: frozenset[str]


def make_sketch(drawing: Drawing, name: SheetName) -> Sketch:
    size = drawing.page_size(name.page)
    is_raster = isinstance(drawing, RasterDrawing)
    page = drawing.read(name.page, RENDER_DPI if is_raster else 2 * SIDE_PX * 72 / max(size))
    zoom = SIDE_PX / max(page.ink.shape)
    height, width = (max(16, round(side * zoom)) for side in page.ink.shape)
    small = cv2.resize(page.ink, (width, height), interpolation=cv2.INTER_AREA)
    # Thin lines pale as they shrink. Sixteen greys are enough, and pack well.
    usual = np.percentile(small[small > 24], 75) if small.max() > 24 else 255
    small = cv2.convertScaleAbs(small, alpha=255 / max(float(usual), 64)) // 16 * 16
    per_x, per_y = np.multiply(page.px_per_unit, (width, height)) / page.ink.shape[::-1]
    words = frozenset(text.words for text in page.texts)
    packed, dpi = zlib.compress(small.tobytes(), 1), page.dpi and page.dpi * zoom
    return Sketch(name, packed, (height, width), (per_x, per_y), dpi, *_features(small), words)


@lru_cache(maxsize=2)
def picture(sketch: Sketch) -> Ink:
    """The ink, (height, width)."""
    return np.frombuffer(zlib.decompress(sketch.packed), np.uint8).reshape(sketch.shape)


def unit_descriptors(sketch: Sketch) -> NDArray[np.float32]:
    """(n, 128) of length 1, so that a product of two says how alike they are."""
    return np.sqrt(sketch.descriptors / sketch.descriptors.sum(axis=1, keepdims=True).clip(1), dtype=np.float32)


def _features(ink: Ink) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """The strongest of each part of the page come first, or a bold title block would take them all."""
    half = cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found, descriptors = cv2.SIFT.create(enable_precise_upscale=True).detectAndCompute(half, None)
    if not found:
        return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.uint8)
    points = np.array([point.pt for point in found], np.float32) * 2 + 0.5
    cells = (points * _FEATURE_CELLS // SIDE_PX).astype(int) @ (1, _FEATURE_CELLS)
    order = np.lexsort(([-point.response * point.size for point in found], cells))
    ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    kept = order[np.argsort(ranks, kind="stable")[:_FEATURES]]
    return points[kept], descriptors[kept].astype(np.uint8)
