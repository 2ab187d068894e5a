"""A result's counts by zone and by tag, and its doubts about tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from scip_spot.records import Match, Result
from scip_spot.takeoff.patterns import first_fit_of


class Share(NamedTuple):
    """A symbol's matches in one zone, or with one tag or pattern. `group` is None for those that have none."""

    group: str | None
    symbol: str
    counted: int
    doubtful: int


def by_zone(result: Result) -> list[Share]:
    """Every symbol in every zone, zeros included, then what is in no zone. Empty if there are no zones to count by."""
    names = {zone.name for zone in result.zones if not zone.excluded} | {match.zone for match in result.matches}
    if not (ordered := sorted(filter(None, names), key=_natural)):
        return []
    return [share for share in _shares(result, lambda match: match.zone, ordered) if share.group or any(share[2:])]


def by_tag(result: Result) -> list[Share]:
    """Each symbol by the first of the result's `splits` that fits one of its texts, or with no splits by tag.

    A match is in one share, so they add up.
    """
    if result.splits:
        shares = _shares(result, lambda match: first_fit_of(match, result.splits), result.splits)
    else:
        shares = _tallied((match.tag, match) for match in result.matches)
    return _by_symbol(result, shares)


def by_text(result: Result) -> list[Share]:
    """Each symbol by every text of its matches. A match is in a share for each of its texts, so they have no total."""
    return _by_symbol(result, _tallied((text, match) for match in result.matches for text in match.texts))


def has_other_texts(result: Result) -> bool:
    """Whether `by_text` says more than the tags do."""
    return any(text != match.tag for match in result.matches for text in match.texts)


def untagged(result: Result) -> list[Match]:
    """The counted matches with no tag."""
    return [match for match in result.matches if match.status == "match" and match.tag is None]


def repeated_tags(result: Result) -> dict[str, list[Match]]:
    """The tags that two or more counted matches have, on any pages."""
    users = defaultdict(list)
    for match in result.matches:
        if match.status == "match" and match.tag is not None:
            users[match.tag].append(match)
    return {tag: users[tag] for tag in sorted(users, key=_natural) if len(users[tag]) > 1}


def excluded(result: Result) -> list[Share]:
    """What each exclusion zone took out of the counts."""
    counts = Counter((match.zone or "", match.symbol, match.status) for page in result.pages for match in page.excluded)
    keys = sorted({key[:2] for key in counts}, key=lambda key: (_natural(key[0]), key[1]))
    return [Share(*key, counts[*key, "match"], counts[*key, "doubtful"]) for key in keys]


def filtered(result: Result) -> list[Match]:
    """The matches that would be counted but for the filter on tags."""
    return [match for page in result.pages for match in page.filtered if match.status == "match"]


def _tallied(pairs: Iterable[tuple[str | None, Match]]) -> list[Share]:
    counts = Counter((text, match.symbol, match.status) for text, match in pairs)
    keys = sorted({key[:2] for key in counts}, key=lambda key: (key[0] is None, _natural(key[0] or "")))
    return [Share(*key, counts[*key, "match"], counts[*key, "doubtful"]) for key in keys]


def _by_symbol(result: Result, shares: Iterable[Share]) -> list[Share]:
    order = {symbol.name: place for place, symbol in enumerate(result.symbols)}
    return sorted((share for share in shares if any(share[2:])), key=lambda share: order[share.symbol])


def _shares(result: Result, group_of: Callable[[Match], str | None], groups: Iterable[str]) -> list[Share]:
    counts = Counter((group_of(match), match.symbol, match.status) for match in result.matches)
    return [
        Share(group, symbol.name, counts[group, symbol.name, "match"], counts[group, symbol.name, "doubtful"])
        for group in (*groups, None)
        for symbol in result.symbols
    ]


def _natural(text: str) -> tuple[str, str]:
    """L2 comes before L10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text.casefold()), text
