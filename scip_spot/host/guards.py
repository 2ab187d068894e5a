"""Stand-ins for the chosen plugins, which name the plugin when it raises or breaks its contract."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.errors import PluginError
from scip_spot.host import returns
from scip_spot.host.blame import FAILURES, blame
from scip_spot.host.protocols import Floats, Lookup, Model, Pairs, View

OPENCV_NO_MEMORY = -4


class Guard:
    """Has the plugin's attributes and repr. `origin` is for messages, and `revision` for `revision_note`."""

    _kind: str

    def __init__(self, plugin: Any, origin: str, revision: str = "") -> None:
        self._plugin, self._origin, self._revision = plugin, origin, revision
        self._forms: dict[object, str] = {}

    def __getattr__(self, name: str) -> Any:
        if name == "_plugin":  # Unpickling asks before there is one.
            raise AttributeError(name)
        return getattr(self._plugin, name)

    def __repr__(self) -> str:
        return repr(self._plugin)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Guard):
            return (self._plugin, self._revision) == (other._plugin, other._revision)
        return bool(self._plugin == other)

    def __hash__(self) -> int:
        return hash(self._plugin)

    def _call(self, owner: object, method: str, arguments: tuple[Any, ...], check: Callable[[Any], Any]) -> Any:
        try:
            value = getattr(owner, method)(*arguments)
        except MemoryError:
            raise
        except FAILURES as error:
            if type(error).__module__ == "cv2" and (
                getattr(error, "code", None) == OPENCV_NO_MEMORY or "bad_alloc" in str(error)
            ):
                raise MemoryError from error
            raise self._error(f"failed in {method} ({blame(error, type(self._plugin).__module__)})") from error
        try:
            return check(value)
        except returns.ContractError as breach:
            raise self._error(f"broke its contract: {method} returned {breach}") from None

    def _steady(self, case: object, rows: NDArray[Any]) -> NDArray[Any]:
        """Rows from separate calls are joined, so all of one case must have one form."""
        form = f"shape {rows.shape[1:]} and dtype {rows.dtype}"
        if (first := self._forms.setdefault(case, form)) != form:
            raise returns.ContractError(f"rows of {form} after rows of {first}")
        return rows

    def _error(self, what: str) -> PluginError:
        return PluginError(f"the {self._kind} {self.name!r} of {self._origin} {what}; repair it or choose another")


class DetectorGuard(Guard):
    _kind = "detector"

    def detect(self, view: View) -> Floats:
        return self._call(self._plugin, "detect", (view,), lambda value: returns.frames(value, view))


class DescriptorGuard(Guard):
    _kind = "descriptor"

    def describe(self, view: View, frames: Floats) -> Floats:
        def check(value: object) -> Floats:
            return self._steady(view.radius_px, returns.vectors(value, len(frames)))

        return self._call(self._plugin, "describe", (view, frames), check)


class IndexGuard(Guard):
    _kind = "index"

    def fit(self, documents: Sequence[Floats]) -> Model:
        return self._call(self._plugin, "fit", (documents,), returns.model)

    def encode(self, model: Model, vectors: Floats, is_query: bool) -> NDArray[Any]:
        def check(value: object) -> NDArray[Any]:
            case = is_query, vectors.shape[1], *(array.shape for array in model.values())
            return self._steady(case, returns.codes(value, len(vectors)))

        return self._call(self._plugin, "encode", (model, vectors, is_query), check)

    def lookup(self, model: Model, codes: NDArray[Any], positions: Floats) -> Lookup:
        arguments = model, codes, positions
        return self._call(self._plugin, "lookup", arguments, lambda lookup: _LookupGuard(self, lookup, len(codes)))

    def similarity(self, model: Model, queries: Sequence[Floats], documents: Sequence[Floats]) -> Floats:
        arguments, shape = (model, queries, documents), (len(queries), len(documents))
        return self._call(self._plugin, "similarity", arguments, lambda value: returns.scores(value, shape))


class _LookupGuard:
    def __init__(self, index: IndexGuard, lookup: Lookup, count: int) -> None:
        self._call, self._lookup, self._count = index._call, lookup, count

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lookup, name)

    def windows(self, query: NDArray[Any], window_px: float) -> Floats:
        arguments = query, window_px
        return self._call(self._lookup, "windows", arguments, lambda value: returns.scores(value, (self._count,)))

    def pairs(self, query: NDArray[Any], wanted: NDArray[np.bool_], thorough: bool) -> Pairs:
        arguments = query, wanted, thorough
        return self._call(self._lookup, "pairs", arguments, lambda value: returns.pairs(value, len(query), self._count))


GUARDS: dict[str, type[Guard]] = {"detector": DetectorGuard, "descriptor": DescriptorGuard, "index": IndexGuard}


def revision_note(plugin: object) -> str:
    """What, beside its repr, keys anything that is kept of a plugin's work. Empty for a bundled plugin."""
    return f" from {plugin._revision}" if isinstance(plugin, Guard) and plugin._revision else ""
