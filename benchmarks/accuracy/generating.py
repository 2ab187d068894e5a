"""Write the labelled set: its sheets and their truth.json."""

import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from drafting import draw_sheet
from scanning import scan

SHEETS = (  # file, trade, and the symbols' radius in points
    ("electrical.pdf", "electrical", 8.0),
    ("hvac.pdf", "hvac", 8.0),
    ("piping.pdf", "piping", 6.0),
    ("schematic_small.pdf", "schematic", 3.5),
    ("electrical_scan.jpg", "electrical", 5.0),
    ("piping_scan.png", "piping", 6.0),
)
MARGIN = 0.15  # in radii, round a symbol's points


def write_set(folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    documents = [_write_sheet(folder / name, trade, radius, Random(f"{seed} {name}")) for name, trade, radius in SHEETS]
    (folder / "truth.json").write_text(json.dumps({"documents": documents}, indent=1))


def _write_sheet(file: Path, trade: str, radius: float, random: Random) -> dict[str, Any]:
    """Return the sheet's entry in truth.json."""
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        placed = draw_sheet(page, trade, radius, random)
        if file.suffix == ".pdf":
            pdf.save(file, garbage=3, deflate=True, no_new_id=True)
            boxes = [_box(one.outline, MARGIN * radius) for one in placed]
        else:
            moved = scan(page, file, random)
            boxes = [_box([*map(moved, one.outline)], abs(moved(MARGIN * radius) - moved(0))) for one in placed]
    examples, instances = {}, []
    for one, box in zip(placed, boxes, strict=True):
        if one.condition == "example":
            examples[one.label] = box
        else:
            instances.append({"label": one.label, "box": box, "condition": one.condition})
    return {"file": file.name, "examples": examples, "instances": instances}


def _box(points: Sequence[complex], margin: float) -> list[float]:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return [round(edge, 2) for edge in (min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)]
