"""The best poses that were not counted, each with the reason in words.

The model weighs much evidence at once, so a reason is the plainest fault of a pose, not a rule that rejected it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.decide.matches import counted_hits, symbol_weights
from scip_spot.spotting.geometry.fitting import FIT, STRETCH, matrices, outlines
from scip_spot.spotting.observations import COVERED, loose_hits, tight_hits
from scip_spot.spotting.score.conflicts import COUNTED, Scores, find_conflicts
from scip_spot.spotting.score.evidence.extras import PRIOR_OVERRUNS
from scip_spot.spotting.score.scored import DOUBTFUL, Scored
from scip_spot.spotting.verify.candidates import Candidates

MOST_LISTED = 100  # of one example on one page
NEAR_MISS = 0.02  # the least score of a pose that came close
TIE = 0.015  # rivals that account for lengths of contour this close are hardly told apart
TRIVIAL_WEIGHT = 0.02  # of the mean; a lighter contour point is not drawn as missing
FILL_HIDES, SLIGHT = 0.25, 0.05  # shares of the contour or of full ink
EVEN = 0.1  # of the symbol's reach: how far off centre what a fill hides may be
PRIOR_SAMPLES = 8  # added to a divisor, so that a few samples do not pass for a fill
USUAL_CLUTTER = 0.2  # of full ink, on what is paper in the example


@dataclass(frozen=True, eq=False)
class Rejection:
    """A pose of the symbol's `example`, counted from 1, that is `doubtful` or was not reported at all.

    `fault` is a few words that are the same for every pose with that fault, and `reason` gives the amounts.
    `near` is set if it came close, and `tied_with` names a rival that took the place by a hair. `scale` is as for a
    match. `polygon` is (4, 2) and `missing` (n, 2), the contour points that were not found, both in page pixels.
    """

    example: int
    score: float
    scale: float
    doubtful: bool
    near: bool
    fault: str
    reason: str
    tied_with: str | None
    polygon: NDArray[np.float64]
    missing: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class _Shortlist:
    """One example's reported poses and the best of its others, with (n,) scores: at first, at last and as reported."""

    candidates: Candidates
    first: Scores
    last: Scores
    reported: Scores

    @property
    def merit(self) -> Scores:
        return self.first + self.last

    @property
    def near(self) -> NDArray[np.bool_]:
        return (self.last >= NEAR_MISS) | (self.first >= DOUBTFUL)

    def take(self, rows: NDArray[np.bool_]) -> "_Shortlist":
        return _Shortlist(self.candidates.take(rows), self.first[rows], self.last[rows], self.reported[rows])


def rival_name(name: str) -> str:
    return f"'{name}'" if name else "a look-alike"


def list_rejections(scored: Scored, only_near: bool) -> list[list[Rejection]]:
    """For each symbol, one rejection a place, best first."""
    lists, targets = _shortlists(scored), [each.target for each in scored.verified]
    names = {target.symbol: target.name for target in targets}
    if only_near:
        # A pose with less merit than every near one cannot take the place of any.
        least = min(each.merit[each.near].min(initial=math.inf) for each in lists)
        lists = [each.take((each.reported > 0) | (each.merit >= least)) for each in lists]
    wanted = np.concatenate([shortlist.near for shortlist in lists]) | (not only_near)
    owners = [(k, row) for k, shortlist in enumerate(lists) for row in range(len(shortlist.last))]
    numbers = np.array([targets[k].symbol for k, _ in owners], np.intp)
    reported = np.concatenate([shortlist.reported for shortlist in lists])
    merit = np.concatenate([shortlist.merit for shortlist in lists])
    conflicts = find_conflicts([shortlist.candidates for shortlist in lists])
    starts = np.searchsorted(conflicts.pairs[0], np.arange(len(owners) + 1))
    diagnoses = list(map(_Diagnosis, lists))
    rejections: list[list[Rejection]] = [[] for _ in names]
    taken = reported > 0
    for at in np.lexsort((-merit, -reported)):
        others = conflicts.pairs[1, starts[at] : starts[at + 1]]
        if reported[at] >= COUNTED or (not reported[at] and taken[others[numbers[others] == numbers[at]]].any()):
            continue
        taken[at] = True
        if not wanted[at]:
            continue
        rival, lead = None, math.inf
        if not reported[at] and reported[others].any():
            winner = others[np.argmax(reported[others])]
            rival, lead = names[numbers[winner]], abs(conflicts.explained[winner] - conflicts.explained[at])
        k, row = owners[at]
        rejections[numbers[at]].append(diagnoses[k].reject(row, rival, lead))
    return rejections


def _shortlists(scored: Scored) -> list[_Shortlist]:
    finals = scored.final_scores
    shown = np.concatenate(scored.shown)
    # Each match has many other poses on its own ink, which would fill the list.
    numbers = scored.symbols
    one, other = scored.conflicts.pairs
    repeats = np.isin(np.arange(len(shown)), one[shown[other] & (numbers[one] == numbers[other])])
    lists = []
    for k, (later, repeated) in enumerate(zip(scored.by_target(scored.scores), scored.by_target(repeats), strict=True)):
        candidates, rows, first = scored.verified[k], scored.rows[k], scored.first_scores[k]
        last, reported = first.copy(), np.zeros(len(first))
        last[rows], reported[rows] = later, np.maximum(finals[k], 1e-6) * scored.shown[k]
        others = np.setdiff1d(np.flatnonzero(reported == 0), rows[repeated.astype(bool)])
        best = others[np.lexsort((-candidates.seen.poses[others, FIT], -(first + last)[others]))[:MOST_LISTED]]
        kept = np.concatenate([np.flatnonzero(reported), best])
        lists.append(_Shortlist(candidates.take(kept), first[kept], last[kept], reported[kept]))
    return lists


