"""Query expansion: a clean match stands in for an example whose box took in a neighbour, a leader or lettering.

A part that the example has alone may be dirt or a design. So the two are compared both ways round: the
example must also pass for a match of its stand-in. Where no match is cleaner, the example's paths may clean it.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import shapely

from scip_spot.drawings.page import Page
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.geometry.fitting import SCALE, STRETCH, SWELL, Poses, X, Y, matrices
from scip_spot.spotting.geometry.magnifying import magnified_ink
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.prepare.clutter import without_clutter
from scip_spot.spotting.prepare.exemplars import Exemplar, examined, own_pose, template_in
from scip_spot.spotting.prepare.masks import NEAR_PX
from scip_spot.spotting.prepare.rubbing import Flags, Points, nearby
from scip_spot.spotting.prepare.templates import LOOSE, MARGIN_PX, beyond_box
from scip_spot.spotting.score.conflicts import COUNTED, Scores
from scip_spot.spotting.score.evidence.recurrence import ELSEWHERE
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

MOST_COMPARED = 48  # matches of one example
INKED_TONE = 0.35  # of the example's darkest
CLEANER = 0.1  # of the symbol's ink: so much less dirt is worth a second search
CLUTTER = (0.25, 0.75)  # of its contour: the least that is worth one if nothing is doubtful, and the most to rub out
WEAK = 0.7  # a score; a match below it is doubtful, or only just counted
UNSURE = (3, 0.1)  # weak matches, and their share of the counted; with both, any cleaner match is worth one
OTHER_SIZE, OTHER_SCORE = 0.3, 0.03  # what the log of a size and a score short of 1 count as, in flaws
KEPT = 0.8  # of the matches that the example counted, by their scores
LEAST_LETTERS = 3  # in a label; one or two loose marks, such as a diode's arrows, may make another device
PLAUSIBLE, SURE = 0.2, 0.9  # scores; a designed difference mostly gets far less than the first, one way round or both

_AROUND, _ACROSS = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)


class StandIn(NamedTuple):
    """`least_score` is what the boxed example must get as its match. The less it got itself, the more that is.

    Unless it `is_match`, it may have lost leads that are the symbol's own, and so must count more than the example did.
    """

    exemplar: Exemplar
    least_score: float
    is_match: bool = True


class _Consensus:
    """The ink that most of an example's (n, height, width) matches have."""

    def __init__(self, candidates: Candidates, pictures: list[Ink]) -> None:
        self._tone, self._region = INKED_TONE * candidates.template.ink.max(), candidates.masks.outside <= NEAR_PX
        inked = np.array(pictures) > self._tone
        self._allowed = np.mean([_widened(each, _AROUND) for each in inked], axis=0) >= 0.5
        self._wanted = (inked.mean(axis=0) >= 0.5) & self._region
        self._area, self._beyond = max(1, int(self._wanted.sum())), beyond_box(candidates.template)

    def flaws(self, picture: Ink) -> float:
        """What it has besides or lacks, as a share of the symbol's ink."""
        inked = picture > self._tone
        wrong = inked & ~self._allowed & self._region | self._wanted & ~_widened(inked, _AROUND)
        return float(np.count_nonzero(wrong) / self._area)

    def dirt(self, picture: Ink, letters: Flags | bool = False) -> float:
        """What it has besides that runs out of the box, or lies among `letters`. The rest may be the drafter's."""
        inked = picture > self._tone
        surplus = inked & ~self._allowed
        pieces = cv2.connectedComponents((_widened(surplus, _ACROSS) & inked).view(np.uint8))[1]
        runs_out = np.isin(pieces, pieces[surplus & self._beyond])
        return float(np.count_nonzero(surplus & self._region & (runs_out | letters)) / self._area)

    def label(self, exemplar: Exemplar) -> Flags:
        """The example's own loose pieces that make a word, of which its box may have cut off the rest."""
        whole = exemplar.close_up.whole
        surplus = (whole > whole.max() / 2) & ~self._allowed
        letters, words = (
            cv2.connectedComponents(each.view(np.uint8))[1] for each in (surplus, _widened(surplus, _ACROSS))
        )
        lengths = np.bincount(words.ravel()[np.unique(letters, return_index=True)[1][1:]])
        return np.isin(words, np.flatnonzero(lengths >= LEAST_LETTERS)) & (exemplar.template.nearest_kinds == LOOSE)


