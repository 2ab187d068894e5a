"""How a kind of evidence is registered, and how its columns are gathered. The model knows them by name alone.

The constants in a kind of evidence only shape the model's input: refit the model after changing one.
"""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verify.candidates import Candidates

Columns = dict[str, Any]  # each an (n,) array, or one number that holds for all n candidates
Given = TypeVar("Given", bound=Sized)

SOFTNESS = 0.02  # shares well below this count as none


class Evidence(Generic[Given]):
    """Some kinds of evidence. Used as a decorator, it registers one more."""

    def __init__(self) -> None:
        self._kinds: list[Callable[[Given], Columns]] = []

    def __call__(self, kind: Callable[[Given], Columns]) -> Callable[[Given], Columns]:
        self._kinds.append(kind)
        return kind

    def columns(self, given: Given) -> Columns:
        pairs = [pair for kind in self._kinds for pair in kind(given).items()]
        columns = dict(pairs)
        assert len(columns) == len(pairs), "two kinds of evidence give a column of the same name"
        return columns

    def table(self, given: Given, names: Sequence[str]) -> Floats:
        """Return (n, names)."""
        columns, table = self.columns(given), np.empty((len(given), len(names)), np.float32)
        for k, name in enumerate(names):
            table[:, k] = columns[name]
        return table

    def stacked(self, parts: Iterable[Given], names: Sequence[str]) -> Floats:
        """Return (n, names): the tables of any number of parts, in turn."""
        tables = spread(lambda part: self.table(part, names), parts)
        return np.concatenate([np.empty((0, len(names)), np.float32), *tables])


# Of every candidate; of a hopeful one, which has a close-up; and of that beside the page's others, as last scored.
evidence: Evidence[Candidates] = Evidence()
evidence_close_up: Evidence[Candidates] = Evidence()
evidence_in_context: Evidence[Context] = Evidence()


def soft_log(share: NDArray[Any] | float) -> NDArray[Any]:
    """Spread out small shares, where the differences that matter lie."""
    return np.log(np.maximum(share, 0) + SOFTNESS)


def prefixed(prefix: str, columns: Columns) -> Columns:
    return {f"{prefix}_{name}": values for name, values in columns.items()}
