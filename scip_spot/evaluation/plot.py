"""Precision-recall plots: a panel for the sheets or for each folder of queries, and a line a configuration."""

from collections.abc import Sequence
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from scip_spot.errors import UsageError
from scip_spot.evaluation.figures import CutOff, Evaluation
from scip_spot.reports.colours import colour_of
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.wording import writable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What goes before and after the seal, so that readers of each format pass over it.
ROUND_SEAL = {".png": (b"", b""), ".svg": (b"<!-- ", b" -->\n"), ".pdf": (b"%", b"")}
DASHES = ("-", "--", "-.", ":")  # so that a line does not hide an equal one
PANEL_INCHES = (5.0, 4.0)


def check_plot(out: Path) -> None:
    """Refuse a plot that could not be drawn. Call it before the work starts."""
    if out.suffix.lower() not in ROUND_SEAL:
        raise UsageError(f"{out}: a plot cannot be written in this format; end its name in {', '.join(ROUND_SEAL)}")
    if find_spec("matplotlib") is None:
        raise UsageError("a plot needs matplotlib; install scip-spot with its extra: pip install '.[plots]'")


def draw_plot(evaluations: Sequence[Evaluation], title: str, suffix: str) -> bytes:
    """The sealed file. Configurations that failed have no line."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    scored = [evaluation for evaluation in evaluations if evaluation.failure is None]
    folders = list(scored[0].rankings)
    width, height = PANEL_INCHES
    # A name is text, even with a dollar sign in it.
    with rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure((width * max(1, len(folders)) + 1, height + 0.12 * len(scored)), layout="constrained")
        panels = figure.subplots(1, max(1, len(folders)), sharey=True, squeeze=False)[0]
        for number, evaluation in enumerate(scored):
            if sheets := evaluation.sheets:
                _draw_curve(panels[0], sheets.curve, number, marker="")
                counted = sheets.overall
                panels[0].scatter([counted.recall], [counted.precision], color=colour_of(number), clip_on=False)
            for panel, ranking in zip(panels, evaluation.rankings.values(), strict=False):
                _draw_curve(panel, ranking.curve, number, marker=".")
        for panel, subject in zip(panels, folders or ["dots are the counted matches"], strict=True):
            panel.set(title=writable(f"{title}: {subject}"), xlabel="Recall", xlim=(0, 1.02))
            panel.grid(alpha=0.3)
        # On sheets the curves may all lie near the top, and would look like one.
        least = min((cut.precision for one in scored if one.sheets for cut in one.sheets.curve), default=1)
        bottom = 0 if folders else max(0, min(0.9, least - 0.02))
        panels[0].set(ylabel="Precision", ylim=(bottom, 1 + 0.02 * (1 - bottom)))
        names = [writable(evaluation.name) for evaluation in scored]
        columns = len(panels) * (2 if max(map(len, names)) < 30 else 1)
        figure.legend(panels[0].lines, names, loc="outside lower center", ncols=columns, frameon=False)
        content = BytesIO()
        figure.savefig(content, format=suffix[1:].lower(), dpi=100, bbox_inches="tight")
    before, after = ROUND_SEAL[suffix.lower()]
    return sealed(content.getvalue() + before) + after


def _draw_curve(panel: "Axes", curve: Sequence[CutOff], number: int, marker: str) -> None:
    recalls, precisions = [cut.recall for cut in curve], [cut.precision for cut in curve]
    panel.plot(recalls, precisions, color=colour_of(number), linestyle=DASHES[number % len(DASHES)], marker=marker)
