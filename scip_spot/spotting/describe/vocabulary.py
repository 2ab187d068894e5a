"""The index's model for sheets: shipped for the default plugins, otherwise fitted once and cached.

It is fitted to seeded synthetic sheets, never to the drawings searched, so one page cannot change another's count.
Only a store may have one trained on its own drawings.
"""

import hashlib
import logging
import tempfile
from collections.abc import Iterable
from functools import cache
from itertools import islice, product
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from scip_spot.errors import UsageError
from scip_spot.host.guards import revision_note
from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.spotting.describe.levels import RADIUS_PX
from scip_spot.spotting.describe.windows import page_windows
from scip_spot.spotting.geometry.contours import Ink, trace
from scip_spot.spotting.geometry.pyramid import Pyramid

SHIPPED = Path(__file__).parents[1] / "models"
SAMPLES = SHIPPED / "samples.npz"  # pieces of synthetic sheets, which training/fit_vocabulary.py writes
REVISION = 1  # raise it when contours, levels or synthetic sheets change, to retire cached models and stores
WINDOW_PX = 64
PIECE_PX = 576
LEVELS = (0, 1, 2)
TRAINING_PAGES = 20  # one piece a level from each; fewer pages give more pieces each
LEAST_WINDOWS = 20


def file_name(pipeline: Pipeline) -> str:
    revisions = "".join(map(revision_note, (pipeline.detector, pipeline.descriptor, pipeline.index)))
    return f"vocabulary-{hashlib.sha256(f'{REVISION} {pipeline!r}{revisions}'.encode()).hexdigest()[:12]}.npz"


def load(pipeline: Pipeline) -> Model:
    if not pipeline.learns:
        return {}
    name, folder = file_name(pipeline), user_cache_path("scip-spot")
    for file in (SHIPPED / name, folder / name):
        if file.exists():
            return _read(file)
    logging.getLogger(__name__).info("Fitting a vocabulary for these plugins and options; later runs reuse it")
    model = fit(pipeline, (piece[:PIECE_PX, :PIECE_PX].copy() for piece in _read(SAMPLES).values()))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            np.savez(Path(scratch, name), allow_pickle=False, **model)
            Path(scratch, name).replace(folder / name)
    except OSError:
        pass  # without a cache the next run only has to fit the same model again
    return model


@cache
def _read(file: Path) -> Model:
    with np.load(file) as arrays:
        return dict(arrays)


def fit(pipeline: Pipeline, pieces: Iterable[Ink]) -> Model:
    """Fit the index to the windows of (height, width) pieces of sheets."""
    return pipeline.index.fit([window for piece in pieces for window in _windows(pipeline, piece)])


def train(pipeline: Pipeline, pages: Iterable[Ink], page_count: int) -> Model:
    """Fit the index to a seeded sample of the (height, width) ink of up to `page_count` pages."""
    random, windows = np.random.default_rng(0), []
    for pyramid in map(Pyramid, pages):
        for level in LEVELS:
            height, width = pyramid.shape(level)
            corners = random.permutation(list(product(range(0, width, PIECE_PX), range(0, height, PIECE_PX))))
            pieces = (pyramid.crop(level, left, top, PIECE_PX, PIECE_PX) for left, top in corners)
            for piece in islice(filter(np.any, pieces), max(1, TRAINING_PAGES // page_count)):
                windows += _windows(pipeline, piece)
    if len(windows) < LEAST_WINDOWS:
        raise UsageError("the drawings hold too little ink to learn a vocabulary; give more, or leave out --train")
    return pipeline.index.fit(windows)


def _windows(pipeline: Pipeline, ink: Ink) -> list[Floats]:
    """The (n, length) vectors of each window that has any."""
    view = View(ink, trace(ink), RADIUS_PX)
    frames = page_windows(ink) if pipeline.by_windows else pipeline.detector.detect(view)
    vectors = pipeline.descriptor.describe(view, frames)
    cells = frames[:, 0] // WINDOW_PX + 100 * (frames[:, 1] // WINDOW_PX)
    return [vectors[cells == cell] for cell in np.unique(cells)]
