"""Which labels each match could have as its tag, judged by what the symbol's other matches have."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from scip_spot.records import Match
from scip_spot.takeoff.labels import Label, is_under, outlines

# Lengths are in heights of the label's line.
REACH = 2.5
CLOSE = 1.2
_SAME_PLACE = 0.7
_PEERS = 200  # compared for their labels' places; more would only take longer
_STRANGE_PLACE = 0.6  # the cost of a place that no other match uses


class Near(NamedTuple):
    """A label near a match. `offset` is from centre to centre, on the page and then in the match's own axes."""

    match: int
    label: int
    gap: float
    offset: tuple[float, float, float, float]
    is_central: bool


class Claim(NamedTuple):
    """The `words` that a match would take, from these `labels`. The lower the cost, the surer."""

    match: int
    labels: tuple[int, ...]
    words: str
    cost: float


def claims_of(matches: Sequence[Match], labels: Sequence[Label], nears: Sequence[Near]) -> list[Claim]:
    """Matches and labels are known by their places in these lists."""
    voters = voters_of(matches)
    inner = list(_inner_claims(matches, labels, nears))
    settled, taken = {claim.match for claim in inner}, {k for claim in inner for k in claim.labels}
    by_symbol = defaultdict(list)
    for near in nears:
        if near.match not in settled and near.label not in taken:
            by_symbol[matches[near.match].symbol].append(near)
    on_page = Counter(label.family for label in labels)
    repeats = Counter(label.words for label in labels)
    habits = [_TagStyle(voters[symbol], own, labels) for symbol, own in by_symbol.items()]
    found = [habit.claims(on_page, repeats) for habit in habits]
    claims = inner + [claim for own in found for claim in own]
    # A rare symbol may share a family, as kinds of diode do. It is judged again by what the others leave.
    best = {claim.match: claim for claim in sorted(claims, key=lambda claim: -claim.cost)}
    taken = {k for claim in best.values() for k in claim.labels}
    left = Counter(label.family for k, label in enumerate(labels) if k not in taken)
    for (symbol, own), first in zip(by_symbol.items(), found, strict=True):
        if not first:
            spare = [near for near in own if near.label not in taken]
            claims += _TagStyle(voters[symbol], spare, labels).claims(left, repeats)
    return claims


def voters_of(matches: Sequence[Match]) -> dict[str, set[int]]:
    """By symbol, the matches that show what its tags are like: the counted ones, if there are any."""
    every, counted = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for k, match in enumerate(matches):
        (counted if match.status == "match" else every)[match.symbol].add(k)
    return every | counted


def nears_of(matches: Sequence[Match], labels: Sequence[Label]) -> list[Near]:
    """Each match and label within its reach, nearest first."""
    shapes, boxes = np.array([shapely.Polygon(match.polygon) for match in matches]), outlines(labels)
    heights = np.array([label.height for label in labels])
    j, i = shapely.STRtree(shapes).query(boxes, "dwithin", REACH * heights)
    gaps = shapely.distance(shapes[i], boxes[j]) / heights[j]
    outer, inner = shapely.bounds(shapes)[i], shapely.bounds(boxes)[j]
    x, y = ((inner[:, :2] + inner[:, 2:] - outer[:, :2] - outer[:, 2:]) / 2).T
    (width, height), (long, tall) = (outer[:, 2:] - outer[:, :2]).T, (inner[:, 2:] - inner[:, :2]).T
    # What fills the middle of a symbol is written in it. Small print there only happens to lie under it.
    is_central = (np.abs(x) < 0.35 * width) & (np.abs(y) < 0.35 * height) & (gaps == 0)
    is_central &= (long < 1.5 * width) & (tall < 1.5 * height) & (heights[j] > 0.12 * np.minimum(width, height))
    turn = np.radians(np.nan_to_num([match.rotation for match in matches]))[i]
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    along *= np.array([-1 if match.mirrored else 1 for match in matches])[i]
    order = np.lexsort((j, i, gaps))
    offsets = zip(*(np.array([x, y, along, across]) / heights[j])[:, order].tolist(), strict=True)
    return list(map(Near, *(each[order].tolist() for each in (i, j, gaps)), offsets, is_central[order].tolist()))


def _inner_claims(matches: Sequence[Match], labels: Sequence[Label], nears: Sequence[Near]) -> Iterator[Claim]:
    """The block of text in the middle of a match, where at least half of the symbol's matches have one."""
    central = defaultdict(list)
    for near in nears:
        if near.is_central:
            central[near.match].append(near)
    blocks = defaultdict(list)
    for k, inside in central.items():
        dx, dy = labels[inside[0].label].direction
        inside.sort(key=lambda near: labels[near.label].box[1] * dx - labels[near.label].box[0] * dy)
        lines = [labels[near.label] for near in inside]
        x, y = np.mean([near.offset[:2] for near in inside], axis=0)
        is_value = len(lines) == 1 and lines[0].is_measure and not re.fullmatch(r"\d+[A-H]?|\d\.\d", lines[0].words)
        if not is_value and len(lines) <= 3 and all(map(is_under, lines, lines[1:])) and np.hypot(x, y) < 0.8:
            block = Claim(
                k,
                tuple(near.label for near in inside),
                " ".join(line.words for line in lines),
                float(np.hypot(x, y)) - 1,
            )
            blocks[matches[k].symbol].append(block)
    numbered = {near.match for near in nears if near.gap < CLOSE and labels[near.label].family and not near.is_central}
    every = voters_of(matches)
    for symbol, own in blocks.items():
        voters = every[symbol]
        # The M in a motor and the 100 in a resistor give way to numbered labels beside them.
        is_plain = not any(labels[k].family for claim in own for k in claim.labels)
        is_constant = len(own) > 1 and len({claim.words for claim in own}) == 1
        has_better = (is_plain or is_constant) and 2 * len(numbered & voters) > len(voters)
        if 2 * sum(claim.match in voters for claim in own) >= len(voters) and not has_better:
            yield from own


