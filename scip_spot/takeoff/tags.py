"""Giving each match the text that belongs to it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scip_spot.records import Match, PageResult, Text
from scip_spot.takeoff.assignment import cheapest_assignment
from scip_spot.takeoff.claims import Claim, claims_of
from scip_spot.takeoff.labels import Label, labels_of

_NO_TAG = 6.0  # the cost of going without, above that of any claim
_COST_STEP = 0.001  # costs are rounded to it, so that ties are exact
_FEW = 1 / 3
_TOO_ALIKE = 0.1  # a difference in cost that does not tell two labels apart


def tag_page(page: PageResult, texts: Sequence[Text]) -> PageResult:
    """The page with its matches tagged. Do this before zones, so that an excluded match keeps its own text."""
    return replace(page, matches=give_tags(page.matches, texts), has_text=bool(texts))


def give_tags(matches: Sequence[Match], texts: Sequence[Text]) -> tuple[Match, ...]:
    """One page's matches, in the same order, each with its tag or None. No text serves two."""
    labels = labels_of(texts) if matches else []
    claims = claims_of(matches, labels) if labels else []
    tags: dict[int, str] = {}
    taken: set[int] = set()
    for status in ("match", "doubtful"):
        open_ = [each for each in claims if matches[each.match].status == status and taken.isdisjoint(each.labels)]
        chosen = _assign(open_)
        if status == "match" and (strays := _strays(chosen, matches, labels)):
            claims = [each for each in claims if _kind(each, matches, labels) not in strays]
            open_ = [each for each in open_ if _kind(each, matches, labels) not in strays]
            chosen = _assign(open_)
        taken.update(k for claim in chosen for k in claim.labels)
        spare = defaultdict(list)
        for claim in open_:
            if taken.isdisjoint(claim.labels):
                spare[claim.match].append(claim)
        for claim in chosen:
            if not any(
                each.words != claim.words and each.cost < claim.cost + _TOO_ALIKE for each in spare[claim.match]
            ):
                tags[claim.match] = claim.words
    return tuple(
        match if match.tag == tags.get(k) else replace(match, tag=tags.get(k)) for k, match in enumerate(matches)
    )


def _kind(claim: Claim, matches: Sequence[Match], labels: Sequence[Label]) -> tuple[str, str | None]:
    return matches[claim.match].symbol, labels[claim.labels[0]].family


def _strays(chosen: Sequence[Claim], matches: Sequence[Match], labels: Sequence[Label]) -> set[tuple[str, str | None]]:
    """Each symbol and family where a few matches of an untagged symbol took labels that mostly serve another."""
    kinds = Counter(_kind(claim, matches, labels) for claim in chosen)
    tagged = Counter(matches[claim.match].symbol for claim in chosen)
    counted = Counter(match.symbol for match in matches if match.status == "match")
    most: dict[str | None, int] = {family: count for (_, family), count in reversed(kinds.most_common())}
    return {
        (symbol, family)
        for (symbol, family), count in kinds.items()
        if family and tagged[symbol] < _FEW * counted[symbol] and count < _FEW * most[family]
    }


def _assign(claims: Sequence[Claim]) -> list[Claim]:
    """The cheapest set of claims in which no match and no label comes twice."""
    edges = {(claim.match, claim.labels[0]): claim for claim in claims}
    # Each match has a label of its own for going without.
    costs = {claim.match: {-1 - claim.match: round(_NO_TAG / _COST_STEP)} for claim in claims}
    for (match, label), claim in edges.items():
        costs[match][label] = round(claim.cost / _COST_STEP)
    chosen = [edges[edge] for edge in cheapest_assignment(costs).items() if edge in edges]
    # Blocks of several lines may still share a line.
    kept, used = [], set[int]()
    for claim in sorted(chosen, key=lambda claim: claim.cost):
        if used.isdisjoint(claim.labels):
            kept.append(claim)
            used.update(claim.labels)
    return kept
