"""Repeat the paper's comparisons on an isolated set: python benchmarks/paper.py SET [PLOT]"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from scipy.stats import ttest_rel

from scip_spot.cli.main import main as scip_spot

CONFIGURATIONS = (
    "SCIP, L = 60: --preset paper",
    "SCIP, L = 36: --preset paper --set scip.rings=3",
    "SIFT: --preset paper --descriptor sift",
    "R-signature: --preset paper --descriptor r-signature --index nearest",
    "Harris-Laplace: --preset paper --detector harris-laplace",
    "Hessian-Laplace: --preset paper --detector hessian-laplace",
    "SCIP, nearest: --preset paper --index nearest",
    "SIFT, nearest: --preset paper --descriptor sift --index nearest",
    "Default:",
)


def average_precision(curve: list[dict[str, float]]) -> float:
    """The mean precision at one query's right results; one that is not among them adds 0."""
    recalls = [0.0, *(cut["recall"] for cut in curve)]
    return sum(cut["precision"] * (cut["recall"] - before) for cut, before in zip(curve, recalls, strict=False))


def main(labelled: str, plot: str | None = None) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "figures.json")
        flags = [f"--config={text}" for text in CONFIGURATIONS] + ([f"--plot={plot}"] if plot else [])
        if status := scip_spot(["evaluate", labelled, "--brief", "--json", str(report), *flags]):
            return status
        evaluations = json.loads(report.read_bytes())["evaluations"]
    print("\nMean average precision, and the 95% interval of its difference from the first row, paired by query")
    for folder in evaluations[0]["rankings"]:
        rows = [list(map(average_precision, one["rankings"][folder]["by_symbol"].values())) for one in evaluations]
        for evaluation, row in zip(evaluations, rows, strict=True):
            low, high = ttest_rel(row, rows[0]).confidence_interval() if row != rows[0] else (0, 0)
            print(f"{folder:12}{evaluation['name']:18}{fmean(row):.3f}   {low:+.3f} to {high:+.3f}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
