"""Compare real schematics with altered copies and with their scans, and count what is reported wrongly.

python benchmarks/revisions.py DRAWINGS [--seed 1] [--jobs N] [--only NAME]

DRAWINGS holds the sets `schematics` and `scanned`. A copy is shifted and 10% larger, with three symbols under white
rectangles and two added.
"""

import argparse
import json
import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray
from PIL import Image

import scip_spot

Edit = tuple[str, str, pymupdf.Rect]  # kind, symbol, and box on the copy
Case = tuple[str, Path, Path, list[scip_spot.Example], list[Edit]]
ENLARGED = pymupdf.Matrix(1.1, 0, 0, 1.1, 37, 23)
SCAN_DPI = 240


def alter(original: Path, document: dict[str, Any], rng: np.random.Generator, out: Path) -> list[Edit]:
    """The symbols to mask, those to add and the blank places for them are all drawn at random."""
    instances = [each for each in document["instances"] if each["label"] in document["examples"]]
    instances = [each for each in instances if not (each.get("example") or each.get("ignore"))]
    chosen = [instances[k] for k in rng.choice(len(instances), 3, replace=False)]
    edits = [("removed", each["label"], pymupdf.Rect(each["box"]) * ENLARGED) for each in chosen]
    with pymupdf.open(original) as source, pymupdf.open() as copy:
        placed = source[0].rect * ENLARGED
        page = copy.new_page(width=placed.x1 + 10, height=placed.y1 + 10)
        page.show_pdf_page(placed, source)
        inked = grey(page, 72) < 250
        for _, _, box in edits:
            page.draw_rect(box + pymupdf.Rect(-1, -1, 1, 1), color=None, fill=(1, 1, 1))
        for name in rng.choice(list(document["examples"]), 2).tolist():
            clip = pymupdf.Rect(document["examples"][name])
            side = 1.1 * max(clip.width, clip.height)
            blank = np.argwhere(cv2.dilate(inked.astype(np.uint8), np.ones((round(side) + 12,) * 2)) == 0)[:, ::-1]
            # Any nearer to a masked symbol, it would rightly be called a move.
            box = next(
                pymupdf.Rect(
                    x - 0.55 * clip.width, y - 0.55 * clip.height, x + 0.55 * clip.width, y + 0.55 * clip.height
                )
                for x, y in rng.permutation(blank).tolist()
                if 90 < x < placed.x1 - 60 and 70 < y < placed.y1 - 60
                if all(math.dist((x, y), other.tl) > 6 * side for _, _, other in edits)
            )
            page.show_pdf_page(box, source, clip=clip)
            edits.append(("added", name, box))
        copy.save(out)
    return edits


def grey(page: pymupdf.Page, dpi: int) -> NDArray[np.uint8]:
    pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w)


def scan(page: pymupdf.Page, rng: np.random.Generator, out: Path) -> pymupdf.Matrix:
    """Write it skewed, stretched unevenly by up to 3 pixels, blurred and noisy. Return where its points went."""
    clean = grey(page, SCAN_DPI)
    height, width = clean.shape
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1.5, 1.5), 1)
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    skewed = cv2.warpAffine(clean, skew, (width, height), borderValue=(255,))
    bent = cv2.remap(skewed, x + 3 * np.sin(x / 300), y + 3 * np.sin(y / 250), cv2.INTER_LINEAR, borderValue=(255,))
    noisy = 0.85 * cv2.GaussianBlur(bent, (0, 0), 0.6) + 8 * rng.standard_normal(clean.shape, np.float32)
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(out, quality=55, dpi=(SCAN_DPI, SCAN_DPI))
    return pymupdf.Matrix(SCAN_DPI / 72, SCAN_DPI / 72) * pymupdf.Matrix(*skew.T.ravel())


def cases(drawings: Path, document: dict[str, Any], scanned: dict[str, Any], seed: int, folder: Path) -> Iterator[Case]:
    original, its_scan = drawings / "schematics" / document["file"], drawings / "scanned" / scanned["file"]
    pdf, png, jpeg = (folder / f"{original.stem}-{seed}.{suffix}" for suffix in ("pdf", "png", "jpg"))
    rng = np.random.default_rng([seed, *original.name.encode()])
    edits = alter(original, document, rng, pdf)
    with pymupdf.open(pdf) as copy:
        copy[0].get_pixmap(dpi=300).save(png)
        to_scan = scan(copy[0], rng, jpeg)

    def boxed(file: Path, boxes: dict[str, list[float]], move: Any = pymupdf.Identity) -> list[scip_spot.Example]:
        return [scip_spot.Example(name, file, 1, tuple(pymupdf.Rect(box) * move)) for name, box in boxes.items()]

    def moved(move: Any) -> list[Edit]:
        return [(kind, name, box * move) for kind, name, box in edits]

    examples = boxed(original, document["examples"])
    yield "copy as PDF", original, pdf, examples, edits
    yield "copy as PNG", original, png, examples, moved(300 / 72)
    yield "copy as PDF, examples on it", original, pdf, boxed(pdf, document["examples"], ENLARGED), edits
    yield "copy scanned", original, jpeg, examples, moved(to_scan)
    yield "original to its scan", original, its_scan, examples, []
    yield "scan to its original", its_scan, original, boxed(its_scan, scanned["examples"]), []


def score(comparison: scip_spot.Comparison, edits: list[Edit]) -> Counter[str]:
    counts = Counter({"sheets": 1, "edits": len(edits)})
    counts["not compared"] = sum(pair.outcome != "compared" for pair in comparison.sheets)
    left = list(edits)
    for change in comparison.changes:
        centre = pymupdf.Point(np.reshape(change.box, (2, 2)).mean(axis=0).tolist())
        edit = next((each for each in left if each[:2] == (change.kind, change.symbol) and centre in each[2]), None)
        if edit:
            left.remove(edit)
        counts[f"{'right' if edit else 'false'} {'certain' if change.status == 'match' else 'doubtful'}"] += 1
    counts["missed"] = len(left)
    counts["exact"] = counts["right certain"] == len(edits) == len(comparison.changes) and not counts["not compared"]
    return +counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drawings", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", default="", help="Run the cases whose file and title hold this.")
    given = parser.parse_args()
    plotted, scans = (
        sorted(json.loads((given.drawings / name / "truth.json").read_text())["documents"], key=lambda d: d["file"])
        for name in ("schematics", "scanned")
    )
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for document, scanned in zip(plotted, scans, strict=True):
            for title, old, new, examples, edits in cases(given.drawings, document, scanned, given.seed, Path(folder)):
                if given.only in f"{document['file']}, {title}":
                    counts = score(scip_spot.compare(old, new, examples, jobs=given.jobs), edits)
                    totals[title] += counts
                    if not counts["exact"]:
                        print(f"{document['file']}, {title}: {dict(counts)}", flush=True)
    for title, counts in totals.items():
        print(f"{title}: {dict(counts)}")


if __name__ == "__main__":
    main()