def stand_in(page: Page, scored: Scored, number: int) -> StandIn | None:
    """For the target with that number, which is at home, if one of its matches is clearly cleaner than its example."""
    candidates, scores = scored.candidates[number], scored.final_scores[number]
    shown, is_counted = scored.shown[number] & ~candidates.is_example, scores >= COUNTED
    # A variant is another device, unless no copy is counted because all differ from the example in its dirt.
    if (shown & is_counted).any():
        shown &= ~scored.by_target(scored.is_variant)[number]
    rows = np.flatnonzero(shown)
    counted = int(np.count_nonzero(is_counted[rows]))
    is_unsure = int(np.count_nonzero(scores[rows] < WEAK)) >= max(UNSURE[0], UNSURE[1] * counted)
    rows = rows[np.argsort(-scores[rows], kind="stable")][:: len(rows) // MOST_COMPARED + 1]
    looks, template = candidates.close_ups.tolist(), candidates.template
    # Letters that stay upright would lie askew in the example's frame.
    if not (upright := [row for row in rows if not looks[row].turned_back]):
        return None
    consensus = _Consensus(candidates, [looks[row].own for row in rows])
    label = consensus.label(candidates.target.exemplar) & (not counted)
    if (dirt := consensus.dirt(template.ink, label)) < CLEANER and not is_unsure:
        return None
    # Those that are counted may be dirty alike. A plain variant may stand in only where the dirt is seen.
    least = COUNTED if not is_unsure else 0 if dirt >= CLEANER else COUNTED if counted else PLAUSIBLE
    eligible = [row for row in upright if scores[row] >= least]
    costs = OTHER_SIZE * np.abs(np.log(candidates.sizes)) + OTHER_SCORE * (1 - scores)
    if (best := min(eligible, key=lambda row: consensus.flaws(looks[row].own) + costs[row], default=None)) is None:
        return None
    is_cleaner = dirt - consensus.dirt(looks[best].own, label) >= CLEANER
    is_cleaner |= is_unsure and consensus.flaws(looks[best].own) < consensus.flaws(template.ink)
    made = _redrawn(page, candidates.target.exemplar, candidates.seen.poses[[best]]) if is_cleaner else None
    return StandIn(made, PLAUSIBLE if scores[best] >= PLAUSIBLE else SURE) if made else None


def uncluttered(page: Page, scored: Scored, number: int) -> StandIn | None:
    """For that target: its own example less the paths that run out of its box, if those may have cost it copies."""
    exemplar = scored.candidates[number].target.exemplar
    template, fineness = exemplar.template, exemplar.fineness
    left, top = exemplar.place - np.divide(template.centre, fineness)
    x0, y0, x1, y1 = np.divide(exemplar.box, fineness)
    if not (near := nearby(page, (left + x0, top + y0, left + x1, top + y1), (left, top), fineness)):
        return None
    source = without_clutter(template.source, near)
    on_strokes = template.inked_places
    clutter = template.weights @ (source[on_strokes] < template.source[on_strokes] / 2)
    has_doubts = (scored.final_scores[number][scored.shown[number]] < COUNTED).any()
    if not (CLEANER if has_doubts else CLUTTER[0]) < clutter < CLUTTER[1]:
        return None
    made = _remade(page, exemplar, source, own_pose(template, exemplar.place, fineness))
    return StandIn(made, PLAUSIBLE, is_match=False) if made else None


def holds(made: StandIn, before: Scored, after: Scored, number: int) -> bool:
    """Whether that target's stand-in knows the boxed example, and most of what that counted.

    It must count no fewer; if more, one of them surely.
    """
    reach = ELSEWHERE * after.candidates[number].target.size_px
    (was, were_at), (now, are_at) = (_counted(each, number) for each in (before, after))
    is_kept, is_new = _near(were_at, are_at, reach), ~_near(are_at, were_at, reach)
    is_better = len(now) > len(was) and (now[is_new] >= SURE).any()
    is_no_worse = is_better or (len(now) == len(was) and made.is_match)
    own = after.by_target(after.scores)[number][after.candidates[number].is_example]
    return bool(is_no_worse and was @ is_kept >= KEPT * was.sum() and (own >= made.least_score).any())


def counts_more(before: Scored, after: Scored, number: int) -> bool:
    return len(_counted(after, number)[0]) > len(_counted(before, number)[0])


def _counted(scored: Scored, number: int) -> tuple[Scores, Points]:
    """The (n,) scores and (n, 2) places of that target's counted matches."""
    scores = scored.final_scores[number]
    return scores[scores >= COUNTED], scored.candidates[number].seen.poses[scores >= COUNTED][:, [X, Y]]


def _near(places: Points, others: Points, reach_px: float) -> Flags:
    rows, _ = shapely.STRtree(shapely.points(others)).query(shapely.points(places), "dwithin", reach_px)
    return np.bincount(rows, minlength=len(places)) > 0


def _redrawn(page: Page, exemplar: Exemplar, pose: Poses) -> Exemplar | None:
    """With the ink at a (1, COLUMNS) pose, turned and sized like the example, so that poses keep their meaning."""
    old, fineness = exemplar.template, exemplar.fineness
    pose[0, [STRETCH, SWELL]] = 0
    (height, width), (to_page,) = old.source.shape, matrices(pose)
    from_source = np.column_stack([to_page[:, :2] * old.zoom, to_page @ [*np.subtract(0.5, old.centre) * old.zoom, 1]])
    corners = from_source @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]
    ends = np.clip([corners.min(axis=1) - MARGIN_PX, corners.max(axis=1) + MARGIN_PX], 0, page.ink.shape[::-1])
    x0, y0, x1, y1 = ends.astype(int).ravel().tolist()
    if fineness > 1:
        ink = exemplar.separation.of(*magnified_ink(page, fineness, (x0, y0, x1, y1), exemplar.separation.widened))
    else:
        ink = exemplar.separation.of(page.ink[y0:y1, x0:x1], None if page.hues is None else page.hues[y0:y1, x0:x1])
    source = Pyramid(ink).sample((from_source - [[0, 0, x0], [0, 0, y0]]) * fineness, width, height)
    return _remade(page, exemplar, source, pose)


def _remade(page: Page, exemplar: Exemplar, source: Ink, pose: Poses) -> Exemplar | None:
    """With another (height, width) source in the frame of its own, which lies on the page at a (1, COLUMNS) pose."""
    if not (made := template_in(source, exemplar.box, exemplar.separation)):
        return None
    template, centre, box = made
    old, fineness, (to_page,) = exemplar.template, exemplar.fineness, matrices(pose)
    shift = np.subtract(centre, old.centre)
    pose[0, [X, Y]] = to_page @ [*shift * old.zoom, 1]
    pose[0, SCALE] *= old.zoom / template.zoom
    masks, close_up, paths = examined(page, template, pose, exemplar.separation, fineness)
    x, y = (exemplar.place + shift / fineness).tolist()
    return replace(exemplar, template=template, masks=masks, close_up=close_up, box=box, place=(x, y), paths=paths)


def _widened(mask: Flags, reach: Ink) -> Flags:
    return np.asarray(cv2.dilate(mask.view(np.uint8), reach) > 0)
