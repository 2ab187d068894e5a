"""Reading text from ink, on scans and where letters are drawn as strokes. The engine is loaded on first use."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.ocr_models import Reading, lettering_chances, recognise
from scip_spot.drawings.page import Page
from scip_spot.records import Box, Text

Ink = NDArray[np.uint8]
Window = tuple[int, int, int, int]

DIRECTIONS = (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)  # of text that `np.rot90` sets upright in 0 to 3 turns
_MARGIN = 0.2  # of a line's height
_FINDING_DPI = 150  # at which 5-point lettering is still found
_MOST_FINDING_PX = 4_000_000  # two seconds' work
_TILE_PX, _OVERLAP_PX = 1024, 64
_SAMPLE = 6  # lines that show which way up the rest are
_SURE, _LEGIBLE = 0.9, 0.3


def read_lines(pictures: Sequence[Ink]) -> list[str]:
    """The words in each upright (height, width) line of ink, where 0 is paper; "" where there are none."""
    readings = recognise([with_margin(picture) for picture in pictures])
    return [words if any(map(str.isalnum, words)) else "" for words, _ in readings]


def are_upside_down(pictures: Sequence[Ink]) -> bool:
    """Whether lines of ink read better after a half turn. The network makes words of them either way, less surely."""
    lines = [with_margin(picture) for picture in pictures[:: max(1, len(pictures) // _SAMPLE)]]
    upright = sum(reading.sureness for reading in recognise(lines))
    if upright >= _SURE * len(lines):
        return False
    return sum(reading.sureness for reading in recognise([np.rot90(line, 2) for line in lines])) > 1.2 * upright


def read_texts(page: Page, box: Box) -> tuple[Text, ...]:
    """The lines of text in the ink of a box, at any quarter turn, from top to bottom. Time grows with its area."""
    x0, y0, x1, y1 = (max(0, round(side)) for side in page.to_pixels(box))
    ink = page.ink[y0:y1, x0:x1]
    if not ink.any():
        return ()
    zoom = min(_FINDING_DPI / page.dpi if page.dpi else 1, 1, math.sqrt(_MOST_FINDING_PX / ink.size))
    windows = list(_lines_in(ink, zoom))
    lines = [with_margin(ink[top:bottom, left:right]) for left, top, right, bottom in windows]
    per_x, per_y = page.px_per_unit
    texts = []
    for (left, top, right, bottom), (reading, turns) in zip(windows, _read_any_way_up(lines), strict=True):
        if reading.sureness >= _LEGIBLE and any(map(str.isalnum, reading.words)):
            place = (x0 + left) / per_x, (y0 + top) / per_y, (x0 + right) / per_x, (y0 + bottom) / per_y
            texts.append(Text(reading.words, place, DIRECTIONS[turns]))
    return tuple(sorted(texts, key=lambda text: (text.box[1], text.box[0])))


def with_margin(line: Ink) -> Ink:
    """The line cut to its ink and at full strength, with the paper round it that the network expects."""
    x, y, width, height = cv2.boundingRect((line > line.max(initial=0) // 4).astype(np.uint8))
    if not width:
        return np.zeros((1, 1), np.uint8)
    cut = line[max(0, y - 1) : y + height + 1, max(0, x - 1) : x + width + 1]
    return np.pad((cut * (255 / cut.max())).astype(np.uint8), math.ceil(_MARGIN * min(width, height)))


def _lines_in(ink: Ink, zoom: float) -> Iterator[Window]:
    size = max(1, round(ink.shape[1] * zoom)), max(1, round(len(ink) * zoom))
    chances = _chances_by_tile(cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.uint8))
    _, _, cores, _ = cv2.connectedComponentsWithStats((chances > 0.3).astype(np.uint8))
    for x, y, width, height, _ in cores[1:].tolist():
        if min(width, height) >= 2 and chances[y : y + height, x : x + width].mean() > 0.4:
            # The network marks a line's core, shrunk by an amount that goes with its area over its perimeter.
            grown = 0.75 * width * height / (width + height)
            left, top = (max(0, round((side - grown) / zoom)) for side in (x, y))
            right, bottom = (round((side + grown) / zoom) for side in (x + width, y + height))
            line = _without_neighbours(ink[top:bottom, left:right])
            x, y, width, height = cv2.boundingRect(line)
            if width:
                yield left + x, top + y, left + x + width, top + y + height


def _without_neighbours(line: Ink) -> Ink:
    """A mask of the line's ink, less rules and the edges of other lines, which miss its middle or run right across."""
    count, pieces, stats, _ = cv2.connectedComponentsWithStats((line > line.max(initial=0) // 3).astype(np.uint8))
    across = int(line.shape[1] >= len(line))
    start, extent, size = stats[:, across], stats[:, across + 2], line.shape[1 - across]
    is_other = ((start == 0) & (extent < 0.4 * size)) | ((start + extent == size) & (start > 0.6 * size))
    return (~is_other & (np.arange(count) > 0))[pieces].astype(np.uint8)


def _chances_by_tile(ink: Ink) -> NDArray[np.float32]:
    """Tiles bound the memory, and bare paper costs nothing."""
    chances = np.zeros(ink.shape, np.float32)
    for y in range(0, len(ink), _TILE_PX):
        for x in range(0, ink.shape[1], _TILE_PX):
            own = np.s_[y : y + _TILE_PX, x : x + _TILE_PX]
            if ink[own].any():
                top, left = max(0, y - _OVERLAP_PX), max(0, x - _OVERLAP_PX)
                seen = lettering_chances(ink[top : y + _TILE_PX + _OVERLAP_PX, left : x + _TILE_PX + _OVERLAP_PX])
                chances[own] = seen[y - top :, x - left :][:_TILE_PX, :_TILE_PX]
    return chances


def _read_any_way_up(lines: Sequence[Ink]) -> list[tuple[Reading, int]]:
    """Each line's best reading, and its quarter turns. The next way up is tried only while there is doubt."""
    ways = [_ways_up(line) for line in lines]
    best = [(Reading("", 0.0), 0)] * len(lines)
    for attempt in range(4):
        open_ = [k for k, own in enumerate(ways) if attempt < len(own) and best[k][0].sureness < _SURE]
        for k, reading in zip(open_, recognise([np.rot90(lines[k], ways[k][attempt]) for k in open_]), strict=True):
            if _worth(reading) > 1.1 * _worth(best[k][0]):
                best[k] = reading, ways[k][attempt]
    return best


def _ways_up(line: Ink) -> tuple[int, ...]:
    height, width = line.shape
    return (0, 2) if width > 1.5 * height else (3, 1) if height > 2 * width else (0, 3, 1, 2)


def _worth(reading: Reading) -> float:
    """A long line has more characters to be unsure of."""
    return reading.sureness ** (1 / math.sqrt(len(reading.words))) if reading.words else 0
