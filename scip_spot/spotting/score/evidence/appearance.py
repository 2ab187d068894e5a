"""Tone, colour and fine texture, from all the ink of a close-up."""

import cv2
import numpy as np

from scip_spot.drawings.hues import hue_distance
from scip_spot.spotting.geometry.separations import SAME_HUE
from scip_spot.spotting.prepare.masks import distance_to
from scip_spot.spotting.score.columns import SOFTNESS, Columns, evidence_close_up, evidence_in_context, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.evidence.differences import stroke_tone
from scip_spot.spotting.verify.candidates import Candidates

BLUR_PX = 1.2
RINGS = 6
PALE = (0.08, 0.45)  # of the tone of the symbol's strokes
USUAL = (
    "tone",
    "own_added",
    "own_added_rim",
    "own_through",
    "own_lack",
    "own_lack_part",
    "whole_added",
    "whole_lack",
    "unlike",
    "rings",
    "beside",
)


@evidence_close_up
def appearance(candidates: Candidates) -> Columns:
    exemplar, masks = candidates.target.exemplar, candidates.masks
    pictures = [exemplar.close_up.whole, *(look.whole for look in candidates.close_ups)]
    tones = np.array([stroke_tone(picture, masks.strokes) for picture in pictures], np.float32)
    inside = np.flatnonzero(masks.outside == 0)
    sharp = np.array(pictures) / tones[:, None, None]
    soft = np.array([cv2.GaussianBlur(picture, (0, 0), BLUR_PX) for picture in sharp])
    flips = np.array([soft[0, ::down, ::across].ravel()[inside] for down in (1, -1) for across in (1, -1)])
    grain = np.abs(sharp - soft).reshape(len(soft), -1)[:, inside].mean(axis=1) + SOFTNESS
    sharp, soft = (each.reshape(len(each), -1)[:, inside] for each in (sharp, soft))
    # Rings from the outline inwards do not depend on how a round symbol was turned.
    depth = distance_to(masks.outside > 0).ravel()[inside]
    rings = np.eye(RINGS, dtype=np.float32)[(RINGS * depth / (depth.max() + 1e-3)).astype(int)]
    profile = soft @ rings / (rings.sum(axis=0) + 1)
    pale = ((sharp > PALE[0]) & (sharp < PALE[1])).mean(axis=1)
    apart = np.abs(soft[1:, None] - flips).mean(axis=2)
    hues = np.array([look.hue for look in candidates.close_ups], int)
    # On a page that was plotted or scanned without the example's colour, black says nothing against a copy.
    hue = np.where((hues > 0) | candidates.target.has_its_hue, exemplar.close_up.hue, 0)
    return {
        "tone": np.log(tones[1:] / tones[0]),
        "off_tone": soft_log(np.abs(np.log(tones[1:] / tones[0]))),
        "example_tone": tones[0] / 255,
        "unlike": soft_log(2 * apart[:, 0]),
        "unlike_any_way": soft_log(2 * apart.min(axis=1)),
        "rings": soft_log(np.abs(profile[1:] - profile[0]).max(axis=1)),
        "off_grain": soft_log(np.abs(np.log(grain[1:] / grain[0]))),
        "paler_inside": pale[1:] - pale[0],
        "darker_inside": soft[1:].mean(axis=1) - soft[0].mean(),
        "other_hue": (hue_distance(hues, hue) > SAME_HUE),
        "coloured": hues > 0,
        "example_coloured": hue > 0,
    }


@evidence_in_context
def usual_appearance(context: Context) -> Columns:
    """How the peers on this page look from close up, and how far this candidate is from that."""
    columns, close = context.usual(USUAL), context.page.close
    own_hue = context.mix_here @ (1 - close["other_hue"][context.peer_rows])
    references = context.candidates.references
    return columns | {"peers_in_own_hue": np.log1p(own_hue + (references.scores.sum() if references else 0))}
