"""From what was found on each sheet to the table of quantities."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from scip_spot.records import Match
from scip_spot.revisions.changes import Findings
from scip_spot.revisions.records import Quantity
from scip_spot.revisions.sightings import NEW

_NUMBERS = [name for name in Quantity.__annotations__ if name != "symbol"]


class Tally:
    """An unchanged symbol counts on both sheets if either search counted it. If `reviewed`, the new one decides."""

    def __init__(self, reviewed: bool) -> None:
        self._reviewed = reviewed
        self._numbers: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, found: Findings) -> None:
        for sightings in found.unchanged:
            counted = [each for each in sightings if each.is_counted and (each.side == NEW or not self._reviewed)]
            if counted:
                surest = counted[-1] if self._reviewed else max(counted, key=lambda each: each.match.score)
                self._numbers[surest.match.symbol]["old"] += 1
        for kind, is_certain, old, new in found.changed:
            if old and old.is_counted:
                self._numbers[old.match.symbol]["old"] += 1
            if shown := new or old:
                number = "doubtful" if not is_certain else "replacing" if kind == "replaced" else kind
                self._numbers[shown.match.symbol][number] += 1
            if old and is_certain and kind == "replaced":
                self._numbers[old.match.symbol]["replaced"] += 1
        for *_, new in found.retagged:
            if new:
                self._numbers[new.match.symbol]["retagged"] += 1
        self.leave_out((each.match for each in found.off_page), "old_not_compared")

    def leave_out(self, matches: Iterable[Match], number: str) -> None:
        for match in matches:
            self._numbers[match.symbol][number] += match.status == "match"

    def quantities(self, symbols: Iterable[str]) -> tuple[Quantity, ...]:
        return tuple(Quantity(name, *(self._numbers[name][number] for number in _NUMBERS)) for name in symbols)
