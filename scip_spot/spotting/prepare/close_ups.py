"""A close look at an example or a hopeful candidate: all that the drafter drew there, and what lies beside it."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.drawings.hues import hue_distance
from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.fitting import SCALE, Poses, X, Y, matrices, outlines
from scip_spot.spotting.geometry.pieces import piece_boxes
from scip_spot.spotting.geometry.pyramid import Pyramid, assembled
from scip_spot.spotting.geometry.separations import SAME_HUE, Separation
from scip_spot.spotting.prepare.templates import DETAIL, INKED, Template

# The thinnest line of a magnified picture: for a symbol of hairlines, and for one whose dense detail must show as tone.
FINE_LINE_PX, FINEST_LINE_PX = 0.45, 0.2
# Such pictures are drawn at few zooms and in fixed pieces, which rivals share. MuPDF then has its letters ready too.
ZOOMS_AN_OCTAVE, PIECE_PX = 2, 128
HUE_POINTS = 48
# The upright views: of a symbol's own letters, and of a line of text through it.
GLYPH_VIEW_PX, GLYPH_SYMBOL_PX = 88, 76
GLYPH_HEIGHTS = (0.1, 0.8)  # of the symbol's longer side
GLYPH_SHAPE = (10, 14)  # width and height
MOST_GLYPHS = 6
LINE_VIEW_PX, LINE_SYMBOL_PX = 112, 16
# As shares of the symbol's height: the heights of letters beside it, how far off its line, and the gap between them.
LETTER_HEIGHTS, LETTER_OFFSET, LETTER_GAP = (0.6, 1.6), 0.35, 0.55


class CloseUp(NamedTuple):
    """`own` is the ink of the symbol's separation and `whole` all the ink, both in the template's frame.

    `hue` is that of most of its strokes. `glyphs` is (k, GLYPH_SHAPE + 1): the loose pieces inside it, upright.
    `beside` counts the shapes like letters that touch on it in a line, and all those in that line. `words` is the
    live text inside it, and `in_text` the share of it that lies within a longer text. A candidate's `paths`
    are its `paths.DIFFERENCES`, and its `stubs` its `stubs.STUB_MEASURES`. Its letters may have been `turned_back`.
    """

    own: Ink
    whole: Ink
    hue: int
    glyphs: Ink
    beside: tuple[int, int]
    words: str
    in_text: float
    paths: Floats | None = None
    stubs: Floats | None = None
    turned_back: bool = False


def close_ups(
    page: Page, template: Template, poses: Poses, own: Ink, whole: Pyramid, line_px: float, unit_scale: float
) -> list[CloseUp]:
    """`own` is (n, height, width), and `whole` is the page's. Given a `line_px`, that ink is drawn afresh.

    `unit_scale` is the scale of a pose as large as the example.
    """
    height, width = template.ink.shape
    polygons, frames = outlines(template.half, poses), template.frames(poses)
    centres, sizes = poses[:, [X, Y]], 2 * max(template.half) * poses[:, SCALE]
    if line_px:
        zooms = 2 ** (np.rint(np.log2(unit_scale / poses[:, SCALE]) * ZOOMS_AN_OCTAVE) / ZOOMS_AN_OCTAVE) / unit_scale
        pictures = [_magnified(page, *each, width, height, line_px) for each in zip(frames, zooms, strict=True)]
    else:
        pictures = list(whole.samples(frames, width, height))
    lines = whole.samples(_upright(centres, sizes / LINE_SYMBOL_PX, LINE_VIEW_PX), LINE_VIEW_PX, LINE_VIEW_PX)
    spans = np.ptp(polygons, axis=1) * LINE_SYMBOL_PX / sizes[:, None]
    hues, texts = hues_at(page, template, poses).tolist(), _texts(page, polygons)
    return [
        CloseUp(
            own[k],
            pictures[k],
            hues[k],
            _glyphs(pictures[k], template, frames[k]),
            _beside(lines[k], spans[k]),
            *texts[k],
        )
        for k in range(len(poses))
    ]


def thinnest_line(separation: Separation, is_magnified: bool) -> float:
    return is_magnified * (FINE_LINE_PX if separation.widened else FINEST_LINE_PX)


def hues_at(page: Page, template: Template, poses: Poses) -> NDArray[np.intp]:
    """Return (n,): the hue that most of each pose's strokes have, or 0."""
    if page.hues is None or not len(poses):
        return np.zeros(len(poses), np.intp)
    rows = template.scattered[np.argsort(template.kinds[template.scattered] > DETAIL, kind="stable")[:HUE_POINTS]]
    move, points = matrices(poses), template.contour[rows]
    places = (points[:, :2] + min(template.pen_px * template.zoom / 2, 2) * points[:, 2:]) @ move[:, :, :2].mT + move[
        :, None, :, 2
    ]
    x, y = np.clip(places.astype(int), 0, np.subtract(page.ink.shape[::-1], 1)).transpose(2, 0, 1)
    hues, inked = page.hues[y, x], page.ink[y, x] > INKED
    agreeing = ((hue_distance(hues[:, :, None], hues[:, None]) <= SAME_HUE // 2) & inked[:, None]).sum(axis=2)
    return hues[np.arange(len(hues)), agreeing.argmax(axis=1)].astype(np.intp)


def glyph_of(piece: NDArray[Any]) -> Ink:
    """A (height, width) mask at a standard size, flat, and then its proportions."""
    small = cv2.resize(piece.astype(np.uint8) * np.uint8(255), GLYPH_SHAPE, interpolation=cv2.INTER_AREA)
    return np.append(small, np.uint8(255 * piece.shape[1] / sum(piece.shape)))


def _upright(centres: Floats, steps: Floats, side_px: int) -> NDArray[np.float64]:
    return np.concatenate(
        [np.eye(2) * steps[:, None, None], (centres - steps[:, None] * side_px / 2)[..., None]], axis=2
    )


def _magnified(page: Page, frame: NDArray[np.float64], zoom: float, width: int, height: int, line_px: float) -> Ink:
    magnifier = page.magnifier
    assert magnifier is not None
    zoom = min(round(zoom, 6), magnifier.most_zoom)

    def piece_at(column: int, row: int) -> Ink:
        x, y = column * PIECE_PX, row * PIECE_PX
        return magnifier.draw(zoom, (x, y, x + PIECE_PX, y + PIECE_PX), line_px)[0]

    corners = zoom * frame @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]] // PIECE_PX * PIECE_PX
    (x0, y0), (x1, y1) = np.array([corners.min(axis=1), corners.max(axis=1) + PIECE_PX], int).tolist()
    tones = assembled(piece_at, PIECE_PX, x0, y0, x1 - x0, y1 - y0)
    return Pyramid(tones).sample(zoom * frame - [[0, 0, x0], [0, 0, y0]], width, height)


