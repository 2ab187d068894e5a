"""Where things lie in a template: masks over its points, cells and tone samples, worked out once."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.observations import CELL_PX, TONE_STEP_PX
from scip_spot.spotting.prepare.templates import CROSSING, KINDS, LEAD, LOOSE, Template, grid_shape

REGIONS = ("inside", "rim", "further", "by_strokes", "off_text")  # the columns of `cells`
CUT_RANKS = (0.83, 0.64)  # leave a sixth and a third of the contour beyond them
PATCHES, PATCH_RADIUS = 40, 0.14  # the radius is a share of the symbol's size
LEAST_OWN = 0.3  # of the contour; with less, wires count towards the hull
STROKE_TONE, FAINT_TONE = 0.45, 0.2  # of the darkest
RAREST_FACING = 0.03  # of the contour; a rarer direction gains no more weight
# The reach of each region, in pixels: from the hull, from strokes, from loose pieces, into a fill, and from any ink.
NEAR_PX, RIM_PX, FURTHER_PX, WIDE_PX = 3, 4, 10, 12
BY_STROKES_PX, OFF_TEXT_PX, FILL_PX, PAPER_PX, BARE_PX = 4, 6, 3, 2.5, 2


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
    For a close-up, `outside` is each pixel's distance from the hull, and `strokes` are flat places on the symbol's own.
    """

    cuts: tuple[Floats, ...]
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
    outside: Floats
    strokes: NDArray[np.intp]


def make_masks(template: Template) -> Masks:
    xy, weights, ink = template.contour[:, :2], template.weights, template.ink
    size = template.size_px * template.zoom
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    depth = xy @ np.array([np.cos(turns), np.sin(turns)], np.float32)
    rank = np.argsort(np.argsort(depth, axis=0), axis=0) / len(xy)
    centres = xy[template.scattered[:PATCHES]]
    patches = np.linalg.norm(xy[:, None] - centres, axis=2) < PATCH_RADIUS * size
    facings = template.contour[:, 2:] @ np.array([np.cos(turns[:8]), np.sin(turns[:8])])
    facings = np.abs(facings) > np.cos(np.pi / 10)

    pixels = np.rint(xy + np.array(ink.shape[::-1]) // 2).astype(np.int32)
    own = ~np.isin(template.kinds, (LEAD, CROSSING))
    hull = np.zeros(ink.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(pixels[own] if own.mean() > LEAST_OWN else pixels), 1)
    outside = distance_to(hull > 0)
    drawn = np.zeros(ink.shape, bool)
    drawn[pixels[:, 1], pixels[:, 0]] = True
    inked = ink > STROKE_TONE * ink.max()
    thickness, from_ink = distance_to(~inked), distance_to(ink > FAINT_TONE * ink.max())
    loose = np.zeros(ink.shape, np.uint8)
    if (template.kinds == LOOSE).any():
        cv2.fillConvexPoly(loose, cv2.convexHull(pixels[template.kinds == LOOSE]), 1)
    inside = outside == 0
    rim = (outside > 0) & (outside <= RIM_PX)
    further = (outside > RIM_PX) & (outside < FURTHER_PX)
    cells = np.stack(
        [inside, rim, further, distance_to(drawn) < BY_STROKES_PX, inside & (distance_to(loose > 0) > OFF_TEXT_PX)], 2
    )
    rows, columns = grid_shape(template, CELL_PX)
    cells = np.pad(cells, ((0, CELL_PX), (0, CELL_PX), (0, 0)))[: rows * CELL_PX, : columns * CELL_PX]
    inner = outside <= 1
    samples = np.stack(
        [outside <= NEAR_PX, inner & inked, inner & (thickness > FILL_PX), inner & (from_ink > PAPER_PX)], 2
    )
    samples = samples[::TONE_STEP_PX, ::TONE_STEP_PX].reshape(-1, 4).astype(np.float32)
    facing_shares = weights @ facings
    balanced = weights / ((facings * facing_shares).max(axis=1) + RAREST_FACING)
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
        **{f"share_{KINDS[kind]}": np.mean(template.kinds == kind) for kind in range(1, len(KINDS))},
    }
    return Masks(
        tuple((rank > cut).astype(np.float32) for cut in CUT_RANKS),
        patches.astype(np.float32),
        facings.astype(np.float32),
        (balanced / balanced.sum()).astype(np.float32),
        cells.reshape(rows, CELL_PX, columns, CELL_PX, 5).mean(axis=(1, 3), dtype=np.float32).reshape(-1, 5),
        _mirrors(template),
        samples,
        ink[::TONE_STEP_PX, ::TONE_STEP_PX].ravel().astype(np.float32),
        from_ink[::TONE_STEP_PX, ::TONE_STEP_PX].ravel() > BARE_PX,
        tuple(np.flatnonzero(outside[::TONE_STEP_PX, ::TONE_STEP_PX] <= reach) for reach in (NEAR_PX, WIDE_PX)),
        {name: float(value) for name, value in traits.items()},
        outside,
        np.flatnonzero(drawn & (template.nearest_kinds < LEAD) if own.mean() > LEAST_OWN else drawn),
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


def distance_to(mask: NDArray[np.bool_]) -> Floats:
    """Each pixel's distance to the mask."""
    return np.asarray(cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3))
