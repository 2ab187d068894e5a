"""Grouping a symbol's variants by what they look like."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.hues import HUES, hue_distance
from scip_spot.records import PageResult, Variant
from scip_spot.spotting.geometry.separations import SAME_HUE
from scip_spot.spotting.prepare.close_ups import CloseUp
from scip_spot.spotting.prepare.templates import MARGIN_PX

SHAPE_PX = 40  # the side of the square that a shape is stretched to
RIM_PX = 6  # round the symbol's box, where a variant may have more
MOST_COMPARED = 200  # variants of one symbol; any beyond these stay groups of one
SAME_SHAPE = 0.025  # the share of their ink that two of one variant may have apart


def variant_at(symbol: str, look: CloseUp) -> Variant:
    """A variant of one, as yet with no number."""
    part = look.own[MARGIN_PX - RIM_PX : RIM_PX - MARGIN_PX, MARGIN_PX - RIM_PX : RIM_PX - MARGIN_PX]
    count, labels = cv2.connectedComponents((look.own > look.own.max() // 2).view(np.uint8))
    # What only reaches into the rim is a neighbour's.
    is_inner = np.bincount(labels[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX].ravel(), minlength=count) > 0
    own = (is_inner[labels] & (labels > 0))[
        MARGIN_PX - RIM_PX : RIM_PX - MARGIN_PX, MARGIN_PX - RIM_PX : RIM_PX - MARGIN_PX
    ]
    shape = cv2.resize(own.astype(np.float32), (SHAPE_PX, SHAPE_PX), interpolation=cv2.INTER_AREA) > 1 / 3
    hsv = np.array([[[(look.hue - 1) % HUES, 255, 200 * (look.hue > 0)]]], np.uint8)
    colour = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]
    return Variant(symbol, 0, (255 - part[..., None] / 255 * (255 - colour)).astype(np.uint8), shape, look.hue)


def group(variants: Iterable[Variant]) -> tuple[list[Variant], list[int]]:
    """The distinct ones, numbered for each symbol in the order met, and the number that each given one gets."""
    distinct: dict[str, list[tuple[Variant, NDArray[np.bool_], NDArray[np.bool_]]]] = {}
    numbers = []
    for variant in variants:
        known, (shape, bare) = distinct.setdefault(variant.symbol, []), _masks(variant.shape)
        apart = [
            (_apart(shape, bare, shapes, bares), other.number)
            for other, shapes, bares in known[:MOST_COMPARED]
            if hue_distance(other.hue, variant.hue) <= SAME_HUE
        ]
        least, number = min(apart, default=(1, 0))
        if least > SAME_SHAPE:
            number = len(known) + 1
            # A symmetric symbol may have been fitted any way round.
            turned = (
                np.array([np.rot90(hand, k) for hand in (each, each.T) for k in range(4)]) for each in (shape, bare)
            )
            known.append((replace(variant, number=number), next(turned), next(turned)))
        numbers.append(number)
    return [each for known in distinct.values() for each, _, _ in known], numbers


def merge_variants(pages: Sequence[PageResult]) -> tuple[tuple[PageResult, ...], tuple[Variant, ...]]:
    """Number the pages' variants alike."""
    distinct, numbers = group(variant for page in pages for variant in page.variants)
    merged, new = [], iter(numbers)
    for page in pages:
        own = {(variant.symbol, variant.number): next(new) for variant in page.variants}
        changed: dict[str, Any] = {
            name: tuple(replace(m, variant=own[m.symbol, m.variant]) if m.variant else m for m in getattr(page, name))
            for name in ("matches", "excluded", "filtered")
        }
        variants = tuple(replace(each, number=own[each.symbol, each.number]) for each in page.variants)
        merged.append(replace(page, variants=variants, **changed))
    return tuple(merged), tuple(distinct)


def _masks(shape: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The shape, and the paper that is well clear of it."""
    return shape, cv2.dilate(shape.view(np.uint8), np.ones((3, 3), np.uint8)) == 0


def _apart(
    shape: NDArray[np.bool_], bare: NDArray[np.bool_], shapes: NDArray[np.bool_], bares: NDArray[np.bool_]
) -> float:
    return float((shape & bares | shapes & bare).sum(axis=(1, 2)).min() / (shape.sum() + shapes[0].sum() + 1))
