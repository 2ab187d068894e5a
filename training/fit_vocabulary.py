"""Fit the default vocabulary, and cut the samples that others are fitted to: python training/fit_vocabulary.py"""

import numpy as np

from scip_spot.host.registry import build_pipeline
from scip_spot.settings import Settings
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.pyramid import Pyramid
from training.synthetic.sheets import make_sheet

SHEETS = 20
SAMPLE_SHEETS = 6  # few, as a user waits while another plugin is fitted to them


def pieces(sheets: int) -> list[Ink]:
    """The top left of each level of that many sheets."""
    pyramids = [Pyramid(make_sheet(seed).page.ink) for seed in range(sheets)]
    return [
        pyramid.crop(level, 0, 0, *np.minimum(pyramid.shape(level), vocabulary.PIECE_PX))
        for pyramid in pyramids
        for level in vocabulary.LEVELS
    ]


if __name__ == "__main__":
    pipeline = build_pipeline(Settings())
    model = vocabulary.fit(pipeline, pieces(SHEETS))
    for old in vocabulary.SHIPPED.glob("vocabulary-*.npz"):
        old.unlink()
    np.savez_compressed(vocabulary.SHIPPED / vocabulary.file_name(pipeline), allow_pickle=False, **model)
    np.savez_compressed(vocabulary.SAMPLES, *pieces(SAMPLE_SHEETS))
