"""The texts that a match has besides its tag: a circuit number, a switch leg, GFI, a value."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import shapely

from scip_spot.records import Match
from scip_spot.takeoff.claims import CLOSE, Near, peers_in_place, voters_of
from scip_spot.takeoff.labels import Label, outlines
from scip_spot.takeoff.patterns import LEGS

# GFI, WP/GFI, (E), N.L., 2A, 3-WAY, and a height such as +48" AFF
_MARKS = re.compile(r"[A-Z]{1,4}(?:[-/, ] ?[A-Z]{1,4})?|\([A-Z]{1,3}\)|(?:[A-Z]\.){1,4}|\d-?[A-Z]{1,3}|\+\d.{0,9}")
_MOST = 6  # for one match
_HABIT = 0.4  # the share of a symbol's matches that makes a kind of text usual for it


class Modifier(NamedTuple):
    """A label of a match, likelier the lower its `cost`. One that `may_tag` is the tag of a match that has no other."""

    cost: float
    label: int
    may_tag: bool


def modifiers_of(
    matches: Sequence[Match], labels: Sequence[Label], nears: Sequence[Near], tags: Mapping[int, Sequence[int]]
) -> dict[int, list[Modifier]]:
    """By match, likeliest first. `tags` holds the labels that each has already. No label serves two."""
    owners = {label: k for k, own in tags.items() for label in own}
    stacked = _stacked(labels, nears, owners)
    kinds = [_kind(label) for label in labels]
    on_page = Counter(kind for k, kind in enumerate(kinds) if k not in owners)
    groups: dict[tuple[str, str], list[Near]] = defaultdict(list)
    for near in nears:
        if near.label not in owners:
            groups[matches[near.match].symbol, kinds[near.label]].append(near)
    voters, heights = voters_of(matches), _tag_heights(matches, labels, tags)
    # The labels of a symbol that was not searched for are mostly far from every match.
    every = Counter(kinds)
    beside = Counter(kinds[k] for k in {*owners, *(near.label for near in nears if near.gap < CLOSE)})
    habits = {(matches[k].symbol, kinds[own[0]]) for k, own in tags.items()}
    offers = []
    for (symbol, kind), own in groups.items():
        peers = peers_in_place(own, voters[symbol])
        close = [near for near in own if near.gap < CLOSE and near.match in voters[symbol]]
        served = min(len({near.match for near in close}), len({near.label for near in close}))
        is_usual = served >= max(2, _HABIT * len(voters[symbol]))
        words = Counter(labels[label].words for label in {near.label for near in close})
        for near, alike in zip(own, peers, strict=True):
            label, is_stacked = labels[near.label], (near.match, near.label) in stacked
            is_placed = alike >= max(2, _HABIT * len(voters[symbol]))
            is_near = near.gap < CLOSE or is_stacked
            if kind in ("mark", "leg", "circuit"):
                # Room names are set larger.
                fits = is_placed or (is_near and label.height < 1.5 * heights.get(symbol, label.height))
            elif label.family:
                fits = is_placed or (is_near and (is_usual or is_stacked or 2 * served > on_page[kind]))
                if near.match not in tags:
                    fits |= (symbol, kind) in habits or (near.gap < CLOSE and 2 * beside[kind] > every[kind])
            else:
                fits = is_placed or (kind == "value" and (is_stacked or (is_near and is_usual)))
            if fits:
                cost = near.gap + (0 if alike else 0.4) + (0 if is_usual else 0.3) - (0.5 if is_stacked else 0)
                may_tag = {"mark": words[label.words] >= 2, "circuit": is_usual or is_placed}.get(kind, False)
                offers.append((matches[near.match].status != "match", cost, near.match, near.label, may_tag))
    found: dict[int, list[Modifier]] = defaultdict(list)
    used = set()
    for _, cost, k, number, may_tag in sorted(offers):
        if number not in used and len(found[k]) < _MOST:
            used.add(number)
            found[k].append(Modifier(cost, number, may_tag))
    return found


def _kind(label: Label) -> str:
    if label.family:
        return f"{label.family}#"
    if label.is_circuit:
        return "circuit"
    if _MARKS.fullmatch(label.words):
        return "mark"
    if LEGS.fullmatch(label.words):
        return "leg"
    return "value" if any(map(str.isdigit, label.words)) else "words"


def _tag_heights(
    matches: Sequence[Match], labels: Sequence[Label], tags: Mapping[int, Sequence[int]]
) -> dict[str, float]:
    heights = defaultdict(list)
    for k, own in tags.items():
        heights[matches[k].symbol].append(labels[own[0]].height)
    return {symbol: sorted(own)[len(own) // 2] for symbol, own in heights.items()}


def _stacked(labels: Sequence[Label], nears: Sequence[Near], owners: Mapping[int, int]) -> set[tuple[int, int]]:
    """Each match and label that is the next line to the match's tag, or to a label close beside it."""
    anchors = {near.label: near.match for near in reversed(nears) if near.gap < CLOSE} | dict(owners)
    if not anchors:
        return set()
    boxes, firsts = outlines(labels), list(anchors)
    pairs = shapely.STRtree(boxes).query(boxes[firsts], "dwithin", [0.35 * labels[k].height for k in firsts])
    return {(anchors[firsts[a]], b) for a, b in pairs.T.tolist() if _is_next_line(labels[firsts[a]], labels[b])}


def _is_next_line(a: Label, b: Label) -> bool:
    """Set alike, one over the other, with their starts, middles or ends in line."""
    if a.direction != b.direction or not 0.8 < a.height / b.height < 1.25:
        return False
    along = int(abs(a.direction[1]) > 0.7)
    start, end = (b.box[k] - a.box[k] for k in (along, along + 2))
    is_in_line = min(abs(start), abs(end), abs(start + end) / 2) < 0.3 * a.height
    return is_in_line and abs(b.box[1 - along] - a.box[1 - along]) > 0.5 * a.height
