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
    """Chooses where to look. With a descriptor of whole windows it is never called."""

    name: ClassVar[str]

    def detect(self, view: View) -> Floats:
        """Return (n, 4) frames: x, y, radius, angle. A blank view gives none."""


class Descriptor(Protocol):
    """Says what is there.

    One may declare `whole_window: ClassVar[bool] = True`: its vector covers all of a symbol, and a match says nothing
    sure of the angle. Its frames are then discs that the host lays out: one round an isolated symbol, and a grid of
    them on a sheet, all at angle 0. A query's disc comes at many angles, so measure from the frame's angle, or ignore
    it if the vector does not turn. Verification searches angle and place itself. No detector runs, so choosing one is
    refused, and so is an index that does not declare `takes_whole_windows`.
    """

    name: ClassVar[str]

    def describe(self, view: View, frames: Floats) -> Floats:
        """Return (n, length) vectors, one a frame."""


class Lookup(Protocol):
    """The frames of one piece of a page, ready for queries."""

    def windows(self, query: NDArray[Any], window_px: float) -> Floats:
        """Return (n,) scores from 0 to 1: for each frame, how much of the query the window round it holds.

        `window_px` is 0 where frames are whole windows: score each alone, against the query's row most like it.
        """

    def pairs(self, query: NDArray[Any], wanted: NDArray[np.bool_], thorough: bool) -> Pairs:
        """Pair the query's frames with those of the (n,) `wanted` frames that look like them.

        `thorough` is set where hidden symbols are looked for, and asks for fainter likenesses too.
        """


class Index(Protocol):
    """Turns vectors into scored windows and pairs of frames.

    One may declare, each as a `ClassVar[bool]`:

    - `learns = False`: it needs no model. `fit` is never called, its model is empty, and `index --train` is refused.
    - `takes_whole_windows = True`: it can compare symbols that have a single vector each. The rows of a query on a
      sheet are then alternatives, and only the page's side of its pairs is used.
    """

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

    @property
    def by_windows(self) -> bool:
        """Whether frames are whole windows and not the detector's."""
        return bool(getattr(self.descriptor, "whole_window", False))

    @property
    def learns(self) -> bool:
        """Whether the index needs a model."""
        return bool(getattr(self.index, "learns", True))
