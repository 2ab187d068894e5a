"""Whole runs over a labelled set, one a sheet, each in turn with a rival that takes the same flags.

python benchmarks/sheets.py SET [RIVAL_COMMAND]
"""

import json
import shlex
import sys
import tempfile
from pathlib import Path

from timing import timed


def main(folder: str, rival: str | None = None) -> None:
    ours = theirs = 0.0
    for document in json.loads(Path(folder, "truth.json").read_text(encoding="utf-8"))["documents"]:
        sheet = Path(folder, document["file"])
        symbols = [f"--symbol={name}={sheet}@1:{','.join(map(str, box))}" for name, box in document["examples"].items()]
        with tempfile.TemporaryDirectory() as scratch:
            flags = ["find", str(sheet), *symbols, "-o", f"{scratch}/out.pdf", "--json", f"{scratch}/out.json"]
            ours += timed(sheet.name, *flags)
            if rival:
                theirs += timed("  the rival", *flags, program=shlex.split(rival))
    print(f"In all {ours:.1f} s" + (f" against {theirs:.1f} s: {theirs / ours:.2f} times as fast" if rival else ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
