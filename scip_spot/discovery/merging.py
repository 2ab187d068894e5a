"""Which of the chosen examples share out the copies of one device."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from scip_spot.discovery.boxes import Boxes, centres, coincidences, coinciding, touching
from scip_spot.discovery.claims import SURE, Claim
from scip_spot.drawings.page import Page

LEAST_SHARED, SHARED = 2, 0.3  # matches, and their share of the fewer
NUMBERED, LEAST_NUMBERS = 0.6, 3  # a share of the matches, and how many different numbers they hold


def merges(claims: Mapping[int, Claim], page: Page) -> dict[int, int]:
    """For each row that is a further example of an earlier one's device, the first row of that device."""
    numbers = [text for text in page.texts if any(map(str.isdigit, text.words))]
    places = np.tile(centres(np.reshape([page.to_pixels(text.box) for text in numbers], (-1, 4))), 2)

    def is_numbered(boxes: Boxes) -> bool:
        """Numbers that differ from copy to copy are tags, as in keynotes, and make no other device."""
        holders, held = touching(boxes, places)
        return len(set(holders)) > NUMBERED * len(boxes) and len({numbers[k].words for k in held}) >= LEAST_NUMBERS

    firsts = dict[int, int]()
    for (j, one), (k, other) in combinations(claims.items(), 2):
        if k in firsts or not one.is_as_large(other):
            continue
        a, b = coincidences(one.boxes, other.boxes)
        shared = np.count_nonzero(np.minimum(one.likeness[a], other.likeness[b]) > SURE)
        own, its = (np.concatenate([each.boxes, each.relatives]) for each in (one, other))
        if is_numbered(np.concatenate([own, its])):
            shared = np.count_nonzero(coinciding(own, its))
        if shared >= max(LEAST_SHARED, SHARED * min(len(one.boxes), len(other.boxes))):
            firsts[k] = firsts.get(j, j)
    return firsts
