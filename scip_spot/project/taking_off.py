"""Giving a review's items their tags and zones. Neither is saved, so both follow every decision."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scip_spot.project.records import Item, Review, Sheet
from scip_spot.project.zones import as_zones
from scip_spot.records import Box, Match, PageResult, Status, Text, Zone
from scip_spot.takeoff.tags import give_tags
from scip_spot.takeoff.zones import zone_page


class Words(NamedTuple):
    tag: str | None = None
    texts: tuple[str, ...] = ()


class Takeoff:
    """It keeps each sheet's last tags, since most changes leave most sheets as they were."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[object, dict[str, Words]]] = {}

    def complete(self, review: Review, texts: Mapping[int, Sequence[Text]]) -> Review:
        """`texts` are those of each sheet that has items."""
        names, by_sheet = {symbol.id: symbol.name for symbol in review.symbols}, items_by_sheet(review)
        sheets, items = [], []
        for sheet in review.sheets:
            own, words = by_sheet[sheet.id], texts.get(sheet.id, ())
            matches = [to_match(sheet, names[item.symbol], item, review.threshold) for item in own]
            tags = self._tags(sheet, own, matches, words)
            zones = _zones(sheet, matches, as_zones(review.zones, [sheet]))
            for item, match in zip(own, matches, strict=True):
                (tag, every), (zone, excluded) = tags.get(item.id, Words()), zones.get(match.box, (None, False))
                status = "excluded" if excluded and item.status != "rejected" else item.status
                is_same = (tag, every, zone) == (item.tag, item.texts, None)
                items.append(
                    item
                    if is_same
                    else replace(item, tag=tag, texts=every, zone=zone, excluded=excluded, status=status)
                )
            sheets.append(replace(sheet, has_text=bool(words) or any(each.tag for each in tags.values())))
        return replace(review, sheets=tuple(sheets), items=tuple(items))

    def _tags(
        self, sheet: Sheet, items: Sequence[Item], matches: Sequence[Match], texts: Sequence[Text]
    ) -> dict[str, Words]:
        kept = [(item, match) for item, match in zip(items, matches, strict=True) if item.status != "rejected"]
        facts = texts, [(i.id, i.polygon, m.symbol, m.status, i.tag, i.tag_by_hand) for i, m in kept]
        last = self._last.get(sheet.id)
        if last is None or last[0] != facts:
            last = self._last[sheet.id] = facts, _share_out(kept, texts)
        return last[1]


def items_by_sheet(review: Review) -> dict[int, list[Item]]:
    by_sheet = defaultdict(list)
    for item in review.items:
        by_sheet[item.sheet].append(item)
    return by_sheet


def to_match(sheet: Sheet, name: str, item: Item, threshold: float) -> Match:
    """The item as a match, whether or not it is rejected or excluded."""
    decision = None if item.decision == "rejected" else item.decision
    rotation = None if item.score is None else item.rotation
    score, rotation, scale, visible = (
        math.nan if value is None else value for value in (item.score, rotation, item.scale, item.visible)
    )
    status: Status = "match" if decision or (item.variant is None and score >= threshold) else "doubtful"
    pose = item.box, item.polygon, rotation, scale, item.mirrored, visible
    labels = decision, item.tag, item.zone, None if decision else item.variant
    return Match(sheet.file, sheet.page, name, status, score, *pose, item.example, *labels, texts=item.texts)


def _share_out(pairs: Sequence[tuple[Item, Match]], texts: Sequence[Text]) -> dict[str, Words]:
    """A tag given by hand frees the text that its match had, and takes none from another match."""
    matches = {item.id: match for item, match in pairs}
    by_hand = {item.id: item.tag for item, _ in pairs if item.tag_by_hand}
    tags = read = _given(matches, texts)
    if wrong := {key for key, tag in by_hand.items() if tags[key].tag not in (tag, None)}:
        again = _given({key: match for key, match in matches.items() if key not in wrong}, texts)
        if all(words.tag or not tags[key].tag for key, words in again.items()):
            tags = again
    return tags | {key: _corrected(read[key], tag) for key, tag in by_hand.items()}


def _corrected(read: Words, tag: str | None) -> Words:
    """The typed tag replaces the one that was read and its parts. The other texts stay."""
    wrong = {read.tag, *re.split("[- ]", read.tag)} if read.tag and read.tag != tag else set()
    return Words(
        tag, tuple(dict.fromkeys(text for text in (tag, *read.texts) if text and (text == tag or text not in wrong)))
    )


def _given(matches: Mapping[str, Match], texts: Sequence[Text]) -> dict[str, Words]:
    return {
        key: Words(match.tag, match.texts)
        for key, match in zip(matches, give_tags(list(matches.values()), texts), strict=True)
    }


def _zones(sheet: Sheet, matches: Sequence[Match], zones: Sequence[Zone]) -> dict[Box, tuple[str | None, bool]]:
    """For each match's box, the name of its zone and whether that excludes it."""
    page = zone_page(PageResult(sheet.file, sheet.page, True, tuple(matches)), zones)
    return {m.box: (m.zone, False) for m in page.matches} | {m.box: (m.zone, True) for m in page.excluded}
