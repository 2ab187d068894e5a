"""The symbols that two sheets both show, where one plan is cut in parts that overlap.

One shift must lay a strip of one sheet's matches on a strip of the other's. Devices in rows fit at many shifts, and
typical floors fit all over: so labelled match lines say which sheets meet and where, and without them the fit must
be the only one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import Advice, Overlap, PageResult, Result, Text
from scip_spot.takeoff.match_lines import line_height, names_a_sheet, names_sheet
from scip_spot.takeoff.sheet_names import sheet_names

Points = NDArray[np.float64]  # (n, 2)

_SAME_PLACE = 0.3  # of the usual symbol's size
_SHIFTS = 12  # that are looked at closely
_MOST_PAIRINGS = 2_000_000  # of like symbols on two sheets, which bounds memory
_LABEL_SLACK, _LABEL_ASIDE = 4, 1.5  # line heights: a label is beside its line, on either side
_STRIP = 0.6  # of a sheet's matches; more in common is the same plan twice
_AGREEING = 0.7  # of the matches where the sheets overlap
_UNLABELLED_PAIRS, _UNLABELLED_AGREEING, _RIVAL = 6, 0.85, 0.6


class _Fit(NamedTuple):
    """`pairs` is (n, 2): a match of each sheet, which `shift` lays on one another."""

    shift: Points
    pairs: NDArray[np.intp]


class _Sheet:
    def __init__(self, page: PageResult) -> None:
        self.page, self.matches = page, [match for match in page.matches if match.status == "match"]
        boxes = np.array([match.box for match in self.matches], np.float64).reshape(-1, 4)
        self.centres, self.sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
        self.symbols = np.array([match.symbol for match in self.matches])


class _Neighbours:
    """Every way to pair a match of one sheet with a like one of the other."""

    def __init__(self, one: _Sheet, other: _Sheet) -> None:
        self._one, self._other = one, other
        self._pairs = np.argwhere(one.symbols[:, None] == other.symbols)
        self._shifts = other.centres[self._pairs[:, 1]] - one.centres[self._pairs[:, 0]]
        self._slack = max(_SAME_PLACE * float(np.median(one.sizes)), 1e-6)

    def at_labels(self, label: Text, opposite: Text, is_named: bool) -> _Fit | None:
        """The best fit that brings the two match lines together. A label `is_named` if it names the other sheet."""
        axis, height = int(abs(label.direction[0]) > abs(label.direction[1])), line_height(label)
        lines = [(each.box[axis] + each.box[axis + 2]) / 2 for each in (label, opposite)]
        inward = [
            np.sign(np.median(s.centres[:, axis]) - at) for s, at in zip((self._one, self._other), lines, strict=True)
        ]
        if inward[0] == inward[1]:  # as on two floors of one wing
            return None
        for fit in self._fits(np.abs(self._shifts[:, axis] - (lines[1] - lines[0])) < _LABEL_SLACK * height):
            places = self._one.centres[fit.pairs[:, 0], axis], self._other.centres[fit.pairs[:, 1], axis]
            # Sheets that only meet have nothing on or beyond the line.
            depth = min(((own - at) * way).min() for own, at, way in zip(places, lines, inward, strict=True))
            is_enough = len(fit.pairs) > 1 or (is_named and abs(fit.shift[1 - axis]) < self._slack)
            if is_enough and depth < _LABEL_ASIDE * height and self._agreement(fit) >= _AGREEING:
                return fit
        return None

    def unlabelled(self) -> _Fit | None:
        fits = self._fits(np.ones(len(self._pairs), np.bool_))
        if not fits or len((best := fits[0]).pairs) < _UNLABELLED_PAIRS:
            return None
        rivals = [len(fit.pairs) for fit in fits if np.abs(fit.shift - best.shift).max() > 2 * self._slack]
        is_alone = max(rivals, default=0) <= _RIVAL * len(best.pairs)
        is_strip = len(best.pairs) <= _STRIP * min(len(self._one.matches), len(self._other.matches))
        # A core or a stair that floors share is in the same place on both.
        is_moved = (np.abs(best.shift) > (1 - _STRIP) * np.ptp(self._one.centres, axis=0) + self._slack).any()
        return best if is_alone and is_strip and is_moved and self._agreement(best) >= _UNLABELLED_AGREEING else None

    def _fits(self, allowed: NDArray[np.bool_]) -> list[_Fit]:
        """The most pairs first, then the least shift."""
        pairs, shifts = self._pairs[allowed], self._shifts[allowed]
        cells = np.rint(shifts / (2 * self._slack)).astype(np.int64) @ (1 << 32, 1)
        keys, votes = np.unique(cells, return_counts=True)
        fits = []
        for key in keys[np.argsort(-votes, kind="stable")[:_SHIFTS]]:
            shift = np.quantile(shifts[cells == key], 0.5, axis=0, method="nearest")
            own = pairs[np.abs(shifts - shift).max(axis=1) < self._slack]
            for side in (0, 1):
                own = own[np.unique(own[:, side], return_index=True)[1]]
            fits.append(_Fit(shift, own))
        return sorted(
            (fit for fit in fits if len(fit.pairs)), key=lambda fit: (-len(fit.pairs), np.abs(fit.shift).min())
        )

    def _agreement(self, fit: _Fit) -> float:
        """The share that is paired, of the matches that lie within both sheets' matches."""
        moved, others = self._one.centres + fit.shift, self._other.centres
        return 2 * len(fit.pairs) / max(self._within(moved, others) + self._within(others, moved), 1)

    def _within(self, points: Points, others: Points) -> int:
        low, high = others.min(axis=0) - self._slack, others.max(axis=0) + self._slack
        return int(((points > low) & (points < high)).all(axis=1).sum())


