"""A PDF page to draw on, which remembers where each symbol was put."""

from typing import Any

import numpy as np
import pymupdf
from devices import DEVICES, arc, rectangle
from numpy.typing import ArrayLike

Point = tuple[float, float]
BLACK, GREY, WHITE = 0.0, 0.55, 1.0


class Sheet:
    """Coordinates are points from the top left; shades run from 0 (black) to 1 (white)."""

    def __init__(self, document: pymupdf.Document, width: float, height: float) -> None:
        self.page = document.new_page(width=width, height=height)
        self.number = document.page_count
        self.shape = self.page.new_shape()
        self.instances: list[dict[str, Any]] = []

    def line(
        self, points: ArrayLike, width: float = 0.4, shade: float = BLACK, fill: float | None = None, dashes: str = ""
    ) -> None:
        self.shape.draw_polyline(np.asarray(points).round(2).tolist())
        self.shape.finish(
            width=width,
            color=(shade,),
            fill=None if fill is None else (fill,),
            dashes=f"[{dashes}] 0",
            lineJoin=1,
            closePath=False,
        )

    def text(self, x: float, y: float, words: str, size: float = 6, bold: bool = False, centred: bool = False) -> None:
        font = "hebo" if bold else "helv"
        if centred:
            x -= pymupdf.get_text_length(words, font, size) / 2
        self.shape.insert_text((x, y), words, fontname=font, fontsize=size)

    def wire(self, start: Point, end: Point) -> None:
        """A circuit, bowed as drafters draw one."""
        chord = np.subtract(end, start)
        along = np.linspace(0, 1, 17)[:, None]
        self.line(start + along * chord + 0.5 * along * (1 - along) * (chord[1], -chord[0]))

    def bubble(self, x: float, y: float, words: str) -> None:
        self.line(arc(x, y, 11), 0.5, fill=WHITE)
        self.text(x, y + 3.5, words, 10, centred=True)

    def keynote(self, x: float, y: float, words: str) -> None:
        """A label that blanks out what lies under it."""
        self.line(rectangle(x, y, x + 20, y + 10), fill=WHITE)
        self.text(x + 10, y + 7.2, words, centred=True)

    def place(self, key: str, x: float, y: float, rotation: float = 0, mirrored: bool = False, **notes: Any) -> None:
        """Draw a symbol mirrored, then turned clockwise, and record it with the notes."""
        device = DEVICES[key]
        cos, sin = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
        pose = np.diag([-1 if mirrored else 1, 1]) @ [[cos, sin], [-sin, cos]]
        lines = [np.asarray(line) @ pose + (x, y) for line in device.lines]
        for line in lines:
            self.line(line, 0.7)
        for fill in device.fills:
            self.line(np.asarray(fill) @ pose + (x, y), 0.1, fill=BLACK)
        points = np.vstack(lines)
        box = np.round([*points.min(axis=0), *points.max(axis=0)], 2).tolist()
        self.instances.append(
            {"label": device.name, "page": self.number, "box": box, "rotation": rotation, "mirrored": mirrored, **notes}
        )

    def finish(self) -> None:
        self.shape.commit()
