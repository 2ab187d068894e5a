"""A first search, with no compiled kernels, and then a warm one: python benchmarks/first_run.py [--beside CHECKOUT]

It searches the first page of examples/office.pdf, or runs `find` with the arguments after `--`.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from timing import timed

ROOT = Path(__file__).resolve().parent.parent
SEARCH = [ROOT / "examples/office.pdf", "--pages", "1", "--symbols", ROOT / "examples/symbols"]
PROGRAM = [sys.executable, "-P", "-c", "import sys; from scip_spot.cli.launch import launch; sys.exit(launch())"]
WARM_RUNS = 3


def first_and_warm(checkout: Path, search: Sequence[str | Path]) -> tuple[float, float]:
    """The seconds of the first search, and of the fastest warm one."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NUMBA_CACHE_DIR"] = scratch
        os.environ["PYTHONPATH"] = os.pathsep.join(map(str, [checkout, checkout / "plugins"]))
        outputs: list[str | Path] = ["-o", Path(scratch, "out.pdf"), "--json", Path(scratch, "out.json")]
        first, *warm = (
            timed(f"{checkout.name}, {kind}", "find", *search, *outputs, program=PROGRAM)
            for kind in ["first", *["warm"] * WARM_RUNS]
        )
    return first, min(warm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="time this one too, and give the ratios")
    parser.add_argument("search", nargs="*", default=SEARCH)
    arguments = parser.parse_args()
    first, warm = first_and_warm(ROOT, arguments.search)
    if arguments.beside:
        other_first, other_warm = first_and_warm(arguments.beside.resolve(), arguments.search)
        print(f"Of the other's time: first {first / other_first:.2f}, warm {warm / other_warm:.2f}")


if __name__ == "__main__":
    main()