def _glyphs(picture: Ink, template: Template, frame: NDArray[np.float64]) -> Ink:
    linear = frame[:, :2] / math.sqrt(abs(np.linalg.det(frame[:, :2]))) * GLYPH_SYMBOL_PX / (2 * max(template.half))
    move = np.column_stack([linear, GLYPH_VIEW_PX / 2 - linear @ np.floor_divide(picture.shape[::-1], 2)])
    view = cv2.warpAffine(picture, move, (GLYPH_VIEW_PX, GLYPH_VIEW_PX))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((view > view.max() // 2).view(np.uint8))
    least, most = np.multiply(GLYPH_HEIGHTS, GLYPH_SYMBOL_PX)
    inner = [
        (abs(x + w / 2 - GLYPH_VIEW_PX / 2) + abs(y + h / 2 - GLYPH_VIEW_PX / 2), k, np.s_[y : y + h, x : x + w])
        for k, (x, y, w, h, _) in enumerate(boxes.tolist())
        if k and least < h < most and w < most and min(x, y) > 1 and max(x + w, y + h) < GLYPH_VIEW_PX - 1
    ]
    glyphs = [glyph_of(labels[part] == k) for _, k, part in sorted(inner, key=lambda each: each[0])[:MOST_GLYPHS]]
    return np.array(glyphs, np.uint8).reshape(-1, math.prod(GLYPH_SHAPE) + 1)


def _beside(view: Ink, span: Floats) -> tuple[int, int]:
    """`span` is the symbol's width and height in the view. Text may run either way."""
    boxes = piece_boxes((view > view.max() // 3).view(np.uint8))
    sides = boxes[:, 2:] - boxes[:, :2]
    apart, counts = np.abs(boxes[:, :2] + sides / 2 - LINE_VIEW_PX / 2), []
    for along, across in ((0, 1), (1, 0)):
        heights = sides[:, across] / span[across]
        gaps = (apart[:, along] - (sides[:, along] + span[along]) / 2) / span[across]
        like = (heights > LETTER_HEIGHTS[0]) & (heights < LETTER_HEIGHTS[1]) & (gaps > -LETTER_OFFSET)
        like &= apart[:, across] < LETTER_OFFSET * span[across]
        counts.append((int(np.count_nonzero(like & (gaps < LETTER_GAP))), int(np.count_nonzero(like))))
    return max(counts)


def _texts(page: Page, polygons: NDArray[np.float64]) -> list[tuple[str, float]]:
    inside: list[list[str]] = [[] for _ in polygons]
    shares = np.zeros(len(polygons))
    if page.texts and len(polygons):
        boxes = np.array([text.box for text in page.texts]) * (page.px_per_unit * 2)
        low, high = polygons.min(axis=1), polygons.max(axis=1)
        near = np.flatnonzero(
            (boxes[:, :2] < high.max(axis=0)).all(axis=1) & (boxes[:, 2:] > low.min(axis=0)).all(axis=1)
        )
        rows, texts = shapely.STRtree(shapely.box(*boxes[near].T)).query(shapely.polygons(polygons))
        texts = near[texts]
        shared = (np.minimum(high[rows], boxes[texts, 2:]) - np.maximum(low[rows], boxes[texts, :2])).prod(axis=1)
        is_inside = shared > (boxes[texts, 2:] - boxes[texts, :2]).prod(axis=1) / 2
        for row, text in zip(rows[is_inside].tolist(), texts[is_inside].tolist(), strict=True):
            inside[row].append(page.texts[text].words)
        np.maximum.at(shares, rows, ~is_inside * shared / (high - low).prod(axis=1)[rows])
    return [(" ".join(sorted(words)), share) for words, share in zip(inside, shares.tolist(), strict=True)]
