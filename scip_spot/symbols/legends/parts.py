"""What a legend is made of: rectangles, pieces of ink and lines of text, in pixels of the upright view."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.uint8]  # (height, width), 1 on ink
T = TypeVar("T")


class Rect(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def window(self) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (max(0, round(side)) for side in self)
        return slice(y0, y1), slice(x0, x1)

    def grown(self, by: float) -> "Rect":
        return Rect(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def moved(self, across: float, down: float) -> "Rect":
        return Rect(self.x0 + across, self.y0 + down, self.x1 + across, self.y1 + down)

    def gap_x(self, other: "Rect") -> float:
        """Below zero where they overlap."""
        return max(self.x0 - other.x1, other.x0 - self.x1)

    def gap_y(self, other: "Rect") -> float:
        return max(self.y0 - other.y1, other.y0 - self.y1)

    def gap(self, other: "Rect") -> float:
        return max(self.gap_x(other), self.gap_y(other))

    def holds(self, other: "Rect") -> bool:
        return self.x0 <= other.x0 and self.y0 <= other.y0 and other.x1 <= self.x1 and other.y1 <= self.y1

    def holds_centre(self, other: "Rect") -> bool:
        return self.x0 <= other.x <= self.x1 and self.y0 <= other.y <= self.y1


def around(rects: Iterable[Rect]) -> Rect:
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return Rect(min(x0), min(y0), max(x1), max(y1))


def overlapping(sides: NDArray[Any], rect: Rect) -> NDArray[np.bool_]:
    """(n,): which of (n, 4) rectangles overlap this one."""
    x0, y0, x1, y1 = sides.T
    return np.asarray((x0 < rect.x1) & (y0 < rect.y1) & (x1 > rect.x0) & (y1 > rect.y0))


def bounds(mask: Mask) -> Rect:
    x, y, width, height = cv2.boundingRect(mask)
    return Rect(x, y, x + width, y + height)


class Pieces:
    """The connected pieces of a mask. `labels` is (height, width): each pixel's piece, or 0 on paper."""

    def __init__(self, mask: Mask) -> None:
        _, self.labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        self.rects = {k: Rect(x, y, x + w, y + h) for k, (x, y, w, h, _) in enumerate(stats.tolist()) if k}

    def mask(self, numbers: Iterable[int], rect: Rect) -> Mask:
        """Those pieces alone, within `rect`."""
        return np.isin(self.labels[rect.window], list(numbers)).astype(np.uint8)

    def reaching(self, rect: Rect) -> list[int]:
        """The pieces that have ink in `rect`."""
        return [k for k in np.unique(self.labels[rect.window]).tolist() if k]


@dataclass(frozen=True, eq=False)
class Line:
    """A line of text. `words` is empty if it could not be read."""

    words: str
    rect: Rect
    pieces: tuple[int, ...] = ()

    @cached_property
    def is_short(self) -> bool:
        """Whether it is more like a code, such as "WP" or "C.S.O", than a name."""
        if not self.words:
            return self.rect.width < 2.5 * self.rect.height
        # Two characters of Chinese or Japanese are a whole name.
        return sum(3 if ord(letter) >= 0x2E80 else letter.isalpha() for letter in self.words) <= 3


def groups(
    things: Sequence[T], rects: Sequence[Rect], reach: float, belong: Callable[[T, T], bool] = lambda *_: True
) -> list[list[T]]:
    """Chains of things whose rectangles are within `reach` of each other, and which `belong` together."""
    x0, y0, x1, y1 = np.array(rects).reshape(-1, 4).T.copy()
    unseen, chains = np.ones(len(things), bool), []
    for first in range(len(things)):
        if not unseen[first]:
            continue
        chain, unseen[first] = [first], False
        for k in chain:
            gaps = np.maximum(np.maximum(x0 - x1[k], x0[k] - x1), np.maximum(y0 - y1[k], y0[k] - y1))
            near = unseen & (gaps <= reach)
            joined = [other for other in near.nonzero()[0].tolist() if belong(things[k], things[other])]
            unseen[joined] = False
            chain += joined
        chains.append([things[k] for k in chain])
    return chains


def strokes_across(mask: Mask) -> NDArray[np.intp]:
    """(height,): how many separate strokes each row of pixels meets."""
    return np.asarray((mask[:, 1:] > mask[:, :-1]).sum(axis=1) + mask[:, :1].any(axis=1))
