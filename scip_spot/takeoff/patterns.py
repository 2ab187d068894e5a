"""Patterns for tags and for the names of zones, and the filter on tags."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from scip_spot.errors import UsageError
from scip_spot.records import Match, PageResult

LEGS = re.compile(r"[a-z](?:, ?[a-z]){0,3}|[a-z]{2}")  # the switches that work a light


def read_patterns(given: str | Iterable[str]) -> tuple[str, ...]:
    """One pattern or several, each once. A comma separates them too."""
    texts = [given] if isinstance(given, str) else given
    patterns = tuple(dict.fromkeys(part.strip() for text in texts for part in text.split(",")))
    if "" in patterns:
        raise UsageError("a pattern is empty; write it like 'WMS*'")
    return patterns


def first_fit(text: str | None, patterns: Iterable[str]) -> str | None:
    """The first pattern that fits the whole text, in capitals or not: * is anything, ? a character, # a number."""
    if text is None:
        return None
    return next((each for each in patterns if each.casefold() == text.casefold() or _compiled(each).match(text)), None)


def first_fit_of(match: Match, patterns: Iterable[str]) -> str | None:
    """The first pattern that fits any of the match's texts. No capital fits a switch leg: type B is not leg b."""
    for pattern in patterns:
        others = (text for text in match.texts if pattern == pattern.lower() or not LEGS.fullmatch(text))
        if any(first_fit(text, [pattern]) for text in (match.tag, *others)):
            return pattern
    return None


def filter_page(page: PageResult, patterns: Sequence[str]) -> PageResult:
    """The page with the matches whose texts fit no pattern moved to `filtered`.

    Where there are matches and no text, the count is unknown rather than zero, so the page is not `searched`.
    """
    if not patterns:
        return page
    kept = tuple(match for match in page.matches if first_fit_of(match, patterns))
    filtered = tuple(match for match in page.matches if not first_fit_of(match, patterns))
    if page.has_text or not any(match.status == "match" for match in filtered):
        return replace(page, matches=kept, filtered=filtered)
    reason = (
        f"{page.file}: page {page.page} has no text, and none was read beside its matches, "
        "so they cannot be filtered by tag; leave out --tag"
    )
    return replace(page, searched=False, searched_for=(), matches=(), attempts=(), reason=reason)


@lru_cache(256)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(pattern).replace(r"\#", r"\d+?"), re.IGNORECASE)
