"""Figures: a heading, the whole page, and a grid of captioned close-ups that stay readable on a large sheet."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from scip_spot.spotting.geometry.pyramid import Pyramid

Rgb = tuple[int, int, int]
CELL_PX = 320
GAP_PX = 10
COLUMNS = (4, 10)  # for a small page and a large one
CAPTION_LINES = 4
TEXT: Rgb = (20, 20, 20)


@dataclass(frozen=True, eq=False)
class Panel:
    """(height, width, 3) `pixels` showing ink from `corner` on, at `zoom`. Drawing takes the ink's coordinates."""

    pixels: NDArray[np.uint8]
    corner: NDArray[np.float64]
    zoom: float

    def dots(self, points: NDArray[Any], colours: NDArray[np.uint8] | Rgb, radius_px: int) -> None:
        """Draw (n, 2) points in one colour or (n, 3). Later ones lie on top."""
        height, width, _ = self.pixels.shape
        x, y = np.floor((points - self.corner) * self.zoom).astype(np.intp).T
        shown = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        top = np.zeros((height, width), np.float32)
        np.maximum.at(top, (y[shown], x[shown]), np.arange(1, len(shown) + 1, dtype=np.float32))
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2)
        rows = cv2.dilate(top, disc).astype(np.intp)
        self.pixels[rows > 0] = np.broadcast_to(colours, (len(points), 3))[shown][rows[rows > 0] - 1]

    def outline(self, polygon: NDArray[Any], colour: Rgb, label: str = "") -> None:
        """Draw a (k, 2) polygon, with a label of digits above it."""
        corners = np.rint((polygon - self.corner) * self.zoom).astype(np.int32)
        cv2.polylines(self.pixels, [corners], True, colour, 2, cv2.LINE_AA)
        left, top = corners.min(axis=0).tolist()
        place = max(0, left), max(16, top - 4)
        for ink, weight in (((255, 255, 255), 5), (colour, 2)) if label else ():
            cv2.putText(self.pixels, label, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, ink, weight, cv2.LINE_AA)


def whole(ink: Pyramid) -> Panel:
    """All of a page, as wide as a whole number of close-ups."""
    height, width = ink.shape(0)
    columns = int(np.clip(width // CELL_PX, *COLUMNS))
    zoom = min(columns * CELL_PX / width, COLUMNS[1] * CELL_PX / height, 4)
    return _panel(ink, np.zeros(2), zoom, max(1, round(width * zoom)), max(1, round(height * zoom)))


def close_up(ink: Pyramid, polygon: NDArray[Any], room: float = 1.7) -> Panel:
    """A square round a (k, 2) polygon, `room` times as wide."""
    side, reach = CELL_PX - GAP_PX, room * float(np.ptp(polygon, axis=0).max())
    return _panel(ink, (polygon.min(axis=0) + polygon.max(axis=0) - reach) / 2, side / reach, side, side)


def figure(title: str, key: str, page: Panel, close_ups: Sequence[tuple[Panel, str]]) -> bytes:
    """Return a PNG. `key` says how to read it."""
    height, width, _ = page.pixels.shape
    columns = max(COLUMNS[0], -(-width // CELL_PX))
    size = 12 + 2 * columns
    heading = _wrap(title, size + 6, columns * CELL_PX, 2), _wrap(key, size, columns * CELL_PX, 3)
    top = round(1.4 * (size + 6) * sum(map(len, heading))) + 2 * GAP_PX
    pitch = CELL_PX + 23 * CAPTION_LINES + GAP_PX
    rows = -(-len(close_ups) // columns)
    image = Image.new("RGB", (columns * CELL_PX + 2 * GAP_PX, top + height + 2 * GAP_PX + rows * pitch), "white")
    pen = ImageDraw.Draw(image)

    def paste(panel: Panel, x: int, y: int) -> None:
        image.paste(Image.fromarray(panel.pixels), (x, y))
        pen.rectangle((x - 1, y - 1, x + panel.pixels.shape[1], y + panel.pixels.shape[0]), outline="grey")

    lines = [(line, size + 6) for line in heading[0]] + [(line, size) for line in heading[1]]
    for number, (line, letters_px) in enumerate(lines):
        pen.text((GAP_PX, GAP_PX + 1.4 * (size + 6) * number), line, TEXT, _font(letters_px))
    paste(page, GAP_PX, top)
    for number, (panel, caption) in enumerate(close_ups):
        x, y = GAP_PX + number % columns * CELL_PX, top + height + 2 * GAP_PX + number // columns * pitch
        paste(panel, x, y)
        for row, line in enumerate(_wrap(caption, 18, CELL_PX - GAP_PX, CAPTION_LINES)):
            pen.text((x, y + CELL_PX - GAP_PX + 3 + 23 * row), line, TEXT, _font(18))
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue()


def _panel(ink: Pyramid, corner: NDArray[np.float64], zoom: float, width: int, height: int) -> Panel:
    x, y = corner + 0.5 / zoom
    sample = ink.sample(np.array([[1 / zoom, 0, x], [0, 1 / zoom, y]]), width, height)
    # The drawing is grey so that colours stand out on it.
    grey = 255 - cv2.convertScaleAbs(sample, alpha=0.55)
    return Panel(np.dstack([grey] * 3).astype(np.uint8), corner, zoom)


def _wrap(text: str, letters_px: int, width_px: int, most: int) -> list[str]:
    """Break text, which may hold any user's name, into at most that many lines."""
    lines: list[str] = []
    for paragraph in text.encode(errors="replace").decode().split("\n"):
        lines.append("")
        for word in paragraph.split():
            if lines[-1] and _font(letters_px).getlength(f"{lines[-1]} {word}") > width_px:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
    return lines[:most]


@cache
def _font(letters_px: int) -> ImageFont.FreeTypeFont:
    # Pillow's own font has only Latin letters; PyMuPDF ships one with Greek, Cyrillic and CJK as well.
    return ImageFont.truetype(io.BytesIO(pymupdf.Font("cjk").buffer), letters_px)
