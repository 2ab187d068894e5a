"""Stubs: lines that stick out of a candidate and end close by, as a lever or a prong does and a wire does not."""

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.fitting import Poses
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.prepare.masks import Masks, distance_to
from scip_spot.spotting.prepare.templates import Template

# Of the largest stub: its reach from the hull and the root of its area, as shares of the symbol's longer side, and
# whether the example has a line there too. Then the numbers of stubs and of wires.
STUB_MEASURES = ("stub", "stub_bulk", "stub_on_lead", "stubs", "wires")
VIEW_PX, SYMBOL_PX = 96, 32
WIRE_PX = 25  # from the hull, in the view: what gets this far runs on
CLEAR_PX, CLEAR_PAGE_PX = 1.5, 1.2  # from the hull, in the view and on the page: the symbol's own ink ends within both
LEAST_STUB_PX = 4  # beyond that
JOINED = 0.9  # of the ink at a stub is joined to the symbol, as that of a tag or a dashed line is not
INKED_SHARE, DARK_SHARE = 0.35, 0.6  # of the darkest tone in the view

_ACROSS_GAPS = np.ones((7, 7), np.uint8)

Mask = NDArray[np.bool_]


def stubs_at(own: Pyramid, whole: Pyramid, template: Template, masks: Masks, poses: Poses) -> Floats:
    """Return (n, STUB_MEASURES). `own` is the symbol's separation of the page, and `whole` all its ink."""
    step = 2 * max(template.half) / SYMBOL_PX
    to_template = np.column_stack([np.eye(2) * step, np.floor_divide(template.ink.shape[::-1], 2) - step * VIEW_PX / 2])

    def viewed(mask: Mask) -> Mask:
        return Pyramid(mask * np.uint8(255)).sample(to_template, VIEW_PX, VIEW_PX) > 0

    outside = distance_to(viewed(masks.outside == 0))
    leads = viewed((masks.outside > 0) & (template.ink > INKED_SHARE * template.ink.max()))
    frames = template.frames(poses) @ np.vstack([to_template, (0, 0, 1)])
    clearances = CLEAR_PX + CLEAR_PAGE_PX / np.sqrt(np.abs(np.linalg.det(frames[:, :, :2])))
    views = {each: each.samples(frames, VIEW_PX, VIEW_PX) for each in {own, whole}}
    found = np.zeros((len(poses), len(STUB_MEASURES)), np.float32)
    for row, view, every, clear_px in zip(found, views[own], views[whole], clearances, strict=True):
        inked = view > INKED_SHARE * view.max()
        if (inked & (outside > clear_px)).any():
            row[:] = _measured(inked, every > DARK_SHARE * view.max(), outside, leads, clear_px)
    return found


def _measured(inked: Mask, dark: Mask, outside: Floats, leads: Mask, clear_px: float) -> tuple[float, ...]:
    """`dark` is the ink of any pen. A wire may change colour, be dashed, or break where it crosses another."""
    joined = (inked | (outside == 0)).view(np.uint8)
    cv2.floodFill(joined, None, divmod(int(outside.argmin()), VIEW_PX)[::-1], 2, flags=8)
    is_beyond = outside > clear_px
    beyond = (inked | dark) & is_beyond
    count, labels = cv2.connectedComponents(cv2.dilate(beyond.view(np.uint8), _ACROSS_GAPS) * is_beyond)
    labels = labels.astype(np.intp)
    pieces, reaches = labels[beyond], np.zeros(count, np.float32)
    np.maximum.at(reaches, pieces, outside[beyond])
    areas, is_wire = np.bincount(labels[(joined == 2) & is_beyond], minlength=count), reaches >= WIRE_PX
    is_stub = ~is_wire & (reaches > clear_px + LEAST_STUB_PX) & (areas > JOINED * np.bincount(pieces, minlength=count))
    largest = (areas * is_stub).argmax()
    stub = reaches[largest] / SYMBOL_PX, np.sqrt(areas[largest]) / SYMBOL_PX, largest in labels[beyond & leads]
    return *stub, is_stub.sum(), (is_wire & (areas > 0)).sum()
