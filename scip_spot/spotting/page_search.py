"""Describe, propose, verify and score one page, doing no target's work twice."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from scip_spot.records import Box
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.gathering import gather
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.resizing import resized, widened
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.score.scoring import Sifted, first_scores, score, sift
from scip_spot.spotting.small_copies import magnified, with_magnified
from scip_spot.spotting.verify.candidates import Candidates


class PageSearch:
    """`ignored` boxes are passed over. A page that `keeps` things hands its candidates on to the next such search."""

    def __init__(self, described: Described, proposer: Proposer, ignored: Sequence[Box]) -> None:
        self.page, self._described, self._proposer, self._ignored = described.page, described, proposer, ignored
        self._known: dict[Hashable, Candidates] = described.candidates
        self._sifted: dict[Hashable, Sifted] = {}
        described.candidates = {}

    def spot(self, targets: Sequence[Target]) -> Scored:
        verified = self._find(targets)
        # Unlike its candidates, a target's evidence depends on what its exemplar has learnt.
        new = {each.target.exemplar: each for each in verified if each.target.exemplar not in self._sifted}
        self._sifted |= zip(new, sift(list(new.values())), strict=True)
        rescore = partial(_score_sifting_once, {each: self._sifted[each.target.exemplar] for each in verified})
        scored = trial = rescore(verified)
        if wider := widened(scored):
            scored, trial = resized(scored, self._find_numbered(wider), rescore)
        finer = magnified(self.page, trial) | magnified(self.page, scored)
        return with_magnified(scored, self._find_numbered(finer), rescore)

    def _find_numbered(self, targets: Mapping[int, Target]) -> dict[int, Candidates]:
        return dict(zip(targets, self._find(list(targets.values())), strict=True))

    def _find(self, targets: Sequence[Target]) -> list[Candidates]:
        keys = {target: (target.key, *self._ignored) for target in targets}
        new = [target for target in targets if keys[target] not in self._known]
        fresh = gather(self._described, new, self._proposer, first_scores, self._ignored)
        self._known |= zip(map(keys.get, new), fresh, strict=True)
        if self._described.keeps:
            self._described.candidates |= {key: self._known[key] for key in keys.values()}
        return [replace(self._known[keys[target]], target=target) for target in targets]


def _score_sifting_once(sifted: dict[Candidates, Sifted], verified: Sequence[Candidates]) -> Scored:
    """Those that are not among the `sifted` are added to them."""
    new = [each for each in verified if each not in sifted]
    sifted |= zip(new, sift(new), strict=True)
    return score(verified, [sifted[each] for each in verified])
