"""Where things lie in a template: masks over its points, cells and tone samples, worked out once."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.inspection import TONE_STEP_PX
from scip_spot.spotting.templates import CELL_PX, CROSSING, LEAD, LOOSE, Template
from scip_spot.spotting.verification import grid_shape


@dataclass(frozen=True, eq=False)
class Masks:
    """Each array has one row for each contour point, cell or tone sample, and one column a mask.

    `cuts` are half planes that hold a sixth, and then a third, of the contour. `patches` are small neighbourhoods of
    it, `facings` its directions, and `balanced` weights that make rare directions count as much as common ones.
    `cells` are: inside the hull, the rim round it, further out, close to a stroke,
    and inside the hull but away from loose pieces such as text.
    `mirrors` is (2, cells): each cell's image left to right and top to bottom.
    `samples` are: near the symbol, in a stroke, deep in a fill, and on paper inside the hull. `bare` marks the
    samples on paper, and `round_about` lists those close to the symbol and those in its wider surroundings.
    """

    cuts: tuple[Floats, Floats]
    patches: Floats
    facings: Floats
    balanced: Floats
    cells: Floats
    mirrors: NDArray[np.intp]
    samples: Floats
    tones: Floats
    bare: NDArray[np.bool_]
    round_about: tuple[NDArray[np.intp], ...]
    traits: dict[str, float]


def make_masks(template: Template) -> Masks:
    xy, weights, ink = template.contour[:, :2], template.weights, template.ink
    size = template.size_px * template.zoom
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    depth = xy @ np.array([np.cos(turns), np.sin(turns)], np.float32)
    rank = np.argsort(np.argsort(depth, axis=0), axis=0) / len(xy)
    centres = xy[template.scattered[:40]]
    patches = np.linalg.norm(xy[:, None] - centres, axis=2) < 0.14 * size
    facings = template.contour[:, 2:] @ np.array([np.cos(turns[:8]), np.sin(turns[:8])])
    facings = np.abs(facings) > np.cos(np.pi / 10)

    pixels = np.rint(xy + np.array(ink.shape[::-1]) // 2).astype(np.int32)
    own = ~np.isin(template.kinds, (LEAD, CROSSING))
    hull = np.zeros(ink.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(pixels[own] if own.mean() > 0.3 else pixels), 1)
    outside = _distance(hull > 0)
    drawn = np.zeros(ink.shape, bool)
    drawn[pixels[:, 1], pixels[:, 0]] = True
    inked = ink > 0.45 * ink.max()
    thickness, from_ink = _distance(~inked), _distance(ink > 0.2 * ink.max())
    loose = np.zeros(ink.shape, np.uint8)
    if (template.kinds == LOOSE).any():
        cv2.fillConvexPoly(loose, cv2.convexHull(pixels[template.kinds == LOOSE]), 1)
    inside, rim, further = outside == 0, (outside > 0) & (outside <= 4), (outside > 4) & (outside < 10)
    cells = np.stack([inside, rim, further, _distance(drawn) < 4, inside & (_distance(loose > 0) > 6)], 2)
    rows, columns = grid_shape(template, CELL_PX)
    cells = np.pad(cells, ((0, CELL_PX), (0, CELL_PX), (0, 0)))[: rows * CELL_PX, : columns * CELL_PX]
    inner = outside <= 1
    samples = np.stack([outside <= 3, inner & inked, inner & (thickness > 3), inner & (from_ink > 2.5)], 2)
    samples = samples[::TONE_STEP_PX, ::TONE_STEP_PX].reshape(-1, 4).astype(np.float32)
    facing_shares = weights @ facings
    balanced = weights / ((facings * facing_shares).max(axis=1) + 0.03)
    traits = {
        "points": np.log(len(xy)),
        "density": np.log(len(xy) / size),
        "zoom": np.log(template.zoom),
        "slimness": abs(np.log(template.half[0] / template.half[1])),
        "commonest_facing": facing_shares.max(),
        "squareness": (facing_shares[:4] + facing_shares[4:]).max(),
        "filled": samples[:, 2].sum() / samples[:, 0].sum(),
        "inked": samples[:, 1].sum() / samples[:, 0].sum(),
        "overruns": len(template.overruns) / len(xy),
        **{f"kind_{kind}": np.mean(template.kinds == kind) for kind in range(1, 5)},
    }
    return Masks(
        ((rank > 0.83).astype(np.float32), (rank > 0.64).astype(np.float32)),
        patches.astype(np.float32),
        facings.astype(np.float32),
        (balanced / balanced.sum()).astype(np.float32),
        cells.reshape(rows, CELL_PX, columns, CELL_PX, 5).mean(axis=(1, 3), dtype=np.float32).reshape(-1, 5),
        _mirrors(template),
        samples,
        ink[::TONE_STEP_PX, ::TONE_STEP_PX].ravel().astype(np.float32),
        from_ink[::TONE_STEP_PX, ::TONE_STEP_PX].ravel() > 2,
        tuple(np.flatnonzero(outside[::TONE_STEP_PX, ::TONE_STEP_PX] <= reach) for reach in (3, 12)),
        {name: float(value) for name, value in traits.items()},
    )


def _mirrors(template: Template) -> NDArray[np.intp]:
    rows, columns = grid_shape(template, CELL_PX)
    row, column = np.indices((rows, columns)).reshape(2, -1)
    height, width = template.ink.shape
    x, y = (column + 0.5) * CELL_PX - width / 2, (row + 0.5) * CELL_PX - height / 2
    across, down = (
        np.clip((side / 2 - at) // CELL_PX, 0, (side - 1) // CELL_PX) for side, at in ((width, x), (height, y))
    )
    return np.array([row * columns + across, down * columns + column], np.intp)


def _distance(mask: NDArray[np.bool_]) -> Floats:
    """Each pixel's distance to the mask."""
    return np.asarray(cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3))
