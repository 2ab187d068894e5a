"""The index's model for sheets: shipped for the default plugins, otherwise fitted once and cached.

It is fitted to seeded synthetic sheets, never to the drawings searched, so one page cannot change another's count.
"""

import hashlib
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from scip_spot.host.protocols import Floats, Model, Pipeline, View
from scip_spot.spotting.contours import trace
from scip_spot.spotting.levels import RADIUS_PX
from scip_spot.spotting.pyramid import Pyramid

SHIPPED = Path(__file__).with_name("models")
REVISION = 1  # raise it when contours, levels or synthetic sheets change, to retire cached models
WINDOW_PX = 64


def file_name(pipeline: Pipeline) -> str:
    return f"vocabulary-{hashlib.sha256(f'{REVISION} {pipeline!r}'.encode()).hexdigest()[:12]}.npz"


def load(pipeline: Pipeline) -> Model:
    name, folder = file_name(pipeline), user_cache_path("scip-spot")
    for file in (SHIPPED / name, folder / name):
        if file.exists():
            return _read(file)
    model = fit(pipeline, sheets=6)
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


def fit(pipeline: Pipeline, sheets: int) -> Model:
    """Fit the index to windows of that many synthetic sheets."""
    from scip_spot.synthetic.sheets import make_sheet

    windows: list[Floats] = []
    for seed in range(sheets):
        pyramid = Pyramid(make_sheet(seed).ink)
        for level in (0, 1, 2):
            ink = pyramid.crop(level, 0, 0, *np.minimum(pyramid.shape(level), 576))
            view = View(ink, trace(ink), RADIUS_PX)
            frames = pipeline.detector.detect(view)
            vectors = pipeline.descriptor.describe(view, frames)
            cells = frames[:, 0] // WINDOW_PX + 100 * (frames[:, 1] // WINDOW_PX)
            windows += [vectors[cells == cell] for cell in np.unique(cells)]
    return pipeline.index.fit(windows)