def with_overlaps(result: Result) -> Result:
    """The result with its `overlaps`, and advice on each. No count is changed."""
    overlaps = tuple(_overlaps([sheet for sheet in map(_Sheet, result.pages) if sheet.matches]))
    names = sheet_names(result.pages)
    advice = []
    for overlap in overlaps:
        one, other = (names[match.file, match.page] for match in overlap.pairs[0])
        counts = Counter(match.symbol for match, _ in overlap.pairs)
        listed = ", ".join(f"{symbol} x{count}" for symbol, count in counts.items())
        message = f"{one} and {other} overlap, and these are counted on both: {listed}."
        advice.append(Advice(None, "overlap", f"{message} To count them once, exclude the strip on one sheet."))
    return replace(result, overlaps=overlaps, advice=(*result.advice, *advice))


def _overlaps(sheets: Sequence[_Sheet]) -> Iterator[Overlap]:
    met: set[int] = set()  # the labels that name no sheet, and have a partner
    labelled = [k for k, sheet in enumerate(sheets) if sheet.page.match_lines]
    pairs = {*combinations(labelled, 2), *pairwise(range(len(sheets)))}
    for first, second in sorted(pairs, key=lambda pair: (pair[1] - pair[0], pair)):
        one, other = sheets[first], sheets[second]
        labels = [each for each in _facing(one.page, other.page) if not met & {id(each[0]), id(each[1])}]
        may_be_unlabelled = second == first + 1 and not (one.page.match_lines or other.page.match_lines)
        if not (labels or may_be_unlabelled) or _pairings(one, other) > _MOST_PAIRINGS:
            continue
        neighbours = _Neighbours(one, other)
        fit = neighbours.unlabelled() if may_be_unlabelled else None
        for label, opposite, is_named in labels:
            if fit is None and (fit := neighbours.at_labels(label, opposite, is_named)) and not is_named:
                met |= {id(label), id(opposite)}
        if fit:
            yield Overlap(tuple((one.matches[a], other.matches[b]) for a, b in sorted(fit.pairs.tolist())))


def _facing(one: PageResult, other: PageResult) -> Iterator[tuple[Text, Text, bool]]:
    """The labels that may be of one match line, and whether either names the other's sheet."""
    for label, opposite in product(one.match_lines, other.match_lines):
        ways = (label, other.sheet_number), (opposite, one.sheet_number)
        is_elsewhere = any(number and names_a_sheet(each) and not names_sheet(each, number) for each, number in ways)
        if not is_elsewhere and abs(np.dot(label.direction, opposite.direction)) > 0.9:
            yield label, opposite, any(names_sheet(*way) for way in ways)


def _pairings(one: _Sheet, other: _Sheet) -> int:
    counts = Counter(other.symbols.tolist())
    return sum(counts[symbol] for symbol in one.symbols.tolist())
