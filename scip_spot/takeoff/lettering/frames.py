"""Numbers in a small frame of their own: keynotes, and the lower lines of bubbles."""

import re
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from scip_spot.drawings.page import Page
from scip_spot.records import Match, Text

_NUMBER = re.compile(r"\(?(?:[A-Z]{1,2}-?)?\d{1,3}(?:\.\d{1,2})?[A-Za-z]?\)?")
_REACH = 4  # heights of a line


def framed_numbers(page: Page, matches: Sequence[Match], texts: Sequence[Text]) -> list[Text]:
    """Those of the texts that are near a match, marked as `framed`."""
    numbers = [text for text in texts if _NUMBER.fullmatch(text.words)] if matches else []
    if not numbers:
        return []
    boxes = np.array([text.box for text in numbers])
    tree = shapely.STRtree(shapely.box(*np.array([match.box for match in matches]).T))
    near = tree.query(shapely.box(*boxes.T), "dwithin", _REACH * (boxes[:, 2:] - boxes[:, :2]).max(axis=1))[0]
    return [replace(numbers[k], framed=True) for k in np.unique(near) if _is_framed(page, numbers[k])]


def _is_framed(page: Page, text: Text) -> bool:
    """Whether the paper between its characters is shut in, with the text in the middle."""
    x0, y0, x1, y1 = page.to_pixels(text.box)
    height = y1 - y0 if abs(text.direction[0]) > 0.7 else x1 - x0
    left, top = round(x0 - 1.3 * height), round(y0 - 1.3 * height)
    ink = page.ink[max(0, top) : round(y1 + 1.3 * height), max(0, left) : round(x1 + 1.3 * height)]
    if min(left, top) < 0 or not ink.size:
        return False
    middle = np.array([x0 + x1, y0 + y1]) / 2 - (left, top)
    (u0, v0), (u1, v1) = ((middle + side * np.array([x1 - x0, y1 - y0])).round().astype(int) for side in (-0.3, 0.3))
    own = np.s_[v0 : v1 + 1, u0 : u1 + 1]
    _, papers, stats, _ = cv2.connectedComponentsWithStats(
        (ink <= ink[own].max(initial=0) // 2).astype(np.uint8), connectivity=4
    )
    round_it = stats[1:][np.bincount(papers[own].ravel(), minlength=len(stats))[1:] > 0]
    if not len(round_it):
        return False
    low, high = round_it[:, :2].min(axis=0), (round_it[:, :2] + round_it[:, 2:4]).max(axis=0)
    is_shut = (low > 0).all() and (high < ink.shape[::-1]).all() and (high - low > 0.6 * height).all()
    return bool(is_shut and (abs((low + high) / 2 - middle) < 0.45 * height).all())
