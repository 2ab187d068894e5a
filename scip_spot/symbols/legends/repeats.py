"""Knowing a legend, or some of its rows, when another sheet repeats them."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.drawings.typed import folded
from scip_spot.records import Box
from scip_spot.symbols.legends.alike import count_kinds, count_shapes
from scip_spot.symbols.legends.parts import Mask, Rect, bounds
from scip_spot.symbols.legends.records import UNREAD, Legend
from scip_spot.symbols.legends.texts import BY_OCR
from scip_spot.symbols.legends.view import INKED

_SLACK_PX = 1
_MISREAD = 0.9  # the likeness of two readings of one name


class _Row(NamedTuple):
    name: str
    picture: Mask
    by_ocr: bool
    legend: int


class KnownRows:
    def __init__(self) -> None:
        self._rows: list[_Row] = []

    def new_in(self, legend: Legend, page: Page, number: int) -> tuple[Legend, int]:
        """The legend with only its new rows, and its `number`; if it has none, that of a legend which has its rows."""
        earlier, examples, captions, first = list(self._rows), [], [], number
        unread, names = {row.name for row in earlier if UNREAD.fullmatch(row.name)}, dict[str, str]()
        for example, caption in zip(legend.examples, legend.captions, strict=True):
            row = _Row(example.name, mask_of(page, example.box or legend.box), BY_OCR in legend.notices, number)
            if same := next((other for other in earlier if _is_repeat(row, other)), None):
                first = same.legend
                continue
            if UNREAD.fullmatch(row.name):  # Each legend counts from 1, and equal names would be one symbol.
                row = row._replace(name=names.setdefault(row.name, f"Row {len(unread) + len(names) + 1}"))
            self._rows.append(row)
            examples.append(replace(example, name=row.name))
            captions.append(caption)
        return replace(legend, examples=tuple(examples), captions=tuple(captions)), number if examples else first


def mask_of(page: Page, box: Box) -> Mask:
    """The ink in a box, without the paper round it."""
    mask = (page.ink[Rect(*page.to_pixels(box)).window] >= INKED).view(np.uint8)
    return mask[bounds(mask).window] if mask.any() else np.ones((1, 1), np.uint8)


def is_same_ink(one: Mask, other: Mask) -> bool:
    """Whether they differ only in how they fell on the pixels."""
    if np.abs(np.subtract(one.shape, other.shape)).max() > _SLACK_PX:
        return False
    height, width = np.minimum(one.shape, other.shape)
    one, other, near = one[:height, :width], other[:height, :width], np.ones((2 * _SLACK_PX + 1,) * 2, np.uint8)
    return not any((first > cv2.dilate(second, near)).any() for first, second in ((one, other), (other, one)))


def _is_repeat(row: _Row, other: _Row) -> bool:
    pictures, names = [row.picture, other.picture], (folded(row.name), folded(other.name))
    if UNREAD.fullmatch(row.name):
        return count_shapes(pictures) == 1
    if not (row.by_ocr or other.by_ocr):
        return names[0] == names[1] and count_shapes(pictures) == 1
    # A scan roughens the picture too. Names that differ in a number or a type letter are different devices.
    if names[0] == names[1]:
        return count_kinds(pictures) == 1
    codes = [re.findall(r"\d+|\b\w\b", name) for name in names]
    return codes[0] == codes[1] and SequenceMatcher(None, *names).ratio() >= _MISREAD and count_shapes(pictures) == 1