class _Diagnosis:
    """Sets the poses of one example beside its counted matches."""

    def __init__(self, shortlist: _Shortlist) -> None:
        self._list, self._target = shortlist, shortlist.candidates.target
        candidates, counted = shortlist.candidates, shortlist.reported >= COUNTED
        self._weights = symbol_weights(candidates, counted_hits(candidates, shortlist.reported))
        # Ink inside the symbol and on its rim, beyond what is usual there, as a share of the symbol's own contour.
        extra = candidates.seen.extras.sum(axis=1) @ candidates.masks.cells[:, :2].sum(axis=1) / len(self._weights)
        self._extra = extra - (np.median(extra[counted]) if counted.any() else 0)
        self._usual_sizes = np.concatenate([candidates.sizes[counted], [1] * self._target.trusted])

    def reject(self, row: int, rival: str | None, lead: float) -> Rejection:
        """`rival` names the symbol that has the place, whose contour differs in length by the share `lead`."""
        candidates, first, last = self._list.candidates, self._list.first[row], self._list.last[row]
        poses, offsets = candidates.seen.poses[row : row + 1], candidates.seen.offsets[row]
        faults = self._faults(row, loose_hits(offsets))
        # A rival is the reason only for a pose that would have stood a chance alone.
        if rival is not None and (max(first, last) >= DOUBTFUL or not faults):
            faults.insert(0, (f"lost to {rival_name(rival)}",) * 2)
        faults = faults or [("unlike in small ways", "no one fault, but unlike the example in small ways")]
        lacking = candidates.template.contour[
            (loose_hits(offsets) < 0.5) & (self._weights > TRIVIAL_WEIGHT * self._weights.mean()), :2
        ]
        (move,) = matrices(poses)
        return Rejection(
            example=self._target.example,
            score=float(last),
            scale=float(candidates.sizes[row] * self._target.example_size),
            doubtful=bool(self._list.reported[row]),
            near=bool(self._list.near[row]),
            fault=faults[0][0],
            reason="; ".join(words for _, words in faults[:3]),
            tied_with=rival if lead < TIE and first >= COUNTED else None,
            polygon=outlines(candidates.template.half, poses)[0],
            missing=lacking @ move[:, :2].T + move[:, 2],
        )

    def _faults(self, row: int, found: Floats) -> list[tuple[str, str]]:
        """Each fault that the eye would notice, the worst first: its name, and words with the amount."""
        candidates = self._list.candidates
        offsets, size = candidates.seen.offsets[row], candidates.sizes[row]
        hidden = (offsets == COVERED) @ self._weights
        missing = (1 - found) @ self._weights - hidden
        astray = (found - tight_hits(offsets)) @ self._weights
        odd = np.abs(np.log(size / self._usual_sizes)).min() if len(self._usual_sizes) else 0
        stretch = 2 * abs(candidates.seen.poses[row, STRETCH])
        overrun = candidates.seen.overruns[row].sum() / (len(candidates.template.overruns) + PRIOR_OVERRUNS)
        tone = self._tone(row)
        # A fill covers the inner side of the strokes all round; what lies on top covers one end.
        lopsided = np.linalg.norm(((offsets == COVERED) - hidden) * self._weights @ candidates.template.contour[:, :2])
        if hidden > FILL_HIDES and tone > SLIGHT > missing and lopsided < EVEN * hidden * max(candidates.template.half):
            hidden, tone = 0, 1
        # Each amount is divided by the least that is worth a word.
        faults = [
            (missing / 0.04, "strokes missing", f"{missing:.0%} missing"),
            (hidden / 0.08, "hidden by other ink", f"{hidden:.0%} under other ink"),
            (self._extra[row] / 0.12, "extra ink", f"{self._extra[row]:.0%} extra ink"),
            (odd / 0.1, "odd size", f"odd size ({size * self._target.example_size:.2f})"),
            (astray / 0.12, "strokes out of place", f"{astray:.0%} slightly out of place"),
            (stretch / 0.08, "other proportions", f"proportions {stretch:.0%} off"),
            (overrun / 0.25, "part of longer lines", "its lines run on past their ends"),
            (-tone / 0.15, "paler or hollow", "paler than the example, or hollow"),
            (tone / 0.15, "darker or filled", "darker than the example, or filled"),
        ]
        return [(fault, words) for weight, fault, words in sorted(faults, reverse=True) if weight >= 1]

    def _tone(self, row: int) -> float:
        """How much darker than the example the pose is where the example is fill or paper, from -1 to 1."""
        masks = self._list.candidates.masks
        darker = (self._list.candidates.seen.tones[row] - masks.tones) / 255
        fill, paper = darker @ masks.samples[:, 2:] / (masks.samples[:, 2:].sum(axis=0) + PRIOR_SAMPLES)
        return float(min(fill, 0) + max(paper - USUAL_CLUTTER, 0))
