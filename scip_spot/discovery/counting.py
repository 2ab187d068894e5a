"""The second pass: searching each page for the examples, and keeping one of each device."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from scip_spot.discovery.choosing import choose
from scip_spot.discovery.leftovers import left_over
from scip_spot.discovery.proposing import QuickProposer
from scip_spot.discovery.surveying import Prototype
from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Pipeline
from scip_spot.records import Box, Match, PageResult
from scip_spot.run.pages import Place
from scip_spot.settings import Settings
from scip_spot.spotting.decide.matches import decide
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.gathering import gather
from scip_spot.spotting.geometry.separations import FLOORS, Separation
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.prepare.targets import Target, targets_on
from scip_spot.spotting.score.scoring import first_scores, sift

SURELY_SEARCHED = 24


class Device(NamedTuple):
    """One or more `prototypes`, and their `matches`."""

    prototypes: list[Prototype]
    matches: list[Match]


class Census:
    """`prototypes` dwindle as their own pages show them to be twins or parts."""

    def __init__(self, prototypes: Sequence[Prototype], pipeline: Pipeline, settings: Settings) -> None:
        self.prototypes = _worth_a_pass(prototypes)
        # By the prototypes' names: the matches on each page, and the first example of the same device.
        self._matches = defaultdict[str, defaultdict[Place, list[Match]]](lambda: defaultdict(list))
        self._firsts = dict[str, str]()
        copies = {each.name: len(each.nominee.boxes) for each in prototypes}
        self.proposer, self._settings = QuickProposer(pipeline, vocabulary.load(pipeline), copies), settings

    def search(self, place: Place, page: Page, reserved: Sequence[Box]) -> None:
        """Nothing centred in the `reserved` boxes is a match."""
        if not (prototypes := list(self.prototypes)):
            return
        targets = self.targets(page, (1, 1))
        described = Described(page, self.proposer.pipeline, self.proposer.model)
        verified = gather(described, targets, self.proposer, first_scores, ignored=reserved, other_colours=False)
        choice = choose(verified, sift(verified), [each.nominee for each in prototypes], page)
        for row, twin in choice.twins.items():
            prototypes[twin] = prototypes[twin].standing_for(prototypes[row].nominee)
            for at, matches in self._matches.pop(prototypes[row].name, {}).items():
                self._matches[prototypes[twin].name][at] += matches
        self.prototypes = [prototypes[row] for row in choice.kept]
        self._firsts |= {prototypes[row].name: prototypes[first].name for row, first in choice.further.items()}
        for match in decide(page, choice.scored).matches if choice.scored else ():
            if match.status == "match":
                self._matches[match.symbol][place].append(match)

    def devices(self, counted: Mapping[Place, Sequence[PageResult]]) -> list[Device]:
        """Each with the matches that what was `counted` on each page leaves over."""
        examples = defaultdict[str, list[Prototype]](list)
        for each in self.prototypes:
            first = each.name
            while first in self._firsts:
                first = self._firsts[first]
            examples[first].append(each)

        def on(place: Place, own: Sequence[Prototype]) -> list[Match]:
            return [replace(m, example=k) for k, each in enumerate(own, 1) for m in self._matches[each.name][place]]

        return [Device(own, left_over([(on(at, own), counted[at]) for at in counted])) for own in examples.values()]

    def targets(self, page: Page, sizes: tuple[float, float]) -> list[Target]:
        # Paths would split a kind by its stroked tags, and by what a nominee's box happens to hold.
        symbols = [Symbol(each.name, (replace(each.exemplar, paths=None),)) for each in self.prototypes]
        targets = targets_on(page, symbols, replace(self._settings, sizes=sizes))
        # Tiny devices that touch wires or walls are proposed only on the page magnified.
        return [replace(each, separation=_usual(each.separation), proposed_finely=True) for each in targets]


def _worth_a_pass(prototypes: Sequence[Prototype]) -> list[Prototype]:
    """The page is described once for each pen and fineness, which an unlikely device alone does not pay for."""
    passes = [(_usual(each.exemplar.separation), each.exemplar.fineness) for each in prototypes]
    paid = set(passes[: max(SURELY_SEARCHED, len(passes) // 2)])
    return [each for each, own in zip(prototypes, passes, strict=True) if own in paid]


def _usual(pen: Separation) -> Separation:
    """Like floors share one separation."""
    return pen._replace(floor=FLOORS[1] if pen.floor >= FLOORS[1] else 0)
