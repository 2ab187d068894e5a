"""Giving each match the texts that belong to it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scip_spot.drawings.page import Page
from scip_spot.records import Match, PageResult, Text
from scip_spot.takeoff.assignment import cheapest_assignment
from scip_spot.takeoff.claims import Claim, claims_of, nears_of
from scip_spot.takeoff.keynotes import without_keynotes
from scip_spot.takeoff.labels import Label, labels_of
from scip_spot.takeoff.lending import callouts_of, gangs_of
from scip_spot.takeoff.lettering.frames import framed_numbers
from scip_spot.takeoff.modifiers import modifiers_of

_NO_TAG = 6.0  # the cost of going without, above that of any claim
_COST_STEP = 0.001  # costs are rounded to it, so that ties are exact
_FEW = 1 / 3
_TOO_ALIKE = 0.1  # a difference in cost that does not tell two labels apart


def tag_page(result: PageResult, page: Page, reads_ink: bool = False) -> PageResult:
    """The result with its matches' texts. Do this before zones, so that an excluded match keeps its own.

    If it `reads_ink`, the ink is read round the matches that live text leaves without a tag.
    """
    lettering = framed_numbers(page, result.matches, page.texts)
    matches = give_tags(result.matches, [*page.texts, *lettering])
    if reads_ink and (wanted := _wanting(matches, page)):
        from scip_spot.takeoff.lettering.reading import read_round

        read = read_round(page, matches, wanted)
        lettering += [*read, *framed_numbers(page, matches, read)]
        matches = give_tags(matches, [*page.texts, *lettering])
    return replace(result, matches=matches, has_text=bool(page.texts or lettering), lettering=tuple(lettering))


def give_tags(matches: Sequence[Match], texts: Sequence[Text]) -> tuple[Match, ...]:
    """One page's matches, in the same order, each with its texts and its tag or None.

    No text serves two, except that a bubble or one of a gang may lend its tag as another's text.
    """
    labels = labels_of(texts, [match.polygon for match in matches]) if matches else []
    nears = without_keynotes(matches, labels, nears_of(matches, labels)) if labels else []
    chosen = _choose(claims_of(matches, labels, nears), matches, labels)
    inner = {(near.match, near.label) for near in nears if near.is_central}
    bubbles = [k for k, claim in chosen.items() if (k, claim.labels[0]) in inner and labels[claim.labels[0]].parts]
    tags = {k: claim.words for k, claim in chosen.items()}
    words: dict[int, list[str]] = defaultdict(list)
    for k, owner in (
        *((k, k) for k in chosen),
        *callouts_of(matches, bubbles).items(),
        *gangs_of(matches, nears, chosen).items(),
    ):
        words[k] += [tags[owner], *(part for j in chosen[owner].labels for part in _parts(labels[j]))]
    for k, own in modifiers_of(matches, labels, nears, {k: claim.labels for k, claim in chosen.items()}).items():
        if k not in words and (first := next((each for each in own if each.may_tag), None)):
            tags[k] = labels[first.label].words
            words[k] = [tags[k]]
        words[k] += [part for each in own for part in _parts(labels[each.label])]
    given = ((tags.get(k), tuple(dict.fromkeys(words.get(k, ())))) for k in range(len(matches)))
    return tuple(
        match if (match.tag, match.texts) == (tag, own) else replace(match, tag=tag, texts=own)
        for match, (tag, own) in zip(matches, given, strict=True)
    )


def _parts(label: Label) -> tuple[str, ...]:
    return label.words, *label.parts


def _wanting(matches: Sequence[Match], page: Page) -> list[int]:
    """Where few of a symbol's matches have a tag, those tags may be the background's, and all are read.

    Where most have, the rest have none to read, unless the live text is that of a scan, which may have gaps.
    """
    every, tagged = Counter(match.symbol for match in matches), Counter(match.symbol for match in matches if match.tag)
    is_scan = page.magnifier is None or math.isfinite(page.magnifier.most_zoom)
    shares = (tagged[match.symbol] / every[match.symbol] for match in matches)
    return [
        k for k, share in enumerate(shares) if share < _FEW or (not matches[k].tag and (is_scan or share < 1 - _FEW))
    ]


def _choose(claims: Sequence[Claim], matches: Sequence[Match], labels: Sequence[Label]) -> dict[int, Claim]:
    """Each match's tag, shared out among the counted ones first. A tie gives none."""
    tags: dict[int, Claim] = {}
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
                tags[claim.match] = claim
    return tags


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
