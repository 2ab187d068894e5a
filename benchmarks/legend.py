"""A sheet with its whole legend, against rendering it and against a few of the legend's rows.

python benchmarks/legend.py SHEET.pdf LEGEND_BOX ROWS_BOX
"""

import sys
import tempfile
import time

import pymupdf
from timing import timed


def main(sheet: str, legend: str, rows: str) -> None:
    start = time.perf_counter()
    with pymupdf.open(sheet) as document:
        document[0].get_pixmap(dpi=300)
    rendering = time.perf_counter() - start
    print(f"Rendering at 300 dpi: {rendering:.1f} s")
    with tempfile.TemporaryDirectory() as scratch:
        whole, few = (
            timed(title, "find", sheet, f"--legend={sheet}@1:{box}", "--json", f"{scratch}/{title}.json")
            for title, box in (("Whole legend", legend), ("Some rows", rows))
        )
    print(f"The whole legend takes {whole / rendering:.1f} times as long as rendering, {whole / few:.1f} as the rows")


if __name__ == "__main__":
    main(*sys.argv[1:])
