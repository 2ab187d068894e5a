"""One symbol over many sheets: from a store against directly, and ten times the sheets against that.

python benchmarks/archive.py FOLDER_OF_PDFS NAME=FILE@PAGE:BOX
"""

import sys
import tempfile
from pathlib import Path

import pymupdf
from timing import timed


def copies(sources: list[Path], count: int, folder: Path) -> Path:
    """First pages in turn, each with its own stamp so that no two are the same."""
    folder.mkdir()
    for number in range(count):
        with pymupdf.open(sources[number % len(sources)]) as document:
            document.select([0])
            document[0].insert_text((4, 8), f"Sheet {number}", fontsize=5)
            document.save(folder / f"{number}.pdf")
    return folder


def main(source: str, symbol: str) -> None:
    sources = sorted(Path(source).glob("*.pdf"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        store, few, many = (
            scratch / "store",
            copies(sources, 50, scratch / "few"),
            copies(sources, 500, scratch / "many"),
        )
        flags: list[str | Path] = ["--symbol", symbol, "--json", scratch / "out.json", "--csv", scratch / "out.csv"]
        timed("Index 50 sheets", "index", few, "--store", store)
        print(f"Store: {sum(file.stat().st_size for file in store.rglob('*')) / 50e6:.2f} MB a sheet")
        stored = timed("Search the store", "find", "--store", store, *flags)
        direct = timed("Search 50 sheets", "find", few, *flags)
        print(f"The store is {direct / stored:.1f} times as fast", flush=True)
        print(
            f"Ten times the sheets take {timed('Search 500 sheets', 'find', many, *flags) / direct:.1f} times as long"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
