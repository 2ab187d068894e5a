"""Ten symbols on a full A0 scan at 300 dpi, made by tiling a synthetic sheet: python benchmarks/large_sheet.py"""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
from timing import timed

from training.synthetic.sheets import make_sheet

HEIGHT_PX, WIDTH_PX = 9933, 14043


def main() -> None:
    sheet = next(
        sheet for sheet in map(make_sheet, count()) if len(sheet.examples) >= 10 and sheet.style.kind == "schematic"
    )
    # Synthetic sheets are packed, so each gets as much paper again.
    tile = np.pad(sheet.page.ink, [(0, int(0.4 * side)) for side in sheet.page.ink.shape])
    ink = np.pad(tile, ((0, HEIGHT_PX - tile.shape[0]), (0, WIDTH_PX - tile.shape[1])), "wrap")
    with tempfile.TemporaryDirectory() as scratch:
        scan = Path(scratch, "scan.tif")
        Image.fromarray(ink < 100).save(scan, compression="group4", dpi=(300, 300))
        boxes = [
            ",".join(f"{side * sheet.page.px_per_unit[0]:.1f}" for side in box)
            for box in list(sheet.examples.values())[:10]
        ]
        symbols = [f"--symbol=s{number}={scan}@1:{box}" for number, box in enumerate(boxes)]
        timed("A0 scan, ten symbols", "find", scan, *symbols, "-o", Path(scratch, "out.pdf"))


if __name__ == "__main__":
    main()
