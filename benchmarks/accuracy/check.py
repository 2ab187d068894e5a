"""Search a generated labelled set with the default settings, and exit 1 if accuracy is under its floors.

A count is one symbol on one sheet. It is exact if it has no miss and no false hit.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from generating import SHEETS, write_set
from symbols import TRADES

from scip_spot import evaluate

SEED = 1
# Just below the figures for SEED. Raise them when the figures rise.
MIN_F1 = 0.92
MIN_EXACT_COUNTS = 14


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the set here, for scip-spot evaluate")
    parser.add_argument("--seed", type=int, default=SEED, metavar="N", help=f"the floors are set for {SEED}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        write_set(folder, arguments.seed)
        (evaluation,) = evaluate(folder, jobs=1)
    if (figures := evaluation.sheets) is None:
        sys.exit(evaluation.failure)

    for name, tally in figures.by_drawing.items():
        print(f"{name}: {tally.wanted} wanted, {tally.missed} missed, {tally.false} false")
    print("Found:", ", ".join(f"{name} {one.right}/{one.wanted}" for name, one in figures.by_condition.items()))
    counts = sum(len(TRADES[trade]) for _, trade, _ in SHEETS)
    exact = counts - len({(mistake.file, mistake.symbol) for mistake in figures.mistakes})
    f1 = figures.overall.f1 or 0.0
    print(f"F1 {f1:.3f} of {figures.overall.wanted}; {exact} of {counts} counts exact; {evaluation.seconds:.1f} s")
    if f1 < MIN_F1 or exact < MIN_EXACT_COUNTS:
        sys.exit(f"Accuracy is under a floor: F1 must be at least {MIN_F1}, and exact counts {MIN_EXACT_COUNTS}")


if __name__ == "__main__":
    main()
