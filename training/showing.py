"""Which variants show their difference. Any other looks like a copy with a neighbour, so it is as good as hidden."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.columns import soft_log
from training.cases import HIDDEN_VARIANT, VARIANT, Answers

SHOWN, SHOWN_LENGTH = 0.024, 0.1  # the least differences that show: in a column of ink or lines, and in their length
Table = Mapping[str, Floats]
Flags = NDArray[np.bool_]


def telling(answers: Answers, shown: Flags) -> Answers:
    return np.where((answers == VARIANT) & ~shown, HIDDEN_VARIANT, answers).astype(np.int8)


def any_difference(columns: Table) -> Flags:
    in_ink = np.max([columns[f"whole_{name}"] for name in ("added", "added_rim", "through", "lack")], axis=0)
    in_paths = (columns["path_unlike"] > soft_log(SHOWN)) | (columns["path_off_length"] > soft_log(SHOWN_LENGTH))
    shown = (in_ink > soft_log(SHOWN)) & (columns["path_exact"] == 0)
    return shown | in_paths & (columns["path_known"] > 0) | (columns["stub"] > 0)


def _arm(columns: Table) -> Flags:
    """The root of an arm whose end is not seen looks like that of a wire."""
    return (columns["stub"] > 0) | any_difference(columns) & (columns["path_known"] > 0)


def _always(columns: Table) -> Flags:
    return np.ones(len(columns["stub"]), bool)


# For the drills whose differences lie outside the outline, or vanish as the example is fitted.
SHOWING: dict[str, Callable[[Table], Flags]] = {"attachments": _always, "arms": _arm, "squeezed": _always}
