"""One symbol over many sheets: from a store against directly, and a store of 500 sheets against one of 50.

python benchmarks/archive.py SET SYMBOL...

Ten of the sheets are copies of those in the labelled set that have the symbol, and the rest of those that lack it.
"""

import json
import shutil
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import pymupdf
from timing import timed

HOLDING, FEW, MANY = 10, 50, 500


def stamped(sources: list[Path], numbers: range, folder: Path) -> list[Path]:
    """First pages in turn, each with its own stamp so that no two are the same."""
    for number, source in zip(numbers, cycle(sources)):
        with pymupdf.open(source) as document:
            document.select([0])
            document[0].insert_text((4, 8), f"Sheet {number}", fontsize=5)
            document.save(folder / f"{number}.pdf")
    return [folder / f"{number}.pdf" for number in numbers]


def measure(folder: Path, name: str, scratch: Path) -> None:
    documents = json.loads((folder / "truth.json").read_text(encoding="utf-8"))["documents"]
    holding = [each for each in documents if name in each["examples"]]
    lacking = [each for each in documents if all(own["label"] != name for own in each["instances"])]
    sheets, store = scratch / "sheets", scratch / "store"
    sheets.mkdir()
    first = stamped([folder / each["file"] for each in holding], range(HOLDING), sheets)[0]
    others = stamped([folder / each["file"] for each in lacking], range(HOLDING, FEW), sheets)
    symbol = f"--symbol={name}={first}@1:{','.join(map(str, holding[0]['examples'][name]))}"
    flags: list[str | Path] = [symbol, "--json", scratch / "out.json", "--csv", scratch / "out.csv"]

    timed(f"Index {FEW} sheets", "index", sheets, "--store", store)
    print(f"The store takes {sum(file.stat().st_size for file in store.iterdir()) / FEW / 1e6:.2f} MB a sheet")
    stored = timed(f"Search the store for {name}", "find", "--store", store, *flags)
    print(f"That is {timed('Search the sheets', 'find', sheets, *flags) / stored:.1f} times as fast as directly")
    # Plain copies share their stored pages, which saves indexing them. Each is still searched in full.
    for number, other in zip(range(FEW, MANY), cycle(others)):
        shutil.copy(other, sheets / f"{number}.pdf")
    timed(f"Add {MANY - FEW} copies", "index", sheets, "--store", store)
    print(
        f"{MANY} sheets take {timed('Search the store', 'find', '--store', store, *flags) / stored:.1f} times as long"
    )


if __name__ == "__main__":
    for wanted in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as place:
            measure(Path(sys.argv[1]), wanted, Path(place))
