"""What a network makes of a close-up laid over the example's. It sees shapes alone: no size, tone or colour."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.prepare.close_ups import CloseUp
from scip_spot.spotting.prepare.masks import Masks
from scip_spot.spotting.score.columns import Columns, evidence_close_up, evidence_in_context
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.differences import stroke_tone
from scip_spot.spotting.score.network import Network
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

NETWORK_FILE = Path(__file__).parents[2] / "models" / "likeness.npz"
# That it is the same device; of its family; has its strokes, letters aside; has its letters; and is in plain view.
FACTS = ("same", "family", "strokes", "letters", "clear")
VIEW_SHAPES = ((64, 64), (56, 80), (48, 96), (32, 128))  # height and width
BATCH = 16
PRIOR_MASS = 1  # of made-up copies on a sheet, which are clear and no variants

_AROUND = np.ones((3, 3), np.uint8)


@evidence_close_up
def likeness(candidates: Candidates) -> Columns:
    seen = views(candidates.masks, [candidates.target.exemplar.close_up, *candidates.close_ups])
    hull, log_odds = hull_view(candidates.masks), np.empty((len(candidates), len(FACTS)), np.float32)
    for start in range(0, len(candidates), BATCH):
        log_odds[start : start + BATCH] = _network()(overlaid(seen[:1], seen[1 + start :][:BATCH], hull[None]))
    return {f"not_{name}": -values for name, values in zip(FACTS, log_odds.T, strict=True)}


@evidence_in_context
def usual_likeness(context: Context) -> Columns:
    """A dirty example is unlike all its copies, and where many are damaged a flaw is seldom a design."""
    return context.page.once(_sheet_likeness) | context.usual(f"not_{fact}" for fact in FACTS)


def _sheet_likeness(page: Scored) -> Columns:
    """Of the places that hold one of any symbol's family: the shares that are damaged, and that are plain variants."""
    stranger, hidden, other = (
        (1 + np.tanh(page.close[f"not_{fact}"] / 2)) / 2 for fact in ("family", "clear", "strokes")
    )
    weights = (1 - stranger) ** 2 * page.winners * ~page.is_example
    weights /= weights.sum() + PRIOR_MASS
    return {"sheet_hidden": weights @ hidden, "sheet_variants": weights @ (other * (1 - hidden))}


def views(masks: Masks, looks: Sequence[CloseUp]) -> Ink:
    """Return (n, 2, height, width): each one's own ink and all the ink, with its strokes at full tone."""
    pictures = [
        _viewed(cv2.convertScaleAbs(picture, alpha=255 / stroke_tone(picture, masks.strokes)))
        for look in looks
        for picture in (look.own, look.whole)
    ]
    return np.reshape(pictures, (len(looks), 2, *pictures[0].shape))


def hull_view(masks: Masks) -> Ink:
    return _viewed((masks.outside == 0) * np.uint8(255))


def overlaid(examples: Ink, copies: Ink, hulls: Ink) -> Floats:
    """Return (n, height, width, 7) from 0 to 1: both's views, the hull, and what each has well clear of the other.

    `copies` are n views. There are as many `examples` and `hulls`, or one.
    """
    stacked = np.empty((len(copies), *copies.shape[2:], 7), np.uint8)
    for k, (own, whole) in enumerate(copies):
        (example, its_whole), hull = examples[k % len(examples)], hulls[k % len(hulls)]
        added, lacking = (cv2.subtract(a, cv2.dilate(b, _AROUND)) for a, b in ((own, example), (example, own)))
        stacked[k] = cv2.merge([example, its_whole, own, whole, hull, added, lacking])
    return stacked * np.float32(1 / 255)


def _viewed(picture: NDArray[Any]) -> Ink:
    """Lying down, in the nearest of the shapes that the network knows."""
    lying = np.ascontiguousarray(picture.T) if len(picture) > picture.shape[1] else picture
    height, width = min(VIEW_SHAPES, key=lambda each: abs(np.log(each[1] / each[0] * len(lying) / lying.shape[1])))
    return np.asarray(cv2.resize(lying, (width, height), interpolation=cv2.INTER_AREA))


@cache
def _network() -> Network:
    return Network.load(NETWORK_FILE)
