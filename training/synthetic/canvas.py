"""Drawing a PDF page, and reading it as the product would: as it is, or printed and scanned."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import pymupdf
from numpy.random import Generator

from scip_spot.drawings.drawing import RENDER_DPI
from scip_spot.drawings.image import ArrayDrawing
from scip_spot.drawings.page import Page
from scip_spot.drawings.pdf import PdfDrawing
from training.synthetic.shapes import Part, Path, Stroke
from training.synthetic.stroke_font import lettered

Colour = tuple[float, ...]
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
FONTS = ("helv", "helv", "hebo", "cour", "tiro", "strokes", "strokes", "strokes")
PT_A_PX = 72 / RENDER_DPI
CAPITAL_HEIGHT = 0.7  # of a font's size


class Canvas:
    """A square of `side_px` at 300 dpi. What is drawn with no colour of its own gets the `pen`'s."""

    def __init__(self, side_px: int, line_px: float, font: str = "helv", text_width: float = 1) -> None:
        self.side_px, self.line_px, self.font, self.text_width = side_px, line_px, font, text_width
        self.pen: Colour = BLACK
        self.grid_px = 0.01  # to which a plotter rounds its points
        self._content = [f"{PT_A_PX} 0 0 {-PT_A_PX} 0 {side_px * PT_A_PX} cm 1 J 1 j"]

    def draw(self, part: Part, weight: float = 1.0, colour: Colour | None = None, dash_px: float = 0) -> None:
        self._content.append(f"[{dash_px * 2:.2f} {dash_px:.2f}] 0 d" if dash_px else "[] 0 d")
        for stroke in part:
            own = _numbers(np.add(np.multiply(stroke.colour or colour or self.pen, stroke.tone), 1 - stroke.tone))
            paint = "B" if stroke.filled else "S"
            path = _path((np.round(stroke.path / self.grid_px) * self.grid_px).astype(complex))
            self._content.append(f"{own} RG {own} rg {self.line_px * weight * stroke.weight:.3f} w {path} {paint}")

    def fill(self, path: Path, colour: Colour) -> None:
        self._content.append(f"{_numbers(colour)} rg {_path(path)} f")

    def write(
        self,
        text: str,
        centre: complex,
        height_px: float,
        turn: complex = 1,
        bold: int = 0,
        colour: Colour | None = None,
    ) -> None:
        if self.font == "strokes":
            paths = (
                centre + turn * height_px * (path.real * self.text_width + 1j * path.imag) for path in lettered(text)
            )
            self.draw(tuple(map(Stroke, paths)), min(1 + bold / 2, height_px / 6 / self.line_px), colour)
            return
        size = height_px / CAPITAL_HEIGHT
        along, up = turn * size * self.text_width, -1j * turn * size
        at = centre - along * pymupdf.get_text_length(text, self.font, 1) / 2 - up * CAPITAL_HEIGHT / 2
        own = _numbers(colour or self.pen)
        matrix = _numbers([along.real, along.imag, up.real, up.imag, at.real, at.imag])
        self._content.append(
            f"[] 0 d {own} rg {own} RG {bold * size / 40:.2f} w "
            f"BT /{self.font} 1 Tf {2 * (bold > 0)} Tr {matrix} Tm ({text}) Tj ET"
        )

    def page(self, name: str) -> Page:
        """In page coordinates that are points."""
        return PdfDrawing(name, self._document()).read(1)

    def scan(self, name: str, rng: Generator, keeps_tone: bool = False) -> Page:
        """Blur and noise, then JPEG, a threshold, or a threshold that turns greys into specks."""
        pixmap = self._document()[0].get_pixmap(dpi=RENDER_DPI)
        rgb = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w, 3).astype(np.float32)
        noise = cv2.GaussianBlur(rng.standard_normal(rgb.shape[:2], np.float32), (0, 0), 0.6)
        kind = rng.choice(
            ["colour", "colour", "grey", "threshold", "dithered", "dithered"][: 2 if keeps_tone else None]
        )
        soft = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.0))
        soft = soft if kind == "colour" else soft.mean(axis=2, keepdims=True)
        if kind in ("colour", "grey"):
            noisy = np.clip(0.94 * soft + 8 + noise[..., None] * rng.uniform(4, 22), 0, 255).astype(np.uint8)
            data = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 90))])[1]
            picture = np.asarray(cv2.imdecode(data, cv2.IMREAD_UNCHANGED))
        else:
            soft = soft[..., 0]
            spread = rng.uniform(90, 160) * (soft < 235) * (soft > 60) if kind == "dithered" else rng.uniform(5, 30)
            picture = np.where(soft + noise * spread < rng.uniform(140, 200), 0, 255).astype(np.uint8)
        return replace(ArrayDrawing(picture, name).read(1), dpi=RENDER_DPI, px_per_unit=(1 / PT_A_PX,) * 2)

    def _document(self) -> pymupdf.Document:
        document = pymupdf.open()
        page = document.new_page(width=self.side_px * PT_A_PX, height=self.side_px * PT_A_PX)
        if self.font != "strokes":
            page.insert_font(self.font)
        xref = document.get_new_xref()
        document.update_object(xref, "<<>>")
        document.update_stream(xref, "\n".join(self._content).encode(), compress=False)
        page.set_contents(xref)
        return document


def _numbers(values: Any) -> str:
    return " ".join(f"{value:.3f}" for value in values)


def _path(path: Path) -> str:
    places = np.column_stack([path.real, path.imag]).ravel().tolist()
    return ("%.2f %.2f m" + " %.2f %.2f l" * (len(path) - 1)) % tuple(places)
