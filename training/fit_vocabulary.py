"""Fit the vocabulary that ships with the default plugins: python training/fit_vocabulary.py"""

import numpy as np

from scip_spot.host.registry import build_pipeline
from scip_spot.settings import Settings
from scip_spot.spotting import vocabulary

if __name__ == "__main__":
    pipeline = build_pipeline(Settings())
    model = vocabulary.fit(pipeline, sheets=20)
    for old in vocabulary.SHIPPED.glob("vocabulary-*.npz"):
        old.unlink()
    np.savez_compressed(vocabulary.SHIPPED / vocabulary.file_name(pipeline), allow_pickle=False, **model)
