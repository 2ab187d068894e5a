"""What a result leaves out, in the sentences that every export carries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from scip_spot.records import LEGEND, TITLE_BLOCK, PageResult, Result
from scip_spot.reports.wording import writable
from scip_spot.takeoff import counts

_MOST_NAMED = 20  # files or zones in one sentence; a workbook's cell holds 32,767 characters


def omissions(result: Result) -> list[str]:
    """A sentence for each kind of thing that the totals lack. Legends and title blocks hold no devices."""
    return [writable(line) for line in _sentences(result)]


def page_omissions(result: Result, page: PageResult) -> list[str]:
    """Why the marks on one page are not all that it holds. Its zones are not named, since they can be seen."""
    lines = [] if page.searched else [f"Incomplete: this page was {_state(page)}."]
    if result.tags and (page.was_tried or page.searched_for):
        lines.append(_filter(result, sum(match.status == "match" for match in page.filtered)))
    return [writable(line) for line in lines]


def _sentences(result: Result) -> Iterator[str]:
    by_state = defaultdict(list)
    for page in result.pages:
        if not page.searched:
            by_state[_state(page)].append((page.file, page.page))
    for state, places in by_state.items():
        yield f"Incomplete, {state}: {_pages(places)}."
    if result.unchosen:
        yield f"Not chosen, so not searched: {_pages(result.unchosen)}."
    if result.tags:
        yield _filter(result, len(counts.filtered(result)))
    zones = Counter[str]()
    for share in counts.excluded(result):
        if share.group not in (LEGEND, TITLE_BLOCK) and share.counted:
            zones[share.group or ""] += share.counted
    if zones:
        yield f"Matches excluded: {_some([f'{count} ({zone})' for zone, count in zones.items()])}."


def _state(page: PageResult) -> str:
    if page.searched_for:
        return "not searched for every symbol"
    return "not searched to the end" if page.attempts else "not searched"


def _filter(result: Result, left_out: int) -> str:
    return f"Filtered by tag: only {', '.join(result.tags)}. Matches left out: {left_out}."


def _pages(places: Iterable[tuple[str, int]]) -> str:
    """Such as "plan.pdf page 2, 4-6"."""
    numbers = defaultdict(list)
    for file, number in places:
        numbers[file].append(number)
    return _some([f"{file} page {', '.join(_spans(own))}" for file, own in numbers.items()])


def _spans(numbers: Iterable[int]) -> Iterator[str]:
    for _, run in groupby(enumerate(sorted(numbers)), lambda each: each[1] - each[0]):
        first, *rest = (number for _, number in run)
        yield f"{first}-{rest[-1]}" if rest else str(first)


def _some(parts: list[str]) -> str:
    more = len(parts) - _MOST_NAMED
    return "; ".join(parts[:_MOST_NAMED]) + (f"; and {more} more" if more > 0 else "")
