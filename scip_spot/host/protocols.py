"""What a detector, a descriptor and an index must do.

A plugin is a frozen dataclass whose fields are its options. Methods may be called from several threads at once.
Positions are x, y in pixels, with the centre of the top left pixel at 0, 0. Angles are radians, from x towards y.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float32 between stages
Model = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class View:
    """A piece of a page, an example or an isolated symbol, at one resolution.

    `ink` is (height, width) uint8, 0 for paper. `contour` is (n, 4): x, y and the unit normal into the ink.
    `radius_px` is how far a descriptor should look: fixed on a sheet, None for an isolated symbol, whose own
    extent gives its scale. `is_example` asks for generous frames: each frame that a page could give for this ink
    should have a close twin.
    """

    ink: NDArray[np.uint8]
    contour: Floats
    radius_px: float | None
    is_example: bool = False


@dataclass(frozen=True, eq=False)
class Pairs:
    """Frames of a query and of a page that look alike: two (n,) int32 arrays of row numbers."""

    query: NDArray[np.int32]
    page: NDArray[np.int32]


class Detector(Protocol):
    """Chooses where to look."""

    name: ClassVar[str]

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle. A blank view gives none."""


class Descriptor(Protocol):
    """Says what is there."""

    name: ClassVar[str]

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, length) vectors, one a frame."""


class Lookup(Protocol):
    """The frames of one piece of a page, ready for queries."""

    def windows(self, query: NDArray[Any], window_px: float) -> Floats:
        """Return (n,) scores from 0 to 1: for each frame, how much of the query the window round it holds."""

    def pairs(self, query: NDArray[Any], wanted: NDArray[np.bool_], thorough: bool) -> Pairs:
        """Pair the query's frames with those of the (n,) `wanted` frames that look like them.

        `thorough` is set where hidden symbols are looked for, and asks for fainter likenesses too.
        """


class Index(Protocol):
    """Turns vectors into scored windows and pairs of frames."""

    name: ClassVar[str]

    def fit(self, documents: Sequence[Floats]) -> Model:
        """Learn plain arrays from the vectors of some windows or isolated symbols. Equal input, equal model."""

    def encode(self, model: Model, vectors: Floats, is_query: bool) -> NDArray[Any]:
        """Return codes, one row a vector. A page keeps only these."""

    def lookup(self, model: Model, codes: NDArray[Any], positions: Floats) -> Lookup:
        """Make a page's codes, at (n, 2) positions, searchable."""

    def similarity(self, model: Model, queries: Sequence[Floats], documents: Sequence[Floats]) -> Floats:
        """Return (queries, documents) scores from 0 to 1 between the vectors of isolated symbols."""


@dataclass(frozen=True)
class Pipeline:
    """The three plugins of a run."""

    detector: Detector
    descriptor: Descriptor
    index: Index