class _TagStyle:
    """How one symbol is tagged on a page. `nears` are its matches', nearest first."""

    def __init__(self, voters: set[int], nears: Sequence[Near], labels: Sequence[Label]) -> None:
        self._voters, self._labels = voters, labels
        self._families: dict[str, list[Near]] = defaultdict(list)
        self._marks = []
        for near in nears:
            if family := labels[near.label].family:
                self._families[family].append(near)
            elif labels[near.label].is_mark:
                self._marks.append(near)

    def claims(self, on_page: Counter[str | None], repeats: Counter[str]) -> list[Claim]:
        marks = [near for near in self._marks if near.gap < CLOSE]
        marks = [near for near, peers in zip(marks, peers_in_place(marks, self._voters), strict=True) if peers >= 2]
        marked = self._share(marks)
        nears = [near for family in self._own_families(on_page, repeats, marked) for near in self._families[family]]
        if not nears:
            # A type letter is on most matches, and a modifier such as NL on few.
            words = Counter(self._labels[near.label].words for near in marks)
            rarity = [1 - words[self._labels[near.label].words] / len(marks) for near in marks]
            return list(map(self._claim, marks, rarity)) if marked >= 0.5 else []
        # Where two symbols want one label, the one whose matches all have such a label is the likelier.
        doubt = 1 - self._share(nears)
        has_peers = [peers > 0 for peers in peers_in_place(nears, self._voters)]
        # A label that is far off must be where others are.
        usual = max(CLOSE, 2 * float(np.median([near.gap for near in self._paired(nears)] or [0])))
        return [
            self._claim(near, doubt + (0 if is_usual else _STRANGE_PLACE))
            for near, is_usual in zip(nears, has_peers, strict=True)
            if is_usual or near.gap < usual
        ]

    def _own_families(self, on_page: Counter[str | None], repeats: Counter[str], marked: float) -> list[str]:
        """A family is the symbol's if most of its matches have one, or most of the family is beside its matches."""
        strength, owned, rank = {}, {}, {}
        for family, nears in self._families.items():
            if paired := self._paired(nears):
                strength[family] = sum(_nearness(near.gap) for near in paired) / len(self._voters)
                owned[family] = sum(near.gap < CLOSE for near in paired) / on_page[family]
                # A part number, such as BAT46W, is long and repeats.
                words = [self._labels[near.label].words for near in paired]
                worth = np.mean([repeats[each] ** -0.25 * 0.8 ** len(each) for each in words])
                rank[family] = strength[family] * (1 + 0.7 * owned[family]) * worth
        if not rank:
            return []
        best = max(sorted(rank), key=rank.__getitem__)
        served = {near.match for near in self._paired(self._families[best])}
        # A family that is mostly elsewhere may only be the neighbours', unless nearly every match has one.
        if len(self._voters) > 2 and strength[best] >= max(0.45 if owned[best] >= 0.25 else 0.65, 0.75 * marked):
            chosen = [best]
        elif marked >= 0.5:
            return []
        else:
            chosen = [best] if owned[best] >= 0.25 and strength[best] >= 0.35 else []
            served = served if chosen else set()
        if not chosen and len(self._voters) <= 2:
            return []
        # Others count only by the matches that are still without a tag.
        others = {
            family: [near for near in self._paired(nears) if near.match not in served and near.gap < CLOSE]
            for family, nears in self._families.items()
        }
        others = {family: nears for family, nears in others.items() if 2 * len(nears) > on_page[family]}
        covered = len(served | {near.match for nears in others.values() for near in nears}) / len(self._voters)
        least = 1 if covered >= 0.5 and len(served) < 0.7 * len(self._voters) else 2
        return chosen + [family for family, nears in others.items() if len(nears) >= least and family not in chosen]

    def _paired(self, nears: Sequence[Near]) -> list[Near]:
        return _paired(nears, self._voters)

    def _share(self, nears: Sequence[Near]) -> float:
        return len(self._paired(nears)) / len(self._voters)

    def _claim(self, near: Near, extra: float) -> Claim:
        cost = near.gap + 0.15 * min(math.hypot(*near.offset[:2]), 10) + extra
        return Claim(near.match, (near.label,), self._labels[near.label].words, cost)


def _paired(nears: Sequence[Near], voters: set[int]) -> list[Near]:
    """The voters with their nearest labels, each used once."""
    paired: dict[int, Near] = {}
    used = set()
    for near in nears:
        if near.match in voters and near.match not in paired and near.label not in used:
            paired[near.match] = near
            used.add(near.label)
    return list(paired.values())


def peers_in_place(nears: Sequence[Near], voters: set[int]) -> list[int]:
    """For each, about how many other voters have their nearest label in the same place."""
    peers = _paired(sorted(nears, key=lambda near: near.gap), voters)
    if not peers:
        return [0] * len(nears)
    step = -(-len(peers) // _PEERS)
    offsets, matches = np.array([near.offset for near in nears]).T.copy(), np.array([near.match for near in nears])
    counts = np.zeros(len(nears), np.intp)
    for peer in peers[::step]:
        x, y, along, across = np.abs(offsets - np.reshape(peer.offset, (4, 1))) < _SAME_PLACE
        counts += ((x & y) | (along & across)) & (matches != peer.match)
    return list(step * counts)


def _nearness(gap: float) -> float:
    """1 for a label that touches, down to 0.3 at the edge of reach."""
    return 1 - 0.7 * (gap / REACH) ** 2
