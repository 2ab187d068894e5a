"""Symbols that stayed while the text beside them changed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from scip_spot.records import Text
from scip_spot.revisions.changes import Finding, Findings
from scip_spot.revisions.inks import Inks
from scip_spot.revisions.sightings import NEW, OLD, Sighting, texts_of
from scip_spot.revisions.warps import Floats

_REACH = 4  # sizes of the symbol or its text, within which a text may be its own


def retagged(found: Findings, inks: Inks) -> Iterator[Finding]:
    """Two searches may share the same texts out differently, so the sheets' own text must differ there too."""
    if not (inks.texts(OLD) and inks.texts(NEW)):
        return
    stayed = [(each[OLD], each[NEW]) for each in found.unchanged if len(each) == 2]
    stayed += [(old, new) for kind, is_sure, old, new in found.changed if kind == "moved" and is_sure and old and new]
    words = [_by_word(inks.texts(side)) for side in (OLD, NEW)]

    def places(word: str, side: int, near: Sighting) -> Iterator[tuple[Floats, float]]:
        """The middle on the new page, and the height, of each text on that side that has the word."""
        for text in words[side].get(word, ()):
            corners = np.reshape(text.box, (2, 2))
            corners = inks.forward(corners, near.warp) if side == OLD else corners
            middle, sides = corners.mean(axis=0), np.ptp(corners, axis=0)
            if np.hypot(*(middle - near.centre)) <= _REACH * max(near.size, sides.max()):
                yield middle, sides.min()

    def has_lost_text(own: Sighting, other: Sighting) -> bool:
        """Whether a word that only it has is neither where it was on the other sheet, nor gone along with it."""
        lost = set(texts_of(own)) - set(texts_of(other))
        for word in {word for text in lost for word in _words(text)}:
            theirs = [middle for near in (own, other) for middle, _ in places(word, other.side, near)]
            shifts = np.array([(0, 0), other.centre - own.centre])
            for middle, height in places(word, own.side, own):
                if not any(np.hypot(*(middle + shifts - at).T).min() <= height for at in theirs):
                    return True
        return False

    for old, new in stayed:
        if (old.is_counted or new.is_counted) and (has_lost_text(old, new) or has_lost_text(new, old)):
            yield Finding("retagged", True, old, new)


def _words(text: str) -> list[str]:
    """A tag may be part of a line, or joined from two, as in an instrument's balloon."""
    return re.findall(r"\w+", text)


def _by_word(texts: Iterable[Text]) -> dict[str, list[Text]]:
    found = defaultdict(list)
    for text in texts:
        for word in _words(text.words):
            found[word].append(text)
    return found
