"""Draw office-rev-b.pdf: the example set with a few changes of each kind, and a sheet inserted.

Run `python examples/make_revision.py`.
"""

import random
from collections import Counter
from typing import Any, NamedTuple

import pymupdf
from make_drawings import A3, FLOORS, HERE, draw_frame, draw_grid, draw_legend, draw_plan
from sheet import Sheet


class Edit(NamedTuple):
    """What a symbol becomes, or None if it is removed, and how far it is moved and turned."""

    key: str | None
    x: float = 0
    y: float = 0
    turn: float = 0


# By sheet, symbol, and which of that sheet's symbols of the kind it is.
EDITS = {
    (1, "smoke", 2): Edit(None),
    (1, "data", 1): Edit(None),
    (1, "smoke", 4): Edit("smoke", x=-52),
    (1, "downlight", 1): Edit("smoke"),
    (3, "horn", 1): Edit("horn", x=-40),
    (3, "troffer", 1): Edit("troffer", turn=90),
    (3, "receptacle", 3): Edit("data"),
    (3, "smoke", 7): Edit(None),
}
ADDED: dict[int, list[tuple[str, float, float, float]]] = {
    1: [("receptacle", 340, 382.5, 180), ("receptacle", 520, 447.5, 0)],
    3: [("smoke", 310, 431, 0)],
}


class RevisedSheet(Sheet):
    def __init__(self, document: pymupdf.Document, number: int) -> None:
        super().__init__(document, *A3)
        self.number = number
        self._placed: Counter[str] = Counter()

    def place(self, key: str, x: float, y: float, rotation: float = 0, mirrored: bool = False, **notes: Any) -> None:
        self._placed[key] += 1
        edit = EDITS.get((self.number, key, self._placed[key]), Edit(key))
        if edit.key:
            super().place(edit.key, x + edit.x, y + edit.y, rotation + edit.turn, mirrored, **notes)


def draw_sheet(document: pymupdf.Document, number: int, floor: str, rng: random.Random) -> None:
    sheet = RevisedSheet(document, number)
    draw_frame(sheet, floor)
    draw_grid(sheet)
    draw_plan(sheet, rng)
    if number == 1:
        draw_legend(sheet)
    for added in ADDED.get(number, ()):
        sheet.place(*added)
    sheet.text(1120, 806, "REV B", 9.5, bold=True)
    sheet.finish()


def main() -> None:
    rng = random.Random(7)  # As for the first revision.
    with pymupdf.open() as document:
        for number, floor in enumerate(FLOORS, 1):
            if number == 2:
                draw_sheet(document, 4, "MEZZANINE", random.Random(8))
            draw_sheet(document, number, floor, rng)
        document.save(HERE / "office-rev-b.pdf", garbage=3, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main()
