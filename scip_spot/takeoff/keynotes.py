"""Keynotes, which point to a note and name no device."""

from collections import defaultdict
from collections.abc import Sequence

from scip_spot.records import Match
from scip_spot.takeoff.claims import Near, voters_of
from scip_spot.takeoff.labels import Label


def without_keynotes(matches: Sequence[Match], labels: Sequence[Label], nears: Sequence[Near]) -> list[Near]:
    """A label in a frame of its own is a keynote, unless most of a symbol's matches have one of its kind.

    That is one inside, where the symbol is the frame, or one with the same letters, as doors have.
    """

    def kind(near: Near) -> tuple[str, str | None]:
        return matches[near.match].symbol, "" if near.is_central else labels[near.label].family

    voters, having = voters_of(matches), defaultdict(set)
    for near in nears:
        if near.is_central or labels[near.label].framed:
            having[kind(near)].add(near.match)
    usual = {
        key
        for key, own in having.items()
        if key[1] is not None and 2 * len(own & voters[key[0]]) >= len(voters[key[0]])
    }
    return [near for near in nears if not labels[near.label].framed or kind(near) in usual]
