"""The second pass: searching each page for the examples, and keeping one of each device."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scip_spot.discovery.boxes import as_boxes, centred_in
from scip_spot.discovery.choosing import choose
from scip_spot.discovery.pieces import Freed
from scip_spot.discovery.proposing import QuickProposer
from scip_spot.discovery.surveying import Prototype
from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Pipeline
from scip_spot.records import Box, Match
from scip_spot.settings import Settings
from scip_spot.spotting.decide.matches import decide
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.gathering import gather
from scip_spot.spotting.geometry.separations import FLOORS, Separation
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.prepare.targets import Target, targets_on
from scip_spot.spotting.score.scoring import first_scores, sift

SURELY_SEARCHED = 24


class Census:
    """`prototypes` dwindle as their own pages show them to be twins or parts. `matches` are by their names."""

    def __init__(self, prototypes: Sequence[Prototype], pipeline: Pipeline, settings: Settings) -> None:
        self.prototypes, self.matches = _worth_a_pass(prototypes), defaultdict[str, list[Match]](list)
        copies = {each.name: len(each.nominee.boxes) for each in prototypes}
        self.proposer, self._settings = QuickProposer(pipeline, vocabulary.load(pipeline), copies), settings

    def search(self, page: Page, reserved: Sequence[Box], counted: Sequence[Box]) -> None:
        """Nothing centred in the `reserved` boxes or in those already `counted` is a match."""
        if not (prototypes := list(self.prototypes)):
            return
        targets = self.targets(page, (1, 1))
        verified = gather(page, targets, self.proposer, first_scores, ignored=reserved, other_colours=False)
        choice = choose(verified, sift(verified), [each.nominee.freed is Freed.WHOLE for each in prototypes])
        for row, twin in choice.twins.items():
            prototypes[twin] = prototypes[twin].standing_for(prototypes[row].nominee)
            self.matches[prototypes[twin].name] += self.matches.pop(prototypes[row].name, [])
        self.prototypes = [prototypes[row] for row in choice.kept]
        found = (
            [each for each in decide(page, choice.scored).matches if each.status == "match"] if choice.scored else []
        )
        for match, is_known in zip(found, centred_in(as_boxes(m.box for m in found), as_boxes(counted)), strict=True):
            self.matches[match.symbol] += [] if is_known else [match]

    def targets(self, page: Page, sizes: tuple[float, float]) -> list[Target]:
        symbols = [Symbol(each.name, (each.exemplar,)) for each in self.prototypes]
        targets = targets_on(page, symbols, replace(self._settings, sizes=sizes))
        return [replace(each, separation=_usual(each.separation)) for each in targets]


def _worth_a_pass(prototypes: Sequence[Prototype]) -> list[Prototype]:
    """The page is described once for each pen and fineness, which an unlikely device alone does not pay for."""
    passes = [(_usual(each.exemplar.separation), each.exemplar.fineness) for each in prototypes]
    paid = set(passes[: max(SURELY_SEARCHED, len(passes) // 2)])
    return [each for each, own in zip(prototypes, passes, strict=True) if own in paid]


def _usual(pen: Separation) -> Separation:
    """Like floors share one separation."""
    return pen._replace(floor=FLOORS[1] if pen.floor >= FLOORS[1] else 0)
