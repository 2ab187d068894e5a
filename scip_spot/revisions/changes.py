"""The changes on one pair of sheets. The searches say where to look, and the ink says whether anything changed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from scip_spot.records import Point
from scip_spot.revisions.inks import Inks
from scip_spot.revisions.records import Change, Kind, Retagged, SheetName
from scip_spot.revisions.sightings import (
    NEW,
    OLD,
    OVERLAPPING,
    Couple,
    Sighting,
    apart,
    in_place,
    is_one_symbol,
    moves,
    overlapping,
    texts_of,
)
from scip_spot.revisions.sketches import Ink
from scip_spot.revisions.warps import Floats

# Shares of ink that the other sheet lacks. Up to SAME is noise; between that and the others it is unclear.
_SAME = 0.06
_GONE = 0.3
_REDRAWN = 0.1
_IDENTICAL = 0.02  # where both searches are sure of different symbols, which a single letter may tell apart
_TURNED_DEGREES = 8


class Difference(NamedTuple):
    """Shares of a symbol's strokes that the other sheet `lacks`, and has no trace of (`gone`); and of that sheet's ink
    in the symbol's area, the share that is `foreign` to this one."""

    lacks: float
    gone: float
    foreign: float
    is_nearby: bool


class Finding(NamedTuple):
    kind: Kind | Retagged
    is_certain: bool
    old: Sighting | None
    new: Sighting | None


@dataclass
class Findings:
    """What changed, the sightings of each symbol that did not, and the old ones that lie off the new page.

    What changed in an exclusion zone is `excluded`, and in none of the others. The `retagged` are in another too.
    """

    changed: list[Finding] = field(default_factory=list)
    unchanged: list[tuple[Sighting, ...]] = field(default_factory=list)
    off_page: list[Sighting] = field(default_factory=list)
    excluded: list[Finding] = field(default_factory=list)
    retagged: list[Finding] = field(default_factory=list)


