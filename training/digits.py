"""The forest that tells digits from letters and from a symbol's own loose parts."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.prepare.close_ups import GLYPH_SHAPE, glyph_of
from scip_spot.spotting.score.evidence.lettering import DIGITS_FILE
from training.forests import ForestShape, fit_forest
from training.synthetic.canvas import FONTS, Canvas
from training.synthetic.families import spelt
from training.synthetic.shapes import closed_body, moved, open_body

SHEETS = 160
SIDE_PX = 420


def glyphs_of(seed: int) -> NDArray[np.uint8]:
    """The pieces of ink on a small sheet: digits for an even seed, and anything else for an odd one."""
    rng = np.random.default_rng([seed, 2])
    height = rng.uniform(11, 40)
    canvas = Canvas(SIDE_PX, height * rng.uniform(0.05, 0.16), str(rng.choice(FONTS)), rng.uniform(0.6, 1.25))
    for at in (
        complex(x, y)
        for y in np.arange(height, SIDE_PX - height, 1.7 * height)
        for x in np.arange(2 * height, SIDE_PX - height, 3.5 * height)
    ):
        if seed % 2 and rng.random() < 0.15:
            canvas.draw(
                moved(
                    closed_body(rng) if rng.random() < 0.6 else open_body(rng), height / 2 * 1j ** rng.integers(4), at
                )
            )
        else:
            canvas.write(
                spelt(rng, "@#"[1 - seed % 2] * rng.integers(1, 4)),
                at,
                height,
                np.exp(1j * rng.normal(0, 0.04)),
                int(rng.integers(2)),
            )
    ink = cv2.resize((canvas.scan("", rng) if rng.random() < 0.4 else canvas.page("")).ink, None, fx=1.3, fy=1.3)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((ink > 127).view(np.uint8))
    pieces = [
        labels[y : y + h, x : x + w] == k for k, (x, y, w, h, _) in enumerate(boxes.tolist()) if k and h > height / 2
    ]
    return np.array([glyph_of(piece) for piece in pieces[:70]], np.uint8).reshape(-1, math.prod(GLYPH_SHAPE) + 1)


def fit_digits() -> None:
    parts = [glyphs_of(seed) for seed in range(2 * SHEETS)]
    is_digit = np.concatenate([np.full(len(part), seed % 2 == 0) for seed, part in enumerate(parts)])
    np.savez_compressed(
        DIGITS_FILE, **fit_forest(np.concatenate(parts).astype(np.float32), is_digit, ForestShape(120))._asdict()
    )
