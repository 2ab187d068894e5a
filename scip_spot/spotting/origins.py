"""A boxed example and what it learnt on its page, kept so that the page is not needed again."""

from dataclasses import fields, replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import Example, Origin
from scip_spot.spotting.symbols import Pattern, box_px, make_pattern
from scip_spot.spotting.trials import Precedent
from scip_spot.spotting.verification import Evidence

_SEEN = [field.name for field in fields(Evidence)]


def origin_of(example: Example, page: Page, pattern: Pattern) -> Origin | None:
    """Only a box has one. A legend's picture learns nothing, but is still known again on its page."""
    if example.box is None:
        return None
    corner = np.rint(np.subtract(pattern.place, pattern.template.centre)).tolist()
    # The nudge keeps a side that lies on half a pixel rounding the same way after the shift.
    sides = zip(box_px(example, page), corner * 2, strict=True)
    x0, y0, x1, y1 = (side + 1e-6 * (round(side) - side) - shift for side, shift in sides)
    learnt = {}
    if precedent := pattern.precedent:
        learnt = {name: getattr(precedent.evidence, name) for name in _SEEN}
        learnt |= {"sizes": precedent.sizes, "scores": precedent.scores, "template": pattern.template.ink}
    return Origin(pattern.template.source, (x0, y0, x1, y1), pattern.dpi, pattern.home, pattern.place, learnt)


def pattern_from(example: Example, origin: Origin, file: str) -> Pattern:
    """The pattern that was saved. What it learnt holds only if its template comes out the same."""
    page = Page(file, 1, origin.ink, (1, 1), origin.dpi)
    pattern = replace(make_pattern(replace(example, box=origin.box), page, origin.home), place=origin.place)
    learnt, template = origin.learnt, pattern.template
    is_same = (
        learnt.keys() >= {*_SEEN, "sizes", "scores", "template"}
        and np.array_equal(learnt["template"], template.ink)
        and learnt["offsets"].shape[1:] == (len(template.contour),)
        and learnt["overruns"].shape[1:] == (len(template.overruns),)
    )
    if not is_same:
        return pattern
    evidence = Evidence(*(learnt[name] for name in _SEEN))
    return replace(pattern, precedent=Precedent(evidence, learnt["sizes"], learnt["scores"]))