class ChangeFinder:
    """`pictures` are each symbol's first example, dark on white."""

    def __init__(self, inks: Inks, pictures: Mapping[str, Ink]) -> None:
        self._inks, self._pictures = inks, pictures
        self._differences: dict[Sighting, Difference] = {}
        self._found = Findings()

    def run(self, old: Sequence[Sighting], new: Sequence[Sighting]) -> Findings:
        every = [*old, *new]
        couples = in_place(old, new)
        for couple in couples:
            self._same_symbol(*couple)
        old, new = _without(couples, old, new)
        # Two names for the same ink are the searches' disagreement.
        couples = [couple for couple in overlapping(old, new) if self._is_same_ink(*couple)]
        self._found.unchanged += couples
        old, new = _without(couples, old, new)
        gone, come = ([each for each in side if self._difference(each).lacks > _SAME] for side in (old, new))
        # A symbol that stands where another stood has replaced it, unless more than nearness says that either moved.
        rivals = [couple for couple in overlapping(old, new) if not is_one_symbol(*couple)]
        contested = {each for pair in rivals if all(e.is_counted for e in pair) for each in pair}
        couples = moves(gone, come, every, contested, self._may_have_moved)
        for before, after in couples:
            self._add("moved", self._is_clear_move(before, after), before, after)
        old, new = _without(couples, old, new)
        replacing = overlapping(*([each for each in side if not self._is_stray(each)] for side in (old, new)))
        parted: set[Sighting] = set()
        for before, after in replacing:
            if is_one_symbol(before, after):
                self._same_symbol(before, after)
            elif before.is_counted != after.is_counted and any(map(self._is_certain_alone, (before, after))):
                parted |= {before, after}
                self._alone(before)
                self._alone(after)
            else:
                self._add("replaced", self._redrawn(before, after, without_trace=True) >= _REDRAWN, before, after)
        for each in _without(replacing, [*old, *new])[0]:
            self._alone(each)
        return _without_echoes(self._found, parted)

    def _may_have_moved(self, old: Sighting, new: Sighting) -> bool:
        """A doubtful move is in no quantity, so it may not take up what is certainly an addition or a removal."""
        is_certain = old.is_counted and new.is_counted and self._is_clear_move(old, new)
        return is_certain or apart(old, new) <= OVERLAPPING or not any(map(self._is_certain_alone, (old, new)))

    def _is_clear_move(self, old: Sighting, new: Sighting) -> bool:
        return min(self._difference(each).gone for each in (old, new)) >= _REDRAWN

    def _is_certain_alone(self, sighting: Sighting) -> bool:
        """Whether it is counted, and the other sheet plainly lacks it."""
        difference = self._difference(sighting)
        return sighting.is_counted and difference.gone >= _GONE and not difference.is_nearby

    def _same_symbol(self, old: Sighting, new: Sighting) -> None:
        if self._is_turned(old, new) and min(self._difference(each).lacks for each in (old, new)) > _SAME:
            self._add("moved", min(self._difference(each).gone for each in (old, new)) >= _REDRAWN, old, new)
        elif old.is_counted and not new.is_counted and self._difference(old).gone >= _GONE:
            self._add("removed", False, old, None)
        elif new.is_counted and not old.is_counted and self._difference(new).gone >= _GONE:
            self._add("added", False, None, new)
        else:
            self._found.unchanged.append((old, new))

    def _alone(self, sighting: Sighting) -> None:
        """Only one sheet has a match here."""
        inks, difference, is_old = self._inks, self._difference(sighting), sighting.side == OLD
        is_clear = self._is_certain_alone(sighting)
        if is_old and not inks.is_on_page(sighting.outline, NEW):
            self._found.off_page.append(sighting)
        elif self._is_stray(sighting) or (difference.lacks <= _SAME and difference.foreign < _GONE):
            self._found.unchanged.append((sighting,))
        elif is_old:
            self._add("removed", is_clear, sighting, None)
        else:
            was_cut_off = not inks.is_on_page(inks.back(sighting.outline, sighting.warp), OLD) and inks.is_cropped(OLD)
            self._add("added", is_clear and not was_cut_off, None, sighting)

    def _is_same_ink(self, old: Sighting, new: Sighting) -> bool:
        are_rivals = old.is_counted and new.is_counted and not is_one_symbol(old, new)
        return self._redrawn(old, new) <= (_IDENTICAL if are_rivals else _SAME)

    def _is_stray(self, sighting: Sighting) -> bool:
        """A doubtful match made of strokes that both sheets have, such as the wires that a removed symbol leaves."""
        return not sighting.is_counted and self._difference(sighting).lacks < _REDRAWN

    def _is_turned(self, old: Sighting, new: Sighting) -> bool:
        """Whether the outlines' corners differ. They may for a symmetric symbol that is unchanged."""
        if old.outline.shape != new.outline.shape or "added" in (old.match.decision, new.match.decision):
            return False
        spokes = [(each.outline - each.centre) @ (1, 1j) for each in (old, new)]
        return bool(np.abs(np.angle(spokes[NEW] / spokes[OLD], deg=True)).max() > _TURNED_DEGREES)

    def _add(self, kind: Kind, is_clear: bool, old: Sighting | None, new: Sighting | None) -> None:
        is_certain = is_clear and all(each.is_counted for each in (old, new) if each)
        self._found.changed.append(Finding(kind, is_certain, old, new))

    def _difference(self, sighting: Sighting) -> Difference:
        if sighting not in self._differences:
            match, side, outline = sighting.match, sighting.side, sighting.outline
            patch = self._inks.patch(outline, sighting.warp)
            is_first = match.example == 1 and match.decision != "added"
            strokes = patch.strokes(outline, self._pictures.get(match.symbol) if is_first else None, side)
            self._differences[sighting] = Difference(
                patch.lacking(strokes, side),
                patch.lacking(strokes, side, without_trace=True),
                # A pale fill, which a scan drops, is not foreign ink.
                patch.lacking(patch.area(outline), 1 - side, darkness=patch.darkness(strokes, side)),
                patch.is_nearby(strokes, side),
            )
        return self._differences[sighting]

    def _redrawn(self, old: Sighting, new: Sighting, without_trace: bool = False) -> float:
        """How much of either symbol's strokes the other sheet lacks."""
        return max(each.gone if without_trace else each.lacks for each in map(self._difference, (old, new)))


def _without(couples: Iterable[Couple], *sides: Sequence[Sighting]) -> list[list[Sighting]]:
    taken = {each for couple in couples for each in couple}
    return [[each for each in side if each not in taken] for side in sides]


def _without_echoes(found: Findings, spared: Collection[Sighting]) -> Findings:
    """Drop a doubtful match that lies on a certain change: the ink that differs there is accounted for."""
    certain = [each for finding in found.changed if finding.is_certain for each in (finding.old, finding.new) if each]
    tree = shapely.STRtree([shapely.Polygon(each.outline) for each in certain])

    def is_echo(finding: Finding) -> bool:
        own = [each for each in (finding.old, finding.new) if each]
        return not any(each.is_counted or each in spared for each in own) and all(
            len(tree.query(shapely.Polygon(each.outline), "intersects")) for each in own
        )

    found.changed = [finding for finding in found.changed if not is_echo(finding)]
    return found


def as_change(finding: Finding, old: SheetName, new: SheetName) -> Change:
    before, after = finding.old, finding.new
    shown = after or before
    assert shown is not None
    (x0, y0), (x1, y1) = shown.outline.min(axis=0).round(2).tolist(), shown.outline.max(axis=0).round(2).tolist()
    return Change(
        kind=finding.kind,
        status="match" if finding.is_certain else "doubtful",
        symbol=shown.match.symbol,
        file=new.file,
        page=new.page,
        box=(x0, y0, x1, y1),
        polygon=_points(shown.outline),
        old_file=old.file,
        old_page=old.page,
        tag=shown.match.tag,
        was=_points(before.outline) if before and after else None,
        old_symbol=before.match.symbol if before else None,
        old_tag=before.match.tag if before else None,
        old_box=before.match.box if before else None,
        texts=texts_of(shown),
        old_texts=texts_of(before) if before else (),
    )


def _points(outline: Floats) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in outline.round(2).tolist())
